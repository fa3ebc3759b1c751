# Model-labelled. The format is described in ../case_files.py.

- id: update-with-correlated-subquery
  construct: update
  sql: |
    CREATE TABLE hires (boss_id INTEGER, boss VARCHAR);
    CREATE TABLE staff (id INTEGER, name VARCHAR);
    UPDATE hires SET boss = (SELECT s.name FROM staff s WHERE s.id = hires.boss_id);
  feeds: {hires.boss: [staff.name]}
  reads: [staff.id]
  tables: [staff -> hires]

- id: merge-two-matched-branches
  construct: merge
  sql: |
    CREATE TABLE src (id INTEGER, a INTEGER, b INTEGER, kind VARCHAR);
    CREATE TABLE dst (id INTEGER, v INTEGER);
    MERGE INTO dst t USING src s ON (t.id = s.id)
    WHEN MATCHED AND s.kind = 'add' THEN UPDATE SET v = t.v + s.a
    WHEN MATCHED THEN UPDATE SET v = s.b;
  feeds: {dst.v: [dst.v, src.a, src.b]}
  reads: [src.id, src.kind]
  tables: [src -> dst]

- id: like-among-columns
  construct: clone-like
  sql: |
    CREATE TABLE model (m INTEGER);
    CREATE TABLE src (a INTEGER, b INTEGER, c INTEGER);
    CREATE TABLE dst (head INTEGER, LIKE model INCLUDING PROPERTIES, tail INTEGER);
    INSERT INTO dst SELECT * FROM src;
  feeds: {dst.head: [src.a], dst.m: [src.b], dst.tail: [src.c]}
  tables: [src -> dst]

- id: materialized-view-grace-period
  construct: materialized-view
  sql: |
    CREATE TABLE sales (shop INTEGER, amount INTEGER);
    CREATE OR REPLACE MATERIALIZED VIEW takings GRACE PERIOD INTERVAL '1' HOUR
    WITH (partitioning = ARRAY['shop']) AS SELECT shop, sum(amount) total FROM sales GROUP BY 1;
    REFRESH MATERIALIZED VIEW takings;
  feeds: {takings.shop: [sales.shop], takings.total: [sales.amount]}
  tables: [sales -> takings]

- id: use-catalog-dot-schema
  construct: use
  sql: |
    CREATE TABLE lake.raw.src (a INTEGER);
    USE lake.mart;
    SET SESSION query_max_run_time = '10m';
    CREATE VIEW dst SECURITY INVOKER AS SELECT a FROM raw.src;
  feeds: {lake.mart.dst.a: [lake.raw.src.a]}
  tables: [lake.raw.src -> lake.mart.dst]

- id: prepare-and-execute
  construct: dynamic-sql
  sql: |
    CREATE TABLE src (a INTEGER, b INTEGER);
    CREATE TABLE dst (v INTEGER);
    PREPARE fill FROM INSERT INTO dst SELECT a FROM src WHERE b > ?;
    EXECUTE fill USING 5;
  feeds: {dst.v: [src.a]}
  reads: [src.b]
  tables: [src -> dst]

- id: unnest-map-beside-array
  construct: unnest
  sql: |
    CREATE TABLE src (attrs MAP(VARCHAR, INTEGER), tags ARRAY(VARCHAR));
    CREATE TABLE flat AS
    SELECT k, v, tag FROM src
    LEFT JOIN UNNEST(attrs, tags) WITH ORDINALITY AS u (k, v, tag, n) ON TRUE;
  feeds: {flat.k: [src.attrs], flat.v: [src.attrs], flat.tag: [src.tags]}
  tables: [src -> flat]

- id: row-cast-names-the-fields
  construct: struct-json
  sql: |
    CREATE TABLE src (a INTEGER, b INTEGER);
    CREATE TABLE dst AS
    SELECT r.y AS v FROM (SELECT CAST(ROW(a, b) AS ROW(x INTEGER, y INTEGER)) AS r FROM src);
  feeds: {dst.v: [src.b]}
  tables: [src -> dst]

- id: window-clause-with-frame
  construct: named-window
  sql: |
    CREATE TABLE t (k INTEGER, seq INTEGER, v INTEGER);
    CREATE TABLE smooth (mean) AS
    SELECT avg(v) OVER (w ROWS 2 PRECEDING) FROM t WINDOW w AS (PARTITION BY k ORDER BY seq);
  feeds: {smooth.mean: [t.v, t.k, t.seq]}
  tables: [t -> smooth]

- id: delete-by-subquery
  construct: delete
  sql: |
    CREATE TABLE s (a INT, b INT, k INT);
    CREATE TABLE t (x INT, y INT);
    DELETE FROM t WHERE x IN (SELECT a FROM s);
  reads: [s.a]
  tables: [s -> t]

- id: built-then-renamed
  construct: alter-rename
  sql: |
    CREATE TABLE s (a INT, b INT, k INT);
    CREATE TABLE n_new AS SELECT a FROM s;
    ALTER TABLE n_new RENAME TO n;
  feeds: {n.a: [s.a]}
  tables: [s -> n]

- id: question-mark
  construct: placeholder
  sql: |
    CREATE TABLE s (a INT, b INT, k INT);
    CREATE TABLE t (x INT, y INT);
    INSERT INTO t (x) SELECT a FROM s WHERE b = ?;
  feeds: {t.x: [s.a]}
  reads: [s.b]
  tables: [s -> t]

- id: insert-with-cte
  construct: insert
  sql: |
    CREATE TABLE s (a INT, b INT, k INT);
    CREATE TABLE t (x INT, y INT);
    INSERT INTO t (x) WITH q AS (SELECT a FROM s) SELECT a FROM q;
  feeds: {t.x: [s.a]}
  tables: [s -> t]
