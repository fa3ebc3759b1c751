# Model-labelled. The format is described in ../case_files.py.

- id: cte-before-insert-with-semi-join
  construct: insert
  sql: |
    CREATE TABLE src (id INT, a INT);
    CREATE TABLE keep (id INT);
    CREATE TABLE dst (v INT) PARTITIONED BY (dt STRING) STORED AS ORC;
    WITH s AS (SELECT src.* FROM src LEFT SEMI JOIN keep ON src.id = keep.id)
    INSERT OVERWRITE TABLE dst PARTITION (dt = '2031') IF NOT EXISTS SELECT a
    FROM s DISTRIBUTE BY a;
  feeds: {dst.v: [src.a]}
  reads: [src.id, keep.id]
  tables: [src -> dst, keep -> dst]

- id: from-first-two-targets-and-a-directory
  construct: multi-insert
  sql: |
    CREATE TABLE src (a INT, b INT, ok INT);
    CREATE TABLE one (v INT);
    CREATE TABLE two (total BIGINT) PARTITIONED BY (k INT);
    FROM src s
    INSERT OVERWRITE TABLE one SELECT s.a WHERE s.ok = 1
    INSERT INTO TABLE two PARTITION (k) SELECT sum(s.b), s.a GROUP BY s.a
    INSERT OVERWRITE DIRECTORY '/data/out' SELECT s.b;
  feeds: {one.v: [src.a], two.total: [src.b], two.k: [src.a]}
  reads: [src.ok]
  tables: [src -> one, src -> two, src -> /data/out]

- id: merge-insert-values-by-position
  construct: merge
  sql: |
    CREATE TABLE src (k INT, v INT, gone BOOLEAN);
    CREATE TABLE dst (id INT, w INT) CLUSTERED BY (id) INTO 4 BUCKETS
    STORED AS ORC TBLPROPERTIES ('transactional' = 'true');
    MERGE INTO dst AS t USING src AS s ON t.id = s.k
    WHEN MATCHED AND s.gone THEN DELETE
    WHEN NOT MATCHED THEN INSERT VALUES (s.k, s.v);
  feeds: {dst.id: [src.k], dst.w: [src.v]}
  reads: [src.gone]
  tables: [src -> dst]

- id: load-data-inpath
  construct: copy
  sql: |
    CREATE TABLE raw (line STRING) PARTITIONED BY (dt STRING);
    LOAD DATA LOCAL INPATH '/data/x.txt' OVERWRITE INTO TABLE raw PARTITION (dt = '2031');
  tables: [/data/x.txt -> raw]

- id: external-table-delimited
  construct: external-table
  sql: |
    CREATE EXTERNAL TABLE IF NOT EXISTS hits (url STRING COMMENT 'full') PARTITIONED BY (dt STRING)
    ROW FORMAT DELIMITED FIELDS TERMINATED BY '\t' STORED AS TEXTFILE LOCATION '/data/hits';
    MSCK REPAIR TABLE hits;
    CREATE TABLE packed STORED AS ORC AS SELECT * FROM hits;
  feeds: {packed.url: [hits.url], packed.dt: [hits.dt]}
  tables: [/data/hits -> hits, hits -> packed]

- id: like-then-change-column
  construct: clone-like
  sql: |
    CREATE TABLE model (x INT, y INT);
    CREATE TABLE src (a INT, b INT);
    CREATE TABLE dst LIKE model;
    ALTER TABLE dst CHANGE COLUMN y z INT;
    INSERT INTO TABLE dst SELECT a, b FROM src;
  feeds: {dst.x: [src.a], dst.z: [src.b]}
  tables: [src -> dst]

- id: hivevar-in-a-table-name
  construct: variable
  sql: |
    SET hive.exec.dynamic.partition.mode=nonstrict;
    SET hivevar:db=ods;
    ADD JAR /opt/udfs.jar;
    CREATE TABLE ods.src (a INT, dt STRING);
    USE mart;
    CREATE TABLE dst AS SELECT a FROM ${hivevar:db}.src WHERE dt = '${hiveconf:day}';
  feeds: {mart.dst.a: [ods.src.a]}
  reads: [ods.src.dt]
  tables: [ods.src -> mart.dst]

- id: json-tuple-and-posexplode
  construct: unnest
  sql: |
    CREATE TABLE raw (body STRING, tags ARRAY<STRING>);
    CREATE TABLE flat AS SELECT j.who, tag FROM raw
    LATERAL VIEW json_tuple(body, 'who', 'ip') j AS who, ip
    LATERAL VIEW posexplode(tags) t AS pos, tag;
  feeds: {flat.who: [raw.body], flat.tag: [raw.tags]}
  tables: [raw -> flat]

- id: virtual-columns
  construct: pseudo-column
  sql: |
    CREATE TABLE src (a INT);
    CREATE TABLE dst AS SELECT a, INPUT__FILE__NAME AS origin, BLOCK__OFFSET__INSIDE__FILE AS pos
    FROM src;
  feeds: {dst.a: [src.a]}
  tables: [src -> dst]

- id: set-of-an-update-is-no-variable
  construct: variable
  sql: |
    CREATE TABLE t (x INT, y INT);
    SET name=t;
    UPDATE ${name}
    SET x = y;
  feeds: {t.x: [t.y]}

- id: replace-columns-and-export
  construct: alter-rename
  sql: |
    CREATE TABLE s (a INT, b INT, k INT);
    CREATE TABLE t (x INT, y INT);
    ALTER TABLE t REPLACE COLUMNS (p int);
    INSERT INTO t SELECT k FROM s;
    EXPORT TABLE t TO '/backup/t';
  feeds: {t.p: [s.k]}
  tables: [s -> t, t -> /backup/t]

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

- id: use-then-create
  construct: use
  sql: |
    CREATE TABLE app.z (p INT);
    USE app;
    CREATE VIEW n AS SELECT * FROM z;
  feeds: {app.n.p: [app.z.p]}
  tables: [app.z -> app.n]

- id: materialized-view
  construct: materialized-view
  sql: |
    CREATE TABLE s (a INT, b INT, k INT);
    CREATE MATERIALIZED VIEW n DISABLE REWRITE STORED AS ORC AS SELECT a FROM s;
  feeds: {n.a: [s.a]}
  tables: [s -> n]

- id: temporary-table
  construct: temp-table
  sql: |
    CREATE TABLE s (a INT, b INT, k INT);
    CREATE TABLE t (x INT, y INT);
    CREATE TEMPORARY TABLE w AS SELECT a FROM s;
    INSERT INTO t (x) SELECT a FROM w;
  feeds: {t.x: [s.a]}
  tables: [s -> t]
