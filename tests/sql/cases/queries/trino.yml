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
