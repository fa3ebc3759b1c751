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
