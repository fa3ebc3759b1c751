"""A small space with virtual datasets, for the tests of recording and sharing."""

import shutil
from contextlib import chdir
from pathlib import Path

import pytest

from lineal import Lineal

CUSTOMERS = "id,email,region\n1,a@x.org,north\n2,b@x.org,north\n42,c@x.org,south\n"
ORDERS = "customer_id,line,amount\n1,1,10\n1,2,20\n42,1,5\n"
VIEWS = {
    "people": "SELECT id, email, region FROM customers",
    "spending": "SELECT p.region, sum(o.amount) AS total FROM people p "
    "JOIN orders o ON o.customer_id = p.id GROUP BY 1",
}


def fill(lineal: Lineal, data: Path) -> Lineal:
    lineal.scan(data)
    for name, sql in VIEWS.items():
        lineal.create_view(name, sql)
    return lineal


@pytest.fixture(scope="session")
def served_space(tmp_path_factory):
    folder = tmp_path_factory.mktemp("served")
    (data := folder / "data").mkdir()
    (data / "customers.csv").write_text(CUSTOMERS)
    (data / "orders.csv").write_text(ORDERS)
    with chdir(folder), Lineal(folder / ".lineal") as lineal:
        fill(lineal, data)
    return folder


@pytest.fixture
def filled(served_space, folder):
    """A copy of that space, in the working folder."""
    shutil.copytree(served_space / ".lineal", folder / ".lineal")
    with Lineal(folder / ".lineal") as lineal:
        yield lineal
