from pathlib import Path

import pytest

from lineal import Lineal, LinealError
from lineal.graph.export import export
from lineal.store.store import Store
from tests.projects import SALES, edges, write


def test_every_revision_stays_readable(lineal, location):
    write(SALES)
    versions = [
        "CREATE VIEW v AS SELECT total FROM raw.orders",
        "CREATE VIEW v AS SELECT total + id AS total FROM raw.orders WHERE note > ''",
        None,
        "CREATE VIEW v AS SELECT total FROM raw.orders",
    ]
    graphs = {}
    for sql in versions:
        write({"sql/v.sql": sql}) if sql else Path("sql/v.sql").unlink()
        revision = lineal.scan("sql").revision
        graphs[revision] = lineal.export()

    assert list(graphs) == [1, 2, 3, 4]
    assert edges(graphs[1]) != edges(graphs[2]) != edges(graphs[3])
    store = Store(*location)
    for revision, graph in graphs.items():
        with store.read(revision) as snapshot:
            assert export(snapshot) == graph
    with pytest.raises(LinealError, match="no revision 9"), store.read(9):
        pass
    store.close()


def test_only_the_difference_is_written(lineal, location):
    write(SALES)
    lineal.scan("sql")
    write({"sql/marts.sql": SALES["sql/marts.sql"].replace("revenue * 2", "revenue * 3")})
    lineal.scan("sql")

    store = Store(*location)
    with store.read() as snapshot:
        query = "SELECT expression FROM column_edges_history"
        replaced = snapshot._connection.exec_driver_sql(query).scalars().all()
    store.close()
    assert replaced == ["revenue * 2 AS doubled"]


def test_a_reader_keeps_its_snapshot_while_a_scan_commits(lineal, location):
    write(SALES)
    lineal.scan("sql")
    store = Store(*location)
    with store.read() as snapshot:
        before = export(snapshot)
        Path("sql/marts.sql").unlink()
        lineal.scan("sql")
        assert export(snapshot) == before
    store.close()
    assert lineal.export() != before


def test_spaces_are_separate(lineal, location):
    write(
        {"a.sql": "CREATE VIEW a AS SELECT x FROM t", "b.sql": "CREATE VIEW b AS SELECT y FROM t"}
    )
    lineal.scan("a.sql")
    with Lineal(location[0], space=f"{location[1]}-other") as other:
        with pytest.raises(LinealError, match="Nothing has been scanned"):
            other.export()
        other.scan("b.sql")
        assert edges(other.export()) == {"t.y -> b.y"}
    assert edges(lineal.export()) == {"t.x -> a.x"}


def test_odd_text_survives_the_store(lineal):
    name = "naïve 'x' %_\\ \"q\" 名"
    quoted = name.replace('"', '""')
    write({"a.sql": f'CREATE VIEW v AS SELECT "{quoted}" AS y FROM t'})
    lineal.scan("a.sql", dialect="postgres")

    assert [node.column for node in lineal.impact(f"t.{name}").nodes] == ["y"]
    assert [hit.column for hit in lineal.search("%_\\").results] == [name]
