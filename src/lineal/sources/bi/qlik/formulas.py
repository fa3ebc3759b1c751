"""What the names in an app's expressions stand for."""

from collections.abc import Iterable, Iterator

from lineal.model.edges import Subtype
from lineal.model.problems import Code
from lineal.sources.bi.model import Field, Flaw, Input, Source
from lineal.sources.bi.qlik.expressions import parsed
from lineal.sources.bi.qlik.projection import unreadable_part
from lineal.sources.bi.qlik.tokens import ScriptError
from lineal.sources.bi.qlik.unknowns import MARK, is_some_number, is_unknown, unknown_name
from lineal.sources.bi.qlik.uses import PLAIN, Use, uses_of
from lineal.sources.bi.qlik.variables import Variables

MEASURES, DIMENSIONS, VARIABLES = "Master measures", "Master dimensions", "Variables"
_FIELD_HINT = "Correct the expression, or reload the app and export it again."


class Formulas:
    """`owners` are the tables of each field, and `starred` a step over those that may have more.

    `named` collects the variables that are used by name. `flaws` are for the caller to take.
    """

    def __init__(self, owners: dict[str, list[Source]], starred: str, variables: Variables) -> None:
        self._owners, self._starred, self._variables = owners, starred, variables
        self.measures: set[str] = set()
        self.named: list[str] = []
        self.flaws: list[Flaw] = []

    def field(self, name: str, formula: str, beside: Iterable[Field] = ()) -> Field:
        """A chart's expression can use the label of one `beside` it."""
        known, labels = len(self.flaws), {each.name: each for each in beside}
        inputs = (each for use in self._uses(name, formula) for each in self._inputs(use, labels))
        found = tuple(dict.fromkeys(inputs))
        return Field(name, found, formula, unresolved=len(self.flaws) > known)

    def taken_flaws(self) -> tuple[Flaw, ...]:
        taken, self.flaws = tuple(dict.fromkeys(self.flaws)), []
        return taken

    def _uses(self, name: str, formula: str) -> Iterator[Use]:
        variables = self._variables
        variables.computed = []
        try:
            text = variables.expanded(formula)
            if text.strip("= \r\n\t"):
                yield from uses_of(parsed(text))
            for each in variables.computed:
                yield from uses_of(parsed(each), PLAIN.within(Subtype.CONDITIONAL))
        except ScriptError as error:
            self.flaws.append(unreadable_part(f"The expression of {name}", error))

    def _inputs(self, use: Use, labels: dict[str, Field]) -> list[Input]:
        name, how = use.name, use.how
        if name in self._owners:
            return [Input(owner, name, *how) for owner in self._owners[name]]
        # A derived field is called Date.autoCalendar.Year.
        if name.count(".") > 1 and (base := name.rsplit(".", 2)[0]) in self._owners:
            return self._inputs(use.within(Subtype.TRANSFORMATION)._replace(name=base), labels)
        if name in labels:
            inputs = labels[name].inputs
            return [
                Input(each.source, each.field, *use.within(each.subtype).how).hiding(each.reveals)
                for each in inputs
            ]
        if name in self.measures:
            return [Input(MEASURES, name, *how)]
        if name in self._variables.values:
            self.named += [] if name in self.named else [name]
            return [Input(VARIABLES, name, *how)]
        if not name or name.startswith("$") or is_some_number(name):
            return []
        if self._starred and not is_unknown(name):
            return [Input(self._starred, name, *how)]
        lacking = Flaw(
            Code.UNKNOWN_COLUMN, f"No table of the app has the field {name}.", _FIELD_HINT
        )
        self.flaws.append(unknown_name("field", name) if MARK.search(name) else lacking)
        return []
