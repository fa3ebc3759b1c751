# Model-labelled. The format is described in ../case_files.py.

- id: insert-by-name-from-first
  construct: insert
  judge: true
  sql: |
    CREATE TABLE src (b INT, a INT);
    CREATE TABLE dst (a INT, b INT, c INT);
    INSERT INTO dst BY NAME FROM src;
  feeds: {dst.a: [src.a], dst.b: [src.b]}
  tables: [src -> dst]

- id: on-conflict-without-target
  construct: upsert
  judge: true
  sql: |
    CREATE TABLE src (k INT, v INT);
    CREATE TABLE dst (id INT PRIMARY KEY, first_v INT, last_v INT);
    INSERT INTO dst (id, first_v) SELECT k, v FROM src
    ON CONFLICT DO UPDATE SET last_v = excluded.first_v;
  feeds: {dst.id: [src.k], dst.first_v: [src.v], dst.last_v: [src.v]}
  tables: [src -> dst]
  keys: [src.k, dst.id]

- id: merge-using-keys-bare-actions
  construct: merge
  judge: true
  sql: |
    CREATE TABLE src (id INT, v INT, w INT);
    CREATE TABLE dst (id INT, v INT, w INT);
    MERGE INTO dst USING src USING (id)
    WHEN MATCHED THEN UPDATE
    WHEN NOT MATCHED THEN INSERT;
  feeds: {dst.id: [src.id], dst.v: [src.v], dst.w: [src.w]}
  tables: [src -> dst]
  keys: [src.id, dst.id]

- id: copy-both-ways
  construct: copy
  sql: |
    CREATE TABLE trips (id INT, km INT);
    COPY trips FROM '/data/trips.csv' (HEADER, DELIMITER '|');
    COPY (FROM trips WHERE km > 5) TO '/data/long.parquet' (FORMAT parquet, COMPRESSION zstd);
  tables: [/data/trips.csv -> trips, trips -> /data/long.parquet]

- id: files-as-tables
  construct: external-table
  sql: |
    CREATE TABLE a AS SELECT id FROM read_parquet(['/data/x.parquet', '/data/y.parquet']);
    CREATE VIEW b AS SELECT id FROM '/data/z.csv';
  tables: [/data/x.parquet -> a, /data/y.parquet -> a, /data/z.csv -> b]

- id: use-schema
  construct: use
  judge: true
  sql: |
    CREATE SCHEMA north;
    CREATE SCHEMA south;
    CREATE TABLE north.wells (depth INT);
    CREATE TABLE south.wells (depth INT);
    USE south;
    CREATE TABLE deep AS FROM wells SELECT depth * 2 AS feet;
  feeds: {south.deep.feet: [south.wells.depth]}
  tables: [south.wells -> south.deep]

- id: temp-table-replaced-from-itself
  construct: temp-table
  judge: true
  sql: |
    CREATE TABLE src (a INT, b INT);
    CREATE TEMP TABLE t AS SELECT a AS x, b AS y FROM src;
    CREATE OR REPLACE TEMP TABLE t AS SELECT y AS x, x AS y FROM t;
    CREATE TABLE dst AS FROM t;
  feeds: {dst.x: [src.b], dst.y: [src.a]}
  tables: [src -> dst]

- id: set-variable
  construct: variable
  judge: true
  sql: |
    CREATE TABLE rates (r INT);
    CREATE TABLE costs (c INT);
    SET VARIABLE rate = (SELECT sum(r) FROM rates);
    CREATE TABLE priced AS SELECT c * getvariable('rate') AS price FROM costs;
  feeds: {priced.price: [costs.c, rates.r]}
  tables: [costs -> priced, rates -> priced]

- id: pivot-statement
  construct: pivot
  judge: true
  sql: |
    CREATE TABLE sales (shop INT, season TEXT, amount INT, clerk INT);
    CREATE TABLE wide AS PIVOT sales ON season IN ('hot', 'wet') USING sum(amount) GROUP BY shop;
  values: {sales.season: ["'hot'", "'wet'"]}
  feeds:
    wide.shop: [sales.shop]
    wide.hot: [sales.season, sales.amount]
    wide.wet: [sales.season, sales.amount]
  tables: [sales -> wide]
  keys: [sales.shop]

- id: unpivot-statement-with-columns
  construct: unpivot
  judge: true
  sql: |
    CREATE TABLE wide (id INT, jan INT, feb INT);
    CREATE TABLE tall AS UNPIVOT wide ON COLUMNS(* EXCLUDE (id)) INTO NAME month VALUE amount;
  feeds: {tall.id: [wide.id], tall.amount: [wide.jan, wide.feb]}
  tables: [wide -> tall]

- id: unnest-a-struct-into-columns
  construct: unnest
  judge: true
  sql: |
    CREATE TABLE src (a INT, b INT);
    CREATE TABLE flat AS SELECT unnest(s) FROM (SELECT struct_pack(x := a, y := b) AS s FROM src);
  feeds: {flat.x: [src.a], flat.y: [src.b]}
  tables: [src -> flat]

- id: struct-star-and-subscript
  construct: struct-json
  judge: true
  sql: |
    CREATE TABLE src (a INT, b INT, c INT);
    CREATE TABLE flat AS
    WITH p AS (SELECT {'x': a, 'y': b} AS s, {'deep': {'z': c, 'w': a}} AS t FROM src)
    SELECT s.*, t['deep']['z'] AS z FROM p;
  feeds: {flat.x: [src.a], flat.y: [src.b], flat.z: [src.c]}
  tables: [src -> flat]

- id: lambda-keyword-and-comprehension
  construct: lambda
  judge: true
  sql: |
    CREATE TABLE src (xs INT[], x INT, k INT);
    CREATE TABLE dst AS
    SELECT list_transform(xs, lambda x: x * k) AS scaled, [x + 1 FOR x IN xs IF x > 1] AS bumped
    FROM src;
  values: {src.xs: ["[1, 2]", "[3]", "[4, 5]"]}
  feeds: {dst.scaled: [src.xs, src.k], dst.bumped: [src.xs]}
  tables: [src -> dst]

- id: exclude-replace-rename
  construct: star-modifier
  judge: true
  sql: |
    CREATE TABLE src (a INT, b INT, c INT, d INT);
    CREATE TABLE dst AS SELECT s.* EXCLUDE (a) REPLACE (a + b AS b) RENAME (c AS z) FROM src s;
  feeds: {dst.b: [src.a, src.b], dst.z: [src.c], dst.d: [src.d]}
  tables: [src -> dst]

- id: columns-by-pattern-in-an-aggregate
  construct: star-modifier
  judge: true
  sql: |
    CREATE TABLE src (id INT, m_in INT, m_out INT);
    CREATE TABLE sums AS SELECT sum(COLUMNS('^m_.*')) FROM src;
  feeds: {sums.m_in: [src.m_in], sums.m_out: [src.m_out]}
  tables: [src -> sums]

- id: by-name-then-by-position
  construct: union-by-name
  judge: true
  sql: |
    CREATE TABLE p (a INT, b INT);
    CREATE TABLE q (b INT, a INT);
    CREATE TABLE r (b INT, a INT);
    CREATE TABLE u AS FROM p UNION ALL BY NAME FROM q UNION ALL FROM r;
  feeds: {u.a: [p.a, q.a, r.b], u.b: [p.b, q.b, r.a]}
  tables: [p -> u, q -> u, r -> u]

- id: qualify-with-named-window
  construct: qualify
  judge: true
  sql: |
    CREATE TABLE log (k INT, seq INT, v INT);
    CREATE TABLE latest AS
    SELECT v FROM log WINDOW w AS (PARTITION BY k ORDER BY seq DESC) QUALIFY rank() OVER w = 1;
  values: {log.k: [1, 2, 3]}
  feeds: {latest.v: [log.v]}
  reads: [log.k, log.seq]
  tables: [log -> latest]

- id: prefix-aliases-and-column-wins
  construct: lateral-alias
  judge: true
  sql: |
    CREATE TABLE src (a INT, b INT, c INT);
    CREATE TABLE dst AS SELECT net: a + 1, gross: net * b, c: a * 2, d: c + 1 FROM src;
  feeds: {dst.net: [src.a], dst.gross: [src.a, src.b], dst.c: [src.a], dst.d: [src.c]}
  tables: [src -> dst]

- id: macro-that-is-an-if
  construct: procedure
  sql: |
    CREATE TABLE s (a INT, b INT, k INT);
    CREATE TABLE t (x INT, y INT);
    CREATE MACRO m(i) AS if(i > 0, 1, 2);
    INSTALL httpfs;
    LOAD httpfs;
    INSERT INTO t (x) SELECT m(a) FROM s;
  feeds: {t.x: [s.a]}
  tables: [s -> t]

- id: table-macro
  construct: procedure
  sql: |
    CREATE TABLE s (a INT, b INT, k INT);
    CREATE TABLE t (x INT, y INT);
    CREATE MACRO g() AS TABLE SELECT a FROM s;
    INSERT INTO t (x) FROM g();
  feeds: {g.a: [s.a], t.x: [g.a]}
  tables: [s -> g, g -> t]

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

- id: prepared-statement
  construct: dynamic-sql
  sql: |
    CREATE TABLE s (a INT, b INT, k INT);
    CREATE TABLE t (x INT, y INT);
    PREPARE p AS INSERT INTO t (x) SELECT a FROM s WHERE b = $1;
    EXECUTE p(1);
  feeds: {t.x: [s.a]}
  reads: [s.b]
  tables: [s -> t]

- id: insert-returning
  construct: returning
  sql: |
    CREATE TABLE s (a INT, b INT, k INT);
    CREATE TABLE t (x INT, y INT);
    INSERT INTO t (x) SELECT a FROM s RETURNING x;
  feeds: {t.x: [s.a]}
  tables: [s -> t]
