# Model-labelled. The format is described in ../../case_files.py.

- id: explode-a-map
  construct: unnest
  sql: |
    CREATE TABLE t (m MAP<STRING, INT>);
    CREATE VIEW v AS
    SELECT explode(m) FROM t;
  feeds: {v.key: [t.m], v.value: [t.m]}
  tables: [t -> v]

- id: path-gives-its-last-key-as-name
  construct: struct-json
  sql: |
    CREATE TABLE t (j STRING);
    CREATE VIEW v AS
    SELECT j:owner.id::INT FROM t;
  feeds: {v.id: [t.j]}
  tables: [t -> v]

- id: unpivot-pairs
  construct: unpivot
  sql: |
    CREATE TABLE t (a INT, b INT, c INT);
    CREATE VIEW v AS
    SELECT * FROM t UNPIVOT ((x, y) FOR name IN ((a, b) AS one, (b, c) AS two));
  feeds: {v.x: [t.a, t.b], v.y: [t.b, t.c]}
  tables: [t -> v]

- id: named-window-in-qualify
  construct: named-window
  sql: |
    CREATE TABLE t (a INT, b INT);
    CREATE VIEW v AS
    SELECT a FROM t QUALIFY row_number() OVER w = 1 WINDOW w AS (ORDER BY b);
  feeds: {v.a: [t.a]}
  reads: [t.b]
  tables: [t -> v]
