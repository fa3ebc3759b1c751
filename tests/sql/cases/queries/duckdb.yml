# Model-labelled. The format is described in ../../case_files.py.

- id: pivot-statement-sorted
  construct: pivot
  sql: |
    CREATE TABLE t (a INT, b INT, c INT);
    CREATE TABLE v AS
    PIVOT t ON b IN (1, 2) USING sum(a) AS s GROUP BY c ORDER BY c;
  feeds: {v.c: [t.c], v.1_s: [t.a, t.b], v.2_s: [t.a, t.b]}
  tables: [t -> v]

- id: columns-renamed-by-group
  construct: star-modifier
  sql: |
    CREATE TABLE t (a INT, b INT, c INT);
    CREATE TABLE v AS
    SELECT min(COLUMNS('^(a|b)')) AS "low_\1" FROM t;
  feeds: {v.low_a: [t.a], v.low_b: [t.b]}
  tables: [t -> v]

- id: exclude-one-side
  construct: star-modifier
  judge: true
  sql: |
    CREATE TABLE t (a INT, b INT);
    CREATE TABLE v AS
    SELECT * EXCLUDE (s.a) FROM (SELECT a FROM t) r, (SELECT b AS a FROM t) s;
  feeds: {v.a: [t.a]}
  tables: [t -> v]

- id: methods-on-an-expression
  construct: lambda
  judge: true
  sql: |
    CREATE TABLE t (a INT, b INT);
    CREATE TABLE v AS
    SELECT (a + b).abs().sqrt() AS x FROM t;
  feeds: {v.x: [t.a, t.b]}
  tables: [t -> v]

- id: column-named-list
  construct: struct-json
  sql: |
    CREATE TABLE t (list INT[]);
    CREATE TABLE v AS
    SELECT list[1] AS x FROM t;
  feeds: {v.x: [t.list]}
  tables: [t -> v]

- id: implicit-lateral
  construct: lateral-alias
  judge: true
  sql: |
    CREATE TABLE t (a INT, b INT);
    CREATE TABLE v AS
    SELECT x FROM t, (SELECT t.a + b AS x);
  feeds: {v.x: [t.a, t.b]}
  tables: [t -> v]

- id: chained-calls-on-undeclared-columns
  construct: lambda
  sql: |
    CREATE VIEW v AS
    SELECT a.trim().upper() AS x, list_transform(xs, e -> e.lower()) AS y FROM t;
  feeds: {v.x: [t.a], v.y: [t.xs]}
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

- id: rowid-reads-no-column
  construct: pseudo-column
  sql: |
    CREATE VIEW v AS
    SELECT user, rowid AS n FROM t;
  feeds: {v.user: [t.user]}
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
