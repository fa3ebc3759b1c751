# Model-labelled. The format is described in ../../case_files.py.

- id: apply-without-parentheses
  construct: star-modifier
  sql: |
    CREATE TABLE t (a Int32, b Int32) ENGINE = Memory;
    CREATE VIEW v AS
    SELECT * EXCEPT b APPLY max FROM t;
  feeds: {v.max(a): [t.a]}
  tables: [t -> v]

- id: in-a-cte
  construct: lateral-alias
  sql: |
    CREATE TABLE t (a Int32, b Int32, c Int32) ENGINE = Memory;
    CREATE VIEW v AS
    WITH w AS (SELECT c FROM t), b + 1 AS next SELECT a FROM t WHERE next IN w;
  feeds: {v.a: [t.a]}
  reads: [t.b, t.c]
  tables: [t -> v]

- id: qualify
  construct: qualify
  sql: |
    CREATE TABLE t (a Int32, b Int32) ENGINE = Memory;
    CREATE VIEW v AS
    SELECT a FROM t QUALIFY row_number() OVER (ORDER BY b) = 1;
  feeds: {v.a: [t.a]}
  reads: [t.b]
  tables: [t -> v]

- id: tuple-by-position
  construct: struct-json
  sql: |
    CREATE TABLE t (a Int32, b Int32);
    CREATE VIEW v AS
    SELECT m.1 AS label, m.2 AS n FROM t ARRAY JOIN [('a', a), ('b', b)] AS m;
  feeds: {v.n: [t.a, t.b]}
  tables: [t -> v]

- id: table-on-a-cluster
  construct: pseudo-column
  sql: |
    CREATE VIEW v AS
    SELECT a, _part AS part FROM cluster('main', t);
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
