# Model-labelled. The format is described in ../../case_files.py.

- id: alias-in-a-join-condition
  construct: lateral-alias
  sql: |
    CREATE TABLE t (a INT, b INT);
    CREATE VIEW v AS
    SELECT a + 1 AS z FROM t JOIN (SELECT b AS w FROM t) s ON s.w = z;
  feeds: {v.z: [t.a]}
  reads: [t.b]
  tables: [t -> v]

- id: pivot-names-keep-their-quotes
  construct: pivot
  sql: |
    CREATE TABLE t (a INT, b INT, k VARCHAR(9));
    CREATE VIEW v AS
    SELECT "'x'" AS x, "2" AS y, z FROM t PIVOT (SUM(a) FOR k IN ('x', 2, 'z' AS z));
  feeds: {v.x: [t.a, t.k], v.y: [t.a, t.k], v.z: [t.a, t.k]}
  reads: [t.b]
  tables: [t -> v]

- id: flatten-twice
  construct: unnest
  sql: |
    CREATE TABLE t (j VARIANT, a INT);
    CREATE VIEW v AS
    SELECT g.value:q::INT AS x, f.index AS n
    FROM t, LATERAL FLATTEN(input => j, path => 'p', outer => TRUE) f, TABLE(FLATTEN(f.value)) g;
  feeds: {v.x: [t.j], v.n: [t.j]}
  tables: [t -> v]

- id: lambda-hides-a-column
  construct: lambda
  sql: |
    CREATE TABLE t (xs ARRAY, a INT, b INT);
    CREATE VIEW v AS
    SELECT FILTER(xs, b INT -> b > a) AS x FROM t;
  feeds: {v.x: [t.a, t.xs]}
  tables: [t -> v]

- id: union-by-name
  construct: union-by-name
  sql: |
    CREATE TABLE t (a INT, b INT);
    CREATE VIEW v AS
    SELECT a AS x, b AS y FROM t UNION ALL BY NAME SELECT a AS y FROM t;
  feeds: {v.x: [t.a], v.y: [t.a, t.b]}
  tables: [t -> v]

- id: outer-join-mark
  construct: old-join
  sql: |
    CREATE TABLE t (a INT, b INT, c INT);
    CREATE VIEW v AS
    SELECT r.c FROM t l, t r WHERE l.a = r.b(+);
  feeds: {v.c: [t.c]}
  reads: [t.a, t.b]
  tables: [t -> v]

- id: unpivot-column-order
  construct: unpivot
  sql: |
    CREATE TABLE t (a INT, b INT, c INT);
    CREATE VIEW v AS
    SELECT * FROM t UNPIVOT (v FOR name IN (a, b)) AS p (kept, label, x);
  feeds: {v.kept: [t.c], v.x: [t.a, t.b]}
  tables: [t -> v]

- id: level-without-connect-by
  construct: pseudo-column
  sql: |
    CREATE VIEW v AS
    SELECT level FROM t ORDER BY ALL;
  feeds: {v.level: [t.level]}
  tables: [t -> v]

- id: replace-shows-the-owner
  construct: star-modifier
  sql: |
    CREATE VIEW v AS
    SELECT a FROM (SELECT t.* REPLACE (a * 2 AS a) FROM t JOIN u ON t.k = u.k);
  feeds: {v.a: [t.a]}
  reads: [t.k, u.k]
  tables: [t -> v, u -> v]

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
