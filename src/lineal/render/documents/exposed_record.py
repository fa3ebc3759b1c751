"""The part of an exposure report that says who saw one record."""

from collections.abc import Iterator

from lineal.governance.exposure.periods import minute
from lineal.governance.exposure.records import ExposedReader, ExposedRecord
from lineal.model.phrases import counted, some_of
from lineal.render.documents.parts import Cell, Section, listing

_HEADINGS = "Who", "System", "Reads", "First", "Last", "What"


def record_name(record: ExposedRecord) -> str:
    pairs = zip(record.columns, record.key, strict=False)
    return ", ".join([f"{column} = {value}" for column, value in pairs] or record.key)


def record_summary(record: ExposedRecord) -> Cell:
    sure, maybe = ({each.name for each in own} for own in (record.certain, record.possible))
    words = f"{counted(len(sure), 'reader')} certainly saw the record, and {len(maybe - sure):,} "
    words += f"more possibly did. Queries that certainly did not: {record.ruled_out:,}."
    return Cell(words, "bad" if sure else "warn")


def record_sections(record: ExposedRecord) -> Iterator[Section]:
    intro = "A result drew on it if it shows, joins, counts or sums the row."
    rows = [*map(_row, record.certain)]
    yield listing("Who certainly saw this record", _HEADINGS, rows, "Nobody.", intro)
    doubted = [(*_row(each), " ".join(each.doubts)) for each in record.possible]
    none = "Nobody on record. The gaps say what the records miss."
    yield listing("Who possibly saw it", (*_HEADINGS, "Why"), doubted, none)


def who(reader: ExposedReader) -> str:
    claimed = ["name claimed"] * (reader.signed_in is False)
    about = dict.fromkeys((*claimed, *reader.teams, *reader.tools, *reader.jobs))
    others = [each for each in about if each != reader.name]
    return f"{reader.name} ({some_of(others)})" if others else reader.name


def _row(reader: ExposedReader) -> tuple[str, str, int, str, str, str]:
    what = some_of([each.name for each in reader.datasets])
    return who(reader), reader.system, reader.reads, minute(reader.first), minute(reader.last), what
