# Model-labelled. The format is described in ../case_files.py.

- id: insert-skips-materialized-column
  construct: insert
  sql: |
    CREATE TABLE src (a Int32, b Int32) ENGINE = ReplacingMergeTree ORDER BY a;
    CREATE TABLE dst (x Int32, loaded DateTime MATERIALIZED now(), y Int32) ENGINE = Memory;
    INSERT INTO dst SELECT a, b FROM src FINAL SETTINGS max_threads = 1;
  feeds: {dst.x: [src.a], dst.y: [src.b]}
  tables: [src -> dst]

- id: alter-table-update
  construct: update
  sql: |
    CREATE TABLE t (id Int32, net Int32, gross Int32) ENGINE = MergeTree ORDER BY id;
    CREATE TABLE fixes (ref Int32) ENGINE = Memory;
    ALTER TABLE t UPDATE gross = net * 2 WHERE id IN (SELECT ref FROM fixes);
  feeds: {t.gross: [t.net]}
  reads: [fixes.ref]
  tables: [fixes -> t]

- id: alter-table-delete
  construct: delete
  sql: |
    CREATE TABLE t (id Int32) ENGINE = MergeTree ORDER BY id;
    CREATE TABLE erasures (ref Int32) ENGINE = Memory;
    ALTER TABLE t DELETE WHERE id IN (SELECT ref FROM erasures);
  reads: [erasures.ref]
  tables: [erasures -> t]

- id: file-function-both-ways
  construct: copy
  sql: |
    CREATE TABLE t (id Int32) ENGINE = Memory;
    INSERT INTO t SELECT * FROM file('/data/in.csv', 'CSV', 'id Int32');
    INSERT INTO FUNCTION file('/data/out.parquet', 'Parquet') SELECT id FROM t;
  tables: [/data/in.csv -> t, t -> /data/out.parquet]

- id: as-table-copies-no-rows
  construct: clone-like
  sql: |
    CREATE TABLE model (x Int32, y Int32) ENGINE = MergeTree ORDER BY x;
    CREATE TABLE src (a Int32, b Int32) ENGINE = Memory;
    CREATE TABLE dst AS model;
    INSERT INTO dst SELECT b, a FROM src;
  feeds: {dst.x: [src.b], dst.y: [src.a]}
  tables: [src -> dst]

- id: view-writes-to-a-table-by-name
  construct: materialized-view
  sql: |
    CREATE TABLE hits (page String, ms UInt64) ENGINE = MergeTree ORDER BY page;
    CREATE TABLE totals (page String, spent UInt64) ENGINE = SummingMergeTree ORDER BY page;
    CREATE MATERIALIZED VIEW totals_mv TO totals AS SELECT sum(ms) AS spent, page FROM hits
    GROUP BY page;
  feeds: {totals.page: [hits.page], totals.spent: [hits.ms]}
  tables: [hits -> totals]

- id: exchange-tables
  construct: alter-rename
  sql: |
    CREATE TABLE src (a Int32) ENGINE = Memory;
    CREATE TABLE live (v Int32) ENGINE = MergeTree ORDER BY v;
    CREATE TABLE next ENGINE = MergeTree ORDER BY v AS SELECT a AS v FROM src;
    EXCHANGE TABLES next AND live;
    DROP TABLE next SYNC;
  feeds: {live.v: [src.a]}
  tables: [src -> live]

- id: left-array-join-nested
  construct: unnest
  sql: |
    CREATE TABLE visits (id Int32, tags Array(String), goals Nested(code Int32, price Int32))
    ENGINE = Memory;
    CREATE VIEW flat AS SELECT id, g.price AS price, arrayJoin(tags) AS tag FROM visits
    LEFT ARRAY JOIN goals AS g;
  feeds: {flat.id: [visits.id], flat.price: [visits.goals], flat.tag: [visits.tags]}
  tables: [visits -> flat]

- id: lambda-comes-first
  construct: lambda
  sql: |
    CREATE TABLE src (xs Array(Int32), ys Array(Int32), x Int32) ENGINE = Memory;
    CREATE VIEW dst AS SELECT arrayMap((x, y) -> x + y, xs, ys) AS sums FROM src;
  feeds: {dst.sums: [src.xs, src.ys]}
  tables: [src -> dst]

- id: except-and-apply
  construct: star-modifier
  sql: |
    CREATE TABLE src (id Int32, a Int32, b Int32) ENGINE = Memory;
    CREATE TABLE dst (x Int64, y Int64) ENGINE = Memory;
    INSERT INTO dst SELECT * EXCEPT (id) APPLY (sum) FROM src;
  feeds: {dst.x: [src.a], dst.y: [src.b]}
  tables: [src -> dst]

- id: alias-wins-and-may-come-later
  construct: lateral-alias
  sql: |
    CREATE TABLE src (a Int32, b Int32, c Int32) ENGINE = Memory;
    CREATE VIEW dst AS WITH c * 2 AS twice SELECT b + twice AS total, a + 1 AS b FROM src;
  feeds: {dst.total: [src.a, src.c], dst.b: [src.a]}
  tables: [src -> dst]

- id: typed-parameter-prewhere-limit-by
  construct: placeholder
  sql: |
    CREATE TABLE src (a Int32, k Int32, day Date) ENGINE = MergeTree ORDER BY k;
    CREATE TABLE dst (v Int32) ENGINE = Memory;
    INSERT INTO dst SELECT a FROM src PREWHERE day = {day:Date} LIMIT 1 BY k;
  feeds: {dst.v: [src.a]}
  reads: [src.day, src.k]
  tables: [src -> dst]

- id: distributed-table-and-dictionary
  construct: external-table
  sql: |
    CREATE TABLE s (a Int32, b Int32, k Int32);
    CREATE TABLE t (x Int32, y Int32);
    CREATE TABLE d ON CLUSTER c AS s ENGINE = Distributed(c, default, s, rand());
    CREATE DICTIONARY names (x UInt8) PRIMARY KEY x SOURCE(CLICKHOUSE(TABLE 't')) LAYOUT(FLAT());
  feeds: {d.a: [s.a], d.b: [s.b], d.k: [s.k], names.x: [t.x]}
  tables: [s -> d, t -> names]

- id: use-then-create
  construct: use
  sql: |
    CREATE TABLE app.z (p INT);
    USE app;
    CREATE VIEW n AS SELECT * FROM z;
  feeds: {app.n.p: [app.z.p]}
  tables: [app.z -> app.n]

- id: temporary-table
  construct: temp-table
  sql: |
    CREATE TABLE s (a INT, b INT, k INT);
    CREATE TABLE t (x INT, y INT);
    CREATE TEMPORARY TABLE w AS SELECT a FROM s;
    INSERT INTO t (x) SELECT a FROM w;
  feeds: {t.x: [s.a]}
  tables: [s -> t]

- id: into-outfile
  construct: select-into
  sql: |
    CREATE TABLE s (a INT, b INT, k INT);
    SELECT a FROM s INTO OUTFILE '/out/a.csv' FORMAT CSV;
  tables: [s -> /out/a.csv]
