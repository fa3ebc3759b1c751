# Model-labelled. The format is described in ../../case_files.py.

- id: unnest-with-ordinality
  construct: unnest
  sql: |
    CREATE TABLE t (xs ARRAY<INT>);
    CREATE VIEW v AS
    SELECT x, n FROM t CROSS JOIN UNNEST(xs) WITH ORDINALITY AS u (x, n);
  feeds: {v.x: [t.xs]}
  tables: [t -> v]

- id: map-built-in-place
  construct: unnest
  sql: |
    CREATE TABLE t (k INT, a INT, b INT);
    CREATE VIEW v AS
    SELECT label, n FROM t CROSS JOIN UNNEST(MAP(ARRAY[k, 0], ARRAY[a, b])) AS m (label, n);
  feeds: {v.label: [t.k], v.n: [t.a, t.b]}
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

- id: field-and-json-key
  construct: struct-json
  sql: |
    CREATE TABLE t (s STRUCT<p: INT, q: INT>, m MAP<STRING, INT>);
    CREATE VIEW v AS
    SELECT s.p AS x, m['key'] AS y FROM t;
  feeds: {v.x: [t.s], v.y: [t.m]}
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
