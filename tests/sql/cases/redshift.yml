# Model-labelled. The format is described in ../case_files.py.

- id: insert-parenthesised-query
  construct: insert
  sql: |
    CREATE TABLE src (a INT ENCODE az64, b INT) DISTSTYLE KEY DISTKEY (a) COMPOUND SORTKEY (a, b);
    CREATE TABLE dst (x INT, y INT);
    INSERT INTO dst (SELECT TOP 10 b, a FROM src);
  feeds: {dst.x: [src.b], dst.y: [src.a]}
  tables: [src -> dst]

- id: staging-delete-then-insert
  construct: delete
  sql: |
    CREATE TABLE src (k INT, v INT);
    CREATE TABLE dst (id INT, w INT);
    BEGIN TRANSACTION;
    CREATE TEMP TABLE stage (LIKE dst);
    INSERT INTO stage SELECT k, v FROM src;
    DELETE FROM dst USING stage WHERE dst.id = stage.id;
    INSERT INTO dst SELECT * FROM stage;
    END TRANSACTION;
  feeds: {dst.id: [src.k], dst.w: [src.v]}
  tables: [src -> dst]

- id: merge-remove-duplicates
  construct: merge
  sql: |
    CREATE TABLE src (id INT, v INT);
    CREATE TABLE dst (id INT, v INT);
    MERGE INTO dst USING src ON dst.id = src.id REMOVE DUPLICATES;
  feeds: {dst.id: [src.id], dst.v: [src.v]}
  tables: [src -> dst]

- id: unload-quoted-query
  construct: copy
  sql: |
    CREATE TABLE venues (name VARCHAR(40), state CHAR(2));
    UNLOAD ('SELECT name FROM venues WHERE state = ''NV''') TO 's3://b/venues_'
    IAM_ROLE default FORMAT AS PARQUET ALLOWOVERWRITE;
  tables: ["venues -> s3://b/venues_"]

- id: spectrum-table-and-late-binding-view
  construct: external-table
  sql: |
    CREATE EXTERNAL TABLE lake.hits (url VARCHAR(200)) PARTITIONED BY (day DATE)
    STORED AS PARQUET LOCATION 's3://b/hits';
    CREATE VIEW mart.hits_all AS SELECT * FROM lake.hits WITH NO SCHEMA BINDING;
  feeds: {mart.hits_all.url: [lake.hits.url], mart.hits_all.day: [lake.hits.day]}
  tables: ["s3://b/hits -> lake.hits", lake.hits -> mart.hits_all]

- id: materialized-view-auto-refresh
  construct: materialized-view
  sql: |
    CREATE TABLE sales (shop INT, amount INT);
    CREATE MATERIALIZED VIEW takings BACKUP NO DISTSTYLE ALL SORTKEY (shop) AUTO REFRESH YES AS
    SELECT shop, SUM(amount) FROM sales GROUP BY 1;
  feeds: {takings.shop: [sales.shop], takings.sum: [sales.amount]}
  tables: [sales -> takings]

- id: alter-table-append-matches-names
  construct: alter-rename
  sql: |
    CREATE TABLE today (v INT, id INT);
    CREATE TABLE history (id INT, v INT, note VARCHAR(9));
    ALTER TABLE history APPEND FROM today FILLTARGET;
  feeds: {history.id: [today.id], history.v: [today.v]}
  tables: [today -> history]

- id: hash-temp-table
  construct: temp-table
  sql: |
    CREATE TABLE src (a INT, b INT);
    SELECT a INTO #picked FROM src WHERE b > 0;
    CREATE TABLE dst DISTKEY (a) AS SELECT a FROM #picked;
  feeds: {dst.a: [src.a]}
  reads: [src.b]
  tables: [src -> dst]

- id: procedure-into-before-the-list
  construct: procedure
  sql: |
    CREATE TABLE src (a INT, day DATE);
    CREATE TABLE dst (v INT, seen TIMESTAMP);
    CREATE OR REPLACE PROCEDURE load_top(p_day IN DATE) AS $$
    DECLARE
      best INT;
    BEGIN
      SELECT INTO best MAX(a) FROM src WHERE day = p_day;
      INSERT INTO dst VALUES (best, SYSDATE);
      RAISE INFO 'loaded %', best;
    END;
    $$ LANGUAGE plpgsql SECURITY INVOKER;
  feeds: {dst.v: [src.a]}
  reads: [src.day]
  tables: [src -> dst]
  jobs: [load_top]

- id: pivot-with-aliases
  construct: pivot
  sql: |
    CREATE TABLE parts (maker VARCHAR(9), kind VARCHAR(9), price INT);
    CREATE TABLE wide AS
    SELECT * FROM (SELECT maker, kind, price FROM parts)
    PIVOT (AVG(price) FOR kind IN ('p' AS prop, 'wing'));
  feeds:
    wide.maker: [parts.maker]
    wide.prop: [parts.kind, parts.price]
    wide.wing: [parts.kind, parts.price]
  tables: [parts -> wide]

- id: super-array-navigation
  construct: unnest
  sql: |
    CREATE TABLE customers (id INT, orders SUPER);
    CREATE TABLE bought AS SELECT c.id, o.total AS total, i.sku AS sku
    FROM customers c, c.orders o, o.items i;
  feeds:
    bought.id: [customers.id]
    bought.total: [customers.orders]
    bought.sku: [customers.orders]
  tables: [customers -> bought]

- id: unpivot-a-super-object
  construct: unpivot
  sql: |
    CREATE TABLE docs (id INT, attrs SUPER);
    CREATE TABLE settings AS SELECT d.id, val FROM docs d, UNPIVOT d.attrs AS val AT attr;
  feeds: {settings.id: [docs.id], settings.val: [docs.attrs]}
  tables: [docs -> settings]

- id: qualify-after-alias
  construct: qualify
  sql: |
    CREATE TABLE log (k INT, seq INT, v INT);
    CREATE TABLE latest AS
    SELECT v FROM log l QUALIFY ROW_NUMBER() OVER (PARTITION BY k ORDER BY seq DESC) = 1;
  feeds: {latest.v: [log.v]}
  reads: [log.k, log.seq]
  tables: [log -> latest]

- id: unload-a-temp-table
  construct: copy
  sql: |
    CREATE TABLE s (a INT, b INT, k INT);
    CREATE TABLE #w AS SELECT a FROM s;
    UNLOAD ('select a from #w where a = ''1''') TO 's3://b/o' IAM_ROLE default;
  tables: ["s -> s3://b/o"]

- id: staging-like-an-undeclared-table
  construct: clone-like
  sql: |
    CREATE TABLE t (x INT, y INT);
    CREATE TEMP TABLE w (LIKE u);
    INSERT INTO w SELECT * FROM arrivals;
    INSERT INTO t (x) SELECT p FROM w;
  feeds: {t.x: [arrivals.p]}
  tables: [arrivals -> t]

- id: update-from
  construct: update
  sql: |
    CREATE TABLE s (a INT, b INT, k INT);
    CREATE TABLE t (x INT, y INT);
    UPDATE t SET x = s.a FROM s WHERE s.k = t.y;
  feeds: {t.x: [s.a]}
  reads: [s.k]
  tables: [s -> t]

- id: select-into-table
  construct: select-into
  sql: |
    CREATE TABLE s (a INT, b INT, k INT);
    SELECT a INTO TABLE n FROM s;
  feeds: {n.a: [s.a]}
  tables: [s -> n]

- id: search-path
  construct: use
  sql: |
    CREATE TABLE s (a INT, b INT, k INT);
    SET search_path TO '$user', app;
    CREATE TABLE n AS SELECT a FROM public.s;
  feeds: {app.n.a: [s.a]}
  tables: [s -> app.n]

- id: variable-in-procedure
  construct: variable
  sql: |
    CREATE TABLE s (a INT, b INT, k INT);
    CREATE TABLE t (x INT, y INT);
    CREATE PROCEDURE p() AS $$ DECLARE v INT; BEGIN SELECT INTO v MAX(a) FROM s; UPDATE t SET x = v; END; $$ LANGUAGE plpgsql;
  feeds: {t.x: [s.a]}
  tables: [s -> t]

- id: loop-over-rows
  construct: cursor
  sql: |
    CREATE TABLE s (a INT, b INT, k INT);
    CREATE TABLE t (x INT, y INT);
    CREATE PROCEDURE p() AS $$ DECLARE r RECORD; BEGIN
    FOR r IN SELECT a FROM s LOOP INSERT INTO t (x) VALUES (r.a); END LOOP; END; $$ LANGUAGE plpgsql;
  feeds: {t.x: [s.a]}
  tables: [s -> t]

- id: call-with-constant-name
  construct: call
  sql: |
    CREATE TABLE s (a INT, b INT, k INT);
    CREATE TABLE t (x INT, y INT);
    CREATE PROCEDURE p(src VARCHAR) AS $$ BEGIN EXECUTE 'INSERT INTO t (x) SELECT a FROM ' || quote_ident(src); END; $$ LANGUAGE plpgsql;
    CALL p('s');
  feeds: {t.x: [s.a]}
  tables: [s -> t]

- id: execute-constant
  construct: dynamic-sql
  sql: |
    CREATE TABLE s (a INT, b INT, k INT);
    CREATE TABLE t (x INT, y INT);
    CREATE PROCEDURE p() AS $$ BEGIN EXECUTE 'INSERT INTO t (x) SELECT a FROM s'; END; $$ LANGUAGE plpgsql;
  feeds: {t.x: [s.a]}
  tables: [s -> t]

- id: named-placeholder
  construct: placeholder
  sql: |
    CREATE TABLE s (a INT, b INT, k INT);
    CREATE TABLE t (x INT, y INT);
    INSERT INTO t (x) SELECT a FROM s WHERE b = :day;
  feeds: {t.x: [s.a]}
  reads: [s.b]
  tables: [s -> t]
