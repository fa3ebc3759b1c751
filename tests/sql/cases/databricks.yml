# Model-labelled. The format is described in ../case_files.py.

- id: insert-replace-where
  construct: insert
  sql: |
    CREATE TABLE src (a INT, d DATE);
    CREATE TABLE dst (v INT, day DATE);
    INSERT INTO dst REPLACE WHERE day >= '2031-01-01' SELECT a, d FROM src;
  feeds: {dst.v: [src.a], dst.day: [src.d]}
  tables: [src -> dst]

- id: merge-schema-evolution-by-source
  construct: merge
  sql: |
    CREATE TABLE src (id INT, v INT, op STRING);
    CREATE TABLE dst (id INT, v INT, live BOOLEAN);
    MERGE WITH SCHEMA EVOLUTION INTO dst t USING src s ON t.id <=> s.id
    WHEN MATCHED AND s.op = 'U' THEN UPDATE SET t.v = s.v
    WHEN NOT MATCHED THEN INSERT * EXCEPT (op)
    WHEN NOT MATCHED BY SOURCE THEN UPDATE SET t.live = false;
  feeds: {dst.id: [src.id], dst.v: [src.v]}
  reads: [src.op]
  tables: [src -> dst]

- id: copy-into-from-select
  construct: copy
  sql: |
    CREATE TABLE raw (id BIGINT);
    COPY INTO raw FROM (SELECT _c0::BIGINT AS id FROM 's3://b/landing')
    FILEFORMAT = CSV FORMAT_OPTIONS ('header' = 'false') COPY_OPTIONS ('mergeSchema' = 'true');
  tables: ["s3://b/landing -> raw"]

- id: streaming-table-from-files
  construct: external-table
  sql: |
    CREATE OR REFRESH STREAMING TABLE bronze AS
    SELECT * FROM STREAM read_files('s3://b/events', format => 'json');
  tables: ["s3://b/events -> bronze"]
  problems: [unknown-table]

- id: deep-and-shallow-clone
  construct: clone-like
  sql: |
    CREATE TABLE src (a INT);
    CREATE OR REPLACE TABLE backup DEEP CLONE src;
    CREATE TABLE IF NOT EXISTS trial SHALLOW CLONE src VERSION AS OF 3;
  feeds: {backup.a: [src.a], trial.a: [src.a]}
  tables: [src -> backup, src -> trial]

- id: pipeline-view-with-expectation
  construct: materialized-view
  sql: |
    CREATE TABLE sales (shop INT, amount INT);
    CREATE OR REFRESH MATERIALIZED VIEW takings (
      CONSTRAINT positive EXPECT (total > 0) ON VIOLATION DROP ROW
    ) COMMENT 'by shop' AS SELECT shop, sum(amount) AS total FROM sales GROUP BY ALL;
  feeds: {takings.shop: [sales.shop], takings.total: [sales.amount]}
  tables: [sales -> takings]

- id: use-catalog-and-schema
  construct: use
  sql: |
    CREATE TABLE dev.raw.src (a INT);
    CREATE TABLE prod.raw.src (a INT);
    USE CATALOG prod;
    USE SCHEMA mart;
    CREATE TABLE dst AS SELECT a FROM raw.src;
  feeds: {prod.mart.dst.a: [prod.raw.src.a]}
  tables: [prod.raw.src -> prod.mart.dst]

- id: notebook-cells-without-semicolons
  construct: client-command
  sql: |
    -- Databricks notebook source
    CREATE TABLE src (a INT)

    -- COMMAND ----------

    -- MAGIC %md
    -- MAGIC Let's copy it.

    -- COMMAND ----------

    CREATE TABLE dst AS SELECT a FROM src

    -- COMMAND ----------

    OPTIMIZE dst ZORDER BY (a)
  feeds: {dst.a: [src.a]}
  tables: [src -> dst]

- id: execute-immediate-variable
  construct: dynamic-sql
  sql: |
    CREATE TABLE src (a INT, b INT);
    CREATE TABLE dst (v INT);
    DECLARE OR REPLACE q STRING DEFAULT 'INSERT INTO dst SELECT a FROM src WHERE b > ?';
    EXECUTE IMMEDIATE q USING 5;
  feeds: {dst.v: [src.a]}
  reads: [src.b]
  tables: [src -> dst]

- id: colon-path-and-from-json
  construct: struct-json
  sql: |
    CREATE TABLE raw (body STRING, head STRING, owner STRING);
    CREATE VIEW shaped AS
    SELECT body:owner.name::STRING AS who, h.* FROM (SELECT body, from_json(head, 'ip STRING') AS h
    FROM raw);
  feeds: {shaped.who: [raw.body], shaped.ip: [raw.head]}
  tables: [raw -> shaped]

- id: star-except-after-qualify
  construct: qualify
  sql: |
    CREATE TABLE log (k INT, seq INT, v INT);
    CREATE TABLE latest AS
    SELECT * EXCEPT (seq, rn)
    FROM (SELECT *, row_number() OVER (PARTITION BY k ORDER BY seq DESC) AS rn FROM log
    QUALIFY rn = 1);
  feeds: {latest.k: [log.k], latest.v: [log.v]}
  reads: [log.seq]
  tables: [log -> latest]

- id: named-marker-and-identifier
  construct: placeholder
  sql: |
    CREATE TABLE src (a INT, day DATE);
    CREATE TABLE dst (v INT);
    INSERT INTO IDENTIFIER('dst') SELECT a * :scale FROM src WHERE day = '${run_day}';
  feeds: {dst.v: [src.a]}
  reads: [src.day]
  tables: [src -> dst]

- id: flow-runs-once
  construct: insert
  sql: |
    CREATE TABLE s (a INT, b INT, k INT);
    CREATE TABLE t (x INT, y INT);
    CREATE FLOW f AS INSERT INTO ONCE t BY NAME SELECT a AS y FROM s;
  feeds: {t.y: [s.a]}
  tables: [s -> t]

- id: apply-changes
  construct: merge
  sql: |
    CREATE TABLE s (a INT, b INT, k INT);
    CREATE OR REFRESH STREAMING TABLE u;
    APPLY CHANGES INTO u FROM STREAM(s) KEYS (a) SEQUENCE BY k
    COLUMNS * EXCEPT (k) STORED AS SCD TYPE 1;
  feeds: {u.a: [s.a], u.b: [s.b]}
  tables: [s -> u]

- id: live-schema-of-a-pipeline
  construct: materialized-view
  sql: |
    CREATE TABLE s (a INT, b INT, k INT);
    CREATE TEMPORARY LIVE VIEW w AS SELECT a FROM s;
    CREATE OR REFRESH MATERIALIZED VIEW n AS SELECT * FROM live.w;
  feeds: {n.a: [s.a]}
  tables: [s -> n]

- id: insert-a-whole-view
  construct: temp-table
  sql: |
    CREATE TABLE s (a INT, b INT, k INT);
    CREATE TABLE t (x INT, y INT);
    CREATE TEMP VIEW w AS SELECT a, b FROM s;
    INSERT INTO t TABLE w;
  feeds: {t.x: [s.a], t.y: [s.b]}
  tables: [s -> t]

- id: session-variable
  construct: variable
  sql: |
    CREATE TABLE s (a INT, b INT, k INT);
    CREATE TABLE t (x INT, y INT);
    DECLARE OR REPLACE VARIABLE v INT;
    SET VAR v = (SELECT MAX(a) FROM s);
    INSERT INTO t (x) VALUES (v);
  feeds: {t.x: [s.a]}
  tables: [s -> t]

- id: for-loop
  construct: cursor
  sql: |
    CREATE TABLE s (a INT, b INT, k INT);
    CREATE TABLE t (x INT, y INT);
    BEGIN FOR r AS SELECT a FROM s DO INSERT INTO t (x) VALUES (r.a); END FOR; END
  feeds: {t.x: [s.a]}
  tables: [s -> t]

- id: sql-procedure
  construct: procedure
  sql: |
    CREATE TABLE s (a INT, b INT, k INT);
    CREATE TABLE t (x INT, y INT);
    CREATE PROCEDURE p() LANGUAGE SQL SQL SECURITY INVOKER AS BEGIN INSERT INTO t (x) SELECT a FROM s; END;
  feeds: {t.x: [s.a]}
  tables: [s -> t]

- id: call-with-a-value
  construct: call
  sql: |
    CREATE TABLE s (a INT, b INT, k INT);
    CREATE TABLE t (x INT, y INT);
    CREATE PROCEDURE p(IN v INT) LANGUAGE SQL SQL SECURITY INVOKER AS BEGIN INSERT INTO t (x) VALUES (v); END;
    DECLARE VARIABLE top INT;
    SET VAR top = (SELECT MAX(a) FROM s);
    CALL p(top);
  feeds: {t.x: [s.a]}
  tables: [s -> t]

- id: from-first-two-targets
  construct: multi-insert
  sql: |
    CREATE TABLE s (a INT, b INT, k INT);
    CREATE TABLE t (x INT, y INT);
    FROM s INSERT INTO t SELECT a, 0 INSERT INTO t SELECT 0, b;
  feeds: {t.x: [s.a], t.y: [s.b]}
  tables: [s -> t]

- id: update-from-own-column
  construct: update
  sql: |
    CREATE TABLE t (x INT, y INT);
    UPDATE t SET x = y + 1 WHERE y > 0;
  feeds: {t.x: [t.y]}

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
