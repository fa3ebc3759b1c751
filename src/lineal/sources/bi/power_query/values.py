"""What an M expression stands for when no data is at hand."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from msgspec import structs

from lineal.model.edges import DIRECT_SUBTYPES, ROW_SUBTYPES, Subtype
from lineal.model.problems import Code
from lineal.sources.bi.model import LINK_HINT, Connection, File, Flaw, Input, Source, Table
from lineal.sources.bi.power_query.syntax import Expression

# Stands in a text for a part that only a refresh would give.
HOLE = "\ue000"
_NAMING = ("Item", "Name", "Title", "entity", "Id")


@dataclass(frozen=True)
class Scalar:
    """Also any value of which only the inputs are known. With `is_lost`, not all of them are.

    `cause` says why its value is not known, where the author can do something about that.
    """

    value: str | float | bool | None = HOLE
    inputs: tuple[Input, ...] = ()
    is_lost: bool = False
    is_column: bool = False
    cause: Flaw | None = None

    @property
    def is_known(self) -> bool:
        return not (isinstance(self.value, str) and HOLE in self.value)


@dataclass(frozen=True)
class Items:
    """A list. Unless it `is_exact`, its values only stand for what it holds."""

    values: Sequence["Value"]
    is_exact: bool = True


@dataclass(frozen=True)
class Record:
    fields: Mapping[str, "Value"]


@dataclass(frozen=True)
class Function:
    """`syntax` is that of a function that the author wrote."""

    run: Callable[[Sequence["Value"]], "Value"]
    syntax: Expression | None = None


@dataclass(frozen=True)
class Type:
    names: Sequence[str] = ()


@dataclass(frozen=True)
class Failure:
    """An error that the query raises."""


@dataclass(frozen=True)
class Rows:
    """A table. `columns` are those seen so far, and all of them if it `is_closed`.

    `nested` is what a column holds in place of plain values. `raw` is the file whose header row
    is still among the rows. `related` gives, by column, the table that a foreign key leads to.
    `cause` says why the table is not known, where the author can do something about that.
    """

    source: Source
    columns: Sequence[str] = ()
    is_closed: bool = False
    nested: Mapping[str, "Value"] = field(default_factory=dict)
    raw: Source | None = None
    origin: Table | None = None
    related: Mapping[str, tuple[Table, str]] = field(default_factory=dict)
    cause: Flaw | None = None


@dataclass(frozen=True)
class Row:
    table: Rows


@dataclass(frozen=True)
class Content:
    """A file's bytes or, once it `is_parsed`, the part of its JSON or XML under `key`."""

    file: File
    is_parsed: bool = False
    key: str = ""


@dataclass(frozen=True)
class Catalog:
    """A navigation table, of a `kind`: database, parts (of a file), folder or workbook.

    `levels` are what lies between it and a table. `chosen` is what a filter asked of its rows.
    """

    kind: str
    connection: Connection = field(default_factory=Connection)
    location: str = ""
    levels: tuple[str, ...] = ()
    cause: Flaw | None = None
    chosen: Mapping[str, "Value"] = field(default_factory=dict)

    @property
    def choice(self) -> "Value | None":
        return next((self.chosen[each] for each in _NAMING if each in self.chosen), None)

    @property
    def file(self) -> File:
        """As narrow as what was chosen makes it."""
        name = text_of(self.choice) or ""
        if self.kind != "folder":
            return File(self.location, name)
        folder = text_of(self.chosen.get("Folder Path")) or self.location
        return File(folder.rstrip("/\\") + f"/{name}" if name else folder)


Value = Scalar | Items | Record | Function | Type | Failure | Rows | Row | Content | Catalog
NULL = Scalar(None)


def lost(message: str, code: Code = Code.UNSUPPORTED, hint: str = LINK_HINT) -> Scalar:
    return Scalar(is_lost=True, cause=Flaw(code, message, hint))


def text_of(value: Value | None) -> str | None:
    if isinstance(value, Scalar) and isinstance(value.value, str) and value.is_known:
        return value.value
    return None


def listed(value: Value) -> Sequence[Value] | None:
    return value.values if isinstance(value, Items) and value.is_exact else None


def names_of(value: Value) -> list[str] | None:
    """One name or a list of them, if all are known."""
    given = listed(value)
    texts = [text_of(each) for each in ([value] if given is None else given)]
    return None if None in texts else [text or "" for text in texts]


def fields_of(value: Value) -> Mapping[str, Value]:
    return value.fields if isinstance(value, Record) else {}


def used_as(inputs: Iterable[Input], subtype: Subtype) -> tuple[Input, ...]:
    def changed(given: Input) -> Input:
        is_weaker = subtype is Subtype.IDENTITY or (
            subtype in DIRECT_SUBTYPES
            and given.subtype not in (Subtype.IDENTITY, Subtype.TRANSFORMATION)
        )
        is_kept = is_weaker and subtype not in ROW_SUBTYPES
        return given if is_kept else structs.replace(given, subtype=subtype)

    return tuple(dict.fromkeys(map(changed, inputs)))


def blend(values: Iterable[Value], subtype: Subtype = Subtype.TRANSFORMATION) -> Scalar:
    """Some value that is made from all of these."""
    parts = list(_leaves(values))
    return Scalar(
        inputs=used_as((each for part in parts for each in part.inputs), subtype),
        is_lost=any(part.is_lost for part in parts),
        is_column=any(part.is_column for part in parts),
        cause=next((p.cause for p in sorted(parts, key=lambda p: not p.is_lost) if p.cause), None),
    )


def aggregated(values: Iterable[Value], function: str) -> Scalar:
    """`function` is the name of the one that does it, if that is known."""
    total = blend(values, Subtype.AGGREGATION)
    is_count = function in ("List.Count", "List.NonNullCount")
    return replace(total, inputs=tuple(each.counting(is_count) for each in total.inputs))


def _leaves(values: Iterable[Value]) -> Iterable[Scalar]:
    # A list can hold another many times over, so each is opened once.
    waiting, seen = list(values)[::-1], set()
    while waiting:
        value = waiting.pop()
        if id(value) in seen:
            continue
        seen.add(id(value))
        if isinstance(value, Items):
            waiting += reversed(value.values)
        elif isinstance(value, Record):
            waiting += value.fields.values()
        else:
            yield _scalar(value)


def _scalar(value: Value) -> Scalar:
    match value:
        case Scalar():
            return value
        case Row(table):
            return _scalar(table)
        case Rows(source, columns, is_closed):
            inputs = tuple(Input(source, name) for name in (columns if is_closed else ()))
            inputs = inputs or (Input(source),)
            return Scalar(inputs=inputs, is_lost=not is_closed, cause=value.cause)
        case Content(file, _, key):
            return Scalar(inputs=(Input(file, key),), is_lost=not key)
        case Catalog():
            return Scalar(is_lost=True, cause=value.cause)
    return Scalar()


def known(value: str | float | bool | None, *parts: Value) -> Scalar:
    return replace(blend(parts), value=value)
