"""The keys that each row of a query's result drew on."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from lineal.sources.databases.shared.quoting import quoted
from lineal.sql.virtual.provenance.marks import HIDDEN, MARKS, Purpose
from lineal.virtual.plans import Plan
from lineal.virtual.rows.marking import Describe, marked


@dataclass(slots=True)
class Tracked:
    """`sql` gives the plan's result, and then a list of keys for each of `relations`, in order.

    A key is its column as text, or a JSON array of such texts for several columns. A list may be
    null, or repeat a key. A null in one stands for too many keys to carry. `inexact` says why each
    other relation is left out.
    """

    sql: str
    relations: list[str]
    inexact: dict[str, str]


def with_keys(plan: Plan, keys: Mapping[str, Sequence[str]], describe: Describe) -> Tracked:
    """Where no relation can be traced exactly, `sql` is the plan's own."""
    marks = {name: f"['{name}:' || {_key(columns)}]" for name, columns in keys.items()}
    result = marked(plan, marks, Purpose.KEYS, describe)
    exact = [relation for relation in keys if relation not in result.doubts]
    inexact = {name: f"The query uses {cause}." for name, cause in result.doubts.items()}
    lists = "".join(f", {_keys_of(name)} AS {HIDDEN}keys_{name}" for name in exact)
    sql = f"SELECT {result.items}{lists} FROM {result.source}"
    return Tracked(sql if exact else plan.sql, exact, inexact)


def _key(columns: Sequence[str]) -> str:
    texts = [f"{quoted(column)}::VARCHAR" for column in columns]
    return texts[0] if len(texts) == 1 else f"to_json([{', '.join(texts)}])::VARCHAR"


def _keys_of(relation: str) -> str:
    own = f"FOR mark IN {MARKS} IF starts_with(mark, '{relation}:') OR mark = '{relation}'"
    return f"[nullif(mark, '{relation}')[{len(relation) + 2}:] {own}]"
