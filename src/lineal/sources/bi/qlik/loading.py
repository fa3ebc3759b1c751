"""Runs LOAD and SELECT statements: from their source, through their prefixes, into a table."""

from fnmatch import fnmatchcase

from lineal.model.edges import Subtype
from lineal.model.problems import Code
from lineal.sources.bi.model import LINK_HINT, Connection, Field, File, Flaw, Input, Pass
from lineal.sources.bi.qlik import origins
from lineal.sources.bi.qlik.loads import SIDES, Load
from lineal.sources.bi.qlik.projection import Projection
from lineal.sources.bi.qlik.reshaping import reshaped
from lineal.sources.bi.qlik.steps import Loaded
from lineal.sources.bi.qlik.tables import Tables
from lineal.sources.bi.qlik.unknowns import as_written


class Loader:
    """`waiting` are preceding loads. `patterns` are the FileList masks behind loop variables."""

    def __init__(self, tables: Tables) -> None:
        self._tables, self._steps = tables, tables.steps
        self.connection = Connection()
        self.label = ""
        self.waiting: list[Load] = []
        self.patterns: dict[str, str] = {}
        self.qualified: list[tuple[str, bool]] = []
        self.aliases: dict[str, str] = {}
        self.mapped: dict[str, str] = {}

    def run(self, load: Load) -> None:
        load.label, self.label = load.label or self.label, ""
        self.waiting.append(load)
        if not load.origin:
            return
        chain, self.waiting = self.waiting, []
        label = next((each.label for each in chain if each.label), "")
        prefixes = {
            name: given for each in reversed(chain) for name, given in each.prefixes.items()
        }
        target = self._target(prefixes)
        table = self._source(load, label or target)
        name = label or (target if load.origin == "inline" else "") or table.name
        for each in reversed(chain):
            is_new = each is load and load.origin in ("sql", "inline")
            if not is_new or each.items or each.clauses:
                table = Projection(each, table, label or target or name, self._tables).result()
            table = reshaped(table, each.prefixes, self._tables)
        self._place(table._replace(name=name), prefixes, target)

    def _target(self, prefixes: dict[str, list[str]]) -> str:
        given = [prefixes[name] for name in ("join", "keep", "concatenate") if name in prefixes]
        return "".join(given[0][:1]) or self._tables.last if given else ""

    def _source(self, load: Load, label: str) -> Loaded:
        steps = self._steps
        if load.origin == "sql":
            return origins.from_database(load.source, self.connection, label, steps)
        if load.origin == "inline":
            return origins.from_text(load.source, load.options, label, steps)
        if load.origin == "resident":
            return self._tables.named(load.source)
        if load.origin == "autogenerate":
            return Loaded("Autogenerate", steps.add(label or "Autogenerate"))
        if load.origin == "from":
            return self._file(load)
        name = label or load.source or load.origin
        message = f"{as_written(name)} is loaded with {load.origin.upper()}, which is not followed."
        return origins.not_known(name, Flaw(Code.UNSUPPORTED, message, LINK_HINT), steps)

    def _file(self, load: Load) -> Loaded:
        path = self.patterns.get(load.source, load.source)
        found = origins.from_file(path, load.options, self._steps)
        if not isinstance(found.head, File):
            return found
        mask = found.head.location.replace("[", "[[]")
        own = [t for file, t in self._tables.stored.items() if fnmatchcase(file.location, mask)]
        if not own:
            return found
        stored = self._tables.appended(own) if len(own) > 1 else own[0]
        return stored._replace(name=found.name, files=found.files)

    def _place(self, table: Loaded, prefixes: dict[str, list[str]], target: str) -> None:
        tables = self._tables
        side = next((name for name in SIDES if name in prefixes), "")
        if "mapping" in prefixes:
            tables.gone.append(table)
            earlier = tables.maps.get(table.name)
            is_more = earlier and earlier.fields == table.fields
            tables.maps[table.name] = (
                tables.appended([earlier, table]) if earlier and is_more else table
            )
            return
        table = self._renamed(self._with_maps(table))
        if target and "join" in prefixes:
            tables.join(tables.named(target), table, side)
        elif target and "keep" in prefixes:
            tables.keep(tables.named(target), table, side)
        elif target:
            tables.put(tables.appended([tables.named(target), table]))
        else:
            tables.add(table, may_merge="noconcatenate" not in prefixes)

    def _with_maps(self, table: Loaded) -> Loaded:
        """After MAP ... USING."""
        fields = []
        for name in table.fields:
            for mask, map_name in self.mapped.items():
                found = self._tables.maps.get(map_name)
                if found and len(found.fields) > 1 and fnmatchcase(name, mask):
                    inputs = (
                        Input(table.head, name, Subtype.TRANSFORMATION),
                        Input(found.head, found.fields[1], Subtype.TRANSFORMATION),
                        Input(found.head, found.fields[0], Subtype.CONDITIONAL),
                    )
                    fields.append(Field(name, inputs, f"Map {name} Using {map_name}"))
        if not fields:
            return table
        head = self._steps.add(table.name, fields=tuple(fields), passes=(Pass(table.head),))
        return table._replace(head=head, rows=None)

    def _is_qualified(self, name: str) -> bool:
        return next((on for mask, on in reversed(self.qualified) if fnmatchcase(name, mask)), False)

    def _renamed(self, table: Loaded) -> Loaded:
        """After ALIAS and QUALIFY."""
        if aliases := {old: new for old, new in self.aliases.items() if old in table.fields}:
            table = self._tables.changed(table, aliases)
        prefix = f"{as_written(table.name)}."
        names = {name: prefix + name for name in table.fields if self._is_qualified(name)}
        if not (table.stars and self._is_qualified("")):
            return self._tables.changed(table, names) if names else table
        plain = [name for name in table.fields if name not in names]
        passes = Pass(table.head, tuple(plain), prefix)
        own = tuple(Field(name, (Input(table.head, name),)) for name in plain)
        head = self._steps.add(table.name, fields=own, passes=(passes,))
        fields = tuple(names.get(name, name) for name in table.fields)
        return Loaded(table.name, head, fields, frozenset([head]), None, table.files)
