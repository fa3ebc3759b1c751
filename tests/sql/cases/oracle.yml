# Model-labelled. The format is described in ../case_files.py.

- id: insert-append-into-partition
  construct: insert
  sql: |
    CREATE TABLE src (a NUMBER, b VARCHAR2(9 CHAR));
    CREATE TABLE dst (x NUMBER, y VARCHAR2(9))
    PARTITION BY LIST (x) (PARTITION p1 VALUES (DEFAULT));
    INSERT /*+ APPEND */ INTO dst PARTITION (p1) d (d.y, d.x)
    SELECT DECODE(b, 'n', q'[it's]', b), NVL(a, 0) FROM src;
  feeds: {dst.x: [src.a], dst.y: [src.b]}
  tables: [src -> dst]

- id: conditional-insert-same-table-twice
  construct: multi-insert
  sql: |
    CREATE TABLE src (id NUMBER, home NUMBER, work NUMBER, ok NUMBER);
    CREATE TABLE phones (person NUMBER, phone NUMBER);
    CREATE TABLE rejects (person NUMBER);
    INSERT FIRST
      WHEN ok = 1 THEN INTO phones VALUES (id, home) INTO phones VALUES (id, work)
      ELSE INTO rejects VALUES (id)
    SELECT * FROM src;
  feeds: {phones.person: [src.id], phones.phone: [src.home, src.work], rejects.person: [src.id]}
  reads: [src.ok]
  tables: [src -> phones, src -> rejects]

- id: update-an-inline-view
  construct: update
  sql: |
    CREATE TABLE emp (dept NUMBER, bonus NUMBER);
    CREATE TABLE dept (id NUMBER PRIMARY KEY, pot NUMBER);
    UPDATE (SELECT e.bonus AS old_v, d.pot AS new_v FROM emp e JOIN dept d ON d.id = e.dept)
    SET old_v = new_v;
  feeds: {emp.bonus: [dept.pot]}
  reads: [dept.id]
  tables: [dept -> emp]

- id: delete-without-from
  construct: delete
  sql: |
    CREATE TABLE stock (sku NUMBER, site NUMBER);
    CREATE TABLE recalls (item NUMBER, place NUMBER);
    DELETE stock WHERE (sku, site) IN (SELECT item, place FROM recalls);
  reads: [recalls.item, recalls.place]
  tables: [recalls -> stock]

- id: merge-with-where-and-delete-where
  construct: merge
  sql: |
    CREATE TABLE src (id NUMBER, v NUMBER, fresh NUMBER, gone NUMBER, ok NUMBER);
    CREATE TABLE dst (id NUMBER, w NUMBER);
    MERGE INTO dst d USING src s ON (d.id = s.id)
    WHEN MATCHED THEN UPDATE SET d.w = s.v WHERE s.fresh = 1 DELETE WHERE s.gone = 1
    WHEN NOT MATCHED THEN INSERT (d.id, d.w) VALUES (s.id, s.v) WHERE s.ok = 1;
  feeds: {dst.id: [src.id], dst.w: [src.v]}
  reads: [src.fresh, src.gone, src.ok]
  tables: [src -> dst]

- id: select-into-a-record
  construct: select-into
  sql: |
    CREATE TABLE src (a NUMBER, b NUMBER, id NUMBER);
    CREATE TABLE dst (x NUMBER, y NUMBER, z NUMBER);
    DECLARE
      r src%ROWTYPE;
    BEGIN
      SELECT * INTO r FROM src WHERE id = 1;
      r.b := r.a * 2;
      INSERT INTO dst VALUES r;
    END;
    /
  feeds: {dst.x: [src.a], dst.y: [src.a], dst.z: [src.id]}
  tables: [src -> dst]

- id: returning-into-a-variable
  construct: returning
  sql: |
    CREATE TABLE queue (id NUMBER, body VARCHAR2(99));
    CREATE TABLE done (txt VARCHAR2(99));
    DECLARE
      v queue.body%TYPE;
    BEGIN
      DELETE FROM queue WHERE id = 7 RETURNING body INTO v;
      INSERT INTO done VALUES (v);
    END;
    /
  feeds: {done.txt: [queue.body]}
  reads: [queue.id]
  tables: [queue -> done]

- id: organization-external
  construct: external-table
  sql: |
    CREATE TABLE rates_ext (code VARCHAR2(3), rate NUMBER)
    ORGANIZATION EXTERNAL (
      TYPE ORACLE_LOADER DEFAULT DIRECTORY data_dir
      ACCESS PARAMETERS (RECORDS DELIMITED BY NEWLINE FIELDS TERMINATED BY ',')
      LOCATION ('rates.csv')
    ) REJECT LIMIT UNLIMITED;
    CREATE TABLE rates NOLOGGING PARALLEL 4 AS SELECT * FROM rates_ext;
  feeds: {rates.code: [rates_ext.code], rates.rate: [rates_ext.rate]}
  tables: [rates.csv -> rates_ext, rates_ext -> rates]

- id: materialized-view-refresh-clauses
  construct: materialized-view
  sql: |
    CREATE TABLE sales (shop NUMBER, amount NUMBER);
    CREATE MATERIALIZED VIEW takings BUILD IMMEDIATE
    REFRESH COMPLETE START WITH SYSDATE NEXT SYSDATE + 1 ENABLE QUERY REWRITE AS
    SELECT shop, SUM(amount) total FROM sales GROUP BY shop;
  feeds: {takings.shop: [sales.shop], takings.total: [sales.amount]}
  tables: [sales -> takings]

- id: rename-statement
  construct: alter-rename
  sql: |
    CREATE TABLE src (a NUMBER);
    CREATE TABLE report (a NUMBER);
    CREATE TABLE report_new AS SELECT a FROM src;
    DROP TABLE report CASCADE CONSTRAINTS PURGE;
    RENAME report_new TO report;
  feeds: {report.a: [src.a]}
  tables: [src -> report]

- id: current-schema
  construct: use
  sql: |
    CREATE TABLE hr.staff (name VARCHAR2(40));
    CREATE TABLE ops.staff (name VARCHAR2(40));
    ALTER SESSION SET CURRENT_SCHEMA = ops;
    CREATE OR REPLACE FORCE EDITIONABLE VIEW names ("WHO") AS SELECT name FROM staff WITH READ ONLY;
  feeds: {ops.names.who: [ops.staff.name]}
  tables: [ops.staff -> ops.names]

- id: global-temporary-table
  construct: temp-table
  sql: |
    CREATE TABLE src (a NUMBER);
    CREATE TABLE dst (v NUMBER);
    CREATE GLOBAL TEMPORARY TABLE scratch (n NUMBER) ON COMMIT PRESERVE ROWS;
    INSERT INTO scratch SELECT a FROM src;
    INSERT INTO dst SELECT n FROM scratch;
  feeds: {dst.v: [src.a]}
  tables: [src -> dst]

- id: sqlplus-commands
  construct: client-command
  sql: |
    SET SERVEROUTPUT ON SIZE UNLIMITED
    WHENEVER SQLERROR EXIT FAILURE
    DEFINE target = dst
    REM Don't run this twice
    CREATE TABLE src (a NUMBER)
    /
    PROMPT It's copying
    CREATE TABLE &target AS SELECT a FROM src;
    SHOW ERRORS
    EXIT
  feeds: {dst.a: [src.a]}
  tables: [src -> dst]

- id: package-body-two-procedures
  construct: procedure
  sql: |
    CREATE TABLE src (a NUMBER, b NUMBER);
    CREATE TABLE one (v NUMBER);
    CREATE TABLE two (v NUMBER);
    CREATE OR REPLACE PACKAGE etl AS
      PROCEDURE load_one;
      PROCEDURE load_two(p_k IN NUMBER DEFAULT 1);
    END etl;
    /
    CREATE OR REPLACE PACKAGE BODY etl AS
      c_scale CONSTANT NUMBER := 100;
      PROCEDURE load_one IS
      BEGIN
        INSERT INTO one SELECT a * c_scale FROM src;
      END load_one;
      PROCEDURE load_two(p_k IN NUMBER DEFAULT 1) IS
        PRAGMA AUTONOMOUS_TRANSACTION;
      BEGIN
        FOR i IN 1..p_k LOOP
          INSERT INTO two SELECT b + i FROM src;
        END LOOP;
        COMMIT;
      END;
    END etl;
    /
  feeds: {one.v: [src.a], two.v: [src.b]}
  tables: [src -> one, src -> two]
  jobs: [etl.load_one, etl.load_two]

- id: cursor-for-loop-with-parameter
  construct: cursor
  sql: |
    CREATE TABLE src (id NUMBER, a NUMBER, yr NUMBER);
    CREATE TABLE dst (id NUMBER, v NUMBER);
    CREATE OR REPLACE PROCEDURE sync AS
      CURSOR c (p_yr NUMBER) IS SELECT id, a * 2 AS twice FROM src WHERE yr = p_yr;
    BEGIN
      FOR r IN c(2031) LOOP
        UPDATE dst SET v = r.twice WHERE id = r.id;
      END LOOP;
    END;
    /
  feeds: {dst.v: [src.a]}
  reads: [src.id, src.yr]
  tables: [src -> dst]
  jobs: [sync]

- id: bulk-collect-and-forall
  construct: cursor
  sql: |
    CREATE TABLE src (a NUMBER, b NUMBER);
    CREATE TABLE dst (x NUMBER, y NUMBER);
    DECLARE
      CURSOR c IS SELECT a, b FROM src;
      TYPE t_rows IS TABLE OF c%ROWTYPE INDEX BY PLS_INTEGER;
      l_rows t_rows;
    BEGIN
      OPEN c;
      LOOP
        FETCH c BULK COLLECT INTO l_rows LIMIT 500;
        EXIT WHEN l_rows.COUNT = 0;
        FORALL i IN 1 .. l_rows.COUNT
          INSERT INTO dst (x, y) VALUES (l_rows(i).b, l_rows(i).a);
      END LOOP;
      CLOSE c;
    END;
    /
  feeds: {dst.x: [src.b], dst.y: [src.a]}
  tables: [src -> dst]

- id: colon-new-and-old
  construct: trigger
  sql: |
    CREATE TABLE pay (id NUMBER, net NUMBER, gross NUMBER);
    CREATE TABLE history (who NUMBER, was NUMBER, changed DATE);
    CREATE OR REPLACE TRIGGER pay_biu BEFORE INSERT OR UPDATE OF net ON pay FOR EACH ROW
    BEGIN
      :NEW.gross := :NEW.net * 1.2;
      IF UPDATING THEN
        INSERT INTO history VALUES (:OLD.id, :OLD.net, SYSDATE);
      END IF;
    END;
    /
  feeds: {pay.gross: [pay.net], history.who: [pay.id], history.was: [pay.net]}
  tables: [pay -> history]
  jobs: [pay_biu]

- id: bare-call-with-named-argument
  construct: call
  sql: |
    CREATE TABLE src (a NUMBER);
    CREATE TABLE log (v NUMBER);
    CREATE PROCEDURE note(p_v NUMBER) IS BEGIN INSERT INTO log VALUES (p_v); END;
    /
    BEGIN
      FOR r IN (SELECT a FROM src) LOOP
        note(p_v => r.a);
        DBMS_OUTPUT.PUT_LINE('noted');
      END LOOP;
    END;
    /
  feeds: {log.v: [src.a]}
  tables: [src -> log]

- id: execute-immediate-q-quote
  construct: dynamic-sql
  sql: |
    CREATE TABLE src (a NUMBER, kind VARCHAR2(9), yr NUMBER);
    CREATE TABLE dst (v NUMBER);
    BEGIN
      EXECUTE IMMEDIATE 'TRUNCATE TABLE dst';
      EXECUTE IMMEDIATE q'[INSERT INTO dst SELECT a FROM src WHERE kind = 'x' AND yr = :1]'
    USING 2031;
    END;
    /
  feeds: {dst.v: [src.a]}
  reads: [src.kind, src.yr]
  tables: [src -> dst]

- id: pivot-value-then-aggregate-name
  construct: pivot
  sql: |
    CREATE TABLE sales (shop NUMBER, qtr NUMBER, amount NUMBER);
    CREATE VIEW wide AS
    SELECT * FROM sales PIVOT (SUM(amount) AS paid, COUNT(*) AS n FOR qtr IN (1 AS q1));
  feeds: {wide.shop: [sales.shop], wide.q1_paid: [sales.amount, sales.qtr], wide.q1_n: [sales.qtr]}
  tables: [sales -> wide]

- id: json-table-nested-path
  construct: struct-json
  sql: |
    CREATE TABLE orders (id NUMBER, doc CLOB CHECK (doc IS JSON));
    CREATE VIEW items AS
    SELECT o.id, j.buyer, j.sku FROM orders o, JSON_TABLE(o.doc, '$' COLUMNS (
      buyer VARCHAR2(40) PATH '$.buyer',
      NESTED PATH '$.items[*]' COLUMNS (sku NUMBER PATH '$.sku'))) j;
  feeds: {items.id: [orders.id], items.buyer: [orders.doc], items.sku: [orders.doc]}
  tables: [orders -> items]

- id: plus-join-with-constant
  construct: old-join
  sql: |
    CREATE TABLE emp (name VARCHAR2(9), dept NUMBER);
    CREATE TABLE dept (id NUMBER, title VARCHAR2(9), live CHAR(1));
    CREATE VIEW roster AS
    SELECT name, title FROM emp e, dept d WHERE d.id(+) = e.dept AND UPPER(d.live(+)) = 'Y';
  feeds: {roster.name: [emp.name], roster.title: [dept.title]}
  reads: [emp.dept, dept.id, dept.live]
  tables: [emp -> roster, dept -> roster]

- id: connect-by
  construct: recursion
  sql: |
    CREATE TABLE staff (id NUMBER, boss NUMBER, name VARCHAR2(9), site NUMBER);
    CREATE VIEW chart AS
    SELECT LEVEL AS depth, SYS_CONNECT_BY_PATH(name, '/') AS trail, CONNECT_BY_ROOT site AS hq,
           CONNECT_BY_ISLEAF AS leaf
    FROM staff START WITH boss IS NULL CONNECT BY NOCYCLE PRIOR id = boss ORDER SIBLINGS BY name;
  feeds: {chart.trail: [staff.name], chart.hq: [staff.site]}
  reads: [staff.id, staff.boss]
  tables: [staff -> chart]

- id: rownum-nextval-and-dual
  construct: pseudo-column
  sql: |
    CREATE SEQUENCE ids;
    CREATE TABLE src (a NUMBER);
    CREATE TABLE dst (id NUMBER, n NUMBER, who VARCHAR2(30), v NUMBER);
    INSERT INTO dst SELECT ids.NEXTVAL, ROWNUM, USER, a FROM src WHERE ROWNUM <= :how_many;
    INSERT INTO dst SELECT ids.NEXTVAL, 0, USER, NULL FROM dual;
  feeds: {dst.v: [src.a]}
  tables: [src -> dst]

- id: bulk-collect-into-records
  construct: cursor
  sql: |
    CREATE TABLE s (a INT, b INT, k INT);
    CREATE TABLE t (x INT, y INT);
    DECLARE
      TYPE r IS RECORD (p NUMBER, q NUMBER);
      TYPE l IS TABLE OF r;
      v l;
    BEGIN
      SELECT a, b BULK COLLECT INTO v FROM s;
      FORALL i IN 1..v.COUNT INSERT INTO t VALUES (v(i).q, v(i).p);
    END;
  feeds: {t.x: [s.b], t.y: [s.a]}
  tables: [s -> t]

- id: rowtype-filled-by-position
  construct: variable
  sql: |
    CREATE TABLE s (a INT, b INT, k INT);
    CREATE TABLE t (x INT, y INT);
    DECLARE v t%ROWTYPE;
    BEGIN SELECT b, a INTO v FROM s; v.y := v.x; UPDATE t SET ROW = v; END;
  feeds: {t.x: [s.b], t.y: [s.b]}
  tables: [s -> t]

- id: compound-trigger-with-a-variable
  construct: trigger
  sql: |
    CREATE TABLE s (a INT, b INT, k INT);
    CREATE TABLE t (x INT, y INT);
    CREATE TRIGGER g FOR INSERT ON s COMPOUND TRIGGER n NUMBER;
    AFTER EACH ROW IS BEGIN INSERT INTO t VALUES (:NEW.a, :OLD.b); END AFTER EACH ROW;
    END g;
    /
  feeds: {t.x: [s.a], t.y: [s.b]}
  tables: [s -> t]

- id: conditional-compilation-and-labels
  construct: procedure
  sql: |
    CREATE TABLE s (a INT, b INT, k INT);
    CREATE TABLE t (x INT, y INT);
    BEGIN
      $IF $$debug $THEN NULL; $ELSE INSERT INTO t SELECT a, b FROM s; $END
      <<l>> FOR i IN 1..3 LOOP EXIT l WHEN i > 2; END LOOP l;
    END;
  feeds: {t.x: [s.a], t.y: [s.b]}
  tables: [s -> t]

- id: merge-logs-errors
  construct: merge
  sql: |
    CREATE TABLE s (a INT, b INT, k INT);
    CREATE TABLE t (x INT, y INT);
    MERGE INTO t USING s ON (t.x = s.a)
    WHEN MATCHED THEN UPDATE SET y = b DELETE WHERE k = 1 LOG ERRORS INTO e REJECT LIMIT 1;
  feeds: {t.y: [s.b]}
  tables: [s -> t]

- id: view-log-is-no-view
  construct: materialized-view
  sql: |
    CREATE TABLE s (a INT, b INT, k INT);
    CREATE MATERIALIZED VIEW LOG ON s WITH ROWID;
    CREATE MATERIALIZED VIEW m REFRESH FAST START WITH SYSDATE AS SELECT a FROM s;
  feeds: {m.a: [s.a]}
  tables: [s -> m]

- id: insert-into-an-inline-view
  construct: insert
  sql: |
    CREATE TABLE s (a INT, b INT, k INT);
    CREATE TABLE t (x INT, y INT);
    INSERT INTO (SELECT y FROM t) SELECT a FROM s;
  feeds: {t.y: [s.a]}
  tables: [s -> t]

- id: dbms-sql-parse
  construct: dynamic-sql
  sql: |
    CREATE TABLE s (a INT, b INT, k INT);
    CREATE TABLE t (x INT, y INT);
    DECLARE c INTEGER;
    BEGIN DBMS_SQL.PARSE(c, 'INSERT INTO t SELECT a, b FROM s', DBMS_SQL.NATIVE); END;
  feeds: {t.x: [s.a], t.y: [s.b]}
  tables: [s -> t]

- id: trigger-sets-its-renamed-row
  construct: trigger
  sql: |
    CREATE TABLE s (a INT, b INT, k INT);
    CREATE TRIGGER g BEFORE UPDATE OF a ON s REFERENCING NEW AS n FOR EACH ROW WHEN (n.a > 0)
    BEGIN :n.b := :n.a * 2; END;
    /
  feeds: {s.b: [s.a]}

- id: package-variable-between-members
  construct: call
  sql: |
    CREATE TABLE s (a INT, b INT, k INT);
    CREATE TABLE t (x INT, y INT);
    CREATE PACKAGE BODY jobs AS
      g NUMBER;
      PROCEDURE fetch_b IS BEGIN SELECT b INTO g FROM s; END;
      PROCEDURE store(v NUMBER) IS BEGIN INSERT INTO t VALUES (v, g); END store;
      PROCEDURE main IS
      BEGIN fetch_b; FOR r IN (SELECT a FROM s) LOOP store(r.a); END LOOP; END;
    END jobs;
    /
  feeds: {t.x: [s.a], t.y: [s.b]}
  tables: [s -> t]

- id: nested-procedure-sees-the-outer-variable
  construct: call
  sql: |
    CREATE TABLE s (a INT, b INT, k INT);
    CREATE TABLE t (x INT, y INT);
    DECLARE
      v NUMBER;
      PROCEDURE store IS BEGIN INSERT INTO t (x) VALUES (v); END;
    BEGIN SELECT a INTO v FROM s; store; END;
  feeds: {t.x: [s.a]}
  tables: [s -> t]

- id: record-of-an-unknown-type
  construct: variable
  sql: |
    CREATE TABLE s (a INT, b INT, k INT);
    CREATE TABLE t (x INT, y INT);
    DECLARE r other.pair; BEGIN
    SELECT a INTO r.p FROM s; UPDATE t SET x = r.p WHERE y = r.q; END;
  feeds: {t.x: [s.a]}
  tables: [s -> t]

- id: bind-variable
  construct: placeholder
  sql: |
    CREATE TABLE s (a INT, b INT, k INT);
    CREATE TABLE t (x INT, y INT);
    INSERT INTO t (x, y) SELECT a, :1 FROM s WHERE b = :day;
  feeds: {t.x: [s.a]}
  reads: [s.b]
  tables: [s -> t]

- id: collection-of-rows-filled-by-field
  construct: variable
  sql: |
    CREATE TABLE s (a INT);
    CREATE TABLE t (x INT, y INT);
    DECLARE TYPE list IS TABLE OF t%ROWTYPE; l list := list(); BEGIN
    FOR r IN (SELECT a FROM s) LOOP l.EXTEND; l(l.LAST).y := r.a; END LOOP;
    FORALL i IN INDICES OF l INSERT INTO t VALUES l(i); END;
  feeds: {t.y: [s.a]}
  tables: [s -> t]

- id: package-constant-in-an-anonymous-block
  construct: variable
  sql: |
    CREATE TABLE src (a NUMBER, b NUMBER);
    CREATE TABLE dst (x NUMBER);
    BEGIN
      INSERT INTO dst (x) SELECT a * rates.vat FROM src;
    END;
    /
  feeds: {dst.x: [src.a]}
  tables: [src -> dst]
