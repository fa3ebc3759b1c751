# Model-labelled. The format is described in ../../case_files.py.

- id: unnest-with-ordinality
  construct: unnest
  sql: |
    CREATE TABLE t (xs ARRAY<INT>);
    CREATE VIEW v AS
    SELECT x, n FROM t CROSS JOIN UNNEST(xs) WITH ORDINALITY AS u (x, n);
  feeds: {v.x: [t.xs]}
  tables: [t -> v]
