# Model-labelled. The format is described in ../../case_files.py.

- id: flatten-at-a-tag
  construct: unnest
  sql: |
    CREATE TABLE t (xs LIST<INT>);
    CREATE VIEW v AS
    SELECT FLATTEN(xs) AS x FROM t AT TAG release;
  feeds: {v.x: [t.xs]}
  tables: [t -> v]
