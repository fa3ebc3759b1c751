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

- id: subquery-named-by-equals
  construct: unnest
  sql: |
    CREATE TABLE t (k INT, a INT, b INT);
    CREATE TABLE u (k INT, c INT);
    CREATE VIEW v AS
    SELECT s.x FROM t CROSS APPLY (SELECT x = (SELECT max(c) FROM u WHERE u.k = t.k)) s;
  feeds: {v.x: [u.c]}
  reads: [t.k, u.k]
  tables: [t -> v, u -> v]

- id: star-equals-join
  construct: old-join
  sql: |
    CREATE TABLE t (k INT, a INT, b INT);
    CREATE TABLE u (k INT, c INT);
    CREATE VIEW v AS
    SELECT a, c FROM t, u WHERE t.k *= u.k AND u.c =* t.b;
  feeds: {v.a: [t.a], v.c: [u.c]}
  reads: [t.k, u.k, t.b]
  tables: [t -> v, u -> v]

- id: methods-of-undeclared-columns
  construct: struct-json
  sql: |
    CREATE VIEW v AS
    SELECT node.ToString() AS x, PARSE(a AS date USING 'en-GB') AS y FROM t;
  feeds: {v.x: [t.node], v.y: [t.a]}
  tables: [t -> v]

- id: system-values
  construct: pseudo-column
  sql: |
    CREATE VIEW v AS
    SELECT SYSTEM_USER AS who, @@SPID AS spid, a FROM t;
  feeds: {v.a: [t.a]}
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
