"""Makes tables in real sources, and queries them as streams."""

import json
import sqlite3
import uuid
from contextlib import chdir, closing, contextmanager

import duckdb
import psycopg
import pymysql

from lineal import Lineal
from lineal.graph.lookup import find
from lineal.graph.places import places_of
from lineal.sources.config import find_project
from lineal.sources.data.arrow import Streams
from lineal.store.store import Store


def new_name():
    return f"s{uuid.uuid4().hex[:10]}"


@contextmanager
def in_postgres(server, script):
    name = new_name()
    with psycopg.connect(server, autocommit=True) as admin:
        admin.execute(f"CREATE DATABASE {name}")
        url = f"{server.rpartition('/')[0]}/{name}"
        with psycopg.connect(url) as connection:
            connection.execute(script)
        yield url
        admin.execute(f"DROP DATABASE {name} WITH (FORCE)")


@contextmanager
def in_mariadb(server, script):
    name, several = new_name(), pymysql.constants.CLIENT.MULTI_STATEMENTS
    with pymysql.connect(**server, client_flag=several, autocommit=True) as admin:
        with admin.cursor() as cursor:
            cursor.execute(f"CREATE DATABASE {name}; USE {name}; SET sql_mode = ''; {script}")
        yield f"mysql://root@{server['host']}:{server['port']}/{name}"
        admin.query(f"DROP DATABASE {name}")


def in_sqlite(file, script):
    with closing(sqlite3.connect(file)) as connection:
        connection.executescript(script)
    return file


def in_duckdb(file, script):
    with duckdb.connect(file) as connection:
        connection.execute(script).fetchall()
    return file


def in_mongodb(client, **collections):
    database = client[new_name()]
    for name, documents in collections.items():
        database[name].insert_many(documents)
    url = f"mongodb://root:root-secret@{client.address[0]}:{client.address[1]}/{database.name}"
    return database, f"{url}?authSource=admin"


class Lake:
    """A scanned project. Each keyword of `query` names a table for its SQL."""

    def __init__(self, root, *sources):
        listed = [each if isinstance(each, dict) else str(each) for each in sources]
        (root / "lineal.yml").write_text(json.dumps({"sources": listed}))
        self.root, self._places = root, {}
        with chdir(root), Lineal(root / ".lineal") as lineal:
            lineal.scan()

    def place(self, name):
        if name not in self._places:
            with (
                closing(Store(str(self.root / ".lineal"), "default")) as store,
                store.read() as snapshot,
            ):
                key = find(snapshot, name).dataset.key
                self._places[name] = places_of(snapshot, [key], streamed=True)[key]
        return self._places[name]

    def streams(self, only_listed=False, seconds=60):
        return Streams(find_project(self.root), only_listed, seconds)

    def table(self, name, columns=None, filters=(), **limits):
        with self.streams(**limits) as streams:
            names = streams.schema(self.place(name)).names if columns is None else columns
            return streams.read(self.place(name), names, filters).read_all()

    def columns(self, name):
        """Each as DuckDB sees it: its type, and the texts of its values."""
        with duckdb.connect() as connection:
            connection.execute("SET TimeZone = 'UTC'").fetchall()
            relation = connection.from_arrow(self.table(name))
            values = zip(*relation.select("COLUMNS(*)::VARCHAR").fetchall(), strict=True)
            every = zip(relation.columns, relation.types, values, strict=True)
            return {column: (str(kind), *own) for column, kind, own in every}
