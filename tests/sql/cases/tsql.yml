# Model-labelled. The format is described in ../case_files.py.

- id: insert-top-with-hints-and-equals-aliases
  construct: insert
  sql: |
    CREATE TABLE dbo.Src (A INT, B INT);
    CREATE TABLE dbo.Dst (X INT, Y INT);
    INSERT TOP (100) [dbo].[Dst] WITH (TABLOCK) (Y, X)
    SELECT Y = A, X = ISNULL(B, 0) FROM dbo.Src WITH (NOLOCK) OPTION (MAXDOP 1);
  feeds: {dbo.Dst.Y: [dbo.Src.A], dbo.Dst.X: [dbo.Src.B]}
  tables: [dbo.Src -> dbo.Dst]

- id: insert-skips-the-identity-column
  construct: insert
  sql: |
    CREATE TABLE dbo.Src (A INT, B INT);
    CREATE TABLE dbo.Dst (Id INT IDENTITY(1, 1) PRIMARY KEY, X INT, Y INT);
    INSERT INTO dbo.Dst SELECT A, B FROM dbo.Src;
  feeds: {dbo.Dst.X: [dbo.Src.A], dbo.Dst.Y: [dbo.Src.B]}
  tables: [dbo.Src -> dbo.Dst]

- id: update-through-a-cte
  construct: update
  sql: |
    CREATE TABLE dbo.Runs (Secs INT, Place INT);
    ;WITH r AS (SELECT Place, ROW_NUMBER() OVER (ORDER BY Secs) AS n FROM dbo.Runs)
    UPDATE r SET Place = n;
  feeds: {dbo.Runs.Place: [dbo.Runs.Secs]}

- id: compound-assignment-table-repeated-in-from
  construct: update
  sql: |
    CREATE TABLE dbo.Stock (Sku INT, Qty INT);
    CREATE TABLE dbo.Receipts (Item INT, Units INT);
    UPDATE dbo.Stock SET Qty += r.Units FROM dbo.Stock s JOIN dbo.Receipts r ON r.Item = s.Sku;
  feeds: {dbo.Stock.Qty: [dbo.Stock.Qty, dbo.Receipts.Units]}
  reads: [dbo.Receipts.Item]
  tables: [dbo.Receipts -> dbo.Stock]

- id: delete-from-from
  construct: delete
  sql: |
    CREATE TABLE dbo.Carts (Owner INT);
    CREATE TABLE dbo.Users (Id INT, Closed BIT);
    DELETE TOP (500) FROM c FROM dbo.Users u JOIN dbo.Carts c ON c.Owner = u.Id WHERE u.Closed = 1;
  reads: [dbo.Users.Id, dbo.Users.Closed]
  tables: [dbo.Users -> dbo.Carts]

- id: merge-with-source-column-list
  construct: merge
  sql: |
    CREATE TABLE dbo.Src (A INT, B INT);
    CREATE TABLE dbo.Dst (Id INT, V INT);
    MERGE dbo.Dst WITH (HOLDLOCK) AS t
    USING (SELECT A, B FROM dbo.Src) AS s (K, W) ON t.Id = s.K
    WHEN MATCHED THEN UPDATE SET V = s.W
    WHEN NOT MATCHED BY TARGET THEN INSERT (Id, V) VALUES (s.K, s.W)
    WHEN NOT MATCHED BY SOURCE THEN DELETE;
  feeds: {dbo.Dst.Id: [dbo.Src.A], dbo.Dst.V: [dbo.Src.B]}
  tables: [dbo.Src -> dbo.Dst]

- id: select-into-with-union
  construct: select-into
  sql: |
    CREATE TABLE dbo.P (A INT);
    CREATE TABLE dbo.Q (B INT);
    SELECT 'Total' = A INTO dbo.Merged FROM dbo.P UNION ALL SELECT B FROM dbo.Q;
  feeds: {dbo.Merged.Total: [dbo.P.A, dbo.Q.B]}
  tables: [dbo.P -> dbo.Merged, dbo.Q -> dbo.Merged]

- id: delete-output-into
  construct: returning
  sql: |
    CREATE TABLE dbo.Queue (Id INT, Body VARCHAR(99), Age INT);
    CREATE TABLE dbo.Log (Ref INT, Txt VARCHAR(99));
    DELETE FROM dbo.Queue OUTPUT deleted.Body, deleted.Id INTO dbo.Log (Txt, Ref) WHERE Age > 30;
  feeds: {dbo.Log.Ref: [dbo.Queue.Id], dbo.Log.Txt: [dbo.Queue.Body]}
  reads: [dbo.Queue.Age]
  tables: [dbo.Queue -> dbo.Log]

- id: merge-output-action-and-source
  construct: returning
  sql: |
    CREATE TABLE dbo.Src (K INT, Batch INT);
    CREATE TABLE dbo.Dst (Id INT);
    CREATE TABLE dbo.Audit (Verb NVARCHAR(10), Batch INT);
    MERGE INTO dbo.Dst t USING dbo.Src s ON t.Id = s.K
    WHEN NOT MATCHED THEN INSERT (Id) VALUES (s.K)
    OUTPUT $action, s.Batch INTO dbo.Audit;
  feeds: {dbo.Dst.Id: [dbo.Src.K], dbo.Audit.Batch: [dbo.Src.Batch]}
  tables: [dbo.Src -> dbo.Dst, dbo.Src -> dbo.Audit, dbo.Dst -> dbo.Audit]

- id: bulk-insert
  construct: copy
  sql: |
    CREATE TABLE dbo.Raw (A INT);
    BULK INSERT dbo.Raw FROM '/data/raw.csv' WITH (FORMAT = 'CSV', FIRSTROW = 2, TABLOCK);
  tables: [/data/raw.csv -> dbo.Raw]

- id: indexed-view
  construct: materialized-view
  sql: |
    CREATE TABLE dbo.Sales (Shop INT NOT NULL, Amount INT NOT NULL)
    GO
    CREATE VIEW dbo.Takings WITH SCHEMABINDING AS
    SELECT Shop, SUM(Amount) AS Total, COUNT_BIG(*) AS N FROM dbo.Sales GROUP BY Shop
    GO
    CREATE UNIQUE CLUSTERED INDEX IX_Takings ON dbo.Takings (Shop)
    GO
  feeds: {dbo.Takings.Shop: [dbo.Sales.Shop], dbo.Takings.Total: [dbo.Sales.Amount]}
  tables: [dbo.Sales -> dbo.Takings]

- id: sp-rename-table-and-column
  construct: alter-rename
  sql: |
    CREATE TABLE dbo.Src (A INT);
    SELECT A INTO dbo.Report_New FROM dbo.Src;
    EXEC sp_rename 'dbo.Report_New', 'Report';
    EXEC sp_rename N'dbo.Report.A', N'Amount', 'COLUMN';
  feeds: {dbo.Report.Amount: [dbo.Src.A]}
  tables: [dbo.Src -> dbo.Report]

- id: use-and-double-dot
  construct: use
  sql: |
    CREATE TABLE Stage.dbo.Orders (Total INT)
    CREATE TABLE Mart.dbo.Orders (Total INT)
    GO
    USE [Mart]
    GO
    INSERT INTO Orders SELECT Total FROM Stage..Orders
  feeds: {Mart.dbo.Orders.Total: [Stage.dbo.Orders.Total]}
  tables: [Stage.dbo.Orders -> Mart.dbo.Orders]

- id: table-variable-and-hash-share-a-name
  construct: temp-table
  sql: |
    CREATE TABLE dbo.Work (A INT, B INT)
    CREATE TABLE dbo.Dst (X INT, Y INT)
    DECLARE @Work TABLE (V INT)
    CREATE TABLE #Work (V INT)
    INSERT @Work SELECT A FROM dbo.Work
    INSERT #Work SELECT B FROM dbo.Work
    INSERT dbo.Dst SELECT v.V, h.V FROM @Work v CROSS JOIN #Work h
  feeds: {dbo.Dst.X: [dbo.Work.A], dbo.Dst.Y: [dbo.Work.B]}
  tables: [dbo.Work -> dbo.Dst]

- id: variables-assigned-and-overwritten
  construct: variable
  sql: |
    CREATE TABLE dbo.Src (A INT, B INT, C INT, Ok BIT)
    CREATE TABLE dbo.Dst (X INT, Y INT)
    DECLARE @x INT = (SELECT MAX(C) FROM dbo.Src), @y INT
    SET @x = 0
    SELECT @x = MAX(A), @y = MIN(B) FROM dbo.Src WHERE Ok = 1
    SET @y += @x
    INSERT dbo.Dst VALUES (@x, @y)
  feeds: {dbo.Dst.X: [dbo.Src.A], dbo.Dst.Y: [dbo.Src.A, dbo.Src.B]}
  reads: [dbo.Src.Ok]
  tables: [dbo.Src -> dbo.Dst]

- id: sqlcmd-setvar
  construct: client-command
  sql: |
    :setvar Target Dst
    :on error exit
    SET ANSI_NULLS ON
    GO
    CREATE TABLE [dbo].[Src] ([A] [int] NOT NULL,
      CONSTRAINT [PK_Src] PRIMARY KEY CLUSTERED ([A] ASC) WITH (PAD_INDEX = OFF) ON [PRIMARY]
    ) ON [PRIMARY]
    go
    PRINT 'copying'
    SELECT A INTO dbo.$(Target) FROM dbo.Src
    GO 1
  feeds: {dbo.Dst.A: [dbo.Src.A]}
  tables: [dbo.Src -> dbo.Dst]

- id: try-catch-and-bare-if-else
  construct: procedure
  sql: |
    CREATE TABLE dbo.Src (A INT, B INT)
    CREATE TABLE dbo.Flags (IsOn BIT)
    CREATE TABLE dbo.Dst (V INT)
    CREATE TABLE dbo.Errors (Message NVARCHAR(400))
    GO
    CREATE OR ALTER PROC dbo.Fill @Rows INT = NULL OUTPUT WITH EXECUTE AS OWNER AS
    BEGIN TRY
      BEGIN TRAN
      IF EXISTS (SELECT 1 FROM dbo.Flags WHERE IsOn = 1)
        INSERT dbo.Dst SELECT CASE WHEN A > 0 THEN A ELSE 0 END FROM dbo.Src
      ELSE
        INSERT dbo.Dst SELECT B FROM dbo.Src
      SET @Rows = @@ROWCOUNT
      COMMIT
    END TRY
    BEGIN CATCH
      IF @@TRANCOUNT > 0 ROLLBACK
      INSERT dbo.Errors VALUES (ERROR_MESSAGE());
      THROW
    END CATCH
    GO
  feeds: {dbo.Dst.V: [dbo.Src.A, dbo.Src.B]}
  tables: [dbo.Src -> dbo.Dst]
  jobs: [dbo.Fill]

- id: fetch-status-loop
  construct: cursor
  sql: |
    CREATE TABLE dbo.Src (A INT, B INT, Ok BIT)
    CREATE TABLE dbo.Dst (X INT, Y INT)
    DECLARE @a INT, @b INT
    DECLARE c CURSOR LOCAL FAST_FORWARD FOR SELECT A, B FROM dbo.Src WHERE Ok = 1
    OPEN c
    FETCH NEXT FROM c INTO @a, @b
    WHILE @@FETCH_STATUS = 0
    BEGIN
      INSERT dbo.Dst (X, Y) VALUES (@b, @a)
      FETCH NEXT FROM c INTO @a, @b
    END
    CLOSE c
    DEALLOCATE c
  feeds: {dbo.Dst.X: [dbo.Src.B], dbo.Dst.Y: [dbo.Src.A]}
  reads: [dbo.Src.Ok]
  tables: [dbo.Src -> dbo.Dst]

- id: inserted-and-deleted
  construct: trigger
  sql: |
    CREATE TABLE dbo.Pay (Id INT, Rate INT)
    CREATE TABLE dbo.Raises (Who INT, Rise INT)
    GO
    CREATE TRIGGER dbo.PayChanged ON dbo.Pay AFTER INSERT, UPDATE AS
    IF UPDATE(Rate)
      INSERT dbo.Raises SELECT i.Id, i.Rate - d.Rate FROM inserted i JOIN deleted d ON d.Id = i.Id
    GO
  feeds: {dbo.Raises.Who: [dbo.Pay.Id], dbo.Raises.Rise: [dbo.Pay.Rate]}
  tables: [dbo.Pay -> dbo.Raises]
  jobs: [dbo.PayChanged]

- id: insert-exec
  construct: call
  sql: |
    CREATE TABLE dbo.Src (A INT, B INT, Yr INT)
    CREATE TABLE dbo.Dst (X INT, Y INT)
    GO
    CREATE PROCEDURE dbo.GetRows @Yr INT AS SELECT B, A FROM dbo.Src WHERE Yr = @Yr
    GO
    INSERT INTO dbo.Dst (X, Y) EXEC dbo.GetRows @Yr = 2031
  feeds: {dbo.Dst.X: [dbo.Src.B], dbo.Dst.Y: [dbo.Src.A]}
  reads: [dbo.Src.Yr]
  tables: [dbo.Src -> dbo.Dst]

- id: callee-fills-the-callers-temp-table
  construct: call
  sql: |
    CREATE TABLE dbo.Src (A INT)
    CREATE TABLE dbo.Dst (V INT)
    GO
    CREATE PROCEDURE dbo.Gather AS INSERT #Shared (N) SELECT A FROM dbo.Src
    GO
    CREATE PROCEDURE dbo.Publish AS
    CREATE TABLE #Shared (N INT)
    EXECUTE dbo.Gather
    INSERT dbo.Dst SELECT N FROM #Shared
    GO
  feeds: {dbo.Dst.V: [dbo.Src.A]}
  tables: [dbo.Src -> dbo.Dst]
  jobs: [dbo.Publish]

- id: exec-of-a-built-up-constant
  construct: dynamic-sql
  sql: |
    CREATE TABLE dbo.Src (A INT)
    CREATE TABLE dbo.Dst (V INT)
    DECLARE @sql NVARCHAR(MAX) = N'INSERT dbo.Dst (V) '
    SET @sql = @sql + N'SELECT A FROM dbo.Src'
    EXEC (@sql)
  feeds: {dbo.Dst.V: [dbo.Src.A]}
  tables: [dbo.Src -> dbo.Dst]

- id: exec-with-a-table-parameter
  construct: dynamic-sql
  sql: |
    CREATE PROCEDURE dbo.Backup1 @Name SYSNAME AS
    DECLARE @sql NVARCHAR(MAX) =
      N'SELECT * INTO ' + QUOTENAME(@Name + '_bak') + N' FROM ' + QUOTENAME(@Name)
    EXEC sys.sp_executesql @sql
  problems: [dynamic-sql]

- id: pivot-bracketed-values
  construct: pivot
  sql: |
    CREATE TABLE dbo.Sales (Shop INT, Yr INT, Amount INT, Clerk INT);
    SELECT Shop, [2030] AS Earlier, p.[2031] AS Later INTO dbo.Wide
    FROM (SELECT Shop, Yr, Amount FROM dbo.Sales) s
    PIVOT (SUM(Amount) FOR Yr IN ([2030], [2031])) p;
  feeds:
    dbo.Wide.Shop: [dbo.Sales.Shop]
    dbo.Wide.Earlier: [dbo.Sales.Amount, dbo.Sales.Yr]
    dbo.Wide.Later: [dbo.Sales.Amount, dbo.Sales.Yr]
  tables: [dbo.Sales -> dbo.Wide]

- id: two-unpivots-in-a-row
  construct: unpivot
  sql: |
    CREATE TABLE dbo.Wide (Tel1 INT, Tel2 INT, Fax1 INT, Fax2 INT);
    SELECT Tel, Fax INTO dbo.Tall FROM dbo.Wide
    UNPIVOT (Tel FOR TelKind IN (Tel1, Tel2)) AS a
    UNPIVOT (Fax FOR FaxKind IN (Fax1, Fax2)) AS b;
  feeds:
    dbo.Tall.Tel: [dbo.Wide.Tel1, dbo.Wide.Tel2]
    dbo.Tall.Fax: [dbo.Wide.Fax1, dbo.Wide.Fax2]
  tables: [dbo.Wide -> dbo.Tall]

- id: string-split-and-outer-apply
  construct: unnest
  sql: |
    CREATE TABLE dbo.Posts (Id INT, Tags VARCHAR(99));
    CREATE TABLE dbo.Replies (Post INT, Body VARCHAR(99), Sent DATETIME);
    SELECT value AS Tag, r.Body INTO dbo.Digest
    FROM dbo.Posts p CROSS APPLY STRING_SPLIT(p.Tags, ',')
    OUTER APPLY (SELECT TOP 1 Body FROM dbo.Replies WHERE Post = p.Id ORDER BY Sent DESC) r;
  feeds: {dbo.Digest.Tag: [dbo.Posts.Tags], dbo.Digest.Body: [dbo.Replies.Body]}
  reads: [dbo.Posts.Id, dbo.Replies.Post, dbo.Replies.Sent]
  tables: [dbo.Posts -> dbo.Digest, dbo.Replies -> dbo.Digest]

- id: xml-nodes-and-value
  construct: struct-json
  sql: |
    CREATE TABLE dbo.Docs (Body XML, Meta NVARCHAR(MAX));
    SELECT n.x.value('@sku', 'INT') AS Sku, JSON_VALUE(d.Meta, '$.by') AS Author INTO dbo.Items
    FROM dbo.Docs d CROSS APPLY d.Body.nodes('/order/item') AS n (x);
  feeds: {dbo.Items.Sku: [dbo.Docs.Body], dbo.Items.Author: [dbo.Docs.Meta]}
  tables: [dbo.Docs -> dbo.Items]

- id: recursive-cte-before-insert
  construct: recursion
  sql: |
    CREATE TABLE dbo.Parts (Id INT, Parent INT, Qty INT);
    CREATE TABLE dbo.Needs (Part INT, Total INT);
    WITH tree AS (
      SELECT Id, Qty FROM dbo.Parts WHERE Parent IS NULL
      UNION ALL
      SELECT p.Id, p.Qty * t.Qty FROM dbo.Parts p JOIN tree t ON p.Parent = t.Id
    )
    INSERT INTO dbo.Needs SELECT * FROM tree OPTION (MAXRECURSION 0);
  feeds: {dbo.Needs.Part: [dbo.Parts.Id], dbo.Needs.Total: [dbo.Parts.Qty]}
  reads: [dbo.Parts.Parent]
  tables: [dbo.Parts -> dbo.Needs]

- id: writes-after-set-on
  construct: update
  sql: |
    CREATE TABLE s (a INT, b INT, k INT);
    CREATE TABLE t (x INT, y INT);
    SET NOCOUNT ON
    INSERT t (x) SELECT a FROM s
    SET XACT_ABORT ON
    UPDATE t SET y+=k FROM t JOIN s ON s.a = t.x
  feeds: {t.x: [s.a], t.y: [s.k, t.y]}
  tables: [s -> t]

- id: insert-from-the-output-of-a-merge
  construct: returning
  sql: |
    CREATE TABLE s (a INT, b INT, k INT);
    CREATE TABLE t (x INT, y INT);
    INSERT t SELECT p, q FROM (
      MERGE u USING s ON u.i = s.a WHEN MATCHED THEN UPDATE SET u.j = s.b OUTPUT $action, s.a, s.k
    ) AS c (act, p, q) WHERE act = 'UPDATE'
  feeds: {t.x: [s.a], t.y: [s.k], u.j: [s.b]}
  tables: [s -> t, s -> u, u -> t]

- id: delete-through-a-cte-of-a-temp-table
  construct: delete
  sql: |
    CREATE TABLE s (a INT, b INT, k INT);
    CREATE TABLE t (x INT, y INT);
    SELECT a, b INTO #w FROM s;
    WITH c AS (SELECT *, ROW_NUMBER() OVER (ORDER BY b) n FROM #w) DELETE FROM c WHERE n > 1;
    INSERT t SELECT * FROM #w
  feeds: {t.x: [s.a], t.y: [s.b]}
  tables: [s -> t]

- id: text-built-by-select
  construct: dynamic-sql
  sql: |
    CREATE TABLE s (a INT, b INT, k INT);
    CREATE TABLE t (x INT, y INT);
    DECLARE @q nvarchar(99) = 'INSERT t (x) '
    SELECT @q += 'SELECT a FROM s'
    EXEC sp_executesql @q
  feeds: {t.x: [s.a]}
  tables: [s -> t]

- id: output-parameter-from-top-one
  construct: call
  sql: |
    CREATE TABLE s (a INT, b INT, k INT);
    CREATE TABLE t (x INT, y INT);
    GO
    CREATE PROC p @v int OUTPUT AS SELECT TOP 1 @v = a FROM s ORDER BY b
    GO
    DECLARE @z int EXEC p @z OUTPUT INSERT t (x) VALUES (@z)
  feeds: {t.x: [s.a]}
  tables: [s -> t]

- id: trigger-tests-update-of
  construct: trigger
  sql: |
    CREATE TABLE s (a INT, b INT, k INT);
    CREATE TABLE t (x INT, y INT);
    GO
    CREATE TRIGGER g ON s AFTER INSERT, UPDATE AS IF UPDATE(a)
    BEGIN INSERT t SELECT i.a, d.b FROM inserted i JOIN deleted d ON i.k = d.k END
  feeds: {t.x: [s.a], t.y: [s.b]}
  tables: [s -> t]

- id: multi-statement-table-function
  construct: procedure
  sql: |
    CREATE TABLE s (a INT, b INT, k INT);
    CREATE TABLE t (x INT, y INT);
    GO
    CREATE FUNCTION f (@i int) RETURNS @r TABLE (v int) AS
    BEGIN INSERT @r SELECT a FROM s WHERE k = @i RETURN END
    GO
    INSERT t (x) SELECT v FROM dbo.f(1)
  feeds: {f.v: [s.a], t.x: [f.v]}
  tables: [s -> f, f -> t]

- id: users-procedure-named-sp
  construct: call
  sql: |
    CREATE TABLE t (x INT, y INT);
    INSERT t EXEC sp_load_sales
  problems: [unknown-procedure]

- id: synapse-ctas-then-rename
  construct: alter-rename
  sql: |
    CREATE TABLE s (a INT, b INT, k INT);
    GO
    CREATE TABLE n WITH (DISTRIBUTION = HASH(a)) AS SELECT a FROM s OPTION (LABEL = 'x');
    RENAME OBJECT n TO m
  feeds: {m.a: [s.a]}
  tables: [s -> m]

- id: transaction-around-try
  construct: procedure
  sql: |
    CREATE TABLE s (a INT, b INT, k INT);
    CREATE TABLE t (x INT, y INT);
    BEGIN TRANSACTION BEGIN TRY INSERT t SELECT a, b FROM s COMMIT END TRY
    BEGIN CATCH ROLLBACK; THROW END CATCH
  feeds: {t.x: [s.a], t.y: [s.b]}
  tables: [s -> t]

- id: update-sets-a-variable-too
  construct: update
  sql: |
    CREATE TABLE s (a INT, b INT, k INT);
    CREATE TABLE t (x INT, y INT);
    DECLARE @v int
    UPDATE t SET @v = x = s.a, y = s.b FROM s
  feeds: {t.x: [s.a], t.y: [s.b]}
  tables: [s -> t]

- id: delete-top-with-output
  construct: returning
  sql: |
    CREATE TABLE s (a INT, b INT, k INT);
    CREATE TABLE t (x INT, y INT);
    DELETE TOP (5) FROM t OUTPUT deleted.x INTO s (a) WHERE y = 1
  feeds: {s.a: [t.x]}
  tables: [t -> s]

- id: alter-view-after-a-stub
  construct: dynamic-sql
  sql: |
    CREATE TABLE s (a INT, b INT, k INT);
    IF OBJECT_ID('v') IS NULL EXEC ('CREATE VIEW v AS SELECT 1 AS a')
    GO
    ALTER VIEW v AS SELECT b FROM s
  feeds: {v.b: [s.b]}
  tables: [s -> v]

- id: select-after-check-constraint-all
  construct: select-into
  sql: |
    CREATE TABLE s (a INT, b INT, k INT);
    ALTER TABLE s NOCHECK CONSTRAINT ALL
    SELECT a INTO n FROM s UNION ALL SELECT b FROM s
  feeds: {n.a: [s.a, s.b]}
  tables: [s -> n]

- id: table-variable-updated-by-alias
  construct: temp-table
  sql: |
    CREATE TABLE s (a INT, b INT, k INT);
    CREATE TABLE t (x INT, y INT);
    DECLARE @r TABLE (p int, q int)
    INSERT @r SELECT a, b FROM s
    UPDATE r SET q = k FROM @r r JOIN s ON s.a = r.p
    INSERT t SELECT * FROM @r
  feeds: {t.x: [s.a], t.y: [s.b, s.k]}
  tables: [s -> t]

- id: delete-empties-a-table-variable
  construct: temp-table
  sql: |
    CREATE TABLE s (a INT, b INT, k INT);
    CREATE TABLE t (x INT, y INT);
    DECLARE @r TABLE (p int)
    INSERT @r SELECT a FROM s
    DELETE @r
    INSERT @r SELECT b FROM s
    INSERT t (x) SELECT p FROM @r
  feeds: {t.x: [s.b]}
  tables: [s -> t]

- id: view-with-cte-and-no-semicolons
  construct: insert
  sql: |
    CREATE TABLE s (a INT, b INT, k INT);
    CREATE TABLE t (x INT, y INT);
    GO
    CREATE VIEW v WITH VIEW_METADATA AS
    WITH q AS (SELECT a FROM s)
    SELECT a FROM q
    WITH CHECK OPTION
    GO
    INSERT t (x) SELECT a FROM v
  feeds: {v.a: [s.a], t.x: [v.a]}
  tables: [s -> v, v -> t]

- id: cursor-over-cte
  construct: cursor
  sql: |
    CREATE TABLE s (a INT, b INT, k INT);
    CREATE TABLE t (x INT, y INT);
    DECLARE @v INT
    DECLARE c CURSOR FOR WITH q AS (SELECT a FROM s) SELECT a FROM q
    OPEN c
    FETCH NEXT FROM c INTO @v
    INSERT t (x) VALUES (@v)
  feeds: {t.x: [s.a]}
  tables: [s -> t]

- id: identity-and-formula-in-temp-table
  construct: temp-table
  sql: |
    CREATE TABLE s (a INT, b INT, k INT);
    CREATE TABLE t (x INT, y INT);
    CREATE TABLE #w (n INT IDENTITY(1, 1), p INT, twice AS p * 2, q INT)
    INSERT #w SELECT a, b FROM s
    INSERT t SELECT twice, q FROM #w
  feeds: {t.x: [s.a], t.y: [s.b]}
  tables: [s -> t]

- id: variable-of-a-table-type
  construct: temp-table
  sql: |
    CREATE TABLE s (a INT, b INT, k INT);
    CREATE TABLE t (x INT, y INT);
    CREATE TYPE dbo.pairs AS TABLE (p INT, q INT)
    GO
    DECLARE @w dbo.pairs
    INSERT @w SELECT a, b FROM s
    INSERT t (x) SELECT p FROM @w
  feeds: {t.x: [s.a]}
  tables: [s -> t]

- id: update-sets-a-variable
  construct: variable
  sql: |
    CREATE TABLE s (a INT, b INT, k INT);
    CREATE TABLE t (x INT, y INT);
    DECLARE @v INT
    UPDATE s SET @v = a, b = 0
    INSERT t (x) VALUES (@v)
  feeds: {t.x: [s.a]}
  tables: [s -> t]

- id: trigger-switches-and-namespaces
  construct: insert
  sql: |
    CREATE TABLE s (a INT, b INT, k INT);
    CREATE TABLE t (x INT, y INT);
    TRUNCATE TABLE t
    DISABLE TRIGGER g ON t;
    WITH XMLNAMESPACES ('urn:a' AS n), q AS (SELECT a FROM s)
    INSERT t (x) SELECT a FROM q
    ENABLE TRIGGER g ON t
  feeds: {t.x: [s.a]}
  tables: [s -> t]

- id: exec-at-linked-server
  construct: dynamic-sql
  sql: |
    CREATE TABLE s (a INT, b INT, k INT);
    CREATE TABLE t (x INT, y INT);
    EXEC ('INSERT t (x) SELECT a FROM s') AT remote
  problems: [dynamic-sql]

- id: external-table-as-select
  construct: external-table
  sql: |
    CREATE TABLE s (a INT, b INT, k INT);
    CREATE EXTERNAL TABLE n WITH (LOCATION = '/out/n', DATA_SOURCE = lake, FILE_FORMAT = pq)
    AS SELECT a FROM s
  feeds: {n.a: [s.a]}
  tables: [s -> n, s -> /out/n]

- id: build-then-rename-keeps-the-old
  construct: alter-rename
  sql: |
    CREATE TABLE s (a INT, b INT, k INT);
    SELECT a INTO n_new FROM s
    EXEC sp_rename 'dbo.n', 'n_old'
    EXEC sp_rename 'dbo.n_new', 'n'
  feeds: {n.a: [s.a]}
  tables: [s -> n]

- id: odbc-placeholder
  construct: placeholder
  sql: |
    CREATE TABLE s (a INT, b INT, k INT);
    CREATE TABLE t (x INT, y INT);
    INSERT t (x, y) SELECT a, ? FROM s WHERE b = ?
  feeds: {t.x: [s.a]}
  reads: [s.b]
  tables: [s -> t]

- id: select-into-with-the-identity-function
  construct: select-into
  sql: |
    CREATE TABLE dbo.Src (A INT, B INT);
    SELECT IDENTITY(INT, 1, 1) AS Id, IDENTITY(DECIMAL(9, 0)) AS Other, A INTO dbo.Dst FROM dbo.Src;
  feeds: {dbo.Dst.A: [dbo.Src.A]}
  tables: [dbo.Src -> dbo.Dst]
