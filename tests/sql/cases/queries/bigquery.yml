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

- id: rows-named-by-the-first
  construct: unnest
  sql: |
    CREATE TABLE t (k INT, a INT, b INT);
    CREATE VIEW v AS
    SELECT m.label, m.n
    FROM t, UNNEST([STRUCT('a' AS label, a AS n), STRUCT('b', b), ('k', k)]) AS m;
  feeds: {v.n: [t.a, t.b, t.k]}
  tables: [t -> v]

- id: rows-named-by-their-type
  construct: unnest
  sql: |
    CREATE TABLE t (k INT, a INT, b INT);
    CREATE VIEW v AS
    SELECT label, n FROM t, UNNEST(ARRAY<STRUCT<label INT64, n INT64>>[(k, a), (k, b)]);
  feeds: {v.label: [t.k], v.n: [t.a, t.b]}
  tables: [t -> v]

- id: offset-as-a-name
  construct: unnest
  sql: |
    CREATE TABLE t (xs ARRAY<INT64>);
    CREATE VIEW v AS
    SELECT x FROM t, UNNEST(xs) AS x WITH OFFSET WHERE offset > 0 ORDER BY offset;
  feeds: {v.x: [t.xs]}
  tables: [t -> v]

- id: latest-row
  construct: qualify
  sql: |
    CREATE TABLE t (k INT, a INT, b INT);
    CREATE VIEW v AS
    SELECT a FROM t QUALIFY row_number() OVER (PARTITION BY k ORDER BY b DESC) = 1;
  feeds: {v.a: [t.a]}
  reads: [t.k, t.b]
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
