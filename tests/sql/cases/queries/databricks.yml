# Model-labelled. The format is described in ../../case_files.py.

- id: explode-a-map
  construct: unnest
  sql: |
    CREATE TABLE t (m MAP<STRING, INT>);
    CREATE VIEW v AS
    SELECT explode(m) FROM t;
  feeds: {v.key: [t.m], v.value: [t.m]}
  tables: [t -> v]

- id: path-gives-its-last-key-as-name
  construct: struct-json
  sql: |
    CREATE TABLE t (j STRING);
    CREATE VIEW v AS
    SELECT j:owner.id::INT FROM t;
  feeds: {v.id: [t.j]}
  tables: [t -> v]

- id: unpivot-pairs
  construct: unpivot
  sql: |
    CREATE TABLE t (a INT, b INT, c INT);
    CREATE VIEW v AS
    SELECT * FROM t UNPIVOT ((x, y) FOR name IN ((a, b) AS one, (b, c) AS two));
  feeds: {v.x: [t.a, t.b], v.y: [t.b, t.c]}
  tables: [t -> v]

- id: named-window-in-qualify
  construct: named-window
  sql: |
    CREATE TABLE t (a INT, b INT);
    CREATE VIEW v AS
    SELECT a FROM t QUALIFY row_number() OVER w = 1 WINDOW w AS (ORDER BY b);
  feeds: {v.a: [t.a]}
  reads: [t.b]
  tables: [t -> v]

- id: zipped-arrays
  construct: unnest
  sql: |
    CREATE TABLE t (xs ARRAY<INT>, ys ARRAY<INT>);
    CREATE VIEW v AS
    SELECT z.xs AS x, z.ys AS y FROM t LATERAL VIEW explode(arrays_zip(xs, ys)) m AS z;
  feeds: {v.x: [t.xs], v.y: [t.ys]}
  tables: [t -> v]

- id: struct-made-by-a-lambda
  construct: lambda
  sql: |
    CREATE TABLE t (xs ARRAY<INT>, a INT, b INT);
    CREATE VIEW v AS
    SELECT z.p, z.q FROM t
    LATERAL VIEW explode(transform(xs, b -> struct(b + 1 AS p, a AS q))) m AS z;
  feeds: {v.p: [t.xs], v.q: [t.a]}
  tables: [t -> v]

- id: time-window
  construct: pseudo-column
  sql: |
    CREATE TABLE t (ts TIMESTAMP, a INT);
    CREATE VIEW v AS
    SELECT window.start AS x, sum(a) AS n FROM t GROUP BY window(ts, '1 hour');
  feeds: {v.x: [t.ts], v.n: [t.a]}
  tables: [t -> v]

- id: watermark
  construct: struct-json
  sql: |
    CREATE TABLE t (ts TIMESTAMP, doc STRING);
    CREATE VIEW v AS
    SELECT doc:id AS x FROM STREAM(t) WATERMARK ts DELAY OF INTERVAL 1 HOUR;
  feeds: {v.x: [t.doc]}
  tables: [t -> v]

- id: running-total-by-recursion
  construct: recursion
  sql: |
    CREATE TABLE t (k INT, a INT, b INT);
    CREATE VIEW v AS
    WITH RECURSIVE r AS (
      SELECT k, a AS n FROM t UNION ALL SELECT t.k, r.n + t.a FROM r JOIN t ON t.b = r.k
    )
    SELECT n FROM r;
  feeds: {v.n: [t.a]}
  reads: [t.k, t.b]
  tables: [t -> v]

- id: join-in-where
  construct: old-join
  sql: |
    CREATE TABLE t (k INT, a INT, b INT);
    CREATE TABLE u (k INT, c INT);
    CREATE VIEW v AS
    SELECT a, c FROM t, u WHERE t.k = u.k;
  feeds: {v.a: [t.a], v.c: [u.c]}
  reads: [t.k, u.k]
  tables: [t -> v, u -> v]

- id: pivot-with-aliases
  construct: pivot
  sql: |
    CREATE TABLE t (k INT, a INT, b INT);
    CREATE VIEW v AS
    SELECT * FROM t PIVOT (sum(a) FOR b IN (1 AS x, 2 AS y));
  feeds: {v.k: [t.k], v.x: [t.a, t.b], v.y: [t.a, t.b]}
  tables: [t -> v]

- id: star-except
  construct: star-modifier
  sql: |
    CREATE TABLE t (k INT, a INT, b INT);
    CREATE VIEW v AS
    SELECT * EXCEPT (b) FROM t;
  feeds: {v.k: [t.k], v.a: [t.a]}
  tables: [t -> v]

- id: alias-of-an-earlier-item
  construct: lateral-alias
  sql: |
    CREATE TABLE t (k INT, a INT, b INT);
    CREATE VIEW v AS
    SELECT a + 1 AS x, x * b AS y FROM t;
  feeds: {v.x: [t.a], v.y: [t.a, t.b]}
  tables: [t -> v]
