# Model-labelled. The format is described in ../../case_files.py.

- id: pivot-names-with-a-suffix
  construct: pivot
  sql: |
    CREATE TABLE t (a NUMBER, k VARCHAR2(9));
    CREATE VIEW v AS
    SELECT "'x'_S" AS x, y_s FROM t PIVOT (SUM(a) AS s FOR k IN ('x', 'y' AS y));
  feeds: {v.x: [t.a, t.k], v.y_s: [t.a, t.k]}
  tables: [t -> v]

- id: xml-keywords
  construct: struct-json
  sql: |
    CREATE TABLE t (j XMLTYPE, k VARCHAR2(9));
    CREATE VIEW v AS
    SELECT XMLSERIALIZE(CONTENT j AS CLOB) AS x, TRANSLATE(k USING NCHAR_CS) AS y FROM t;
  feeds: {v.x: [t.j], v.y: [t.k]}
  tables: [t -> v]

- id: partitioned-outer-join
  construct: old-join
  sql: |
    CREATE TABLE t (a NUMBER, b NUMBER, c NUMBER);
    CREATE VIEW v AS
    SELECT l.c FROM t l PARTITION BY (c) RIGHT JOIN t r ON l.a = r.b;
  feeds: {v.c: [t.c]}
  reads: [t.a, t.b]
  tables: [t -> v]
