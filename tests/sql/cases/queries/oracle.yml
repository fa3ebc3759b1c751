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

- id: xml-element-before-a-method
  construct: struct-json
  sql: |
    CREATE TABLE t (k INT, a INT, b INT);
    CREATE VIEW v AS
    SELECT XMLAGG(XMLELEMENT(e, a).EXTRACT('//text()') ORDER BY b).getClobVal() AS x,
      JSON_ARRAYAGG(k RETURNING CLOB) AS y, COUNT(UNIQUE b) AS z FROM t;
  feeds: {v.x: [t.a, t.b], v.y: [t.k], v.z: [t.b]}
  tables: [t -> v]

- id: xml-sequence
  construct: unnest
  sql: |
    CREATE TABLE t (doc XMLTYPE, ts TIMESTAMP);
    CREATE VIEW v AS
    SELECT EXTRACTVALUE(VALUE(n), '/a') AS x, ts AT LOCAL AS y
    FROM t, TABLE(XMLSEQUENCE(EXTRACT(t.doc, '/r/a'))) n;
  feeds: {v.x: [t.doc], v.y: [t.ts]}
  tables: [t -> v]

- id: window-by-name
  construct: named-window
  sql: |
    CREATE TABLE t (k INT, a INT, b INT);
    CREATE VIEW v AS
    SELECT sum(a) OVER w AS x FROM t WINDOW w AS (PARTITION BY k ORDER BY b);
  feeds: {v.x: [t.a, t.b, t.k]}
  tables: [t -> v]

- id: two-columns-to-rows
  construct: unpivot
  sql: |
    CREATE TABLE t (k INT, a INT, b INT);
    CREATE VIEW v AS
    SELECT * FROM t UNPIVOT (n FOR label IN (a, b));
  feeds: {v.k: [t.k], v.n: [t.a, t.b]}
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
