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
