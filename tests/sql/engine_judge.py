"""Check a case's labels in a real engine: change one column at a time and see what moves.

The leading CREATE SCHEMA and plain CREATE TABLE statements of a case are its set-up. Those tables
are filled with generated rows, and then the rest of the script runs. A case may add:

judge   true, to be judged
keys    columns that pick rows but are not under `reads`, because they also feed a column or
        belong to the table that is written
values  column -> SQL literals to draw from, in place of distinct small numbers or letters
then    SQL that calls the procedure or fires the trigger

A column that feeds itself moves whether or not the script touches it, so that label is not judged.
"""

import random
import re
import sqlite3
from collections import Counter, defaultdict
from contextlib import closing, contextmanager, suppress

import duckdb
import psycopg
import pymysql

ROWS = 10
# More values than rows, so that a join finds both matched and unmatched keys.
NUMBERS = [str(number) for number in range(1, 14)]
LETTERS = [f"'{letter}'" for letter in "abcdefghijklm"]
ROUNDS = 4
SET_UP = re.compile(r"\s*CREATE (?:SCHEMA \w+|TABLE [\w.]+ \((?:(?!SELECT)[^;])*\));")


class Engine:
    """Subclasses give `error`, a `columns` query, and `connect()` to an empty database."""

    def run(self, connection, script):
        connection.execute(script)

    def query(self, connection, sql):
        return connection.execute(sql).fetchall()


class DuckDB(Engine):
    error = duckdb.Error
    columns = """
        SELECT if(table_schema = 'main', '', table_schema || '.') || table_name, column_name,
               data_type
        FROM information_schema.columns WHERE table_catalog = 'memory' ORDER BY ordinal_position
    """

    def connect(self):
        return duckdb.connect(config={"threads": 1, "autoinstall_known_extensions": False})


class SQLite(Engine):
    error = sqlite3.Error
    columns = """
        SELECT t.name, c.name, c.type FROM sqlite_master t, pragma_table_info(t.name) c
        WHERE t.type IN ('table', 'view') ORDER BY c.cid
    """

    def connect(self):
        return closing(sqlite3.connect(":memory:"))

    def run(self, connection, script):
        connection.executescript(script)


class PostgreSQL(Engine):
    error = psycopg.Error
    columns = """
        SELECT CASE nspname WHEN 'public' THEN '' ELSE nspname || '.' END || relname, attname,
               atttypid::regtype::text
        FROM pg_class c
        JOIN pg_namespace n ON n.oid = relnamespace
        JOIN pg_attribute ON attrelid = c.oid AND attnum > 0 AND NOT attisdropped
        WHERE relkind IN ('r', 'v', 'm') AND nspname !~ '^(pg_|information_schema)'
        ORDER BY attnum
    """

    def __init__(self, connection):
        self.connection = connection

    @contextmanager
    def connect(self):
        with self.connection.transaction(force_rollback=True):
            yield self.connection


class MariaDB(Engine):
    error = pymysql.Error
    columns = """
        SELECT table_name, column_name, data_type FROM information_schema.columns
        WHERE table_schema = 'judged' ORDER BY ordinal_position
    """

    def __init__(self, arguments):
        self.arguments = {**arguments, "client_flag": pymysql.constants.CLIENT.MULTI_STATEMENTS}

    @contextmanager
    def connect(self):
        with pymysql.connect(**self.arguments, autocommit=True, ssl_disabled=True) as connection:
            cursor = connection.cursor()
            self.run(cursor, "DROP DATABASE IF EXISTS judged; CREATE DATABASE judged; USE judged")
            yield cursor

    def run(self, cursor, script):
        # DELIMITER is for the client; the server finds the end of a routine by itself.
        if delimiter := re.search(r"^DELIMITER (\S+)", script, re.MULTILINE):
            script = re.sub(r"(?m)^DELIMITER .*", "", script).replace(delimiter[1], ";")
        cursor.execute(script)
        while cursor.nextset():
            pass

    def query(self, cursor, sql):
        cursor.execute(sql)
        return cursor.fetchall()


def judge(case, engine):
    """Return each way in which the engine contradicts the case's labels."""
    set_up, script = _split(case["sql"])
    script += case.get("then", "")
    with engine.connect() as connection:
        engine.run(connection, set_up)
        types = {f"{t}.{c}": kind for t, c, kind in engine.query(connection, engine.columns)}
    moves = set()
    for seed in range(ROUNDS):
        moves |= _moves(engine, set_up, script, types, case.get("values", {}), random.Random(seed))
        unseen = _unseen(case, moves)
        if not unseen:
            break
    return unseen + _unlabelled(case, moves)


def _split(sql):
    end = 0
    while statement := SET_UP.match(sql, end):
        end = statement.end()
    return sql[:end], sql[end:]


def _moves(engine, set_up, script, types, values, rng):
    """Return the (changed column, moved column) pairs seen on one set of rows."""

    def draw(column):
        if column in values:
            return rng.choices(values[column], k=ROWS)
        is_text = re.search("char|text", types[column], re.IGNORECASE)
        return rng.sample(LETTERS if is_text else NUMBERS, ROWS)

    data = {column: draw(column) for column in sorted(types)}
    before = _outcome(engine, set_up, script, data)
    moves = set()
    for column, old in data.items():
        outcomes = [_outcome(engine, set_up, script, {**data, column: draw(column)})]
        # Only repeated values move a grouping or a window's partition. A key refuses them.
        with suppress(engine.error):
            repeated = rng.choices(old[:2], k=ROWS)
            outcomes.append(_outcome(engine, set_up, script, {**data, column: repeated}))
        for after in outcomes:
            moved = (name for name in before if name != column and before[name] != after.get(name))
            moves.update((column, name) for name in moved)
    return moves


def _outcome(engine, set_up, script, data):
    """Run the script on `data` and return the bag of values that every column ends with."""
    inserts = []
    for table, names in _by_table(data).items():
        rows = zip(*(data[f"{table}.{name}"] for name in names), strict=True)
        listed = ", ".join(f"({', '.join(map(str, row))})" for row in rows)
        inserts.append(f"INSERT INTO {table} ({', '.join(names)}) VALUES {listed};")
    with engine.connect() as connection:
        engine.run(connection, "\n".join([set_up, *inserts, script]))
        columns = [f"{t}.{c}" for t, c, _ in engine.query(connection, engine.columns)]
        bags = {}
        for table, names in _by_table(columns).items():
            rows = engine.query(connection, f"SELECT * FROM {table}")
            for position, name in enumerate(names):
                bags[f"{table}.{name}"] = Counter(repr(row[position]) for row in rows)
    return bags


def _unseen(case, moves):
    tables = {(_table(source), _table(target)) for source, target in moves}
    movers = {source for source, _ in moves}
    return [
        *(f"{s} does not move {t}" for s, t in sorted(_feeds(case) - moves) if s != t),
        *(f"{s} does not move {t}" for s, t in sorted(_tables(case) - tables)),
        *(f"{read} moves nothing" for read in case["reads"] if read not in movers),
    ]


def _unlabelled(case, moves):
    feeds, tables = _closure(_feeds(case)), _closure(_tables(case))
    pickers = {*case["reads"], *case.get("keys", [])}

    def labelled(source, target):
        linked = _table(source) == _table(target) or (_table(source), _table(target)) in tables
        return linked and (source in pickers or (source, target) in feeds)

    return [f"{s} moves {t}" for s, t in sorted(moves) if not labelled(s, t)]


def _feeds(case):
    return {(source, target) for target, sources in case["feeds"].items() for source in sources}


def _tables(case):
    return {tuple(pair.split(" -> ")) for pair in case["tables"]}


def _closure(pairs):
    while longer := {(a, d) for a, b in pairs for c, d in pairs if b == c} - pairs:
        pairs = pairs | longer
    return pairs


def _table(column):
    return column.rpartition(".")[0]


def _by_table(columns):
    names = defaultdict(list)
    for column in columns:
        table, _, name = column.rpartition(".")
        names[table].append(name)
    return names
