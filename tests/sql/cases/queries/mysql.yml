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
