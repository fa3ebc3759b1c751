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
