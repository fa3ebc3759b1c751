# Model-labelled. The format is described in ../../case_files.py.

- id: variable-carried-between-rows
  construct: variable
  sql: |
    CREATE TABLE t (a INT, b INT);
    CREATE VIEW v AS
    SELECT @last AS x, CASE WHEN a > 0 THEN @last := b ELSE @last := NULL END AS y FROM t;
  feeds: {v.x: [t.b], v.y: [t.a, t.b]}
  tables: [t -> v]

- id: arrow-in-an-argument
  construct: struct-json
  sql: |
    CREATE TABLE t (j JSON);
    CREATE VIEW v AS
    SELECT JSON_LENGTH(j -> '$.items') AS x FROM t;
  feeds: {v.x: [t.j]}
  tables: [t -> v]

- id: alias-in-a-subquery
  construct: lateral-alias
  sql: |
    CREATE TABLE t (k INT, a INT, b INT);
    CREATE VIEW v AS
    SELECT a + 1 AS x, (SELECT x * 2) AS y FROM t GROUP BY a DESC;
  feeds: {v.x: [t.a], v.y: [t.a]}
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

- id: question-mark
  construct: placeholder
  sql: |
    CREATE TABLE t (k INT, a INT, b INT);
    CREATE VIEW v AS
    SELECT a + ? AS x FROM t WHERE k = ?;
  feeds: {v.x: [t.a]}
  reads: [t.k]
  tables: [t -> v]
