# Model-labelled. The format is described in ../case_files.py.

- id: insert-from-a-branch
  construct: insert
  sql: |
    CREATE TABLE cat.src (a INT, b INT);
    CREATE TABLE cat.dst (x INT, y INT) PARTITION BY (x);
    INSERT INTO cat.dst SELECT s.b, s.a FROM cat.src AT BRANCH etl AS s;
  feeds: {cat.dst.x: [cat.src.b], cat.dst.y: [cat.src.a]}
  tables: [cat.src -> cat.dst]

- id: merge-stars
  construct: merge
  sql: |
    CREATE TABLE lake.src (id INT, v INT);
    CREATE TABLE lake.dst (id INT, v INT);
    MERGE INTO lake.dst AS t USING lake.src AS s ON (t.id = s.id)
    WHEN MATCHED THEN UPDATE SET *
    WHEN NOT MATCHED THEN INSERT *;
  feeds: {lake.dst.id: [lake.src.id], lake.dst.v: [lake.src.v]}
  tables: [lake.src -> lake.dst]

- id: copy-into
  construct: copy
  sql: |
    CREATE TABLE lake.staged (id INT);
    COPY INTO lake.staged FROM '@landing/people' FILE_FORMAT 'csv' (EXTRACT_HEADER 'true');
  tables: ["@landing/people -> lake.staged"]

- id: vds-with-a-reflection
  construct: materialized-view
  sql: |
    CREATE OR REPLACE VDS Mart.takings AS SELECT shop, SUM(amount) AS total FROM lake.sales
    GROUP BY shop;
    ALTER DATASET Mart.takings CREATE RAW REFLECTION fast USING DISPLAY (shop, total);
  feeds: {Mart.takings.shop: [lake.sales.shop], Mart.takings.total: [lake.sales.amount]}
  tables: [lake.sales -> Mart.takings]

- id: use-a-folder
  construct: use
  sql: |
    CREATE TABLE lake.staged.src (a INT);
    USE lake.staged;
    CREATE VIEW Mart.dst AS SELECT a FROM src;
  feeds: {Mart.dst.a: [lake.staged.src.a]}
  tables: [lake.staged.src -> Mart.dst]

- id: flatten-then-subscript
  construct: unnest
  sql: |
    CREATE VIEW Mart.items AS
    SELECT id, f.item['sku'] AS sku FROM (SELECT id, FLATTEN(items) AS item FROM lake.orders) f;
  feeds: {Mart.items.id: [lake.orders.id], Mart.items.sku: [lake.orders.items]}
  tables: [lake.orders -> Mart.items]

- id: qualify-in-a-partitioned-ctas
  construct: qualify
  sql: |
    CREATE TABLE lake.latest PARTITION BY (k) LOCALSORT BY (v) AS
    SELECT k, v FROM lake.changes QUALIFY ROW_NUMBER() OVER (PARTITION BY k ORDER BY seq DESC) = 1;
  feeds: {lake.latest.k: [lake.changes.k], lake.latest.v: [lake.changes.v]}
  reads: [lake.changes.seq]
  tables: [lake.changes -> lake.latest]

- id: update-from-own-column
  construct: update
  sql: |
    CREATE TABLE t (x INT, y INT);
    UPDATE t SET x = y + 1 WHERE y > 0;
  feeds: {t.x: [t.y]}

- id: delete-by-subquery
  construct: delete
  sql: |
    CREATE TABLE s (a INT, b INT, k INT);
    CREATE TABLE t (x INT, y INT);
    DELETE FROM t WHERE x IN (SELECT a FROM s);
  reads: [s.a]
  tables: [s -> t]

- id: question-mark
  construct: placeholder
  sql: |
    CREATE TABLE s (a INT, b INT, k INT);
    CREATE TABLE t (x INT, y INT);
    INSERT INTO t (x) SELECT a FROM s WHERE b = ?;
  feeds: {t.x: [s.a]}
  reads: [s.b]
  tables: [s -> t]
