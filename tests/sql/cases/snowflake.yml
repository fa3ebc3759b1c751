# Model-labelled. The format is described in ../case_files.py.

- id: insert-overwrite-into
  construct: insert
  sql: |
    CREATE TABLE src (a INT, b INT, ok BOOLEAN);
    CREATE TABLE dst (x INT, y INT);
    INSERT OVERWRITE INTO dst (y, x) WITH s AS (SELECT a, b FROM src WHERE ok) SELECT $1, $2 FROM s;
  feeds: {dst.y: [src.a], dst.x: [src.b]}
  reads: [src.ok]
  tables: [src -> dst]

- id: insert-first-with-else
  construct: multi-insert
  sql: |
    CREATE TABLE src (id INT, amount INT);
    CREATE TABLE big (ref INT, total INT);
    CREATE TABLE small (ref INT);
    INSERT FIRST
      WHEN amount > 100 THEN INTO big
      ELSE INTO small (ref) VALUES (id)
    SELECT id, amount FROM src;
  feeds: {big.ref: [src.id], big.total: [src.amount], small.ref: [src.id]}
  tables: [src -> big, src -> small]

- id: update-from-two-tables
  construct: update
  sql: |
    CREATE TABLE orders (id INT, cur STRING, amount NUMBER, usd NUMBER);
    CREATE TABLE fx (cur STRING, rate NUMBER, day DATE);
    CREATE TABLE cal (day DATE, is_today BOOLEAN);
    UPDATE orders o SET o.usd = amount * rate
    FROM fx, cal WHERE fx.cur = o.cur AND cal.day = fx.day AND is_today;
  feeds: {orders.usd: [orders.amount, fx.rate]}
  reads: [fx.cur, fx.day, cal.day, cal.is_today]
  tables: [fx -> orders, cal -> orders]

- id: delete-using-subquery
  construct: delete
  sql: |
    CREATE TABLE events (id INT);
    CREATE TABLE erasures (event_id INT, approved BOOLEAN);
    DELETE FROM events USING (SELECT event_id FROM erasures WHERE approved) e
    WHERE events.id = e.event_id;
  reads: [erasures.event_id, erasures.approved]
  tables: [erasures -> events]

- id: merge-all-by-name
  construct: merge
  sql: |
    CREATE TABLE src (v INT, id INT);
    CREATE TABLE dst (id INT, v INT);
    MERGE INTO dst USING src ON dst.id = src.id
    WHEN MATCHED THEN UPDATE ALL BY NAME
    WHEN NOT MATCHED THEN INSERT ALL BY NAME;
  feeds: {dst.id: [src.id], dst.v: [src.v]}
  tables: [src -> dst]

- id: merge-inside-a-task
  construct: merge
  sql: |
    CREATE TABLE src (id INT, v INT, op STRING);
    CREATE TABLE dst (id INT, w INT);
    CREATE OR REPLACE TASK sync WAREHOUSE = etl SCHEDULE = 'USING CRON 0 * * * * UTC' AS
    MERGE INTO dst d USING src s ON d.id = s.id
    WHEN MATCHED AND s.op = 'D' THEN DELETE
    WHEN MATCHED THEN UPDATE SET d.w = s.v
    WHEN NOT MATCHED THEN INSERT (id, w) VALUES (id, v);
    ALTER TASK sync RESUME;
  feeds: {dst.id: [src.id], dst.w: [src.v]}
  reads: [src.op]
  tables: [src -> dst]

- id: copy-with-transform-and-unload
  construct: copy
  sql: |
    CREATE TABLE raw (id INT, name STRING);
    COPY INTO raw (id, name) FROM (SELECT t.$1, UPPER(t.$2) FROM @landing/people t)
      FILE_FORMAT = (TYPE = CSV SKIP_HEADER = 1) ON_ERROR = CONTINUE;
    COPY INTO @exports/names FROM (SELECT name FROM raw) HEADER = TRUE OVERWRITE = TRUE;
  tables: ["@landing/people -> raw", "raw -> @exports/names"]

- id: pipe
  construct: copy
  sql: |
    CREATE TABLE raw (v VARIANT);
    CREATE OR REPLACE PIPE loader AUTO_INGEST = TRUE AS
    COPY INTO raw FROM @landing/clicks FILE_FORMAT = (TYPE = 'JSON');
  tables: ["@landing/clicks -> raw"]

- id: external-table-with-virtual-columns
  construct: external-table
  sql: |
    CREATE OR REPLACE EXTERNAL TABLE logs (
      level STRING AS (VALUE:level::STRING),
      ms NUMBER AS (VALUE:ms::NUMBER)
    ) WITH LOCATION = @lake/logs AUTO_REFRESH = FALSE FILE_FORMAT = (TYPE = PARQUET);
    CREATE VIEW slow AS SELECT level FROM logs WHERE ms > 500;
  feeds: {slow.level: [logs.level]}
  reads: [logs.ms]
  tables: ["@lake/logs -> logs", logs -> slow]

- id: clone-in-the-past-and-like
  construct: clone-like
  sql: |
    CREATE TABLE orders (id INT, total INT);
    CREATE TRANSIENT TABLE restored CLONE orders AT (OFFSET => -3600);
    CREATE TABLE blank LIKE orders;
  feeds: {restored.id: [orders.id], restored.total: [orders.total]}
  tables: [orders -> restored]

- id: dynamic-table
  construct: materialized-view
  sql: |
    CREATE TABLE sales (shop INT, amount INT, void BOOLEAN);
    CREATE OR REPLACE DYNAMIC TABLE takings (store, total)
      TARGET_LAG = '5 minutes' WAREHOUSE = etl REFRESH_MODE = INCREMENTAL
    AS SELECT shop, SUM(amount) FROM sales WHERE NOT void GROUP BY ALL;
  feeds: {takings.store: [sales.shop], takings.total: [sales.amount]}
  reads: [sales.void]
  tables: [sales -> takings]

- id: swap-with
  construct: alter-rename
  sql: |
    CREATE TABLE src (a INT);
    CREATE TABLE live (v INT);
    CREATE OR REPLACE TABLE next AS SELECT a AS v FROM src;
    ALTER TABLE next SWAP WITH live;
    DROP TABLE next;
  feeds: {live.v: [src.a]}
  tables: [src -> live]

- id: use-database-resets-schema
  construct: use
  sql: |
    CREATE TABLE shop.public.items (v INT);
    CREATE TABLE shop.raw.items (v INT);
    USE ROLE loader;
    USE WAREHOUSE etl;
    USE SCHEMA shop.raw;
    CREATE TABLE one AS SELECT v FROM shop..items;
    USE DATABASE shop;
    CREATE TABLE two AS SELECT v FROM raw.items;
  feeds: {shop.raw.one.v: [shop.public.items.v], shop.public.two.v: [shop.raw.items.v]}
  tables: [shop.public.items -> shop.raw.one, shop.raw.items -> shop.public.two]

- id: temporary-is-looked-through-transient-is-not
  construct: temp-table
  sql: |
    CREATE TABLE src (a INT);
    CREATE LOCAL TEMPORARY TABLE t1 AS SELECT a FROM src;
    CREATE TRANSIENT TABLE t2 AS SELECT a FROM t1;
    CREATE VOLATILE TABLE t3 AS SELECT a FROM t2;
    CREATE TABLE dst AS SELECT a FROM t3;
  feeds: {t2.a: [src.a], dst.a: [t2.a]}
  tables: [src -> t2, t2 -> dst]

- id: session-variables-and-identifier
  construct: variable
  sql: |
    CREATE TABLE src (a INT);
    CREATE TABLE caps (peak INT);
    SET tbl = 'src';
    SET cap = (SELECT MAX(peak) FROM caps);
    CREATE TABLE dst AS SELECT LEAST(a, $cap) AS v FROM IDENTIFIER($tbl);
  feeds: {dst.v: [src.a, caps.peak]}
  tables: [src -> dst, caps -> dst]

- id: snowsql-commands
  construct: client-command
  sql: |
    !set variable_substitution=true
    !define floor=10
    CREATE TABLE src (a INT, b INT);
    !print building
    CREATE TABLE dst AS SELECT a FROM src WHERE b > &floor;
  feeds: {dst.a: [src.a]}
  reads: [src.b]
  tables: [src -> dst]

- id: scripting-procedure
  construct: procedure
  sql: |
    CREATE TABLE src (a INT, b INT, day DATE);
    CREATE TABLE dst (v INT);
    CREATE TABLE errors (message STRING);
    CREATE OR REPLACE PROCEDURE load_day(d DATE) RETURNS STRING LANGUAGE SQL EXECUTE AS CALLER AS
    $$
    DECLARE
      peak INT DEFAULT 0;
    BEGIN
      SELECT MAX(a) INTO :peak FROM src WHERE day = :d;
      IF (d < CURRENT_DATE()) THEN
        INSERT INTO dst VALUES (:peak);
      ELSE
        INSERT INTO dst SELECT b FROM src;
      END IF;
      RETURN 'ok';
    EXCEPTION
      WHEN OTHER THEN
        INSERT INTO errors VALUES (:SQLERRM);
        RAISE;
    END;
    $$;
  feeds: {dst.v: [src.a, src.b]}
  reads: [src.day]
  tables: [src -> dst]
  jobs: [load_day]

- id: procedure-body-as-get-ddl-prints-it
  construct: procedure
  sql: |
    CREATE TABLE src (a INT, kind STRING);
    CREATE TABLE dst (v INT);
    CREATE OR REPLACE PROCEDURE "REFRESH_DST"() RETURNS VARCHAR(16777216) LANGUAGE SQL
    EXECUTE AS OWNER AS 'BEGIN
      INSERT INTO dst SELECT a FROM src WHERE kind = ''new'';
      RETURN ''done'';
    END';
  feeds: {dst.v: [src.a]}
  reads: [src.kind]
  tables: [src -> dst]
  jobs: [refresh_dst]

- id: bare-block-with-cursor-loop
  construct: cursor
  sql: |
    CREATE TABLE src (a INT, b INT);
    CREATE TABLE dst (v INT);
    DECLARE
      c CURSOR FOR SELECT a FROM src WHERE b > 0;
    BEGIN
      FOR r IN c DO
        LET doubled INT := r.a * 2;
        INSERT INTO dst (v) VALUES (:doubled);
      END FOR;
    END;
  feeds: {dst.v: [src.a]}
  reads: [src.b]
  tables: [src -> dst]

- id: execute-immediate-block-and-string
  construct: dynamic-sql
  sql: |
    CREATE TABLE src (a INT);
    CREATE TABLE dst (v INT);
    EXECUTE IMMEDIATE $$
    BEGIN
      LET q VARCHAR := 'INSERT INTO dst ' || 'SELECT a FROM src';
      EXECUTE IMMEDIATE :q;
    END;
    $$;
  feeds: {dst.v: [src.a]}
  tables: [src -> dst]

- id: pivot-default-names
  construct: pivot
  sql: |
    CREATE TABLE sales (shop INT, quarter STRING, amount INT);
    CREATE TABLE wide AS
    SELECT shop, "'Q1'" AS q1, "'Q2'" AS q2
    FROM sales PIVOT (SUM(amount) FOR quarter IN ('Q1', 'Q2') DEFAULT ON NULL (0));
  feeds:
    wide.shop: [sales.shop]
    wide.q1: [sales.amount, sales.quarter]
    wide.q2: [sales.amount, sales.quarter]
  tables: [sales -> wide]

- id: unpivot-include-nulls
  construct: unpivot
  sql: |
    CREATE TABLE wide (id INT, jan INT, feb INT);
    CREATE TABLE tall AS SELECT * FROM wide UNPIVOT INCLUDE NULLS (amount FOR month IN (jan, feb));
  feeds: {tall.id: [wide.id], tall.amount: [wide.jan, wide.feb]}
  tables: [wide -> tall]

- id: table-flatten-and-split-to-table
  construct: unnest
  sql: |
    CREATE TABLE docs (attrs OBJECT, csv STRING);
    CREATE TABLE parts AS
    SELECT f.key AS attr, f.value::STRING AS setting, TRIM(s.value) AS piece
    FROM docs, TABLE(FLATTEN(attrs, OUTER => TRUE)) f, LATERAL SPLIT_TO_TABLE(docs.csv, ',') s;
  feeds: {parts.attr: [docs.attrs], parts.setting: [docs.attrs], parts.piece: [docs.csv]}
  tables: [docs -> parts]

- id: variant-paths-and-object-of-star
  construct: struct-json
  sql: |
    CREATE TABLE raw (v VARIANT, name STRING);
    CREATE VIEW shaped AS
    SELECT r.v:customer.name::STRING AS who, v:items[0]:"Sku" AS sku, OBJECT_CONSTRUCT(*) AS whole
    FROM raw r;
  feeds: {shaped.who: [raw.v], shaped.sku: [raw.v], shaped.whole: [raw.v, raw.name]}
  tables: [raw -> shaped]

- id: typed-lambda
  construct: lambda
  sql: |
    CREATE TABLE src (xs ARRAY, x INT, k INT);
    CREATE TABLE dst AS SELECT TRANSFORM(xs, x INT -> x * k) AS scaled FROM src;
  feeds: {dst.scaled: [src.xs, src.k]}
  tables: [src -> dst]

- id: star-ilike-and-rename
  construct: star-modifier
  sql: |
    CREATE TABLE src (user_id INT, shop_id INT, name STRING);
    CREATE VIEW ids AS SELECT * ILIKE '%id' RENAME shop_id AS store FROM src;
    CREATE VIEW rest AS SELECT * EXCLUDE user_id FROM src;
  feeds:
    ids.user_id: [src.user_id]
    ids.store: [src.shop_id]
    rest.shop_id: [src.shop_id]
    rest.name: [src.name]
  tables: [src -> ids, src -> rest]

- id: union-all-by-name
  construct: union-by-name
  sql: |
    CREATE TABLE p (a INT, b INT);
    CREATE TABLE q (c INT, a INT);
    CREATE VIEW u AS SELECT * FROM p UNION ALL BY NAME SELECT * FROM q;
  feeds: {u.a: [p.a, q.a], u.b: [p.b], u.c: [q.c]}
  tables: [p -> u, q -> u]

- id: alias-in-where-and-date-part-keyword
  construct: lateral-alias
  sql: |
    CREATE TABLE stays (arrived DATE, departed DATE, rate INT, day INT);
    CREATE VIEW bills AS
    SELECT DATEDIFF(day, arrived, departed) AS nights, nights * rate AS due FROM stays
    WHERE due > 0;
  feeds:
    bills.nights: [stays.arrived, stays.departed]
    bills.due: [stays.arrived, stays.departed, stays.rate]
  tables: [stays -> bills]

- id: plus-outer-join
  construct: old-join
  sql: |
    CREATE TABLE emp (name STRING, dept INT);
    CREATE TABLE dept (id INT, title STRING);
    CREATE VIEW roster AS SELECT e.name, d.title FROM emp e, dept d WHERE e.dept = d.id (+);
  feeds: {roster.name: [emp.name], roster.title: [dept.title]}
  reads: [emp.dept, dept.id]
  tables: [emp -> roster, dept -> roster]

- id: sequence-nextval
  construct: pseudo-column
  sql: |
    CREATE SEQUENCE ids;
    CREATE TABLE src (a INT);
    CREATE TABLE dst (id INT, v INT);
    INSERT INTO dst SELECT ids.NEXTVAL, a FROM src SAMPLE (10);
  feeds: {dst.v: [src.a]}
  tables: [src -> dst]

- id: airflow-macro-in-a-literal
  construct: placeholder
  sql: |
    CREATE TABLE src (a INT, day DATE);
    CREATE TABLE dst (v INT, run STRING);
    {# Runs once a day. #}
    INSERT INTO dst SELECT a, '{{ run_id }}' FROM src WHERE day > '{{ macros.ds_add(ds, -7) }}';
  feeds: {dst.v: [src.a]}
  reads: [src.day]
  tables: [src -> dst]

- id: cursor-for-a-result-set
  construct: cursor
  sql: |
    CREATE TABLE s (a INT, b INT, k INT);
    CREATE TABLE t (x INT, y INT);
    CREATE PROCEDURE p() RETURNS TABLE() LANGUAGE SQL EXECUTE AS CALLER AS
    DECLARE r RESULTSET DEFAULT (SELECT a FROM s); c CURSOR FOR r;
    BEGIN
      FOR z IN c DO LET v INT := z.a; INSERT INTO t (x) VALUES (:v); END FOR;
      RETURN TABLE(r);
    EXCEPTION WHEN OTHER THEN RAISE;
    END;
  feeds: {t.x: [s.a]}
  tables: [s -> t]

- id: alert-with-an-action
  construct: procedure
  sql: |
    CREATE TABLE s (a INT, b INT, k INT);
    CREATE TABLE t (x INT, y INT);
    CREATE ALERT l IF (EXISTS (SELECT 1 FROM s)) THEN INSERT INTO t (x) SELECT k FROM s;
    ALTER ALERT l RESUME;
  feeds: {t.x: [s.k]}
  tables: [s -> t]

- id: merge-into-an-identifier
  construct: merge
  sql: |
    CREATE TABLE s (a INT, b INT, k INT);
    CREATE TABLE t (x INT, y INT);
    SET n = 't';
    MERGE INTO IDENTIFIER($n) q USING s ON q.x = s.a WHEN MATCHED THEN UPDATE SET y = b;
  feeds: {t.y: [s.b]}
  tables: [s -> t]

- id: schema-clone
  construct: clone-like
  sql: |
    CREATE SCHEMA trial CLONE public;
  problems: [unsupported]

- id: anonymous-procedure
  construct: procedure
  sql: |
    CREATE TABLE s (a INT, b INT, k INT);
    CREATE TABLE t (x INT, y INT);
    WITH p AS PROCEDURE() RETURNS INT AS $$ BEGIN INSERT INTO t SELECT a, b FROM s; END $$ CALL p();
  feeds: {t.x: [s.a], t.y: [s.b]}
  tables: [s -> t]

- id: put-without-a-semicolon
  construct: client-command
  sql: |
    CREATE TABLE s (a INT, b INT, k INT);
    CREATE TABLE t (x INT, y INT);
    PUT file:///data/s.csv @landing
    INSERT INTO t SELECT a, b FROM s;
  feeds: {t.x: [s.a], t.y: [s.b]}
  tables: [s -> t]

- id: table-from-a-template
  construct: external-table
  sql: |
    CREATE TABLE n USING TEMPLATE (SELECT ARRAY_AGG(OBJECT_CONSTRUCT(*)) FROM TABLE(INFER_SCHEMA()));
  problems: [unsupported]

- id: table-named-by-an-argument
  construct: call
  sql: |
    CREATE TABLE s (a INT, b INT, k INT);
    CREATE TABLE t (x INT, y INT);
    CREATE PROCEDURE p(n VARCHAR) RETURNS INT AS
    $$ BEGIN INSERT INTO IDENTIFIER(:n) SELECT a, b FROM s; END $$;
    CALL p('t');
  feeds: {t.x: [s.a], t.y: [s.b]}
  tables: [s -> t]

- id: select-into-variable
  construct: select-into
  sql: |
    CREATE TABLE s (a INT, b INT, k INT);
    CREATE TABLE t (x INT, y INT);
    DECLARE v INT; BEGIN SELECT MAX(a) INTO :v FROM s; UPDATE t SET x = :v; END;
  feeds: {t.x: [s.a]}
  tables: [s -> t]
