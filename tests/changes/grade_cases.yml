# A case edits the shop in test_grades.py, after adding the files in `with`. `edit` replaces the
# first of each text, and `add` writes files. `gives` lists every change but mere rewordings.
# The grades are model-labelled.

# Wording
- name: layout, comments and letter case
  edit: {"SELECT c.region, sum": "select /* by region */\n  C.Region,\n  SUM"}
- name: needless parentheses
  edit: {"total / 100": "((total) / 100)", "status = 'paid'": "(status = 'paid')"}
- name: aliases and CTE names
  edit: {"WITH paid": "WITH good", "FROM paid p": "FROM good AS g", "p.amount": "g.value",
         "p.customer": "g.customer", "AS amount": "AS value"}
- name: another spelling of a join, and of its condition
  edit: {"JOIN raw.customers c ON c.id = p.customer": "INNER JOIN raw.customers c ON p.customer = c.id"}
- name: an ordinal for a grouping key
  edit: {"GROUP BY c.region": "GROUP BY 1"}
- name: GROUP BY ALL
  edit: {"GROUP BY c.region": "GROUP BY ALL"}
- name: a CTE that only imports
  edit: {"WITH paid": "WITH o AS (SELECT * FROM stg.orders), paid", "note FROM stg.orders": "note FROM o"}
- name: an unused column of a CTE
  edit: {"AS amount, note": "AS amount"}
- name: the order of conditions, and a filter moved into a CTE
  with: {v.sql: "CREATE VIEW v AS SELECT id FROM raw.orders WHERE total > 1 AND id < 9"}
  add: {v.sql: "CREATE VIEW v AS WITH f AS (SELECT * FROM raw.orders WHERE 9 > id) SELECT id FROM f WHERE total > 1"}
- name: a window that gets a name
  with: {v.sql: "CREATE VIEW v AS SELECT rank() OVER (ORDER BY total) r FROM raw.orders"}
  add: {v.sql: "CREATE VIEW v AS SELECT rank() OVER w r FROM raw.orders WINDOW w AS (ORDER BY total)"}
- name: a statement that moves to another file
  with: {a.sql: "CREATE VIEW v AS SELECT id FROM raw.orders"}
  add: {a.sql: "", b.sql: "CREATE OR REPLACE VIEW v AS SELECT id FROM raw.orders"}
- name: another spelling of a type
  edit: {"total int": "total INTEGER"}
- name: the order of a view's rows
  edit: {"FROM mart.revenue": "FROM mart.revenue ORDER BY region"}

# Values
- name: an expression in a CTE
  edit: {"/ 100": "/ 1000"}
  gives: [mart.revenue.revenue changes-values]
  reaches: [mart.report.doubled values]
  shows: ["total / 100", "total / 1000"]
- name: parentheses that matter
  with: {v.sql: "CREATE VIEW v AS SELECT id + total * 2 AS x, id FROM raw.orders"}
  edit: {"id + total * 2": "(id + total) * 2"}
  gives: [v.x changes-values]
- name: a constant
  with: {v.sql: "CREATE VIEW v AS SELECT 'eur' AS unit, id FROM raw.orders"}
  edit: {"'eur'": "'EUR'"}
  gives: [v.unit changes-values]
- name: the other side of a self-join
  with: {v.sql: "CREATE VIEW v AS SELECT a.total FROM raw.orders a JOIN raw.orders b ON a.id = b.customer"}
  edit: {"SELECT a.total": "SELECT b.total"}
  gives: [v.total changes-values]
- name: the other side of a self-join, by a star
  with: {v.sql: "CREATE VIEW v AS WITH t AS (SELECT id FROM raw.orders) SELECT a.* FROM t a JOIN t b ON a.id < b.id"}
  edit: {"a.*": "b.*"}
  gives: [v.id changes-values]
- name: a correlation that is lost
  with: {v.sql: "CREATE VIEW v AS SELECT (SELECT max(i.total) FROM raw.orders i WHERE i.id < o.id) m FROM raw.orders o"}
  edit: {"< o.id": "< i.id"}
  gives: [v.m changes-values]
- name: a window that moves past a filter
  with: {v.sql: "CREATE VIEW v AS SELECT sum(total) OVER () s FROM raw.orders WHERE id > 1"}
  add: {v.sql: "CREATE VIEW v AS SELECT s FROM (SELECT id, sum(total) OVER () s FROM raw.orders) t WHERE id > 1"}
  gives: [v.s changes-values]
- name: a window's frame
  with: {v.sql: "CREATE VIEW v AS SELECT sum(total) OVER (ORDER BY id ROWS 1 PRECEDING) s FROM raw.orders"}
  edit: {"1 PRECEDING": "2 PRECEDING"}
  gives: [v.s changes-values]
- name: a declared type
  edit: {"total int": "total numeric(9, 2)"}
  gives: [raw.orders.total changes-values]
  reaches: [mart.report.doubled values]
- name: a default
  edit: {"note text": "note text DEFAULT 'none'"}
  gives: [raw.orders.note changes-values]
- name: a recursive step
  with: {v.sql: "CREATE VIEW v AS WITH RECURSIVE r(n, m) AS (SELECT 1, 1 UNION ALL SELECT n + 1, m * 2 FROM r WHERE n < 5) SELECT n, m FROM r"}
  edit: {"m * 2": "m * 3"}
  gives: [v.m changes-values]
- name: typed-in values
  with: {v.sql: "CREATE VIEW v AS SELECT * FROM (VALUES (1, 'a'), (2, 'b')) t(n, s)"}
  edit: {"'b'": "'c'"}
  gives: [v.s changes-values]
- name: the body of a function
  with: {f.sql: "CREATE FUNCTION net(x int) RETURNS int AS $$ SELECT x - 1 $$ LANGUAGE sql",
         v.sql: "CREATE VIEW v AS SELECT net(total) n, id FROM raw.orders"}
  dialect: postgres
  edit: {"x - 1": "x - 2"}
  gives: [v.n changes-values]
- name: the value of a variable
  with: {p.sql: "CREATE TABLE t (n int); DECLARE @rate int = 2; INSERT INTO t SELECT total * @rate FROM raw.orders"}
  dialect: tsql
  edit: {"int = 2": "int = 3"}
  gives: [t.n changes-values]
- name: a table that nothing declares
  with: {v.sql: "CREATE VIEW v AS SELECT a, b + 1 AS c FROM elsewhere"}
  edit: {"b + 1": "b + 2"}
  gives: [v.c changes-values]

# Rows
- name: a filter
  edit: {"'paid'": "'open'"}
  gives: [mart.revenue changes-rows]
  reaches: [mart.report rows]
  shows: ["status = 'paid'", "status = 'open'"]
- name: a join's type
  edit: {"p JOIN": "p LEFT JOIN"}
  gives: [mart.revenue changes-rows]
  shows: ["JOIN raw.customers AS c ON c.id = p.customer", "LEFT JOIN raw.customers AS c ON c.id = p.customer"]
- name: a condition that moves from ON to WHERE
  with: {v.sql: "CREATE VIEW v AS SELECT o.id FROM raw.orders o LEFT JOIN raw.customers c ON c.id = o.customer AND c.id = o.id"}
  edit: {"AND c.id": "WHERE c.id"}
  gives: [v changes-rows]
- name: the keys of USING
  with: {v.sql: "CREATE VIEW v AS SELECT a.note FROM raw.orders a JOIN stg.orders b USING (id)"}
  edit: {"USING (id)": "USING (total)"}
  gives: [v changes-rows]
- name: a grouping
  edit: {"GROUP BY c.region": "GROUP BY c.region, c.email"}
  gives: [mart.revenue changes-rows]
- name: a rollup
  edit: {"GROUP BY c.region": "GROUP BY ROLLUP (c.region)"}
  gives: [mart.revenue changes-rows]
- name: DISTINCT
  edit: {"SELECT region, revenue": "SELECT DISTINCT region, revenue"}
  gives: [mart.report changes-rows]
- name: the order under a limit
  with: {v.sql: "CREATE VIEW v AS SELECT id FROM raw.orders ORDER BY total LIMIT 3"}
  edit: {"total LIMIT": "total DESC LIMIT"}
  gives: [v changes-rows]
- name: a union that keeps duplicates
  with: {v.sql: "CREATE VIEW v AS SELECT id FROM raw.orders UNION SELECT id FROM raw.customers"}
  edit: {"UNION": "UNION ALL"}
  gives: [v changes-rows]
- name: a new branch of a union
  with: {v.sql: "CREATE VIEW v AS SELECT id FROM raw.orders"}
  edit: {"id FROM raw.orders": "id FROM raw.orders UNION ALL SELECT id FROM raw.customers"}
  gives: [v changes-rows]
- name: inserted constants
  with: {t.sql: "CREATE TABLE t (n int);", i.sql: "INSERT INTO t VALUES (1), (2)"}
  edit: {"(2)": "(2), (3)"}
  gives: [t changes-rows]
- name: what a MERGE does with a match
  with: {m.sql: "MERGE INTO raw.orders o USING raw.customers c ON c.id = o.id WHEN MATCHED THEN DO NOTHING"}
  edit: {"DO NOTHING": "DELETE"}
  gives: [raw.orders changes-rows]
- name: a procedure's condition
  with: {p.sql: "CREATE PROCEDURE p @n int AS BEGIN IF @n > 1 UPDATE raw.orders SET total = 0 END"}
  dialect: tsql
  edit: {"@n > 1": "@n > 2"}
  gives: [raw.orders changes-rows]

# Shapes
- name: an added column
  edit: {"note text": "note text, channel text"}
  gives: [raw.orders.channel safe]
- name: an added aggregate
  edit: {"AS revenue": "AS revenue, count(*) AS n"}
  gives: [mart.revenue.n safe]
- name: a dropped column that nothing uses
  edit: {"email text, ": ""}
  gives: [raw.customers.email safe]
- name: a dropped column that only a filter names, behind a star
  edit: {"status text, ": ""}
  gives: [raw.orders.status breaking]
  reaches: [stg.orders.status dropped, mart.revenue breaks, mart.report stale]
- name: a dropped column that only a join names
  edit: {"customers (id int, ": "customers ("}
  gives: [raw.customers.id breaking]
- name: a dropped column that is named to no effect
  edit: {", note text": ""}
  gives: [raw.orders.note breaking]
- name: a dropped column that is named bare among several tables
  with: {v.sql: "CREATE VIEW v AS SELECT email FROM raw.orders o, raw.customers c"}
  edit: {"email text, ": ""}
  gives: [raw.customers.email breaking]
- name: a dropped column that an undeclared table could have
  with: {v.sql: "CREATE VIEW v AS SELECT email FROM elsewhere e, raw.customers c"}
  edit: {"email text, ": ""}
  gives: [raw.customers.email breaking]
- name: a dropped column that an INSERT lists
  with: {i.sql: "INSERT INTO raw.customers (id, email) VALUES (1, 'a')"}
  edit: {"email text, ": ""}
  gives: [raw.customers.email breaking]
- name: a column that a star over an undeclared table no longer gives
  with: {v.sql: "CREATE VIEW v AS SELECT * FROM elsewhere", w.sql: "CREATE VIEW w AS SELECT a, b FROM v"}
  edit: {"* FROM elsewhere": "a FROM elsewhere"}
  gives: [v.b breaking, v safe]
- name: a star in place of a list
  with: {v.sql: "CREATE VIEW v AS SELECT a FROM elsewhere", w.sql: "CREATE VIEW w AS SELECT a FROM v"}
  edit: {"a FROM elsewhere": "* FROM elsewhere"}
- name: ALTER TABLE in a file of its own
  add: {z.sql: "ALTER TABLE raw.orders DROP COLUMN status"}
  gives: [raw.orders.status breaking]
- name: a migration that drops what an earlier one copied
  with: {migrations/001.sql: "CREATE TABLE a (x int, y int); CREATE TABLE b AS SELECT y FROM a"}
  add: {migrations/002.sql: "ALTER TABLE a DROP COLUMN y"}
  gives: [a.y safe]
- name: a rename that a reader misses
  edit: {"AS revenue": "AS sales"}
  gives: [mart.revenue.revenue breaking]
  reaches: [mart.report breaks]
- name: a rename that every reader follows
  edit: {"AS revenue": "AS sales", "revenue * 2": "sales * 2"}
  gives: [mart.revenue.revenue safe]
- name: a table's column renamed, and followed behind a star
  edit: {"status text": "state text", "status =": "state ="}
  gives: [raw.orders.status safe]
- name: a rename that hides a new formula
  edit: {"sum(p.amount) AS revenue": "max(p.amount) AS sales", "revenue * 2": "sales * 2"}
  gives: [mart.report.doubled changes-values, mart.revenue.revenue safe, mart.revenue.sales safe]
- name: a renamed view that every reader follows
  edit: {"VIEW stg.orders": "VIEW stg.sales", "FROM stg.orders": "FROM stg.sales"}
  gives: [stg.orders safe]
- name: a dropped view
  add: {staging.sql: ""}
  gives: [stg.orders breaking]
  reaches: [mart.revenue breaks]
- name: a wider star over a union
  with: {v.sql: "CREATE VIEW v AS SELECT * FROM raw.customers UNION ALL SELECT 1, 'a', 'b'"}
  edit: {"region text": "region text, age int"}
  gives: [raw.customers.age breaking]
  reaches: [v breaks]
- name: a wider star over an INSERT
  with: {t.sql: "CREATE TABLE t (a int, b text, c text); INSERT INTO t SELECT * FROM raw.customers"}
  edit: {"region text": "region text, age int"}
  gives: [raw.customers.age breaking]
- name: a narrower star over an INSERT
  with: {t.sql: "CREATE TABLE t (a int, b text, c text); INSERT INTO t SELECT * FROM raw.customers"}
  dialect: postgres
  edit: {"email text, ": ""}
  gives: [raw.customers.email breaking]
- name: a wider table under an INSERT
  with: {t.sql: "CREATE TABLE t (a int);", i.sql: "INSERT INTO t SELECT id FROM raw.customers"}
  edit: {"(a int)": "(a int, b int)"}
  gives: [t.b breaking]
- name: the same where the engine fills the rest
  with: {t.sql: "CREATE TABLE t (a int);", i.sql: "INSERT INTO t SELECT id FROM raw.customers"}
  dialect: postgres
  edit: {"(a int)": "(a int, b int)"}
  gives: [t.b safe]
- name: a new column that needs a value
  with: {t.sql: "CREATE TABLE t (a int);", i.sql: "INSERT INTO t (a) SELECT id FROM raw.customers"}
  edit: {"(a int)": "(a int, b int NOT NULL)"}
  gives: [t.b breaking]
- name: columns that change places over an INSERT
  with: {t.sql: "CREATE TABLE t (a int, b text, c text); INSERT INTO t SELECT * FROM raw.customers"}
  edit: {"email text, region text": "region text, email text"}
  gives: [raw.customers changes-values, t.b changes-values, t.c changes-values]
- name: a wider star under DISTINCT
  with: {v.sql: "CREATE VIEW v AS SELECT DISTINCT * FROM raw.customers"}
  edit: {"region text": "region text, age int"}
  gives: [raw.customers.age changes-rows, v changes-rows]
- name: an added column that makes a name ambiguous
  with: {v.sql: "CREATE VIEW v AS SELECT total FROM raw.orders o JOIN raw.customers c ON c.id = o.id"}
  edit: {"region text": "region text, total int"}
  gives: [raw.customers.total breaking]

# Statements that would fail
- name: a misspelt column
  edit: {"revenue * 2": "revenu * 2"}
  gives: [mart.report breaking]
- name: a column that is not grouped
  edit: {"SELECT c.region, sum": "SELECT c.region, c.email, sum"}
  gives: [mart.revenue breaking, mart.revenue.email safe]
- name: a CTE renamed in one place
  edit: {"WITH paid": "WITH good"}
  gives: [mart.revenue breaking]
- name: a number that becomes text above arithmetic
  edit: {"total int": "total text"}
  gives: [raw.orders.total breaking]
  reaches: [mart.revenue breaks]
- name: the same by a cast
  edit: {"sum(p.amount) AS": "sum(p.amount)::text AS"}
  gives: [mart.revenue.revenue breaking]
- name: the same where the engine converts it
  dialect: snowflake
  edit: {"total int": "total text"}
  gives: [raw.orders.total changes-values]
- name: a dropped function
  with: {f.sql: "CREATE FUNCTION net(x int) RETURNS int AS $$ SELECT x - 1 $$ LANGUAGE sql",
         v.sql: "CREATE VIEW v AS SELECT net(total) n FROM raw.orders"}
  dialect: postgres
  add: {f.sql: ""}
  gives: [net breaking]
- name: a file that does not parse
  edit: {"revenue * 2 AS doubled": "revenue * * ("}
  gives: [mart.report breaking]

# Names outside queries
- name: a dropped column of an index in another file
  with: {z.sql: "CREATE TABLE z (a int, b int)", i.sql: "CREATE INDEX i ON z (a, lower(b))"}
  edit: {"z (a int, b int)": "z (a int)"}
  gives: [z.b breaking]
- name: a dropped column of a foreign key
  with: {z.sql: "CREATE TABLE z (a int, b int UNIQUE); CREATE TABLE y (k int REFERENCES z (b))"}
  edit: {"a int, b int UNIQUE": "a int"}
  gives: [z.b breaking]
- name: a dropped column of a primary key
  with: {z.sql: "CREATE TABLE z (a int, b int, PRIMARY KEY (a, b))"}
  edit: {"b int, PRIMARY": "PRIMARY"}
  gives: [z.b breaking]
- name: a dropped column with a comment
  with: {v.sql: "CREATE VIEW v AS SELECT id, 1 AS one FROM raw.orders; COMMENT ON COLUMN v.one IS 'x'"}
  edit: {", 1 AS one": ""}
  gives: [v.one breaking]
- name: a dropped column that partitions its table
  dialect: bigquery
  with: {z.sql: "CREATE TABLE z PARTITION BY date(d) AS SELECT id, now() AS d FROM raw.orders"}
  edit: {", now() AS d": ""}
  gives: [z.d breaking]
- name: a rename by quoting
  dialect: postgres
  with: {v.sql: "CREATE VIEW v AS SELECT id AS x FROM raw.orders; CREATE VIEW w AS SELECT x FROM v"}
  edit: {"id AS x": 'id AS "X"'}
  gives: [v.x breaking]

# Beside a star over an undeclared table
- name: a column added beside an open star
  with: {v.sql: "CREATE VIEW v AS SELECT * FROM src; CREATE VIEW w AS SELECT * FROM v"}
  edit: {"* FROM src": "*, upper(k) AS z FROM src"}
  gives: [v.z safe]
- name: a column that replaces one of an open star
  with: {v.sql: "CREATE VIEW v AS SELECT * FROM src"}
  edit: {"* FROM src": "* REPLACE (upper(z) AS z) FROM src"}
  gives: [v.z changes-values]
- name: a column in use dropped beside an open star
  with: {v.sql: "CREATE VIEW v AS SELECT *, upper(k) AS z FROM src", w.sql: "CREATE VIEW w AS SELECT z FROM v"}
  edit: {", upper(k) AS z": ""}
  gives: [v.z breaking]

# Names and types that meet
- name: a name made ambiguous across USING
  with: {v.sql: "CREATE VIEW v AS SELECT total FROM raw.orders JOIN b USING (id)", b.sql: "CREATE TABLE b (id int)"}
  edit: {"b (id int": "b (id int, total int"}
  gives: [b.total breaking]
- name: a column that joins the keys of USING
  with: {v.sql: "CREATE VIEW v AS SELECT id, o.total FROM raw.orders o JOIN b USING (id) ORDER BY total", b.sql: "CREATE TABLE b (id int)"}
  edit: {"b (id int": "b (id int, total int"}
  gives: [b.total safe]
- name: an ambiguous name in ORDER BY across USING
  with: {v.sql: "CREATE VIEW v AS SELECT a.* FROM raw.orders a LEFT JOIN raw.orders b USING (id) ORDER BY total"}
  edit: {"a.*": "a.* EXCLUDE (total)"}
  gives: [v breaking, v.total safe]
- name: a name made ambiguous by a subquery's star
  dialect: postgres
  with: {v.sql: "CREATE VIEW v AS SELECT total FROM (SELECT * FROM raw.orders JOIN b ON k = id) s", b.sql: "CREATE TABLE b (k int)"}
  edit: {"b (k int": "b (k int, total int"}
  gives: [b.total breaking]
- name: unread columns of a union in a CTE that no longer match
  dialect: postgres
  with: {t.sql: "CREATE TABLE a (k int, s text, n int); CREATE TABLE b (k int, s text, n int)",
         v.sql: "CREATE VIEW v AS WITH c AS (SELECT * FROM a UNION ALL SELECT * FROM b) SELECT k FROM c"}
  edit: {"a (k int, s text, n int": "a (k int, n int, s text"}
  gives: [a breaking]
- name: an EXCEPT that turns a number into text
  with: {v.sql: "CREATE VIEW v AS WITH c AS (SELECT note, total FROM raw.orders EXCEPT SELECT status, id FROM raw.orders) SELECT 1 AS x FROM c WHERE total > 2"}
  edit: {"(SELECT note, total": "(SELECT total, note"}
  gives: [v breaking]
- name: a new key of a NATURAL JOIN with another type
  with: {v.sql: "CREATE VIEW v AS SELECT total FROM raw.orders NATURAL JOIN b", b.sql: "CREATE TABLE b (id int)"}
  edit: {"b (id int": "b (id int, note int"}
  gives: [b.note breaking]
- name: a reader that breaks and has its filter edited
  with: {v.sql: "CREATE VIEW v AS SELECT sum(n) r FROM b WHERE k > 1", b.sql: "CREATE TABLE b (k int, n int)"}
  edit: {"k int, n int": "k int", "k > 1": "k > 2"}
  gives: [b.n breaking, v changes-rows]
- name: a rename that an UPDATE of the column follows
  with: {t.sql: "CREATE TABLE t (k int, c int); INSERT INTO t SELECT id, total FROM raw.orders; UPDATE t SET c = t.c + t.c WHERE k > 1",
         v.sql: "CREATE VIEW v AS SELECT t.c AS x FROM t"}
  edit: {"c int); ": "d int); ", "c = t.c + t.c": "d = t.d + t.d", "t.c AS x": "t.d AS x"}
  gives: [t.c safe]
- name: the order of an IN list, and ELSE NULL
  with: {v.sql: "CREATE VIEW v AS SELECT CASE WHEN id > 1 THEN 1 END AS x FROM raw.orders WHERE id IN (1, 2)"}
  edit: {"THEN 1 END AS x": "THEN 1 ELSE NULL END AS x", "IN (1, 2)": "IN (2, 1)"}
