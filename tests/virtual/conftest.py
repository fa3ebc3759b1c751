import pytest

from tests.sources.lake.servers import mongo_client


@pytest.fixture(scope="session")
def mongo():
    with mongo_client() as client:
        yield client
