# Model-labelled. The format is described in ../../case_files.py.

- id: unpivot-an-object
  construct: unpivot
  sql: |
    CREATE TABLE t (j SUPER);
    CREATE VIEW v AS
    SELECT val, attr FROM t, UNPIVOT t.j AS val AT attr;
  feeds: {v.val: [t.j], v.attr: [t.j]}
  tables: [t -> v]

- id: pivot-with-a-suffix
  construct: pivot
  sql: |
    CREATE TABLE t (a INT, k VARCHAR(9));
    CREATE VIEW v AS
    SELECT * FROM t PIVOT (SUM(a) AS s FOR k IN ('x'));
  feeds: {v.x_s: [t.a, t.k]}
  tables: [t -> v]

- id: outer-join-mark
  construct: old-join
  sql: |
    CREATE TABLE t (a INT, b INT, c INT);
    CREATE VIEW v AS
    SELECT r.c FROM t l, t r WHERE l.a = r.b(+);
  feeds: {v.c: [t.c]}
  reads: [t.a, t.b]
  tables: [t -> v]

- id: level-of-connect-by
  construct: recursion
  sql: |
    CREATE TABLE t (k INT, a INT, b INT);
    CREATE VIEW v AS
    SELECT a, level AS depth FROM t START WITH b IS NULL CONNECT BY PRIOR k = b;
  feeds: {v.a: [t.a]}
  reads: [t.k, t.b]
  tables: [t -> v]

- id: qualified-user-is-a-column
  construct: pseudo-column
  sql: |
    CREATE VIEW v AS
    SELECT t.user AS x, user AS who, sysdate AS stamp FROM t;
  feeds: {v.x: [t.user]}
  tables: [t -> v]

- id: star-exclude
  construct: star-modifier
  sql: |
    CREATE TABLE t (k INT, a INT, b INT);
    CREATE VIEW v AS
    SELECT * EXCLUDE (b) FROM t;
  feeds: {v.k: [t.k], v.a: [t.a]}
  tables: [t -> v]

- id: alias-of-an-earlier-item
  construct: lateral-alias
  sql: |
    CREATE TABLE t (k INT, a INT, b INT);
    CREATE VIEW v AS
    SELECT a + 1 AS x, x * b AS y FROM t;
  feeds: {v.x: [t.a], v.y: [t.a, t.b]}
  tables: [t -> v]

- id: path-into-super
  construct: struct-json
  sql: |
    CREATE TABLE t (doc SUPER);
    CREATE VIEW v AS
    SELECT o.doc.items[0].sku AS x FROM t AS o;
  feeds: {v.x: [t.doc]}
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
