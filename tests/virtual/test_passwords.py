"""A scan keeps no password, so reading rows needs it from elsewhere."""

import psycopg
import pytest

from lineal import LinealError
from tests.virtual.streamed import in_postgres

SCRIPT = """CREATE TABLE t AS SELECT 1 AS a; DROP ROLE IF EXISTS guarded;
    CREATE ROLE guarded LOGIN PASSWORD 'hush'; GRANT SELECT ON t TO guarded"""


@pytest.fixture
def url(postgres_url):
    with in_postgres(postgres_url, SCRIPT) as url:
        yield url.replace("postgres@", "guarded:hush@")
    with psycopg.connect(postgres_url) as admin:
        admin.execute("DROP ROLE guarded")


def test_the_error_says_where_to_put_it(local, url, folder, monkeypatch):
    monkeypatch.delenv("PGPASSWORD", raising=False)
    local.scan(url, history=False)
    with pytest.raises(LinealError, match=r"Set PGPASSWORD, or add the connection to lineal\.yml"):
        local.create_view("v", "SELECT a FROM t")

    with monkeypatch.context() as patch:
        patch.setenv("PGPASSWORD", "hush")
        local.create_view("v", "SELECT a FROM t")

    (folder / "lineal.yml").write_text(f"connections: {{shop: '{url}'}}")
    assert [list(row) for row in local.preview("v").rows] == [[1]]
