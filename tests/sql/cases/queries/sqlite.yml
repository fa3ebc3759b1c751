# Model-labelled. The format is described in ../../case_files.py.

- id: quoted-text-and-alias-in-where
  construct: lateral-alias
  sql: |
    CREATE TABLE t (a INT);
    CREATE VIEW v AS
    SELECT a + 1 AS x, "text" AS y FROM t WHERE x > 1;
  feeds: {v.x: [t.a]}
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

- id: json-arrow
  construct: struct-json
  sql: |
    CREATE TABLE t (doc TEXT);
    CREATE VIEW v AS
    SELECT lower(doc ->> '$.name') AS x FROM t;
  feeds: {v.x: [t.doc]}
  tables: [t -> v]
