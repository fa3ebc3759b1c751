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
