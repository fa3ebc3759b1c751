"""The gateway, through PyMySQL and MariaDB's C library."""

import re
import signal
import socket
import ssl
import struct
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import chdir, closing
from datetime import date, datetime, timedelta
from decimal import Decimal
from itertools import islice

import pymysql
import pytest
from pymysql.constants import CLIENT, COMMAND
from pymysql.constants import FIELD_TYPE as TYPE

from lineal import Lineal
from lineal.model.errors import LinealError
from lineal.sources.virtual.settings import Limits
from tests.virtual.gateways import rows_of, running_gateway, self_signed
from tests.virtual.mariadb_library import StatementError, c_client, moment

ENDLESS = "SELECT sum(i % 7) FROM numbers"
VIEWS = {
    "folk": "SELECT * FROM people",
    "numbers": "SELECT i, repeat('x', 100) AS filler FROM range(100000000000000) t(i)",
    "kinds": """
        SELECT true AS yes, -5::TINYINT AS tiny, 18446744073709551615::UBIGINT AS big,
          1.5::DOUBLE AS half, 'nan'::DOUBLE AS nan, 0.00000001::DECIMAL(18, 10) AS small,
          DATE '2024-02-29' AS day, 'infinity'::DATE AS never,
          TIMESTAMP '1969-12-31 23:59:58.123456' AS before,
          TIMESTAMPTZ '2024-01-01 12:00:00+02' AS zoned, TIME '01:02:03.5' AS clock,
          NULL::INT AS missing, repeat('é', 150) AS long, {'a': [1.10, NULL]} AS nested""",
}


@pytest.fixture(scope="module")
def lineal(tmp_path_factory):
    folder = tmp_path_factory.mktemp("gateway")
    (folder / "people.csv").write_text("id,name\n1,Zoë\n2,O'Hara\n3,\n", encoding="utf-8")
    with chdir(folder), Lineal(folder / "store") as lineal:
        lineal.scan("people.csv")
        for name, sql in VIEWS.items():
            lineal.create_view(name, sql)
        yield lineal


@pytest.fixture(scope="module")
def gateway(lineal):
    with running_gateway("store") as gateway:
        yield gateway


@pytest.fixture(scope="module")
def certificate(tmp_path_factory):
    return self_signed(tmp_path_factory.mktemp("tls"))


@pytest.fixture(scope="module")
def guarded(lineal, certificate):
    with running_gateway("store", auth=True, tls_cert=certificate) as gateway:
        yield gateway


def records(lineal, user):
    sql = f"SELECT application, outcome, row_count FROM queries WHERE user = '{user}' ORDER BY at"
    return [tuple(row) for row in lineal.query(sql).rows]


def code_of(work, *arguments, **options):
    with pytest.raises(pymysql.MySQLError) as raised:
        work(*arguments, **options)
    return raised.value.args[0]


def eventually(holds):
    deadline = time.monotonic() + 30
    while not holds():
        assert time.monotonic() < deadline
        time.sleep(0.1)


def test_queries_are_recorded_and_chatter_is_not(lineal, gateway):
    with gateway.connect(user="rec", password="any", program_name="Tableau") as client:
        assert ("folk",) in rows_of(client, "SHOW TABLES")
        assert rows_of(client, "SELECT * FROM folk") == [(1, "Zoë"), (2, "O'Hara"), (3, None)]
        assert code_of(rows_of, client, "SELECT * FROM people") == 1146
        assert code_of(rows_of, client, "SELECT nothing FROM folk") == 1054
        assert rows_of(client, "SELECT id FROM lineal.folk WHERE id > 5") == []
    assert [(tool, outcome, rows or 0) for tool, outcome, rows in records(lineal, "rec")] == [
        ("Tableau", "succeeded", 3),
        ("Tableau", "failed", 0),
        ("Tableau", "failed", 0),
        ("Tableau", "succeeded", 0),
    ]


def test_the_graphs_tables_give_way_to_a_dataset_of_their_name(lineal, gateway):
    with gateway.connect(database="lineal") as client:
        assert rows_of(client, "SELECT kind FROM datasets WHERE name = 'folk'") == [("view",)]
        assert rows_of(client, "SELECT * FROM jobs") == []
        lineal.create_view("jobs", "SELECT 7 AS n")
        assert rows_of(client, "SELECT * FROM jobs") == [(7,)]
        assert rows_of(client, "SELECT * FROM lineal_graph.jobs") == []
        lineal.create_view("jobs", "SELECT 8 AS n", replace=True)
        assert rows_of(client, "SELECT * FROM jobs") == [(8,)]


def test_values_as_text(gateway):
    assert gateway.rows("SELECT * FROM kinds") == [
        (
            *(1, -5, 2**64 - 1, 1.5, None, Decimal("0.00000001"), date(2024, 2, 29), date.max),
            *(datetime(1969, 12, 31, 23, 59, 58, 123456), datetime(2024, 1, 1, 10)),
            *(timedelta(seconds=3723.5), None, "é" * 150, '{"a": [1.10, null]}'),
        )
    ]
    assert gateway.rows("SELECT name FROM folk WHERE name = 'Zoë'", charset="latin1") == [("Zoë",)]


def test_values_in_the_binary_format(gateway):
    with c_client(gateway.port) as client:
        statement = client.prepare("SELECT * FROM kinds")
        assert statement.columns == 14
        assert list(statement.run()) == [
            (
                *("1", "-5", str(2**64 - 1), "1.5", None, "0.0000000100", "2024-02-29"),
                *("9999-12-31", "1969-12-31 23:59:58.123456", "2024-01-01 10:00:00.000000"),
                *("01:02:03.500000", None, "é" * 150, '{"a": [1.10, null]}'),
            )
        ]


def test_rows_larger_than_a_packet(gateway):
    # A text of this length makes a row that exactly fills one packet.
    for length in (2**24 - 5, 2**24):
        rows = gateway.rows(f"SELECT repeat('a', {length}) FROM folk WHERE id = 1")
        assert rows == [("a" * length,)]


def test_parameters_are_values(gateway):
    with c_client(gateway.port) as client:
        statement = client.prepare("SELECT id, '?' FROM folk WHERE name = ?")
        assert (statement.parameters, statement.columns) == (1, 2)
        for name, ids in (("O'Hara", ["2"]), ("' OR ''='", []), ("\\", []), ("Zoë", ["1"])):
            statement.bind((TYPE.STRING, name.encode()))
            assert [row[0] for row in statement.run()] == ids
        # A second execution does not send the types again.
        assert list(statement.run()) == [("1", "?")]
        statement = client.prepare(
            "SELECT big = ?, tiny = ?, half = ?, small = ?, day = ?, "
            "`before` = ?, clock = ?, ? IS NULL FROM kinds"
        )
        statement.bind(
            *((TYPE.LONGLONG | 0x100, b"\xff" * 8), (TYPE.SHORT, struct.pack("h", -5))),
            *((TYPE.DOUBLE, struct.pack("d", 1.5)), (TYPE.NEWDECIMAL, b"0.00000001")),
            moment(TYPE.DATE, 2024, 2, 29),
            moment(TYPE.DATETIME, 1969, 12, 31, 23, 59, 58, 123456),
            *(moment(TYPE.TIME, 0, 0, 0, 1, 2, 3, 500_000), None),
        )
        assert list(statement.run()) == [("1",) * 8]


def test_long_data_lasts_until_an_execution_or_a_reset(gateway):
    with c_client(gateway.port) as client:
        statement = client.prepare("SELECT id FROM folk WHERE name = ?")
        statement.bind((TYPE.STRING, "Zoë".encode()))
        statement.do("send_long_data", 0, b"lost", 4)
        statement.do("reset")
        for part in (b"O'H", b"ara"):
            statement.do("send_long_data", 0, part, 3)
        assert list(statement.run()) == [("2",)]
        assert list(statement.run()) == [("1",)]


def test_a_cursor_gives_every_row_between_other_statements(lineal, gateway):
    with c_client(gateway.port, "cursor") as client:
        statement = client.prepare("SELECT i FROM numbers LIMIT 700")
        statement.use_cursor(100)
        rows = statement.run()
        first = list(islice(rows, 100))
        assert list(client.prepare("SELECT count(*) FROM folk").run()) == [("3",)]
        assert [*first, *rows] == [(str(i),) for i in range(700)]
        assert [count for *_, count in records(lineal, "cursor")] == [700, 1]
        with pytest.raises(StatementError, match="1146, b'42S02'"):
            client.prepare("SELECT * FROM absent")


def test_a_suspension_ends_a_streaming_result(lineal, gateway):
    with gateway.connect(user="stream", cursorclass=pymysql.cursors.SSCursor) as client:
        cursor = client.cursor()
        cursor.execute("SELECT * FROM numbers")
        assert [row[0] for row in cursor.fetchmany(600)] == list(range(600))
        lineal.suspend_view("numbers")
        assert code_of(sum, (1 for _ in cursor.fetchall_unbuffered())) == 1142
        assert code_of(rows_of, client, "SELECT * FROM numbers") == 1142
        lineal.resume_view("numbers")
        assert rows_of(client, "SELECT i FROM numbers LIMIT 1") == [(0,)]
    outcomes = [each[1] for each in records(lineal, "stream")]
    assert outcomes == ["interrupted", "failed", "succeeded"]


def test_kill_query_cancels_it_while_others_are_served(gateway):
    with gateway.connect() as victim, gateway.connect() as other, ThreadPoolExecutor() as pool:
        running = pool.submit(code_of, rows_of, victim, ENDLESS)
        assert rows_of(other, "SELECT count(*) FROM folk") == [(3,)]
        eventually(lambda: rows_of(other, f"KILL QUERY {victim.thread_id()}") or running.done())
        assert running.result() == 1317
        assert rows_of(victim, "SELECT count(*) FROM folk") == [(3,)]
        assert code_of(rows_of, other, "KILL 99999") == 1094


def test_a_client_that_leaves_cancels_its_query(lineal, gateway):
    assert code_of(gateway.rows, ENDLESS, user="left", read_timeout=0.2) == 2013
    eventually(lambda: [each[1] for each in records(lineal, "left")] == ["failed"])


def test_a_runaway_query_leaves_its_connection_usable(lineal):
    with (
        running_gateway("store", limits=Limits(timeout=0.2)) as gateway,
        gateway.connect() as client,
    ):
        assert code_of(rows_of, client, ENDLESS) == 3024
        assert ("folk",) in rows_of(client, "SHOW TABLES")


def test_bad_packets_are_refused(gateway):
    with closing(socket.create_connection(("127.0.0.1", gateway.port), 30)) as raw:
        raw.recv(1_000)
        unended = struct.pack("<IIB23x", CLIENT.PROTOCOL_41, 0, 45) + b"a name with no end"
        raw.sendall(bytes([len(unended), 0, 0, 1]) + unended)
        assert b"Malformed" in raw.recv(1_000)
    with gateway.connect(local_infile=True) as client:
        assert not client.server_capabilities & CLIENT.LOCAL_FILES
        client._execute_command(COMMAND.COM_BINLOG_DUMP, b"")
        assert code_of(client._read_packet) == 1047
        client._sock.sendall(b"\xff\xff\xff\0" + bytes(2**24 - 1) + b"\xff\xff\xff\1")
        assert b"at most 16,777,216 bytes" in client._sock.recv(1_000)


def test_a_token_shows_only_what_is_shared(lineal, guarded, certificate):
    token = lineal.create_token("bo", role="viewer")
    tls = ssl.create_default_context(cafile=certificate)
    with guarded.connect(user="root", password=token.token, ssl=tls) as client:
        assert rows_of(client, "SHOW TABLES") == []
        assert code_of(rows_of, client, "SELECT * FROM folk") == 1142
        lineal.share_view("folk", user="bo")
        assert rows_of(client, "SHOW TABLES") == [("folk",)]
        assert rows_of(client, "SELECT count(*) FROM folk") == [(3,)]
        assert rows_of(client, "SELECT count(*) FROM runs") == [(0,)]
        lineal.unshare_view("folk", user="bo")
        assert code_of(rows_of, client, "SELECT count(*) FROM folk") == 1142
        sender = lineal.create_token("sender", role="ingest").token
        with guarded.connect(password=sender, ssl=tls) as other:
            assert code_of(rows_of, other, "SELECT count(*) FROM runs") == 1142
            assert code_of(rows_of, other, f"KILL {client.thread_id()}") == 1095
        lineal.revoke_token(token.id)
        assert code_of(rows_of, client, "SELECT count(*) FROM runs") == 1045
    assert (len(records(lineal, "bo")), records(lineal, "root")) == (5, [])


def test_signing_in_is_limited(lineal, certificate):
    token = lineal.create_token("cy", role="viewer").token
    tls = ssl.create_default_context(cafile=certificate)
    options = {"auth": True, "tls_cert": certificate}
    with running_gateway("store", most_failures=2, most_connections=8, **options) as gateway:
        assert code_of(gateway.connect, password=token, ssl_disabled=True) == 3159
        tried = [code_of(gateway.connect, password=each, ssl=tls) for each in ("", "no", "nor")]
        assert tried == [1045, 1045, 1129]
        gateway.connect(password=token, ssl=tls).close()
    with running_gateway("store", most_connections=1) as gateway, gateway.connect():
        assert code_of(gateway.connect) == 1040
    with (
        running_gateway("store", sign_in_seconds=0.05, **options) as gateway,
        closing(socket.create_connection(("127.0.0.1", gateway.port), 30)) as silent,
    ):
        assert b"caching_sha2_password" in silent.makefile("rb").read()


@pytest.mark.parametrize("options", [{"host": "0.0.0.0"}, {"auth": True}])
def test_it_does_not_start_without_tls(tmp_path, options):
    with pytest.raises(LinealError, match="needs TLS"), running_gateway(tmp_path, **options):
        pass


def test_the_command_stops_on_sigterm(lineal):
    command = [sys.executable, "-m", "lineal", "gateway", "--port", "0", "--store", "store"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            port = int(re.findall(r"127.0.0.1:(\d+)", process.stdout.readline())[0])
            with pymysql.connect(host="127.0.0.1", port=port, user="any"):
                process.send_signal(signal.SIGTERM)
                assert process.wait(30) == 0
        finally:
            process.kill()
