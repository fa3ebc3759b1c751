# Model-labelled. The format is described in ../case_files.py.

- id: insert-without-into-dashed-project
  construct: insert
  sql: |
    CREATE TABLE `my-proj.d.src` (a INT64, b INT64);
    CREATE TABLE `my-proj.d.dst` (x INT64, y INT64);
    INSERT my-proj.d.dst (y, x) SELECT A, B, FROM `my-proj`.d.src;
  feeds: {my-proj.d.dst.y: [my-proj.d.src.a], my-proj.d.dst.x: [my-proj.d.src.b]}
  tables: [my-proj.d.src -> my-proj.d.dst]

- id: pipe-syntax
  construct: insert
  sql: |
    CREATE TABLE d.sales (shop INT64, qty INT64, price INT64, void BOOL);
    CREATE TABLE d.takings (shop INT64, total INT64);
    INSERT INTO d.takings
    FROM d.sales
    |> WHERE NOT void
    |> EXTEND qty * price AS amount
    |> AGGREGATE SUM(amount) AS total GROUP BY shop;
  feeds: {d.takings.shop: [d.sales.shop], d.takings.total: [d.sales.qty, d.sales.price]}
  reads: [d.sales.void]
  tables: [d.sales -> d.takings]

- id: update-a-struct-field
  construct: update
  sql: |
    CREATE TABLE d.people (id INT64, home STRUCT<town STRING, zip STRING>);
    CREATE TABLE d.moves (person INT64, town STRING);
    UPDATE d.people p SET home.town = m.town FROM d.moves m WHERE m.person = p.id;
  feeds: {d.people.home: [d.moves.town]}
  reads: [d.moves.person]
  tables: [d.moves -> d.people]

- id: delete-without-from
  construct: delete
  sql: |
    CREATE TABLE d.stock (sku INT64);
    CREATE TABLE d.recalls (item INT64);
    DELETE d.stock s WHERE EXISTS (SELECT 1 FROM d.recalls WHERE item = s.sku);
  reads: [d.recalls.item]
  tables: [d.recalls -> d.stock]

- id: merge-on-false-by-source
  construct: merge
  sql: |
    CREATE TABLE d.src (k INT64, v INT64);
    CREATE TABLE d.dst (id INT64, w INT64, live BOOL);
    MERGE d.dst T USING (SELECT k, v, TRUE FROM d.src) S ON FALSE
    WHEN NOT MATCHED BY SOURCE THEN UPDATE SET live = FALSE
    WHEN NOT MATCHED BY TARGET THEN INSERT (w, id) VALUES (v, k);
  feeds: {d.dst.id: [d.src.k], d.dst.w: [d.src.v]}
  tables: [d.src -> d.dst]

- id: load-data-and-export-data
  construct: copy
  sql: |
    LOAD DATA OVERWRITE d.raw (id INT64, name STRING)
    FROM FILES (format = 'CSV', uris = ['gs://b/in/people.csv']);
    EXPORT DATA OPTIONS (uri = 'gs://b/out/*.csv', format = 'CSV', overwrite = true) AS
    SELECT name FROM d.raw;
  tables: ["gs://b/in/people.csv -> d.raw", "d.raw -> gs://b/out/*.csv"]

- id: external-table-two-uris
  construct: external-table
  sql: |
    CREATE OR REPLACE EXTERNAL TABLE d.hits (url STRING)
    OPTIONS (format = 'CSV', uris = ['gs://b/one.csv', 'gs://b/two.csv']);
    CREATE VIEW d.urls AS SELECT * FROM d.hits;
  feeds: {d.urls.url: [d.hits.url]}
  tables: ["gs://b/one.csv -> d.hits", "gs://b/two.csv -> d.hits", d.hits -> d.urls]

- id: copy-snapshot-and-like
  construct: clone-like
  sql: |
    CREATE TABLE d.src (a INT64);
    CREATE TABLE d.copied COPY d.src;
    CREATE SNAPSHOT TABLE d.snap CLONE d.src
      FOR SYSTEM_TIME AS OF TIMESTAMP_SUB(CURRENT_TIMESTAMP(), INTERVAL 1 HOUR);
    CREATE TABLE d.blank LIKE d.src;
  feeds: {d.copied.a: [d.src.a], d.snap.a: [d.src.a]}
  tables: [d.src -> d.copied, d.src -> d.snap]

- id: materialized-view-with-options
  construct: materialized-view
  sql: |
    CREATE TABLE d.hits (ts TIMESTAMP, page STRING, ms INT64, day INT64) PARTITION BY DATE(ts);
    CREATE MATERIALIZED VIEW d.daily CLUSTER BY page OPTIONS (enable_refresh = true) AS
    SELECT TIMESTAMP_TRUNC(ts, DAY) AS started, page, SUM(ms) AS ms FROM d.hits GROUP BY 1, 2;
  feeds: {d.daily.started: [d.hits.ts], d.daily.page: [d.hits.page], d.daily.ms: [d.hits.ms]}
  tables: [d.hits -> d.daily]

- id: rename-stays-in-its-dataset
  construct: alter-rename
  sql: |
    CREATE TABLE raw.src (a INT64);
    CREATE TABLE mart.next AS SELECT a FROM raw.src;
    ALTER TABLE IF EXISTS mart.next RENAME TO live;
  feeds: {mart.live.a: [raw.src.a]}
  tables: [raw.src -> mart.live]

- id: default-dataset-variable
  construct: use
  sql: |
    CREATE TABLE eu.src (a INT64);
    CREATE TABLE us.src (a INT64);
    SET @@dataset_id = 'us';
    CREATE TABLE dst AS SELECT a FROM src;
  feeds: {us.dst.a: [us.src.a]}
  tables: [us.src -> us.dst]

- id: session-qualifier-and-temp-function
  construct: temp-table
  sql: |
    CREATE TABLE d.src (a INT64, b INT64);
    CREATE TEMP FUNCTION twice(b INT64) AS (b * 2);
    CREATE TEMP TABLE work AS SELECT twice(a) AS v FROM d.src;
    CREATE TABLE d.dst AS SELECT v FROM _SESSION.work;
  feeds: {d.dst.v: [d.src.a]}
  tables: [d.src -> d.dst]

- id: set-a-tuple-of-variables
  construct: variable
  sql: |
    DECLARE lo, hi INT64 DEFAULT 0;
    CREATE TABLE d.src (a INT64, b INT64);
    SET (lo, hi) = (SELECT AS STRUCT MIN(a), MAX(b) FROM d.src);
    CREATE TABLE d.bounds AS SELECT lo AS low, hi AS high;
  feeds: {d.bounds.low: [d.src.a], d.bounds.high: [d.src.b]}
  tables: [d.src -> d.bounds]

- id: procedure-elseif-and-handler
  construct: procedure
  sql: |
    CREATE TABLE d.src (a INT64, b INT64, c INT64);
    CREATE TABLE d.dst (v INT64);
    CREATE TABLE d.errors (message STRING);
    CREATE OR REPLACE PROCEDURE d.fill(IN mode INT64) OPTIONS (strict_mode = false)
    BEGIN
      BEGIN TRANSACTION;
      IF mode = 1 THEN INSERT d.dst SELECT a FROM d.src;
      ELSEIF mode = 2 THEN INSERT d.dst SELECT b FROM d.src;
      ELSE INSERT d.dst SELECT c + mode FROM d.src;
      END IF;
      COMMIT TRANSACTION;
    EXCEPTION WHEN ERROR THEN
      ROLLBACK TRANSACTION;
      INSERT d.errors VALUES (@@error.message);
    END;
  feeds: {d.dst.v: [d.src.a, d.src.b, d.src.c]}
  tables: [d.src -> d.dst]
  jobs: [d.fill]

- id: for-in-query
  construct: cursor
  sql: |
    CREATE TABLE d.src (a INT64, b INT64, ok BOOL);
    CREATE TABLE d.dst (x INT64, y INT64);
    FOR rec IN (SELECT a, b FROM d.src WHERE ok) DO
      INSERT d.dst VALUES (rec.b, rec.a);
    END FOR;
  feeds: {d.dst.x: [d.src.b], d.dst.y: [d.src.a]}
  reads: [d.src.ok]
  tables: [d.src -> d.dst]

- id: call-with-a-variable
  construct: call
  sql: |
    DECLARE top INT64;
    CREATE TABLE d.src (a INT64);
    CREATE TABLE d.log (v INT64);
    CREATE PROCEDURE d.note(n INT64) BEGIN INSERT d.log VALUES (n); END;
    SET top = (SELECT MAX(a) FROM d.src);
    CALL d.note(top);
  feeds: {d.log.v: [d.src.a]}
  tables: [d.src -> d.log]

- id: execute-immediate-triple-quoted
  construct: dynamic-sql
  sql: |
    CREATE TABLE d.src (a INT64, b INT64);
    EXECUTE IMMEDIATE """
      CREATE TABLE d.dst AS SELECT a FROM d.src WHERE b > @floor
    """ USING 5 AS floor;
  feeds: {d.dst.a: [d.src.a]}
  reads: [d.src.b]
  tables: [d.src -> d.dst]

- id: execute-immediate-text-from-a-table
  construct: dynamic-sql
  sql: |
    CREATE TABLE d.steps (body STRING);
    EXECUTE IMMEDIATE (SELECT ANY_VALUE(body) FROM d.steps);
  problems: [dynamic-sql]

- id: pivot-two-aggregates
  construct: pivot
  sql: |
    CREATE TABLE d.sales (shop INT64, quarter STRING, amount INT64, qty INT64);
    CREATE TABLE d.wide AS
    SELECT * FROM d.sales PIVOT (SUM(amount) AS paid, MAX(qty) AS most FOR quarter IN ('Q1'));
  feeds:
    d.wide.shop: [d.sales.shop]
    d.wide.paid_Q1: [d.sales.amount, d.sales.quarter]
    d.wide.most_Q1: [d.sales.qty, d.sales.quarter]
  tables: [d.sales -> d.wide]

- id: unpivot-column-pairs
  construct: unpivot
  sql: |
    CREATE TABLE d.wide (q1 INT64, q2 INT64, q3 INT64, q4 INT64);
    CREATE TABLE d.tall AS
    SELECT * FROM d.wide UNPIVOT ((early, late) FOR half IN ((q1, q2) AS 'H1', (q3, q4) AS 'H2'));
  feeds: {d.tall.early: [d.wide.q1, d.wide.q3], d.tall.late: [d.wide.q2, d.wide.q4]}
  tables: [d.wide -> d.tall]

- id: unnest-in-a-subquery-and-by-path
  construct: unnest
  sql: |
    CREATE TABLE d.events (params ARRAY<STRUCT<key STRING, value STRUCT<text STRING>>>,
    tags ARRAY<STRING>);
    CREATE VIEW d.pages AS
    SELECT (SELECT value.text FROM UNNEST(params) WHERE key = 'page') AS page, tag
    FROM d.events e LEFT JOIN e.tags AS tag;
  feeds: {d.pages.page: [d.events.params], d.pages.tag: [d.events.tags]}
  tables: [d.events -> d.pages]

- id: latest-row-by-array-agg
  construct: struct-json
  sql: |
    CREATE TABLE d.src (a INT64, b INT64, k INT64);
    CREATE TABLE d.dst AS
    SELECT s.* FROM (SELECT ARRAY_AGG(STRUCT(a, b AS c) LIMIT 1)[OFFSET(0)] AS s FROM d.src
    GROUP BY k);
  feeds: {d.dst.a: [d.src.a], d.dst.c: [d.src.b]}
  reads: [d.src.k]
  tables: [d.src -> d.dst]

- id: qualified-star-except-in-a-join
  construct: star-modifier
  sql: |
    CREATE TABLE d.p (id INT64, a INT64);
    CREATE TABLE d.q (id INT64, b INT64);
    CREATE VIEW d.j AS SELECT p.*, q.* EXCEPT (id) FROM d.p JOIN d.q ON p.id = q.id;
  feeds: {d.j.id: [d.p.id], d.j.a: [d.p.a], d.j.b: [d.q.b]}
  reads: [d.q.id]
  tables: [d.p -> d.j, d.q -> d.j]

- id: inner-union-by-name-drops-columns
  construct: union-by-name
  sql: |
    CREATE TABLE d.p (a INT64, b INT64);
    CREATE TABLE d.q (c INT64, a INT64);
    CREATE VIEW d.u AS SELECT * FROM d.p INNER UNION ALL BY NAME SELECT * FROM d.q;
  feeds: {d.u.a: [d.p.a, d.q.a]}
  tables: [d.p -> d.u, d.q -> d.u]

- id: window-alias-of-a-window
  construct: named-window
  sql: |
    CREATE TABLE d.t (k INT64, seq INT64, v INT64);
    CREATE VIEW d.prev AS
    SELECT LAG(v) OVER c AS before FROM d.t
    WINDOW a AS (PARTITION BY k), b AS (a ORDER BY seq), c AS b;
  feeds: {d.prev.before: [d.t.v, d.t.k, d.t.seq]}
  tables: [d.t -> d.prev]

- id: partition-time-and-query-parameter
  construct: pseudo-column
  sql: |
    CREATE TABLE d.src (a INT64) PARTITION BY _PARTITIONDATE;
    CREATE TABLE d.dst AS SELECT a, _PARTITIONTIME AS loaded FROM d.src
    WHERE _PARTITIONDATE = @run_date;
  feeds: {d.dst.a: [d.src.a]}
  tables: [d.src -> d.dst]

- id: loops-and-a-shared-default
  construct: variable
  sql: |
    CREATE TABLE s (a INT64, b INT64, k INT64);
    CREATE TABLE t (x INT64, y INT64);
    DECLARE v, w INT64 DEFAULT (SELECT MAX(a) FROM s);
    FOR r IN (SELECT b FROM s) DO INSERT t VALUES (v, r.b); END FOR;
    BEGIN SELECT 1; EXCEPTION WHEN ERROR THEN SELECT @@error.message; END;
    REPEAT SET v = v + 1; UNTIL v > 1 END REPEAT;
  feeds: {t.x: [s.a], t.y: [s.b]}
  tables: [s -> t]

- id: named-argument-of-constant-text
  construct: dynamic-sql
  sql: |
    CREATE TABLE s (a INT64, b INT64, k INT64);
    CREATE TABLE t (x INT64, y INT64);
    EXECUTE IMMEDIATE "INSERT t SELECT a, @p FROM s" USING (SELECT MAX(k) FROM s) AS p;
  feeds: {t.x: [s.a], t.y: [s.k]}
  tables: [s -> t]

- id: text-from-format
  construct: dynamic-sql
  sql: |
    CREATE TABLE s (a INT64, b INT64, k INT64);
    CREATE TABLE t (x INT64, y INT64);
    EXECUTE IMMEDIATE FORMAT("""INSERT %s SELECT a, b FROM s""", 't');
  feeds: {t.x: [s.a], t.y: [s.b]}
  tables: [s -> t]
