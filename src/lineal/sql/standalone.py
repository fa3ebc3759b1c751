"""Resolves a set of texts against each other, with no store."""

from collections.abc import Iterator, Sequence
from functools import partial

from lineal.model.facts import Facts, OriginId
from lineal.schemas.catalog import Catalog
from lineal.schemas.settle import Resolved, settle
from lineal.schemas.view import SchemaView
from lineal.sql.inputs import Settings, Text
from lineal.sql.ordering import guess_order, query_names
from lineal.sql.resolve import resolve_script


def resolve_texts(texts: Sequence[Text], settings: Settings) -> list[Facts]:
    """The facts of each text, whatever their order."""
    by_origin = {OriginId("", f"{text.file}\n{index}"): text for index, text in enumerate(texts)}
    names = query_names([text.file for text in texts])
    catalog = Catalog()

    def resolve(wave: list[OriginId]) -> Iterator[Resolved]:
        for origin in wave:
            text = by_origin[origin]
            view = SchemaView(partial(catalog.answer, asker=origin))
            yield origin, resolve_script([text], settings, view, names[text.file]), view.asked

    orders = {o: guess_order(text.sql, names[text.file]) for o, text in by_origin.items()}
    results = settle(catalog, orders, {}, resolve)
    return [results[origin] for origin in by_origin]
