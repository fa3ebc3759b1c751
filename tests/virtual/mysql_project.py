"""A project whose datasets the tests of MySQL's dialect and of its clients query."""

from contextlib import chdir, contextmanager

import duckdb

from lineal import Lineal
from tests.virtual.gateways import running_gateway

TABLE = """CREATE TABLE t (id INTEGER, name VARCHAR(20), qty INTEGER, price DECIMAL(8, 2),
    flag BOOLEAN, day DATE, "at" DATETIME(6), clock TIME)"""
ROWS = """INSERT INTO t VALUES
    (1, 'Anna', 7, 10.50, true, '2024-01-31', '2024-02-29 13:45:10.250000', '01:02:03'),
    (2, ' b_n ', -3, -2.55, false, '2023-01-01', '2023-12-31 23:59:59', '23:00:00'),
    (3, 'Zoë 5%', 0, 0.30, true, '2021-01-02', '2025-06-01 00:00:00', '12:00:00'),
    (4, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
    (5, '12 nn', 2, 99.99, false, '2024-12-30', '2020-02-29 08:00:00', '00:00:00')"""
KINDS = """SELECT true AS yes, -1::TINYINT AS tiny, 65535::USMALLINT AS small, id,
    18446744073709551615::UBIGINT AS big, sum(qty) OVER () AS total, price, 0.5::FLOAT AS half,
    'nan'::DOUBLE AS nan, name, day, "at", TIMESTAMPTZ '2024-01-01 01:00:00+01' AS zoned, clock,
    INTERVAL 26 HOUR AS span, '\\xFF'::BLOB AS bytes, [1, 2] AS list, {'a': 'é'} AS struct,
    '00000000-0000-0000-0000-000000000001'::UUID AS uuid FROM rows WHERE id = 1"""
DESCRIPTION = "What's sold"


@contextmanager
def served_project(folder):
    with chdir(folder), duckdb.connect() as database:
        database.execute(f"{TABLE}; {ROWS}; COPY t TO 'rows.parquet'")
        store = folder / "store"
        with Lineal(store) as graph:
            graph.scan("rows.parquet")
            graph.create_view("t", "SELECT * FROM rows", description=DESCRIPTION)
            graph.create_view("kinds", KINDS)
        with running_gateway(store) as gateway:
            yield gateway
