# Model-labelled. The format is described in ../case_files.py.

- id: hive-ddl-then-trino-insert
  construct: insert
  sql: |
    CREATE TABLE `db`.`src` (`a` int, `day` string) LOCATION 's3://b/src'
    TBLPROPERTIES ('table_type' = 'ICEBERG');
    CREATE TABLE db.dst WITH (format = 'PARQUET', partitioned_by = ARRAY['day']) AS
    SELECT "a" AS v, "day" FROM "db"."src" WITH NO DATA;
    INSERT INTO "db"."dst" SELECT "a", "day" FROM "db"."src";
  feeds: {db.dst.v: [db.src.a], db.dst.day: [db.src.day]}
  tables: [db.src -> db.dst, "s3://b/src -> db.src"]

- id: merge-into-iceberg
  construct: merge
  sql: |
    MERGE INTO db.dst t USING db.src s ON t.id = s.id
    WHEN MATCHED AND s.op = 'D' THEN DELETE
    WHEN NOT MATCHED THEN INSERT (id, w) VALUES (s.id, s.v);
  feeds: {db.dst.id: [db.src.id], db.dst.w: [db.src.v]}
  reads: [db.src.op]
  tables: [db.src -> db.dst]

- id: unload
  construct: copy
  sql: |
    UNLOAD (SELECT a FROM db.src) TO 's3://b/out' WITH (format = 'PARQUET', compression = 'SNAPPY');
  tables: ["db.src -> s3://b/out"]

- id: serde-table-with-struct
  construct: external-table
  sql: |
    CREATE EXTERNAL TABLE db.trail (`who` struct<arn:string, kind:string>, `name` string)
    ROW FORMAT SERDE 'org.openx.data.jsonserde.JsonSerDe'
    WITH SERDEPROPERTIES ('ignore.malformed.json' = 'true') LOCATION 's3://b/trail';
    CREATE OR REPLACE VIEW db.actors AS SELECT who.arn FROM db.trail WHERE name = 'Login';
  feeds: {db.actors.arn: [db.trail.who]}
  reads: [db.trail.name]
  tables: ["s3://b/trail -> db.trail", db.trail -> db.actors]

- id: map-filter-without-ddl
  construct: lambda
  sql: |
    CREATE VIEW db.kept AS SELECT map_filter(attrs, (k, v) -> v > floor_v) AS attrs FROM db.src;
  feeds: {db.kept.attrs: [db.src.attrs, db.src.floor_v]}
  tables: [db.src -> db.kept]

- id: dollar-path
  construct: pseudo-column
  sql: |
    CREATE VIEW db.origins AS SELECT a, "$path" AS file FROM db.src;
  feeds: {db.origins.a: [db.src.a]}
  tables: [db.src -> db.origins]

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

- id: question-mark
  construct: placeholder
  sql: |
    CREATE TABLE s (a INT, b INT, k INT);
    CREATE TABLE t (x INT, y INT);
    INSERT INTO t (x) SELECT a FROM s WHERE b = ?;
  feeds: {t.x: [s.a]}
  reads: [s.b]
  tables: [s -> t]
