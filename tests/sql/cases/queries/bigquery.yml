# Model-labelled. The format is described in ../../case_files.py.

- id: pivot-names-are-identifiers
  construct: pivot
  sql: |
    CREATE TABLE t (a INT64, b INT64);
    CREATE VIEW v AS
    SELECT * FROM t PIVOT (SUM(a) FOR b IN (1, -1));
  feeds: {v._1: [t.a, t.b], v.minus_1: [t.a, t.b]}
  tables: [t -> v]

- id: path-with-offset
  construct: unnest
  sql: |
    CREATE TABLE t (xs ARRAY<INT64>, a INT64);
    CREATE VIEW v AS
    SELECT x, o FROM t LEFT JOIN t.xs AS x WITH OFFSET AS o;
  feeds: {v.x: [t.xs]}
  tables: [t -> v]

- id: with-expression
  construct: lateral-alias
  sql: |
    CREATE TABLE t (a INT64, b INT64);
    CREATE VIEW v AS
    SELECT WITH(p AS a + 1, q AS p + b, q * 2) AS x FROM t;
  feeds: {v.x: [t.a, t.b]}
  tables: [t -> v]

- id: pipe-set-and-drop
  construct: star-modifier
  sql: |
    CREATE TABLE t (a INT64, b INT64, c INT64);
    CREATE VIEW v AS
    FROM t |> SET a = b + 1 |> DROP c |> RENAME b AS d;
  feeds: {v.a: [t.b], v.d: [t.b]}
  tables: [t -> v]

- id: select-as-value
  construct: struct-json
  sql: |
    CREATE TABLE t (a INT64, b INT64);
    CREATE VIEW v AS
    SELECT y FROM (SELECT AS VALUE STRUCT(a AS x, b AS y) FROM t);
  feeds: {v.y: [t.b]}
  tables: [t -> v]

- id: full-union-by-name
  construct: union-by-name
  sql: |
    CREATE TABLE t (a INT64, b INT64);
    CREATE VIEW v AS
    SELECT a FROM t FULL UNION ALL BY NAME SELECT b, b AS a FROM t;
  feeds: {v.a: [t.a, t.b], v.b: [t.b]}
  tables: [t -> v]

- id: python-parameters
  construct: placeholder
  sql: |
    CREATE TABLE t (a INT64, b INT64);
    CREATE VIEW v AS
    SELECT a + %(step)s AS x FROM t WHERE b IN %s;
  feeds: {v.x: [t.a]}
  reads: [t.b]
  tables: [t -> v]
