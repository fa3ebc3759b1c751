import pytest

from tests.servers import mariadb_server, postgres_server


@pytest.fixture(scope="session")
def postgres_url():
    with postgres_server() as url:
        yield url


@pytest.fixture(scope="session")
def mariadb():
    with mariadb_server() as connection_arguments:
        yield connection_arguments
