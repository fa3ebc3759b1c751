# Model-labelled. The format is described in ../../case_files.py.

- id: flatten-at-a-tag
  construct: unnest
  sql: |
    CREATE TABLE t (xs LIST<INT>);
    CREATE VIEW v AS
    SELECT FLATTEN(xs) AS x FROM t AT TAG release;
  feeds: {v.x: [t.xs]}
  tables: [t -> v]

- id: window-by-name
  construct: named-window
  sql: |
    CREATE TABLE t (k INT, a INT, b INT);
    CREATE VIEW v AS
    SELECT sum(a) OVER w AS x FROM t WINDOW w AS (PARTITION BY k ORDER BY b);
  feeds: {v.x: [t.a, t.b, t.k]}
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

- id: pivot-with-aliases
  construct: pivot
  sql: |
    CREATE TABLE t (k INT, a INT, b INT);
    CREATE VIEW v AS
    SELECT * FROM t PIVOT (sum(a) FOR b IN (1 AS x, 2 AS y));
  feeds: {v.k: [t.k], v.x: [t.a, t.b], v.y: [t.a, t.b]}
  tables: [t -> v]

- id: two-columns-to-rows
  construct: unpivot
  sql: |
    CREATE TABLE t (k INT, a INT, b INT);
    CREATE VIEW v AS
    SELECT * FROM t UNPIVOT (n FOR label IN (a, b));
  feeds: {v.k: [t.k], v.n: [t.a, t.b]}
  tables: [t -> v]

- id: alias-of-an-earlier-item
  construct: lateral-alias
  sql: |
    CREATE TABLE t (k INT, a INT, b INT);
    CREATE VIEW v AS
    SELECT a + 1 AS x, x * b AS y FROM t;
  feeds: {v.x: [t.a], v.y: [t.a, t.b]}
  tables: [t -> v]

- id: key-of-a-struct
  construct: struct-json
  sql: |
    CREATE VIEW v AS
    SELECT t.doc['name'] AS x, t.s.p AS y FROM t;
  feeds: {v.x: [t.doc], v.y: [t.s]}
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
