"""Parses a calculation, to tell which fields it uses and how."""

from collections.abc import Callable, Iterable
from typing import NamedTuple, Protocol

from lineal.model.edges import DIRECT_SUBTYPES, Subtype
from lineal.model.problems import Code
from lineal.sources.bi.model import Flaw, Input
from lineal.sources.bi.tableau.tokens import Name, Token, bracketed, parts_of, tokens_of

MAX_DEPTH = 100
_END = Token("end", "")
_OPERATORS = frozenset(
    ("+", "-", "*", "/", "%", "^", "=", "==", "<", ">", "<=", ">=", "<>", "!=", "&&", "||")
) | {"AND", "OR", "IN"}
_PREFIXES = ("-", "+", "!", "NOT")
_CONSTANTS = ("TRUE", "FALSE", "NULL")
_RESERVED = ("THEN", "ELSE", "ELSEIF", "END", "WHEN", "AND", "OR", "IN")
_AGGREGATES = frozenset(
    ("SUM", "AVG", "COUNT", "COUNTD", "MEDIAN", "ATTR", "STDEV", "STDEVP", "VAR", "VARP")
) | {"PERCENTILE", "CORR", "COVAR", "COVARP", "COLLECT", "TOTAL"}
_AGGREGATE_FAMILIES = ("WINDOW_", "RUNNING_", "RAWSQLAGG_", "SCRIPT_", "MODEL_")
_COUNTS = ("COUNT", "COUNTD", "WINDOW_COUNT", "RUNNING_COUNT")
_FIX = "Correct the calculation in Tableau, or add its edges with `lineal link`."


class Use(NamedTuple):
    name: Name
    subtype: Subtype = Subtype.IDENTITY
    counted: bool = False


class Scope(Protocol):
    def inputs(self, name: Name, subtype: Subtype) -> list[Input]: ...

    def caption(self, name: Name) -> str: ...


class Calculation(NamedTuple):
    """`formula` is as its author sees it. With `flaws`, there may be more inputs."""

    inputs: tuple[Input, ...]
    formula: str
    flaws: tuple[Flaw, ...] = ()


class _Unreadable(Exception):
    pass


def calculation_of(formula: str, label: str, scope: Scope) -> Calculation:
    tokens = [token for token in tokens_of(formula) if token.kind != "comment"]
    uses, trouble = uses_in(tokens)
    shown = (
        bracketed(scope.caption(parts_of(token.text))) if token.kind == "name" else token.text
        for token in tokens
    )
    inputs = (each.counting(use.counted) for use in uses for each in scope.inputs(*use[:2]))
    flaws = (Flaw(Code.UNSUPPORTED, f"The calculation {label} {trouble}.", _FIX),)
    return Calculation(
        tuple(dict.fromkeys(inputs)), "".join(shown).strip(), flaws if trouble else ()
    )


def uses_in(tokens: list[Token]) -> tuple[list[Use], str]:
    """With what could not be followed, if anything."""
    parser = _Parser([token for token in tokens if token.kind not in ("space", "comment")])
    try:
        return parser.whole(), parser.trouble
    except _Unreadable as error:
        named = (parts_of(token.text) for token in tokens if token.kind == "name")
        return [Use(name, Subtype.TRANSFORMATION) for name in named], str(error)


def _as(subtype: Subtype, uses: Iterable[Use]) -> list[Use]:
    """What only steers a part goes on steering, and what is aggregated stays so."""
    kept = (
        use._replace(subtype=subtype)
        if use.subtype in DIRECT_SUBTYPES
        and (use.subtype, subtype) != (Subtype.AGGREGATION, Subtype.TRANSFORMATION)
        else use
        for use in uses
    )
    return list(dict.fromkeys(kept))


class _Parser:
    """Precedence makes no difference to lineage, so all operators rank alike."""

    def __init__(self, tokens: list[Token]) -> None:
        self._tokens = [_END, *reversed(tokens)]
        self._depth = 0
        self.trouble = ""

    def whole(self) -> list[Use]:
        uses = [] if self._tokens[-1] is _END else self._expression()
        if self._tokens[-1] is not _END:
            raise self._unexpected()
        return uses

    def _take(self, *texts: str) -> bool:
        if found := self._tokens[-1].text.upper() in texts:
            self._tokens.pop()
        return found

    def _expect(self, text: str) -> None:
        if not self._take(text):
            raise self._unexpected()

    def _unexpected(self) -> _Unreadable:
        token = self._tokens[-1]
        if token is _END:
            return _Unreadable("ends too early")
        shown = "a constant" if token.kind == "literal" else f"`{token.text[:40]}`"
        return _Unreadable(f"cannot be read at {shown}")

    def _expression(self) -> list[Use]:
        self._depth += 1
        if self._depth > MAX_DEPTH:
            raise _Unreadable(f"is nested more than {MAX_DEPTH} deep")
        uses: list[Use] = []
        is_computed = False
        while True:
            while self._take(*_PREFIXES):
                is_computed = True
            uses += self._operand()
            if not self._take(*_OPERATORS):
                break
            is_computed = True
        self._depth -= 1
        return _as(Subtype.TRANSFORMATION, uses) if is_computed else uses

    def _operand(self) -> list[Use]:
        token = self._tokens[-1]
        word = token.text.upper()
        openers: dict[str, Callable[[], list[Use]]] = {
            "(": self._parenthesised,
            "{": self._level_of_detail,
            "IF": self._if,
            "CASE": self._case,
        }
        if self._take(*openers):
            return openers[word]()
        if token.kind not in ("literal", "name", "word") or word in _RESERVED:
            raise self._unexpected()
        self._tokens.pop()
        if token.kind == "literal" or word in _CONSTANTS:
            return []
        if token.kind == "word" and self._take("("):
            return self._call(word)
        return [Use(parts_of(token.text))]

    def _list(self, closer: str) -> list[list[Use]]:
        if self._take(closer):
            return []
        items = [self._expression()]
        while self._take(","):
            items.append(self._expression())
        self._expect(closer)
        return items

    def _parenthesised(self) -> list[Use]:
        return [use for item in self._list(")") for use in item]

    def _call(self, function: str) -> list[Use]:
        arguments = self._list(")")
        if function.startswith("RAWSQL"):
            self.trouble = "passes SQL to the database, which may read more than its arguments"
        if function == "IIF" and arguments:
            arguments[0] = _as(Subtype.CONDITIONAL, arguments[0])
        is_extreme = function in ("MIN", "MAX") and len(arguments) == 1
        if function in _AGGREGATES or is_extreme or function.startswith(_AGGREGATE_FAMILIES):
            subtype = Subtype.AGGREGATION
        else:
            subtype = Subtype.WINDOW if function.startswith("RANK") else Subtype.TRANSFORMATION
        uses = _as(subtype, (use for argument in arguments for use in argument))
        return [use._replace(counted=True) for use in uses] if function in _COUNTS else uses

    def _level_of_detail(self) -> list[Use]:
        """Also `{PARTITION [a] : {ORDERBY [b] DESC : RANK()}}`, as Tableau Prep writes it."""
        levels: list[Use] = []
        if self._take("FIXED", "INCLUDE", "EXCLUDE", "PARTITION", "ORDERBY"):
            while not self._take(":"):
                levels += self._expression()
                self._take("ASC", "DESC")
                self._take(",")
        value = self._expression()
        self._expect("}")
        return _as(Subtype.WINDOW, levels) + _as(Subtype.AGGREGATION, value)

    def _if(self) -> list[Use]:
        return self._branches("ELSEIF")

    def _case(self) -> list[Use]:
        subject = _as(Subtype.CONDITIONAL, self._expression())
        self._expect("WHEN")
        return subject + self._branches("WHEN")

    def _branches(self, again: str) -> list[Use]:
        uses: list[Use] = []
        while True:
            self._take("IN")
            uses += _as(Subtype.CONDITIONAL, self._expression())
            self._expect("THEN")
            uses += self._expression()
            if not self._take(again):
                break
        if self._take("ELSE"):
            uses += self._expression()
        self._expect("END")
        return _as(Subtype.TRANSFORMATION, uses)
