# Model-labelled. The format is described in ../case_files.py.

- id: insert-or-replace
  construct: upsert
  judge: true
  sql: |
    CREATE TABLE src (k INTEGER, v TEXT);
    CREATE TABLE kv (id INTEGER PRIMARY KEY, val TEXT);
    INSERT OR REPLACE INTO [kv] (`val`, "id") SELECT v, k FROM src;
  feeds: {kv.id: [src.k], kv.val: [src.v]}
  tables: [src -> kv]
  keys: [src.k, kv.id]

- id: on-conflict-do-update
  construct: upsert
  judge: true
  sql: |
    CREATE TABLE seen (word TEXT, n INTEGER);
    CREATE TABLE vocab (word TEXT PRIMARY KEY, total INTEGER, latest INTEGER);
    INSERT INTO vocab (word, total) SELECT word, n FROM seen WHERE true
    ON CONFLICT (word) DO UPDATE SET total = total + excluded.total, latest = excluded.total;
  feeds: {vocab.word: [seen.word], vocab.total: [seen.n, vocab.total], vocab.latest: [seen.n]}
  tables: [seen -> vocab]
  keys: [seen.word, vocab.word]

- id: update-or-ignore-row-value
  construct: update
  judge: true
  sql: |
    CREATE TABLE fixes (ref INTEGER, lat INTEGER, lon INTEGER);
    CREATE TABLE pins (id INTEGER, x INTEGER, y INTEGER);
    UPDATE OR IGNORE pins SET (x, y) = (f.lon, f.lat) FROM fixes AS f WHERE f.ref = pins.id;
  feeds: {pins.x: [fixes.lon], pins.y: [fixes.lat]}
  reads: [fixes.ref]
  tables: [fixes -> pins]
  keys: [pins.id]

- id: rebuild-table-migration
  construct: alter-rename
  judge: true
  sql: |
    CREATE TABLE legacy (id INTEGER, first TEXT, last TEXT);
    PRAGMA foreign_keys = OFF;
    BEGIN TRANSACTION;
    CREATE TABLE people_tmp (id, name);
    INSERT INTO people_tmp SELECT id, first || ' ' || last FROM legacy;
    ALTER TABLE people_tmp RENAME TO people;
    ALTER TABLE people RENAME COLUMN name TO full_name;
    COMMIT;
  feeds: {people.id: [legacy.id], people.full_name: [legacy.first, legacy.last]}
  tables: [legacy -> people]

- id: temp-view-by-schema-name
  construct: temp-table
  judge: true
  sql: |
    CREATE TABLE src (a INTEGER, b INTEGER);
    CREATE TEMP VIEW picked (v) AS SELECT a FROM src WHERE b > 4;
    CREATE TABLE dst AS SELECT v FROM temp.picked;
  feeds: {dst.v: [src.a]}
  reads: [src.b]
  tables: [src -> dst]

- id: dot-commands
  construct: client-command
  sql: |
    .bail on
    .mode csv
    CREATE TABLE towns (name TEXT, people INTEGER);
    .import --skip 1 /data/towns.csv towns
    CREATE TABLE cities AS SELECT name FROM towns WHERE people > 100000;
    .quit
  feeds: {cities.name: [towns.name]}
  reads: [towns.people]
  tables: [/data/towns.csv -> towns, towns -> cities]

- id: trigger-with-two-statements
  construct: trigger
  judge: true
  sql: |
    CREATE TABLE notes (id INTEGER, body TEXT, size INTEGER);
    CREATE TABLE trash (note INTEGER, body TEXT);
    CREATE TABLE usage (freed INTEGER);
    CREATE TRIGGER IF NOT EXISTS notes_gone AFTER DELETE ON notes
    BEGIN
      INSERT INTO trash VALUES (old.id, old.body);
      UPDATE usage SET freed = freed + CASE WHEN old.size > 0 THEN old.size ELSE 0 END;
    END;
  then: DELETE FROM notes;
  feeds: {trash.note: [notes.id], trash.body: [notes.body], usage.freed: [usage.freed, notes.size]}
  tables: [notes -> trash, notes -> usage]
  jobs: [notes_gone]

- id: json-each
  construct: unnest
  judge: true
  sql: |
    CREATE TABLE users (name TEXT, phones TEXT);
    CREATE VIEW numbers AS SELECT name, json_each.value AS phone FROM users, json_each(phones);
  values: {users.phones: ["'[1, 2]'", "'[3, 4]'", "'[5, 1]'"]}
  feeds: {numbers.name: [users.name], numbers.phone: [users.phones]}
  tables: [users -> numbers]

- id: recursion-without-the-keyword
  construct: recursion
  judge: true
  sql: |
    CREATE TABLE seeds (a INTEGER, b INTEGER);
    CREATE TABLE swaps AS
    WITH flip (x, y, n) AS (SELECT a, b, 0 FROM seeds UNION ALL SELECT y, 0, n + 1 FROM flip
    WHERE n < 1)
    SELECT x, y FROM flip;
  feeds: {swaps.x: [seeds.a, seeds.b], swaps.y: [seeds.b]}
  tables: [seeds -> swaps]

- id: rowid
  construct: pseudo-column
  judge: true
  sql: |
    CREATE TABLE src (a TEXT);
    CREATE TABLE numbered AS SELECT rowid AS n, a FROM src;
  feeds: {numbered.a: [src.a]}
  tables: [src -> numbered]

- id: every-kind-of-parameter
  construct: placeholder
  sql: |
    CREATE TABLE src (a INTEGER, b INTEGER);
    CREATE TABLE dst (v INTEGER, w INTEGER);
    INSERT INTO dst SELECT a + ?1, :b FROM src WHERE b BETWEEN @low AND $high;
  feeds: {dst.v: [src.a]}
  reads: [src.b]
  tables: [src -> dst]

- id: virtual-table
  construct: insert
  sql: |
    CREATE TABLE s (a INT, b INT, k INT);
    CREATE VIRTUAL TABLE f USING fts5(p, q UNINDEXED, tokenize = 'porter');
    INSERT INTO f SELECT a, b FROM s;
  feeds: {f.p: [s.a], f.q: [s.b]}
  tables: [s -> f]

- id: delete-by-subquery
  construct: delete
  sql: |
    CREATE TABLE s (a INT, b INT, k INT);
    CREATE TABLE t (x INT, y INT);
    DELETE FROM t WHERE x IN (SELECT a FROM s);
  reads: [s.a]
  tables: [s -> t]

- id: insert-returning
  construct: returning
  sql: |
    CREATE TABLE s (a INT, b INT, k INT);
    CREATE TABLE t (x INT, y INT);
    INSERT INTO t (x) SELECT a FROM s RETURNING x;
  feeds: {t.x: [s.a]}
  tables: [s -> t]
