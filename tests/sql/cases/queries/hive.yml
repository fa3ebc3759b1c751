# Model-labelled. The format is described in ../../case_files.py.

- id: lateral-view-before-a-join
  construct: unnest
  sql: |
    CREATE TABLE t (xs ARRAY<INT>, a INT, b INT);
    CREATE VIEW v AS
    SELECT x, s.c FROM t LATERAL VIEW explode(xs) e AS x
    JOIN (SELECT a, b AS c FROM t) s ON s.a = x;
  feeds: {v.x: [t.xs], v.c: [t.b]}
  reads: [t.a]
  tables: [t -> v]

- id: named-window
  construct: named-window
  sql: |
    CREATE TABLE t (a INT, b INT);
    CREATE VIEW v AS
    SELECT sum(a) OVER w AS x FROM t WINDOW w AS (PARTITION BY b);
  feeds: {v.x: [t.a, t.b]}
  tables: [t -> v]

- id: exploded-map-built-in-place
  construct: unnest
  sql: |
    CREATE TABLE t (k INT, a INT, b INT);
    CREATE VIEW v AS
    SELECT label, n FROM t LATERAL VIEW explode(map('a', a, 'b', b)) m AS label, n;
  feeds: {v.n: [t.a, t.b]}
  tables: [t -> v]

- id: columns-by-pattern
  construct: star-modifier
  sql: |
    CREATE TABLE t (k INT, a INT, b INT);
    CREATE VIEW v AS
    SELECT `(k|b)?+.+` FROM t;
  feeds: {v.a: [t.a]}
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

- id: question-mark
  construct: placeholder
  sql: |
    CREATE TABLE t (k INT, a INT, b INT);
    CREATE VIEW v AS
    SELECT a + ? AS x FROM t WHERE k = ?;
  feeds: {v.x: [t.a]}
  reads: [t.k]
  tables: [t -> v]
