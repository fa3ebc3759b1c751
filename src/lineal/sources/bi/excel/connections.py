"""What each of a workbook's connections reads."""

import re
from collections.abc import Collection
from xml.etree.ElementTree import Element

from lineal.model.problems import Code
from lineal.sources.bi.model import (
    LINK_HINT,
    Connection,
    File,
    Flaw,
    Node,
    Pass,
    Source,
    Sql,
    Table,
)
from lineal.sources.bi.power_query.connection_strings import connection_of, settings_of
from lineal.sql.redaction import without_credentials

_CUBE, _TABLE, _LIST = "1", "3", "5"
_NAME_PART = re.compile(r'"((?:[^"]|"")*)"|\[([^\]]*)\]|`([^`]*)`|([^.]+)')
_FILE = re.compile(r"\.(?:xls[xmb]?|accdb|mdb|csv|txt)$", re.IGNORECASE)
_OWN_MODEL = "Data Model Connection"


def model_table_id(name: str) -> str:
    return f"model:{name.lower()}"


class Link:
    """One connection. A connection of the data model keeps its settings in an extension."""

    def __init__(self, element: Element, book: str, queries: Collection[str]) -> None:
        self._element, self._book, self._queries = element, book, queries
        self.name = element.get("name") or f"Connection {element.get('id')}"
        self.id = f"connection:{element.get('id')}"
        given = self._part("dbPr", "oledbPr", "dataFeedPr")
        self._settings = settings_of(given.get("connection", ""))
        self._command = given.get("command") or self._part("dbCommand").get("text", "")
        self._kind = given.get("commandType", "")
        self.tables = [each.get("name", "") for each in element.iter("dbTable")]
        self.area = self._part("rangePr").get("sourceName", "")
        self.is_own_model = given.get("connection") == _OWN_MODEL
        # Rows that were pasted into the data model, or its calendar.
        self.is_typed_in = element.get("type") == "104"
        self.query = self._query()
        self.source = f"m:{self.query}" if self.query in queries else self.id

    def _part(self, *tags: str) -> Element:
        return next((each for tag in tags for each in self._element.iter(tag)), Element("absent"))

    def _query(self) -> str:
        if "mashup" in self._settings.get("provider", "").lower():
            return self._settings.get("location") or "".join(self.tables[:1])
        # The word before the dash is in the author's language.
        named = self.name.partition(" - ")[2]
        is_bare = not self._settings and self._element.get("type") == "100"
        return named if is_bare and named in self._queries else ""

    def table(self, name: str) -> Source:
        parts = tuple("".join(part) for part in _NAME_PART.findall(name.strip()))
        if file := self._file():
            return File(file, parts[-1].strip("'").removesuffix("$") if parts else "")
        return Table(self._connection(), parts)

    def _connection(self) -> Connection:
        found = connection_of(self._settings)
        return (
            found
            if found.host or found.alias
            else Connection(found.platform, "", found.database, alias=self.name)
        )

    def _file(self) -> str:
        path = self._settings.get("dbq") or self._settings.get("data source", "")
        return path if _FILE.search(path) else ""

    def direct(self) -> Source | None:
        """What it stands for, if it only names something."""
        place = self._part("textPr").get("sourceFile") or self._part("webPr").get("url")
        if self.query in self._queries:
            return self.source
        if self._kind == _CUBE and not self.is_own_model:
            server, catalog = (
                self._settings.get(n, "") for n in ("data source", "initial catalog")
            )
            return Table(Connection("msolap", server), (catalog, self._command))
        if self.query:
            return None
        if place:
            return File(without_credentials(place.partition("?")[0]))
        if self.is_own_model:
            return model_table_id(self._command) if self._kind == _TABLE else None
        return self.table(self._command) if self._kind == _TABLE and self._command else None

    def node(self) -> Node:
        name = (self._book, self.name)
        if source := self.direct():
            return Node(self.id, name, inline=True, passes=(Pass(source),))
        if self.query:
            what = f"loads the query {self.query}, which the workbook lacks"
        elif self.is_own_model or "msolap" in self._settings.get("provider", "").lower():
            what = "runs MDX or DAX, which is not followed"
        elif self._command and self._kind != _LIST:
            return Node(self.id, name, sql=Sql(self._connection(), self._command))
        elif self._element.get("type") == "100" and not self._settings:
            what = "was made in Power Pivot, which encrypts where it leads"
        else:
            what = "names no table, query or file"
        flaw = Flaw(Code.UNSUPPORTED, f"The connection {self.name} {what}.", LINK_HINT)
        return Node(self.id, name, inline=True, flaws=(flaw,))
