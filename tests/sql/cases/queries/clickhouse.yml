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
