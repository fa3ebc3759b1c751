# Model-labelled. The format is described in ../../case_files.py.

- id: method-on-for-xml
  construct: struct-json
  sql: |
    CREATE TABLE t (a INT, b INT, k VARCHAR(9))
    GO
    CREATE VIEW v AS
    SELECT STUFF((SELECT ',' + s.k FROM t s WHERE s.a = t.b
    FOR XML PATH(''), TYPE).value('.', 'VARCHAR(99)'), 1, 1, '') AS x FROM t;
  feeds: {v.x: [t.k]}
  reads: [t.a, t.b]
  tables: [t -> v]

- id: xml-nodes
  construct: unnest
  sql: |
    CREATE TABLE t (j XML)
    GO
    CREATE VIEW v AS
    SELECT r.node.value('@id', 'INT') AS x FROM t CROSS APPLY j.nodes('/row') r (node);
  feeds: {v.x: [t.j]}
  tables: [t -> v]

- id: named-window
  construct: named-window
  sql: |
    CREATE TABLE t (a INT, b INT)
    GO
    CREATE VIEW v AS
    SELECT SUM(a) OVER w AS x, $2.50 AS fee FROM t WINDOW w AS (ORDER BY b);
  feeds: {v.x: [t.a, t.b]}
  tables: [t -> v]
