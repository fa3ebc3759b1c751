"""Where a load's rows come from, outside the script: a file, a database or typed-in text."""

import csv
from pathlib import PurePosixPath

from lineal.model.problems import Code
from lineal.sources.bi.model import LINK_HINT, Connection, Field, File, Flaw, Sql
from lineal.sources.bi.qlik.qualifiers import without_unknown_qualifiers
from lineal.sources.bi.qlik.selects import select_of
from lineal.sources.bi.qlik.steps import Loaded, Steps, united
from lineal.sources.bi.qlik.tokens import ScriptError, unquoted
from lineal.sources.bi.qlik.unknowns import MARK, as_written, is_unknown, unknown_name
from lineal.sql.redaction import without_credentials

_WORKBOOKS = ("ooxml", "biff")


def written_path(path: str) -> str:
    return without_credentials(as_written(path))


def file_at(path: str, steps: Steps, part: str = "") -> File | None:
    """A QVD goes by its file name alone, since each app reaches its folder by another path."""
    path = without_credentials(path).replace("\\", "/")
    name = path.rpartition("/")[2]
    folder = MARK.match(path) if name == path else None
    if folder and (rest := name[folder.end() :])[:1].isalnum() and not is_unknown(rest):
        message = f"{as_written(path)} is taken to be {rest} in a folder that is not known."
        hint = f"Scan the script that sets {folder[1]} with this one."
        steps.report(Flaw(Code.ASSUMED_TABLE, message, hint))
        name = rest
    if is_unknown(name) or not path:
        return None
    if name.lower().endswith(".qvd"):
        return File(name.lower())
    return File(name if is_unknown(path) else path, "" if is_unknown(part) else part)


def not_known(name: str, flaw: Flaw, steps: Steps, fields: tuple[str, ...] = ()) -> Loaded:
    """With `fields` it has no others."""
    own = tuple(Field(each, unresolved=True) for each in fields)
    head = steps.add(name, fields=own, flaws=(flaw,))
    return Loaded(name, head, fields, frozenset() if fields else frozenset([head]))


def from_file(path: str, options: dict[str, str], steps: Steps) -> Loaded:
    sheet = options.get("table", "") if any(each in options for each in _WORKBOOKS) else ""
    file = file_at(path, steps, sheet.removesuffix("$"))
    name = sheet or PurePosixPath(written_path(path).replace("\\", "/")).stem
    if file is None:
        return not_known(name, unknown_name("file", written_path(path)), steps)
    return Loaded(name, file, (), frozenset([file]), files=(written_path(path),))


def from_database(text: str, connection: Connection, label: str, steps: Steps) -> Loaded:
    text, assumed = without_unknown_qualifiers(text)
    select = select_of(text)
    name, fields = label or select.table or "SQL", united(select.names)
    if not select.is_sql:
        through = connection.alias or "a connector"
        message = f"{as_written(name)} is read through {through}, from no table or file."
        flaw = Flaw(Code.UNSUPPORTED, message, LINK_HINT)
    elif select.unknown_table:
        flaw = unknown_name("table", select.unknown_table)
    else:
        for each in assumed:
            steps.report(each)
        flaws = tuple(unknown_name("piece of SQL", gap) for gap in select.gaps)
        head = steps.add(name, sql=Sql(connection, select.text), flaws=flaws)
        return Loaded(name, head, fields, frozenset([head] if select.is_open else []))
    return not_known(name, flaw, steps, () if select.is_open else fields)


def from_text(text: str, options: dict[str, str], label: str, steps: Steps) -> Loaded:
    given = options.get("delimiter", ",")
    delimiter = given if len(given) == 1 else "\t" if given in ("\\t", "tab") else " "
    lines = [line.strip() for line in text.splitlines() if line.strip()]
    try:
        rows = [
            tuple(map(_cell, next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))))
            for line in lines
        ]
    except (csv.Error, ValueError):
        raise ScriptError("its inline table is malformed") from None
    first = rows[0] if rows else ()
    if "no labels" in options:
        rows.insert(0, first := tuple(f"@{number + 1}" for number in range(len(first))))
    fields = united(as_written(each) for each in first if each)
    name = label or "Inline"
    # With no rows it only gives later loads a table to go into.
    head = (
        steps.typed(name, fields) if rows[1:] else steps.add(name, fields=tuple(map(Field, fields)))
    )
    return Loaded(name, head, fields, rows=tuple(rows[1:]))


def _cell(text: str) -> str:
    text = text.strip()
    return unquoted(text) if text.startswith(("'", "[")) else text
