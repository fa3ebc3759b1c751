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
