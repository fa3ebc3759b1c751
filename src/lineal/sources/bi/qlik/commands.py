"""Runs the statements that are not control statements."""

from collections.abc import Callable

from lineal.model.problems import Code
from lineal.sources.bi.model import LINK_HINT, Connection, Field, Flaw, Input, Pass
from lineal.sources.bi.qlik.connections import connection_of
from lineal.sources.bi.qlik.loading import Loader
from lineal.sources.bi.qlik.loads import is_load, parsed_load, path_at
from lineal.sources.bi.qlik.origins import file_at, written_path
from lineal.sources.bi.qlik.steps import Loaded
from lineal.sources.bi.qlik.tables import Tables, missing
from lineal.sources.bi.qlik.tokens import Cursor, ScriptError, tokens_of, unquoted
from lineal.sources.bi.qlik.unknowns import MARK, as_written, is_unknown, unknown_name
from lineal.sources.bi.qlik.variables import Variables

_WITHOUT_LINEAGE = {
    *("section", "tag", "untag", "declare", "derive", "search", "sleep"),
    *("directory", "disconnect", "execute", "force", "loosen", "nullasvalue", "nullasnull"),
    *("star", "inputfield", "flushlog", "sqltables", "sqlcolumns", "sqltypes", "qsl"),
    *("trace", "rem"),
}
_CONNECTS = ("connect", "connect32", "connect64")


class Commands:
    def __init__(self, tables: Tables, variables: Variables) -> None:
        self._tables, self._steps, self._variables = tables, tables.steps, variables
        self.loader = Loader(tables)
        self._handlers: dict[str, Callable[[Cursor], None]] = {
            **dict.fromkeys(("set", "let"), self._assign),
            **dict.fromkeys(("qualify", "unqualify"), self._qualify),
            **dict.fromkeys(("lib", "odbc", "oledb", "custom", *_CONNECTS), self._connect),
            **dict.fromkeys(("map", "unmap"), self._map),
            **{"store": self._store, "drop": self._drop, "rename": self._rename},
            **{"alias": self._alias, "binary": self._binary, "direct": self._binary},
            "comment": self._comment,
        }

    def run(self, text: str) -> None:
        cursor = Cursor(text)
        if guard := cursor.take("when", "unless"):
            test = cursor.until(*self._handlers, "load", "sql", "select", "concatenate", "join")
            if self._variables.evaluator.holds(test) is (guard == "unless"):
                return
        first = cursor.peek()
        if cursor.is_done or first.key in _WITHOUT_LINEAGE:
            return
        if first.key in self._handlers:
            self._handlers[first.key](cursor)
        elif cursor.peek(1).key == "=":
            self._assign(Cursor(f"let {text[first.start :]}"))
        elif is_load(cursor):
            self._load(cursor)
        elif MARK.fullmatch(first.text):
            self._steps.report(unknown_name("statement", first.text))
        else:
            raise ScriptError("it starts with no keyword of Qlik's")

    def _load(self, cursor: Cursor) -> None:
        load = parsed_load(cursor)
        load.file, load.line = self._steps.file, self._steps.line
        verb = next((token.key for token in tokens_of(load.source[:20])), "")
        if load.origin != "sql" or verb not in ("set", "use", "alter", "commit", "begin"):
            self.loader.run(load)

    def _assign(self, cursor: Cursor) -> None:
        is_let = cursor.next().key == "let"
        name = unquoted(cursor.until("="))
        text = cursor.text[cursor.next().end :].strip() if not cursor.is_done else ""
        value = self._variables.evaluator.value(text, name) if is_let else unquoted(text)
        self._variables.values[name] = value

    def _connect(self, cursor: Cursor) -> None:
        is_named = cursor.peek().key == "lib"
        cursor.until("to")
        cursor.expect("to")
        text = path_at(cursor)
        if is_unknown(text.partition(";")[0]):
            self._steps.report(unknown_name("connection", "".join(MARK.findall(text)[:1])))
        named = Connection(alias="" if is_unknown(text) else text)
        self.loader.connection = named if is_named else connection_of(text)

    def _qualify(self, cursor: Cursor) -> None:
        is_on = cursor.next().key == "qualify"
        self.loader.qualified += [(unquoted(mask), is_on) for mask in cursor.parts()]

    def _map(self, cursor: Cursor) -> None:
        cursor.next()
        masks = [unquoted(mask) for mask in cursor.parts("using")]
        if cursor.take("using"):
            self.loader.mapped |= dict.fromkeys(masks, cursor.name())
        else:
            kept = {} if masks in ([], ["*"]) else self.loader.mapped
            self.loader.mapped = {mask: name for mask, name in kept.items() if mask not in masks}

    def _alias(self, cursor: Cursor) -> None:
        cursor.next()
        self.loader.aliases |= _pairs(cursor, "as")

    def _comment(self, cursor: Cursor) -> None:
        """Those `USING` a mapping are its rows, which are not stored."""
        cursor.next()
        what = cursor.take("field", "fields", "table", "tables").removesuffix("s")
        name = unquoted(cursor.until("with"))
        if cursor.take("with"):
            self._tables.comments[what, name] = as_written(unquoted(cursor.until()))

    def _binary(self, cursor: Cursor) -> None:
        message = f"The tables that {cursor.next().key.upper()} brings in are not followed."
        self._steps.report(Flaw(Code.UNSUPPORTED, message, LINK_HINT))

    def _store(self, cursor: Cursor) -> None:
        cursor.next()
        items = cursor.parts("from", "into")
        has_fields = cursor.take("from")
        table = self._tables.named(cursor.name() if has_fields else unquoted("".join(items)))
        cursor.expect("into")
        path = path_at(cursor)
        file = file_at(path, self._steps)
        if file is None:
            self._steps.report(unknown_name("file", written_path(path)))
            return
        picked = [_stored_field(item, table) for item in items if has_fields and item != "*"]
        is_whole = not has_fields or "*" in items
        head = self._steps.add(
            file.location,
            inline=False,
            stored_in=file,
            fields=tuple(picked),
            passes=(Pass(table.head),) if is_whole else (),
            attributes={"path": written_path(path)},
        )
        named = Loaded(table.name, head, tuple(field.name for field in picked))
        self._tables.stored[file] = table._replace(head=head) if is_whole else named

    def _drop(self, cursor: Cursor) -> None:
        tables = self._tables
        cursor.next()
        if cursor.take("mapping"):
            return
        is_table = cursor.next().key in ("table", "tables")
        names = [unquoted(name) for name in cursor.parts("from")]
        if is_table:
            tables.gone += [tables.live.pop(name) for name in names if name in tables.live]
            tables.last = (
                tables.last if tables.last in tables.live else next(reversed(tables.live), "")
            )
            return
        within = cursor.names() if cursor.take("from") else list(tables.live)
        for table in filter(None, map(tables.live.get, within)):
            if own := {name: "" for name in names if name in table.fields or table.stars}:
                tables.live[table.name] = tables.changed(table, own)

    def _rename(self, cursor: Cursor) -> None:
        tables = self._tables
        cursor.next()
        is_table = cursor.next().key in ("table", "tables")
        is_mapped = cursor.take("using")
        names = self._mapping(cursor.name()) if is_mapped else _pairs(cursor, "to")
        if is_table:
            renamed = (t._replace(name=names.get(t.name, t.name)) for t in tables.live.values())
            tables.live = {table.name: table for table in renamed}
            tables.last = names.get(tables.last, tables.last)
            return
        for old, new in names.items():
            starred = [] if is_mapped else [each for each in tables.live.values() if each.stars]
            holders = tables.holding(old) or (starred if len(starred) == 1 else [])
            if is_unknown(old + new) or not (holders or is_mapped):
                self._steps.report(missing("field", new if is_unknown(new) else old))
                continue
            for table in holders:
                tables.live[table.name] = tables.changed(table, {old: new})

    def _mapping(self, name: str) -> dict[str, str]:
        table = self._tables.maps.get(name)
        if table is None or table.rows is None:
            message = f"The new names in {name} are only known during a reload."
            self._steps.report(Flaw(Code.DYNAMIC_SQL, message, LINK_HINT))
            return {}
        return {row[0]: row[1] for row in table.rows if len(row) > 1 and row[1]}


def _pairs(cursor: Cursor, between: str) -> dict[str, str]:
    found = {}
    while not cursor.is_done:
        old = cursor.name()
        cursor.expect(between)
        found[old] = cursor.name()
        cursor.take(",")
    return found


def _stored_field(item: str, table: Loaded) -> Field:
    cursor = Cursor(item)
    old = cursor.name()
    return Field(cursor.name() if cursor.take("as") else old, (Input(table.head, old),))
