"""The erasure plan for a key column."""

from collections.abc import Container, Mapping
from dataclasses import dataclass
from datetime import UTC, datetime

from lineal.governance.erasure.describing import Describer
from lineal.governance.erasure.finding import Finder, Finders
from lineal.governance.erasure.gaps import gaps_of
from lineal.governance.erasure.ordering import Pair, safe_order
from lineal.governance.erasure.queries import RowQuery, rows_of
from lineal.governance.erasure.records import ErasurePlace, ErasurePlan
from lineal.governance.erasure.search import Search
from lineal.graph.lookup import Found, find
from lineal.model.errors import LinealError, NameLookupError
from lineal.model.names import DatasetKey
from lineal.store.snapshot import Snapshot

_COLUMNS_OFFERED = 30


@dataclass(slots=True)
class ErasureDraft:
    """`queries` go by the ids of places. The subject's value is put in where the caller is."""

    plan: ErasurePlan
    key_type: str
    queries: dict[str, RowQuery]


def erasure(snapshot: Snapshot, key: str) -> ErasurePlan:
    """Every place that holds the data of a person whom this column names, in a safe order."""
    return erasure_draft(snapshot, key).plan


def erasure_draft(snapshot: Snapshot, key: str) -> ErasureDraft:
    """The plan, and its queries in parts."""
    found = find(snapshot, key)
    if found.column is None or found.path:
        raise _no_key(found)
    search = Search(snapshot, found.dataset.key, found.column.key)
    finders = Finders(search)
    describer = Describer(search, finders)
    every = {each: finders.of(each) for each in describer.keys}
    places = {each: describer.place(each, finder) for each, finder in every.items()}
    known = {each: finder for each, finder in every.items() if finder}
    for each, finder in known.items():
        places[each].rows = rows_of(finder.query, None, finder.is_complete)
    _number(search, places, known)
    ordered = sorted(places.values(), key=lambda p: (p.step is None, p.step or 0, p.name, p.id))
    gaps = sorted(gaps_of(search, places.keys()), key=lambda gap: not gap.on_path)
    plan = ErasurePlan(found.name, ordered, gaps, snapshot.revision, datetime.now(UTC))
    return ErasureDraft(plan, found.column.type, {k.uuid: f.query for k, f in known.items()})


def _no_key(found: Found) -> LinealError:
    if found.path:
        hint = "Name a whole column, or one that is made from that field."
        return LinealError(f"{found.name} is a field inside a column.", hint)
    names = [f"{found.name}.{column.name}" for column in found.dataset.columns]
    hint = f"Name the column that says whose a row is{':' if names else '.'}"
    return NameLookupError(f"{found.name} is a dataset.", hint, names[:_COLUMNS_OFFERED])


def _foreign_keys(search: Search, places: Container[DatasetKey]) -> dict[Pair, tuple[str, ...]]:
    """Their columns by child and parent. In a ring, those that lead to the subject come first."""
    found = {key: number for number, key in enumerate(dict.fromkeys([search.root, *search.seeds]))}
    keys = {
        (each.table, each.parent): each.columns
        for each in search.ties.declared
        if each.parent and each.parent != each.table
        if each.table in places and each.parent in places
    }
    return dict(sorted(keys.items(), key=lambda k: (found.get(k[0][1], len(found)), k[0])))


def _number(
    search: Search, places: Mapping[DatasetKey, ErasurePlace], finders: Mapping[DatasetKey, Finder]
) -> None:
    deleted = {key for key, place in places.items() if place.action == "delete"}
    foreign = _foreign_keys(search, places)
    looked_up = sorted((k, far) for k in deleted & finders.keys() for far in finders[k].through)
    acted_on = {key for key, place in places.items() if place.action != "nothing"}
    # A database may enforce a reference that was not scanned.
    referring = sorted((k, search.root) for k in deleted if places[k].relation == "reference")
    order = safe_order(search.lineage, places.keys(), acted_on, [*foreign, *looked_up, *referring])
    for key, step in order.steps.items():
        places[key].step = step
    for child, parent in (pair for pair in foreign if pair in order.overruled):
        names = ", ".join(search.lineage.name(child, each) for each in foreign[child, parent])
        places[parent].notes.append(
            f"The foreign key on {names} would refuse. In the same transaction, first "
            + ("delete those rows." if order.overruled[child, parent] else "set it to NULL.")
        )
    for cycle in order.cycles:
        note = f"{', '.join(places[key].name for key in cycle)} feed each other: stop their jobs."
        for key in acted_on.intersection(cycle):
            places[key].notes.append(note)
