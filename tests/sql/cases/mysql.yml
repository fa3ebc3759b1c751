# Model-labelled. The format is described in ../case_files.py.

- id: insert-set-with-subquery
  construct: insert
  judge: true
  sql: |
    CREATE TABLE sales (amount INT, paid INT);
    CREATE TABLE totals (label VARCHAR(9), total INT);
    INSERT LOW_PRIORITY IGNORE totals
    SET label = "all", total = (SELECT SUM(amount) FROM sales WHERE paid > 4);
  feeds: {totals.total: [sales.amount]}
  reads: [sales.paid]
  tables: [sales -> totals]

- id: on-duplicate-key-values-and-source-column
  construct: upsert
  judge: true
  sql: |
    CREATE TABLE feed (code INT, cost INT, tax INT);
    CREATE TABLE prices (id INT PRIMARY KEY, first_cost INT, last_cost INT, last_tax INT);
    INSERT INTO prices (id, first_cost) SELECT code, cost FROM feed f
    ON DUPLICATE KEY UPDATE last_cost = VALUES(first_cost), last_tax = f.tax;
  feeds:
    prices.id: [feed.code]
    prices.first_cost: [feed.cost]
    prices.last_cost: [feed.cost]
    prices.last_tax: [feed.tax]
  tables: [feed -> prices]
  keys: [feed.code, prices.id]

- id: replace-into-select
  construct: upsert
  judge: true
  sql: |
    CREATE TABLE src (k INT, v INT);
    CREATE TABLE cache (id INT PRIMARY KEY, val INT);
    REPLACE INTO `cache` (`val`, `id`) SELECT v, k FROM src;
  feeds: {cache.id: [src.k], cache.val: [src.v]}
  tables: [src -> cache]
  keys: [src.k, cache.id]

- id: update-writes-two-tables
  construct: update
  judge: true
  sql: |
    CREATE TABLE a (id INT, x INT, from_b INT);
    CREATE TABLE b (ref INT, y INT, from_a INT);
    UPDATE a, b SET from_b = y, b.from_a = a.x WHERE a.id = b.ref;
  feeds: {a.from_b: [b.y], b.from_a: [a.x]}
  reads: [a.id, b.ref]
  tables: [a -> b, b -> a]

- id: delete-alias-from-join
  construct: delete
  judge: true
  sql: |
    CREATE TABLE users (id INT, name VARCHAR(9));
    CREATE TABLE carts (owner INT, item INT);
    DELETE c FROM users u RIGHT JOIN carts c ON c.owner = u.id WHERE u.id IS NULL;
  reads: [users.id]
  tables: [users -> carts]
  keys: [carts.owner]

- id: load-data-and-outfile
  construct: copy
  sql: |
    CREATE TABLE people (name VARCHAR(40), born DATE);
    LOAD DATA LOCAL INFILE '/data/people.csv' REPLACE INTO TABLE people
    FIELDS TERMINATED BY ',' OPTIONALLY ENCLOSED BY '"' IGNORE 1 LINES
    (name, @born) SET born = STR_TO_DATE(@born, '%d/%m/%Y');
    SELECT name INTO OUTFILE '/data/names.txt' LINES TERMINATED BY '\n' FROM people;
  tables: [/data/people.csv -> people, people -> /data/names.txt]

- id: like-fill-and-rename-swap
  construct: alter-rename
  judge: true
  sql: |
    CREATE TABLE src (a INT, b INT);
    CREATE TABLE report (x INT, y INT);
    CREATE TABLE report_new LIKE report;
    INSERT INTO report_new SELECT b, a FROM src;
    RENAME TABLE report TO report_old, report_new TO report;
    DROP TABLE report_old;
  feeds: {report.x: [src.b], report.y: [src.a]}
  tables: [src -> report]

- id: add-column-first-and-change
  construct: alter-rename
  judge: true
  sql: |
    CREATE TABLE src (a INT, b INT, c INT, d INT);
    CREATE TABLE IF NOT EXISTS dst (p INT, q INT);
    ALTER TABLE dst ADD COLUMN head INT FIRST, ADD mid INT AFTER p, CHANGE q tail BIGINT;
    INSERT INTO dst SELECT * FROM src;
  feeds: {dst.head: [src.a], dst.p: [src.b], dst.mid: [src.c], dst.tail: [src.d]}
  tables: [src -> dst]

- id: use-database
  construct: use
  sql: |
    CREATE DATABASE eu;
    CREATE DATABASE us;
    CREATE TABLE eu.orders (total INT);
    CREATE TABLE us.orders (total INT);
    USE `us`;
    CREATE TABLE eu.imported SELECT Total FROM orders;
  feeds: {eu.imported.total: [us.orders.total]}
  tables: [us.orders -> eu.imported]

- id: temporary-table-with-index-and-no-as
  construct: temp-table
  judge: true
  sql: |
    CREATE TABLE src (a INT, b INT, ok INT);
    CREATE TABLE dst (x INT, y INT);
    DROP TEMPORARY TABLE IF EXISTS work;
    CREATE TEMPORARY TABLE work (INDEX (a)) ENGINE=MEMORY SELECT a, b FROM src WHERE ok > 4;
    INSERT INTO dst SELECT b, a FROM work;
  feeds: {dst.x: [src.b], dst.y: [src.a]}
  reads: [src.ok]
  tables: [src -> dst]

- id: user-variables-three-ways
  construct: variable
  judge: true
  sql: |
    CREATE TABLE src (a INT, b INT, c INT);
    CREATE TABLE dst (x INT, y INT, z INT);
    SET @a := (SELECT SUM(a) FROM src);
    SELECT SUM(b) FROM src INTO @b;
    SELECT @c := SUM(c) FROM src;
    INSERT INTO dst VALUES (@a, @b, @c);
  feeds: {dst.x: [src.a], dst.y: [src.b], dst.z: [src.c]}
  tables: [src -> dst]

- id: mysqldump-view-in-version-comments
  construct: client-command
  sql: |
    /*!40101 SET NAMES utf8mb4 */;
    DROP TABLE IF EXISTS `films`;
    CREATE TABLE `films` (
      `id` int unsigned NOT NULL AUTO_INCREMENT,
      `title` varchar(80) CHARACTER SET utf8mb4 DEFAULT NULL COMMENT 'it\'s; shown',
      PRIMARY KEY (`id`)
    ) ENGINE=InnoDB AUTO_INCREMENT=3 DEFAULT CHARSET=utf8mb4;
    LOCK TABLES `films` WRITE;
    INSERT INTO `films` VALUES (1,'Ocean\'s; Nine');
    UNLOCK TABLES;
    /*!50001 CREATE VIEW `titles` AS SELECT 1 AS `name`*/;
    /*!50001 DROP VIEW IF EXISTS `titles`*/;
    /*!50001 CREATE ALGORITHM=UNDEFINED */
    /*!50013 DEFINER=`root`@`localhost` SQL SECURITY DEFINER */
    /*!50001 VIEW `titles` AS select `films`.`title` AS `name` from `films` */;
  feeds: {titles.name: [films.title]}
  tables: [films -> titles]

- id: procedure-while-and-case
  construct: procedure
  judge: true
  sql: |
    CREATE TABLE src (a INT, b INT, bucket INT);
    CREATE TABLE dst (v INT);
    DELIMITER $$
    CREATE DEFINER=`root`@`localhost` PROCEDURE fill(IN n INT, OUT done INT)
    MODIFIES SQL DATA
    BEGIN
      DECLARE i INT DEFAULT 0;
      WHILE i < n DO
        CASE i
          WHEN 0 THEN INSERT INTO dst SELECT IF(a > 2, a, 0) FROM src WHERE bucket > i + 4;
          ELSE INSERT INTO dst SELECT b FROM src;
        END CASE;
        SET i = i + 1, done = i;
      END WHILE;
    END$$
    DELIMITER ;
  then: CALL fill(2, @done);
  feeds: {dst.v: [src.a, src.b]}
  reads: [src.bucket]
  tables: [src -> dst]
  jobs: [fill]

- id: cursor-with-not-found-handler
  construct: cursor
  judge: true
  sql: |
    CREATE TABLE src (a INT, b INT, ok INT);
    CREATE TABLE dst (x INT, y INT);
    DELIMITER //
    CREATE PROCEDURE walk()
    BEGIN
      DECLARE done INT DEFAULT FALSE;
      DECLARE va, vb INT;
      DECLARE cur CURSOR FOR SELECT a, b FROM src WHERE ok > 4;
      DECLARE CONTINUE HANDLER FOR NOT FOUND SET done = TRUE;
      OPEN cur;
      read_loop: LOOP
        FETCH cur INTO va, vb;
        IF done THEN LEAVE read_loop; END IF;
        INSERT INTO dst VALUES (va + vb, vb);
      END LOOP;
      CLOSE cur;
    END //
    DELIMITER ;
  then: CALL walk();
  feeds: {dst.x: [src.a, src.b], dst.y: [src.b]}
  reads: [src.ok]
  tables: [src -> dst]
  jobs: [walk]

- id: single-statement-triggers
  construct: trigger
  judge: true
  sql: |
    CREATE TABLE pay (id INT, net INT, gross INT);
    CREATE TABLE audit (ref INT, was INT);
    CREATE TRIGGER pay_gross BEFORE UPDATE ON pay FOR EACH ROW SET NEW.gross = NEW.net * 2;
    CREATE TRIGGER pay_audit AFTER UPDATE ON pay FOR EACH ROW
      INSERT INTO audit SET ref = NEW.id, was = OLD.net;
  then: UPDATE pay SET net = net + 1;
  feeds: {pay.gross: [pay.net], audit.ref: [pay.id], audit.was: [pay.net]}
  tables: [pay -> audit]
  jobs: [pay_gross, pay_audit]

- id: out-parameter-carries-a-column
  construct: call
  judge: true
  sql: |
    CREATE TABLE src (a INT, b INT);
    CREATE TABLE dst (v INT);
    CREATE PROCEDURE total(OUT result INT) SELECT SUM(a) INTO result FROM src;
    CALL total(@t);
    INSERT INTO dst VALUES (@t);
  feeds: {dst.v: [src.a]}
  tables: [src -> dst]

- id: prepare-from-concat
  construct: dynamic-sql
  judge: true
  sql: |
    CREATE TABLE src (a INT, ok INT);
    CREATE TABLE dst (v INT);
    SET @sql = CONCAT('INSERT INTO dst ', 'SELECT a FROM src WHERE ok > ?');
    SET @floor = 4;
    PREPARE stmt FROM @sql;
    EXECUTE stmt USING @floor;
    DEALLOCATE PREPARE stmt;
  feeds: {dst.v: [src.a]}
  reads: [src.ok]
  tables: [src -> dst]

- id: json-table
  construct: unnest
  judge: true
  sql: |
    CREATE TABLE orders (id INT, items JSON);
    CREATE TABLE parts AS
    SELECT o.id, sku FROM orders o,
      JSON_TABLE(o.items, '$[*]' COLUMNS (sku INT PATH '$.sku')) AS j;
  values:
    orders.items: ['''[{"sku": 1}]''', '''[{"sku": 2}]''', '''[{"sku": 3}]''']
  feeds: {parts.id: [orders.id], parts.sku: [orders.items]}
  tables: [orders -> parts]

- id: alias-in-having
  construct: lateral-alias
  judge: true
  sql: |
    CREATE TABLE src (a INT, b INT, c INT);
    CREATE VIEW big AS SELECT a AS k, SUM(b) AS total FROM src GROUP BY k HAVING total > 4;
  feeds: {big.k: [src.a], big.total: [src.b]}
  tables: [src -> big]
  keys: [src.a, src.b]

- id: labels-handler-and-shared-declaration
  construct: cursor
  sql: |
    CREATE TABLE s (a INT, b INT, k INT);
    CREATE TABLE t (x INT, y INT);
    DELIMITER $$
    CREATE DEFINER=`r`@`%` PROCEDURE p(IN n INT) m: BEGIN
      DECLARE v, w INT DEFAULT 0;
      DECLARE c CURSOR FOR SELECT a, b FROM s;
      DECLARE CONTINUE HANDLER FOR NOT FOUND SET n = 1;
      OPEN c;
      l: LOOP
        FETCH c INTO v, w;
        IF (v > 1) THEN LEAVE l; END IF;
        INSERT t SET x = v, y = w;
      END LOOP l;
    END$$
    DELIMITER ;
  feeds: {t.x: [s.a], t.y: [s.b]}
  tables: [s -> t]

- id: event-that-replaces
  construct: procedure
  sql: |
    CREATE TABLE s (a INT, b INT, k INT);
    CREATE TABLE t (x INT, y INT);
    CREATE EVENT e ON SCHEDULE EVERY 1 DAY DO REPLACE INTO t SELECT a, b FROM s;
  feeds: {t.x: [s.a], t.y: [s.b]}
  tables: [s -> t]

- id: prepared-text-with-a-question-mark
  construct: dynamic-sql
  sql: |
    CREATE TABLE s (a INT, b INT, k INT);
    CREATE TABLE t (x INT, y INT);
    SET @q = CONCAT('INSERT INTO ', 't', ' SELECT a, ? FROM s');
    SELECT k INTO @k FROM s;
    PREPARE z FROM @q;
    EXECUTE z USING @k;
  feeds: {t.x: [s.a], t.y: [s.k]}
  tables: [s -> t]

- id: name-starts-with-a-digit
  construct: insert
  sql: |
    CREATE TABLE s (a INT, b INT, k INT);
    CREATE TABLE 1st_try AS SELECT a FROM s;
    ALTER ALGORITHM=MERGE VIEW v AS SELECT b FROM s;
  feeds: {1st_try.a: [s.a], v.b: [s.b]}
  tables: [s -> 1st_try, s -> v]

- id: create-table-from-cte-without-as
  construct: insert
  sql: |
    CREATE TABLE s (a INT, b INT, k INT);
    CREATE TABLE n WITH q AS (SELECT a FROM s) SELECT a FROM q;
  feeds: {n.a: [s.a]}
  tables: [s -> n]

- id: like-gives-the-shape
  construct: clone-like
  sql: |
    CREATE TABLE s (a INT, b INT, k INT);
    CREATE TABLE t (x INT, y INT);
    CREATE TABLE n LIKE t;
    INSERT INTO n SELECT a, b FROM s;
  feeds: {n.x: [s.a], n.y: [s.b]}
  tables: [s -> n]

- id: select-into-variables
  construct: select-into
  sql: |
    CREATE TABLE s (a INT, b INT, k INT);
    CREATE TABLE t (x INT, y INT);
    SELECT a, b INTO @p, @q FROM s LIMIT 1;
    UPDATE t SET x = @q, y = @p;
  feeds: {t.x: [s.b], t.y: [s.a]}
  tables: [s -> t]

- id: driver-placeholders
  construct: placeholder
  sql: |
    CREATE TABLE s (a INT, b INT, k INT);
    CREATE TABLE t (x INT, y INT);
    INSERT INTO t (x, y) SELECT a, %s FROM s WHERE b = %s;
  feeds: {t.x: [s.a]}
  reads: [s.b]
  tables: [s -> t]
