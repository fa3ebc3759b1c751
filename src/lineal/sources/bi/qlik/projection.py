"""One LOAD's fields and clauses, over the rows of its source."""

from collections.abc import Iterator

from lineal.model.edges import Subtype
from lineal.model.problems import Code
from lineal.sources.bi.model import LINK_HINT, Field, Flaw, Input, Pass
from lineal.sources.bi.qlik.expressions import parsed
from lineal.sources.bi.qlik.loads import Item, Load
from lineal.sources.bi.qlik.steps import Loaded, united
from lineal.sources.bi.qlik.tables import Tables, missing
from lineal.sources.bi.qlik.tokens import Cursor, ScriptError, unquoted
from lineal.sources.bi.qlik.unknowns import as_written, is_some_number, is_unknown, unknown_name
from lineal.sources.bi.qlik.uses import LOADED, MAP_VALUE, PLAIN, Use, uses_of

_CLAUSES = {"group": Subtype.GROUP_BY, "order": Subtype.SORT}
_CHECK_HINT = "Check it in Qlik. If it runs there, add the edges with `lineal link`."


def unreadable_part(what: str, error: ScriptError) -> Flaw:
    return Flaw(Code.UNSUPPORTED, f"{as_written(what)} cannot be read: {error}.", _CHECK_HINT)


class Projection:
    def __init__(self, load: Load, source: Loaded, name: str, tables: Tables) -> None:
        self._load, self._source, self._name, self._tables = load, source, name, tables
        self._flaws: list[Flaw] = []

    def result(self) -> Loaded:
        load, source = self._load, self._source
        fields = [self._field(item) for item in load.items if not is_unknown(item.name)]
        vague = [item.name for item in load.items if is_unknown(item.name)]
        self._flaws += [unknown_name("field", name) for name in vague]
        rows = tuple(each for clause in load.clauses for each in self._picking(*clause))
        head = self._tables.steps.add(
            self._name,
            fields=tuple(fields),
            passes=(Pass(source.head),) if load.has_star else (),
            rows=(*rows, Input(source.head)),
            reads=(source.head,) if vague else (),
            flaws=tuple(dict.fromkeys(self._flaws)),
            file=load.file,
            line=load.line,
        )
        names = united(source.fields if load.has_star else (), (field.name for field in fields))
        stars = (source.stars if load.has_star else frozenset()) | {head for _ in vague}
        return Loaded(self._name, head, names, stars, self._rows(), source.files)

    def _rows(self) -> tuple[tuple[str, ...], ...] | None:
        """Typed-in rows stay known through a load that only picks and renames their fields."""
        load, source = self._load, self._source
        picked = [
            *(source.fields if load.has_star else ()),
            *(unquoted(i.formula) for i in load.items),
        ]
        if source.rows is None or load.clauses or not set(picked) <= set(source.fields):
            return None
        places = [source.fields.index(name) for name in picked]
        return tuple(tuple("".join(row[at : at + 1]) for at in places) for row in source.rows)

    def _field(self, item: Item) -> Field:
        known = len(self._flaws)
        uses = self._uses(item.formula, f"The field {item.name}")
        inputs = tuple(dict.fromkeys(each for use in uses for each in self._inputs(use)))
        formula, line = as_written(item.formula), self._load.line + item.offset
        return Field(item.name, inputs, formula, unresolved=len(self._flaws) > known, line=line)

    def _uses(self, formula: str, what: str, outer: Use = PLAIN) -> list[Use]:
        try:
            return list(uses_of(parsed(formula), outer))
        except ScriptError as error:
            self._flaws.append(unreadable_part(f"{what} of {self._name}", error))
            return []

    def _picking(self, keyword: str, text: str) -> Iterator[Input]:
        how = _CLAUSES.get(keyword, Subtype.FILTER)
        formula = Cursor(text).until("asc", "desc") if keyword == "order" else text
        for use in self._uses(formula, f"The {keyword.upper()} clause"):
            # Beside a field, what is not known is the value that it is compared with.
            if not is_unknown(use.name) or use.name == unquoted(formula):
                for each in self._inputs(use):
                    yield Input(each.source, each.field, how, expression=as_written(text))

    def _inputs(self, use: Use) -> list[Input]:
        if is_unknown(use.name):
            self._flaws += [] if is_some_number(use.name) else [unknown_name("field", use.name)]
            return []
        if use.role == LOADED:
            return self._of_loaded(use)
        if use.role:
            return self._of_map(use)
        return [Input(self._source.head, use.name, *use.how)]

    def _of_map(self, use: Use) -> list[Input]:
        table = self._tables.maps.get(use.table)
        if table is None:
            self._flaws.append(missing("mapping table", use.table))
        elif len(table.fields) < 2:
            message = f"Which fields the mapping table {use.table} has is not known."
            self._flaws.append(Flaw(Code.AMBIGUOUS_COLUMN, message, LINK_HINT))
            return [Input(table.head)]
        else:
            return [Input(table.head, table.fields[use.role == MAP_VALUE], *use.how)]
        return []

    def _of_loaded(self, use: Use) -> list[Input]:
        """Peek, Lookup and Exists read what is in memory, which includes this load's own rows."""
        if table := self._tables.live.get(use.table):
            return [Input(table.head, use.name, *use.how)]
        if holders := self._tables.holding(use.name):
            return [Input(each.head, use.name, *use.how) for each in holders]
        if own := [item for item in self._load.items if item.name == use.name]:
            outer = Use("", *use.how)
            inner = self._uses(own[0].formula, f"The field {use.name}", outer)
            return [given for each in inner if each.role != LOADED for given in self._inputs(each)]
        may_have = use.name in self._source.fields or self._source.stars
        return self._inputs(use._replace(role="")) if self._load.has_star and may_have else []
