# Model-labelled. The format is described in ../../case_files.py.

- id: values-of-rows
  construct: unnest
  sql: |
    CREATE TABLE t (a INT, b INT);
    CREATE VIEW v AS
    SELECT p.x, p.y FROM t, LATERAL (VALUES ROW(a, b), ROW(b, 0)) AS p (x, y);
  feeds: {v.x: [t.a, t.b], v.y: [t.b]}
  tables: [t -> v]

- id: lambda-hides-a-column
  construct: lambda
  sql: |
    CREATE TABLE t (xs ARRAY(INTEGER), a INT, b INT);
    CREATE VIEW v AS
    SELECT transform(xs, a -> a + b) AS x FROM t;
  feeds: {v.x: [t.b, t.xs]}
  tables: [t -> v]

- id: named-window
  construct: named-window
  sql: |
    CREATE TABLE t (a INT, b INT);
    CREATE VIEW v AS
    SELECT sum(a) OVER w AS x FROM t WINDOW w AS (ORDER BY b);
  feeds: {v.x: [t.a, t.b]}
  tables: [t -> v]

- id: map-built-in-place
  construct: unnest
  sql: |
    CREATE TABLE t (k INT, a INT, b INT);
    CREATE VIEW v AS
    SELECT label, n FROM t CROSS JOIN UNNEST(MAP(ARRAY[k, 0], ARRAY[a, b])) AS m (label, n);
  feeds: {v.label: [t.k], v.n: [t.a, t.b]}
  tables: [t -> v]

- id: array-of-rows
  construct: unnest
  sql: |
    CREATE TABLE t (k INT, a INT, b INT);
    CREATE VIEW v AS
    SELECT label, n FROM t CROSS JOIN UNNEST(ARRAY[ROW('a', a), ('b', b)]) AS m (label, n);
  feeds: {v.n: [t.a, t.b]}
  tables: [t -> v]

- id: running-total-by-recursion
  construct: recursion
  sql: |
    CREATE TABLE t (k INT, a INT, b INT);
    CREATE VIEW v AS
    WITH RECURSIVE r (k, n) AS (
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

- id: hidden-path
  construct: pseudo-column
  sql: |
    CREATE VIEW v AS
    SELECT a, "$path" AS origin FROM t;
  feeds: {v.a: [t.a]}
  tables: [t -> v]

- id: bare-question-marks
  construct: placeholder
  sql: |
    CREATE TABLE t (k INT, a INT, b INT);
    CREATE VIEW v AS
    SELECT a + ? AS x FROM t WHERE k = ?;
  feeds: {v.x: [t.a]}
  reads: [t.k]
  tables: [t -> v]
