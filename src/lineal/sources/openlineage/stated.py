"""The edges that a run states, from the best of its facets."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from lineal.model.edges import DIRECT_SUBTYPES, ROW_SUBTYPES, Reveals, Subtype
from lineal.model.names import DatasetKey, has_suffix
from lineal.schemas.view import Shape, ShapeColumn
from lineal.sources.openlineage import facets, intake
from lineal.sources.openlineage.definitions import Endpoint, JobLineage
from lineal.sources.openlineage.naming import Named, RawName, RuleFor, linked_table, ruled

_DIRECT = {each.value: each for each in DIRECT_SUBTYPES}
_INDIRECT = {each.value: each for each in (*ROW_SUBTYPES, Subtype.WINDOW, Subtype.CONDITIONAL)}

_COUNT = re.compile(r"(?:approx_)?count(?:_distinct)?\s*\([^()]*\)(?:\s+as\s+\w+)?", re.IGNORECASE)
_HASH = re.compile(r"(?:md5|sha\d*|hash\w*|fingerprint|digest)\s*\(", re.IGNORECASE)


class Flow(NamedTuple):
    """Columns are as the event spells them. An empty `target_column` is the whole dataset."""

    source: Named
    source_column: str
    target: Named
    target_column: str
    subtype: Subtype
    reveals: Reveals
    expression: str


@dataclass(slots=True)
class Stated:
    """`pairs` says of each source and target whether it is only inferred."""

    flows: list[Flow] = field(default_factory=list)
    pairs: dict[tuple[Named, Named], bool] = field(default_factory=dict)
    # Columns that are said to have no input.
    constants: list[tuple[Named, str]] = field(default_factory=list)
    # What the `lineage` facet says that the job itself reads or writes.
    reads: list[Named] = field(default_factory=list)
    writes: list[Named] = field(default_factory=list)


class Names:
    """The datasets of one run, under any of the names that it gives them."""

    def __init__(
        self,
        endpoints: Iterable[Endpoint],
        rule_for: RuleFor,
        shape_of: Callable[[DatasetKey], Shape | None] = lambda _: None,
    ) -> None:
        self._rule_for, self._shape_of = rule_for, shape_of
        self._columns: dict[DatasetKey, dict[str, list[ShapeColumn]]] = {}
        self._catalogs: set[str] = set()
        self.known: dict[DatasetKey, Named] = {}
        self.spellings: list[tuple[Named, Named]] = []
        self.structs: dict[DatasetKey, set[str]] = {}
        for endpoint in endpoints:
            own = ruled(endpoint.raw, rule_for)
            own = self.known.setdefault(own.key, own)
            self.structs.setdefault(own.key, set()).update(endpoint.structs)
            others = [ruled(raw, rule_for) for raw in endpoint.symlinks]
            for raw in endpoint.tables:
                others.append(linked_table(raw, rule_for))
                self._catalogs.update((raw[0], others[-1].key.namespace))
            self.spellings += [(each, own) for each in (own, *others)]
        for spelling, own in self.spellings:
            self.known.setdefault(spelling.key, own)

    def of(self, raw: RawName) -> Named:
        """Airflow leaves the database out of column lineage."""
        given = ruled(raw, self._rule_for)
        if given.key not in self.known and raw[0] in self._catalogs and "/" not in raw[1]:
            given = linked_table(raw, self._rule_for)
        if given.key in self.known:
            return self.known[given.key]
        fuller = self.ending_in(given.name, given.key.namespace) if not given.kind else None
        return self.known.setdefault(given.key, fuller or given)

    def column_key(self, owner: Named, column: str) -> str:
        """An event does not say whether a name was quoted, so a known column decides."""
        if not owner.quotes_matter(column):
            return owner.column_key(column)
        if owner.key not in self._columns:
            shape, known = self._shape_of(owner.key), self._columns.setdefault(owner.key, {})
            for each in shape.columns if shape else ():
                known.setdefault(each.name.lower(), []).append(each)
        alike = self._columns[owner.key].get(column.lower(), ())
        meant = (each.key for each in alike if len(alike) == 1 or each.name == column)
        return next(meant, None) or owner.column_key(column)

    def ending_in(self, name: str, namespace: str | None = None) -> Named | None:
        fitting = {
            own
            for spelling, own in self.spellings
            if has_suffix(spelling.name, name) and namespace in (None, spelling.key.namespace)
        }
        return fitting.pop() if len(fitting) == 1 else None

    def of_input(self, given: facets.Input | facets.LineageEntry) -> Named | None:
        is_dataset = (given.type or "DATASET").upper() == "DATASET"
        if is_dataset and intake.is_named({"namespace": given.namespace, "name": given.name}):
            return self.of((given.namespace or "", given.name or ""))
        return None


def stated_by(lineage: JobLineage, names: Names, explained: Iterable[DatasetKey] = ()) -> Stated:
    """`explained` are inputs whose place is known from elsewhere."""
    stated = Stated()
    if lineage.entries:
        for entry in lineage.entries:
            add_entry(stated, entry, names.of_input(entry), names, lineage.job)
        return stated
    outputs = {names.of(each.raw): each for each in lineage.outputs if not each.is_dropped}
    for target, output in outputs.items():
        add_column_lineage(stated, output.lineage, target, names)
    traced = {target for _, target in stated.pairs}
    placed = {source.key for source, _ in stated.pairs}.union(explained)
    inputs = dict.fromkeys(names.of(each.raw) for each in lineage.inputs)
    is_guess = len(inputs) > 1 and len(outputs) > 1
    for target in outputs:
        for source in inputs:
            if target not in traced or source.key not in placed:
                stated.pairs.setdefault((source, target), is_guess)
    return stated


def add_column_lineage(
    stated: Stated, facet: facets.ColumnLineage | None, target: Named, names: Names
) -> None:
    if facet is not None:
        _add_fields(stated, facet.fields or {}, target, names)
        _add_inputs(stated, facet.dataset or (), target, "", names)


def add_entry(
    stated: Stated,
    entry: facets.LineageEntry,
    target: Named | None,
    names: Names,
    job: RawName | None = None,
) -> None:
    """A job is never walked through, so what goes into or comes out of one makes no edge."""
    if target is not None:
        stated.writes.append(target)
        _add_inputs(stated, entry.inputs or (), target, "", names)
        _add_fields(stated, entry.fields or {}, target, names)
    elif entry.name is None or (entry.namespace, entry.name) == job:
        stated.reads += filter(None, map(names.of_input, entry.inputs or ()))


def _add_fields(
    stated: Stated, fields: Mapping[str, facets.FieldLineage], target: Named, names: Names
) -> None:
    for column, lineage in fields.items():
        inputs = lineage.input_fields or lineage.inputs or []
        if column and not inputs:
            stated.constants.append((target, column))
        _add_inputs(stated, inputs, target, column, names, lineage)


def _add_inputs(
    stated: Stated,
    inputs: Iterable[facets.Input],
    target: Named,
    column: str,
    names: Names,
    older_form: facets.FieldLineage | None = None,
) -> None:
    for given in inputs:
        if (source := names.of_input(given)) is None:
            continue
        stated.pairs[source, target] = False
        for subtype, reveals, text in _kinds(given, column, older_form) if given.field else ():
            into = "" if subtype in ROW_SUBTYPES else column
            stated.flows.append(
                Flow(source, given.field or "", target, into, subtype, reveals, text)
            )


def _kinds(
    given: facets.Input, column: str, older_form: facets.FieldLineage | None
) -> Iterator[tuple[Subtype, Reveals, str]]:
    older = (older_form.transformation_type or "").upper() if older_form else ""
    implied = facets.Transformation(
        subtype={"IDENTITY": "IDENTITY", "MASKED": "TRANSFORMATION"}.get(older),
        masking=older == "MASKED",
        description=older_form.transformation_description if older_form else None,
    )
    for each in given.transformations or [implied]:
        name = (each.subtype or "").upper()
        if name in _INDIRECT or not column or (each.type or "").upper() == "INDIRECT":
            yield _INDIRECT.get(name, Subtype.OTHER), Reveals.NOTHING, each.description or ""
            continue
        subtype = _DIRECT.get(name, Subtype.UNKNOWN)
        text = each.description or ""
        yield subtype, _reveals(subtype, bool(each.masking), text), text


def _reveals(subtype: Subtype, masking: bool, description: str) -> Reveals:
    """The standard has one flag for a hash and a count. A description may tell which it is."""
    if subtype is not Subtype.AGGREGATION:
        return Reveals.HASHED if masking else Reveals.CLEAR
    if _COUNT.fullmatch(description.strip()):
        return Reveals.NOTHING
    if not masking:
        return Reveals.CLEAR
    is_hash = _HASH.search(description) and "count" not in description.lower()
    return Reveals.HASHED if is_hash else Reveals.NOTHING
