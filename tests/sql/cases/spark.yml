# Model-labelled. The format is described in ../case_files.py.

- id: insert-by-name
  construct: insert
  sql: |
    CREATE TABLE src (b INT, a INT) USING parquet;
    CREATE TABLE dst (a INT, b INT) USING parquet;
    INSERT INTO dst BY NAME SELECT /*+ REPARTITION(4) */ * FROM src;
  feeds: {dst.a: [src.a], dst.b: [src.b]}
  tables: [src -> dst]

- id: partition-column-moves-to-the-end
  construct: insert
  sql: |
    CREATE TABLE src (a INT, b INT) USING parquet;
    CREATE TABLE dst (day INT, v INT) USING parquet PARTITIONED BY (day);
    INSERT OVERWRITE dst PARTITION (day) SELECT a, b FROM src;
  feeds: {dst.v: [src.a], dst.day: [src.b]}
  tables: [src -> dst]

- id: file-by-format-and-directory-out
  construct: copy
  sql: |
    CREATE TABLE raw USING parquet AS SELECT id FROM parquet.`/data/in`;
    INSERT OVERWRITE DIRECTORY '/data/out' USING csv OPTIONS (header true) SELECT id FROM raw;
  tables: [/data/in -> raw, raw -> /data/out]

- id: cache-table-and-global-temp-view
  construct: temp-table
  sql: |
    CREATE TABLE src (a INT, b INT) USING parquet;
    CREATE OR REPLACE GLOBAL TEMPORARY VIEW picked AS SELECT a FROM src WHERE b > 0;
    CACHE LAZY TABLE hot AS SELECT a AS v FROM global_temp.picked;
    CREATE TABLE dst USING parquet AS SELECT v FROM hot;
    UNCACHE TABLE hot;
  feeds: {dst.v: [src.a]}
  reads: [src.b]
  tables: [src -> dst]

- id: declare-and-set-var
  construct: variable
  sql: |
    CREATE TABLE caps (top INT) USING parquet;
    CREATE TABLE src (a INT) USING parquet;
    DECLARE VARIABLE cap INT DEFAULT 0;
    SET VAR cap = (SELECT max(top) FROM caps);
    CREATE TABLE dst USING parquet AS SELECT least(a, cap) AS v FROM src;
  feeds: {dst.v: [src.a, caps.top]}
  tables: [src -> dst, caps -> dst]

- id: pivot-two-aggregates
  construct: pivot
  sql: |
    CREATE TABLE sales (shop INT, qtr INT, amount INT, qty INT) USING parquet;
    CREATE VIEW wide AS
    SELECT * FROM sales PIVOT (sum(amount) AS paid, max(qty) AS most FOR qtr IN (1 AS q1));
  feeds:
    wide.shop: [sales.shop]
    wide.q1_paid: [sales.amount, sales.qtr]
    wide.q1_most: [sales.qty, sales.qtr]
  tables: [sales -> wide]

- id: stack
  construct: unpivot
  sql: |
    CREATE TABLE wide (id INT, jan INT, feb INT) USING parquet;
    CREATE VIEW tall AS SELECT id, stack(2, 'jan', jan, 'feb', feb) AS (month, amount) FROM wide;
  feeds: {tall.id: [wide.id], tall.amount: [wide.jan, wide.feb]}
  tables: [wide -> tall]

- id: generators-default-names
  construct: unnest
  sql: |
    CREATE TABLE src (xs ARRAY<INT>, items ARRAY<STRUCT<sku: INT, qty: INT>>) USING parquet;
    CREATE TABLE nums USING parquet AS SELECT explode(xs) FROM src;
    CREATE TABLE parts USING parquet AS SELECT inline(items) FROM src;
  feeds: {nums.col: [src.xs], parts.sku: [src.items], parts.qty: [src.items]}
  tables: [src -> nums, src -> parts]

- id: aggregate-with-two-lambdas
  construct: lambda
  sql: |
    CREATE TABLE src (items ARRAY<STRUCT<qty: INT>>, acc INT, qty INT, k INT) USING parquet;
    CREATE VIEW dst AS SELECT aggregate(items, 0, (acc, x) -> acc + x.qty, acc -> acc * k) AS v
    FROM src;
  feeds: {dst.v: [src.items, src.k]}
  tables: [src -> dst]

- id: lateral-alias-chain
  construct: lateral-alias
  sql: |
    CREATE TABLE src (a INT, b INT) USING parquet;
    CREATE VIEW dst AS SELECT named_struct('p', a, 'q', b) AS s, s.q + 1 AS next, next * 2 AS twice
    FROM src;
  feeds: {dst.s: [src.a, src.b], dst.next: [src.b], dst.twice: [src.b]}
  tables: [src -> dst]

- id: temporary-view-of-a-file
  construct: temp-table
  sql: |
    CREATE TABLE t (x INT, y INT);
    CREATE TEMPORARY VIEW v USING CSV OPTIONS (path '/data/a.csv');
    INSERT INTO t SELECT p, q FROM v;
  tables: [/data/a.csv -> t]

- id: from-first-two-targets
  construct: multi-insert
  sql: |
    CREATE TABLE s (a INT, b INT, k INT);
    CREATE TABLE t (x INT, y INT);
    FROM s INSERT INTO t SELECT a, 0 INSERT INTO t SELECT 0, b;
  feeds: {t.x: [s.a], t.y: [s.b]}
  tables: [s -> t]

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

- id: built-then-renamed
  construct: alter-rename
  sql: |
    CREATE TABLE s (a INT, b INT, k INT);
    CREATE TABLE n_new AS SELECT a FROM s;
    ALTER TABLE n_new RENAME TO n;
  feeds: {n.a: [s.a]}
  tables: [s -> n]

- id: merge-with-cte
  construct: merge
  sql: |
    CREATE TABLE s (a INT, b INT, k INT);
    CREATE TABLE t (x INT, y INT);
    WITH q AS (SELECT a, k FROM s)
    MERGE INTO t USING q ON q.k = t.y WHEN MATCHED THEN UPDATE SET t.x = q.a;
  feeds: {t.x: [s.a]}
  reads: [s.k]
  tables: [s -> t]

- id: like-gives-the-shape
  construct: clone-like
  sql: |
    CREATE TABLE s (a INT, b INT, k INT);
    CREATE TABLE t (x INT, y INT);
    CREATE TABLE n LIKE t;
    INSERT INTO n SELECT a, b FROM s;
  feeds: {n.x: [s.a], n.y: [s.b]}
  tables: [s -> n]

- id: table-over-files
  construct: external-table
  sql: |
    CREATE TABLE n (p INT) USING parquet LOCATION 's3://lake/n';
  tables: ["s3://lake/n -> n"]

- id: use-then-create
  construct: use
  sql: |
    CREATE TABLE app.z (p INT);
    USE app;
    CREATE VIEW n AS SELECT * FROM z;
  feeds: {app.n.p: [app.z.p]}
  tables: [app.z -> app.n]

- id: execute-immediate
  construct: dynamic-sql
  sql: |
    CREATE TABLE s (a INT, b INT, k INT);
    CREATE TABLE t (x INT, y INT);
    EXECUTE IMMEDIATE 'INSERT INTO t (x) SELECT a FROM s WHERE b = ?' USING 1;
  feeds: {t.x: [s.a]}
  reads: [s.b]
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
