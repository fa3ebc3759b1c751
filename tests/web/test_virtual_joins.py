import sqlite3
from contextlib import closing

import pytest

from lineal import Lineal

SCHEMA = """
CREATE TABLE customers (id int PRIMARY KEY, name text);
CREATE TABLE addresses (id int PRIMARY KEY, city text);
CREATE TABLE orders (id int, customer_id int, day text, cur text, promo text,
  bill_to int REFERENCES addresses (id), ship_to int REFERENCES addresses (id));
CREATE TABLE rates (on_day text, currency text, rate real);
CREATE TABLE promos (label text);
CREATE TABLE notes (id int, body text);
"""
RATED = "SELECT o.id, r.rate FROM orders o JOIN rates r ON r.on_day = o.day AND r.currency = o.cur"
PROMOTED = "SELECT o.id FROM orders o JOIN promos p ON p.label = o.promo"


@pytest.fixture
def lineal(folder):
    with closing(sqlite3.connect("shop.db")) as database:
        database.executescript(f"{SCHEMA} CREATE VIEW promoted AS {PROMOTED};")
    with Lineal() as opened:
        opened.scan("shop.db")
        opened.preview(RATED)
        yield opened


def suggested(lineal, sql):
    return [
        (each.other.rpartition(".")[2], [(on.column, on.other) for on in each.on], each.is_guess)
        for each in lineal.suggest_joins(sql).joins
    ]


def test_joins_rank_by_use_with_guesses_last_and_a_virtual_dataset_inherits_them(lineal):
    assert suggested(lineal, "FROM orders") == [
        ("rates", [("cur", "currency"), ("day", "on_day")], False),
        ("addresses", [("bill_to", "id")], False),
        ("addresses", [("ship_to", "id")], False),
        ("promos", [("promo", "label")], False),
        ("customers", [("customer_id", "id")], True),
    ]
    joins = lineal.suggest_joins("FROM orders", limit=2).joins
    assert [each.evidence for each in joins] == [["a logged query"], ["a foreign key"]]

    lineal.create_view("shipped", "SELECT ship_to AS place FROM orders")
    assert suggested(lineal, "FROM shipped") == [("addresses", [("place", "id")], False)]
    lineal.create_view("noted", "SELECT n.body FROM customers c JOIN notes n ON n.body = c.name")
    assert suggested(lineal, "FROM notes") == [("customers", [("body", "name")], False)]
