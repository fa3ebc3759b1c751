# Model-labelled. The format is described in ../../case_files.py.

- id: ordinality-with-fewer-names
  construct: unnest
  sql: |
    CREATE TABLE t (a INT, xs INT[]);
    CREATE VIEW v AS
    SELECT u.x, u.y, ordinality AS n FROM t, unnest(xs, ARRAY[a]) WITH ORDINALITY u (x, y);
  feeds: {v.x: [t.xs], v.y: [t.a]}
  tables: [t -> v]

- id: function-first-in-a-join
  construct: unnest
  sql: |
    CREATE TABLE t (a INT, b INT, xs INT[]);
    CREATE VIEW v AS
    SELECT (SELECT max(s.b) FROM (unnest(t.xs) k (k) JOIN t s ON s.a = k.k)) AS x FROM t;
  feeds: {v.x: [t.b]}
  reads: [t.a, t.xs]
  tables: [t -> v]

- id: arrow-in-an-argument
  construct: struct-json
  sql: |
    CREATE TABLE t (j JSONB, k VARCHAR(9));
    CREATE VIEW v AS
    SELECT jsonb_typeof(j -> 'a') AS x, jsonb_array_length(j -> k) AS y FROM t;
  feeds: {v.x: [t.j], v.y: [t.j, t.k]}
  tables: [t -> v]

- id: search-and-cycle
  construct: recursion
  sql: |
    CREATE TABLE t (a INT, b INT);
    CREATE VIEW v AS
    WITH RECURSIVE r (x, y) AS (SELECT a, b FROM t UNION ALL SELECT x, y FROM r)
    SEARCH DEPTH FIRST BY x, y SET o CYCLE x SET seen USING trail,
    last AS (SELECT o, trail FROM r) SELECT * FROM last;
  feeds: {v.o: [t.a, t.b], v.trail: [t.a]}
  tables: [t -> v]

- id: date-part-from-a-column
  construct: placeholder
  sql: |
    CREATE TABLE t (ts TIMESTAMP, k VARCHAR(9), a INT);
    CREATE VIEW v AS
    SELECT date_trunc(k, ts) AS x FROM t WHERE a = ANY (%(ids)s::oid[]);
  feeds: {v.x: [t.k, t.ts]}
  reads: [t.a]
  tables: [t -> v]

- id: using-with-an-alias
  construct: old-join
  sql: |
    CREATE TABLE t (a INT, b INT);
    CREATE VIEW v AS
    SELECT j.a FROM t LEFT JOIN (SELECT b AS a FROM t) s USING (a) AS j;
  feeds: {v.a: [t.a]}
  reads: [t.b]
  tables: [t -> v]

- id: window-built-on-another
  construct: named-window
  sql: |
    CREATE TABLE t (a INT, b INT, c INT);
    CREATE VIEW v AS
    SELECT sum(a) OVER w2 AS x FROM t WINDOW w1 AS (PARTITION BY b), w2 AS (w1 ORDER BY c);
  feeds: {v.x: [t.a, t.b, t.c]}
  tables: [t -> v]
