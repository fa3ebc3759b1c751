# Model-labelled. The format is described in ../../case_files.py.

- id: pivot-names-several-aggregates
  construct: pivot
  sql: |
    CREATE TABLE t (a INT, b INT, k STRING);
    CREATE VIEW v AS
    SELECT * FROM t PIVOT (sum(a) AS s, max(b) AS m FOR k IN ('x'));
  feeds: {v.x_s: [t.a, t.k], v.x_m: [t.b, t.k]}
  tables: [t -> v]

- id: pivot-ignores-a-lone-alias
  construct: pivot
  sql: |
    CREATE TABLE t (a INT, k STRING);
    CREATE VIEW v AS
    SELECT * FROM t PIVOT (sum(a) AS s FOR k IN ('x', 'y' AS z));
  feeds: {v.x: [t.a, t.k], v.z: [t.a, t.k]}
  tables: [t -> v]

- id: json-tuple-default-names
  construct: struct-json
  sql: |
    CREATE TABLE t (j STRING);
    CREATE VIEW v AS
    SELECT json_tuple(j, 'p', 'q') FROM t;
  feeds: {v.c0: [t.j], v.c1: [t.j]}
  tables: [t -> v]

- id: stack-in-a-lateral-view
  construct: unpivot
  sql: |
    CREATE TABLE t (a INT, b INT, c INT);
    CREATE VIEW v AS
    SELECT x, y FROM t LATERAL VIEW stack(2, a, b, c, 0) s AS x, y;
  feeds: {v.x: [t.a, t.c], v.y: [t.b]}
  tables: [t -> v]

- id: two-lambdas
  construct: lambda
  sql: |
    CREATE TABLE t (xs ARRAY<INT>, a INT, b INT);
    CREATE VIEW v AS
    SELECT aggregate(xs, a, (b, x) -> b + x, b -> b * 2) AS x FROM t;
  feeds: {v.x: [t.a, t.xs]}
  tables: [t -> v]

- id: lateral-alias
  construct: lateral-alias
  sql: |
    CREATE TABLE t (a INT);
    CREATE VIEW v AS
    SELECT a + 1 AS x, x * 2 AS y FROM t;
  feeds: {v.x: [t.a], v.y: [t.a]}
  tables: [t -> v]

- id: exploded-map-built-in-place
  construct: unnest
  sql: |
    CREATE TABLE t (k INT, a INT, b INT);
    CREATE VIEW v AS
    SELECT label, n FROM t LATERAL VIEW explode(map('a', a, 'b', b)) m AS label, n;
  feeds: {v.n: [t.a, t.b]}
  tables: [t -> v]

- id: time-window
  construct: pseudo-column
  sql: |
    CREATE TABLE t (ts TIMESTAMP, a INT);
    CREATE VIEW v AS
    SELECT window.start AS x, sum(a) AS n FROM t GROUP BY window(ts, '1 hour');
  feeds: {v.x: [t.ts], v.n: [t.a]}
  tables: [t -> v]

- id: columns-by-pattern
  construct: star-modifier
  sql: |
    CREATE TABLE t (k INT, a INT, b INT);
    CREATE VIEW v AS
    SELECT `(k|b)?+.+` FROM t;
  feeds: {v.a: [t.a]}
  tables: [t -> v]

- id: window-by-name
  construct: named-window
  sql: |
    CREATE TABLE t (k INT, a INT, b INT);
    CREATE VIEW v AS
    SELECT sum(a) OVER w AS x FROM t WINDOW w AS (PARTITION BY k ORDER BY b);
  feeds: {v.x: [t.a, t.b, t.k]}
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

- id: bare-question-marks
  construct: placeholder
  sql: |
    CREATE TABLE t (k INT, a INT, b INT);
    CREATE VIEW v AS
    SELECT a + ? AS x FROM t WHERE k = ?;
  feeds: {v.x: [t.a]}
  reads: [t.k]
  tables: [t -> v]
