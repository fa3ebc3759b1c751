"""Makes the file."""

from collections.abc import Sequence
from importlib import metadata

import msgspec

from lineal.api.client import Lineal
from lineal.api.offline.answers import gather
from lineal.api.questions import exporting_as
from lineal.model.facts import EVENTS_SOURCE
from lineal.model.names import DEFAULT_SPACE
from lineal.render.single_page import data_element, empty_page


def to_html(
    lineal: Lineal,
    select: str | Sequence[str] = (),
    *,
    exclude: str | Sequence[str] = (),
    title: str = DEFAULT_SPACE,
) -> str:
    """The web app as one read-only file, for the space or for the part that selectors choose."""
    before, after = empty_page()
    with exporting_as("html"):
        answers = msgspec.to_builtins(gather(lineal, select, exclude))
    answers["edges"] = _packed(answers["graph"].pop("edges"))
    answers |= {"title": title, "version": metadata.version("lineal"), "events": EVENTS_SOURCE}
    return before + data_element(answers) + after


def _packed(records: list[dict[str, object]]) -> dict[str, object]:
    """Edges repeat their names and files, so each value is written once and then numbered."""
    numbers: dict[bytes, int] = {}
    rows = [
        [numbers.setdefault(msgspec.json.encode(value), len(numbers)) for value in each.values()]
        for each in records
    ]
    fields = list(records[0]) if records else []
    return {"fields": fields, "values": [*map(msgspec.Raw, numbers)], "rows": rows}
