# Model-labelled. The format is described in ../../case_files.py.

- id: quoted-text-and-alias-in-where
  construct: lateral-alias
  sql: |
    CREATE TABLE t (a INT);
    CREATE VIEW v AS
    SELECT a + 1 AS x, "text" AS y FROM t WHERE x > 1;
  feeds: {v.x: [t.a]}
  tables: [t -> v]
