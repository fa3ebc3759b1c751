"""What one origin may ask about the others, with a record of what it asked."""

from collections.abc import Callable
from typing import Any, NamedTuple, cast

from lineal.model.datasets import Fate, Feed
from lineal.model.facts import Question
from lineal.model.jobs import Routine
from lineal.model.names import DatasetKey
from lineal.model.namespaces import NamespaceRule
from lineal.model.virtual import NAMESPACE
from lineal.schemas.live import container_of

SHAPE = "shape"
SHAPE_ELSEWHERE = "shape-elsewhere"
SHAPE_IN_CODE = "shape-in-code"
QUOTED = "quoted"
SEEN = "seen"
NAMESAKES = "namesakes"
MATCHES = "matches"
ROUTINES = "routines"
KIND = "kind"
RULE = "rule"
SPELT = "spelt"
HOMES = "homes"
CATALOGUED = "catalogued"
LIVE = "live"
EPHEMERAL = "ephemeral"
SUCCESSORS = "successors"


class ShapeColumn(NamedTuple):
    key: str
    name: str
    type: str = ""


class Shape(NamedTuple):
    """A declared dataset's columns. An open one may have more.

    It has no `name` where the definition is under another name, which was merged with this one.
    """

    name: str
    columns: tuple[ShapeColumn, ...]
    open: bool
    derived: bool


class Namesake(NamedTuple):
    key: DatasetKey
    name: str
    same_source: bool


class Match(NamedTuple):
    key: DatasetKey
    name: str
    columns: tuple[ShapeColumn, ...]
    # Every key that means it.
    members: tuple[DatasetKey, ...] = ()
    kind: str = ""
    # It may have more columns.
    open: bool = True
    # Of a table that is declared a feature set, the names of the columns that are features.
    features: tuple[str, ...] = ()


class Live(NamedTuple):
    """A relation as its live catalog has it, under that catalog's key.

    Only a view whose text was resolved with no gap has `feeds`. `altered` are the columns that
    code adds, drops or renames apart from where it creates the table.
    """

    key: DatasetKey
    name: str
    kind: str
    columns: tuple[ShapeColumn, ...]
    feeds: tuple[Feed, ...] | None = None
    altered: tuple[str, ...] = ()


class Successor(NamedTuple):
    """Without a fate, the file only defines the dataset."""

    file: str
    fate: Fate
    derived: bool


class SchemaView:
    """`answer` returns None where nothing is known.

    Given a list as `sessions`, the resolver notes how its statements compute, and leaves it there.
    """

    def __init__(
        self, answer: Callable[[Question], Any], sessions: list[Any] | None = None
    ) -> None:
        self._answer = answer
        self.sessions = sessions
        self.asked: dict[Question, Any] = {}

    def shape(self, key: DatasetKey, *, elsewhere: bool = False) -> Shape | None:
        """With `elsewhere`, the asker's own definition does not count."""
        return cast("Shape | None", self._ask(SHAPE_ELSEWHERE if elsewhere else SHAPE, *key))

    def shape_in_code(self, key: DatasetKey) -> Shape | None:
        """Without the schemas that events list."""
        return cast("Shape | None", self._ask(SHAPE_IN_CODE, *key))

    def quoted(self, key: DatasetKey) -> tuple[str, ...]:
        """Names that differ from this one by letter case alone, unless code has this one too."""
        return self._ask(QUOTED, *key) or ()

    def seen(self, key: DatasetKey) -> tuple[ShapeColumn, ...]:
        """The columns that statements have shown an open dataset to have."""
        return self._ask(SEEN, *key) or ()

    def namesakes(self, key: DatasetKey) -> tuple[Namesake, ...]:
        """Declared datasets whose name ends with this one, or is an ending of it."""
        return self._ask(NAMESAKES, *key) or ()

    def matches(self, name: str, virtual: bool = False) -> tuple[Match, ...]:
        """The datasets that a name, as a person would type it, can mean.

        It means a virtual dataset only if it can mean nothing else, or with `virtual`.
        """
        return self._ask(MATCHES, NAMESPACE if virtual else "", name.lower()) or ()

    def spelt(self, name: str) -> tuple[Match, ...]:
        """The same, but with names that mean one dataset kept apart."""
        return self._ask(SPELT, "", name.lower()) or ()

    def homes(self, leaf: str) -> tuple[DatasetKey, ...]:
        """The datasets of any namespace with this last name part that code or a catalog defines."""
        return self._ask(HOMES, "", leaf.lower()) or ()

    def is_catalogued(self, key: DatasetKey) -> bool:
        """Whether a live catalog holds any relation in this key's database and schema."""
        return bool(self._ask(CATALOGUED, *container_of(key)))

    def live(self, key: DatasetKey) -> Live | None:
        return cast("Live | None", self._ask(LIVE, *key))

    def is_ephemeral(self, key: DatasetKey) -> bool:
        """Whether it is a dbt model that is only pasted into others, and so in no database."""
        return bool(self._ask(EPHEMERAL, *key))

    def successors(self, key: DatasetKey) -> tuple[Successor, ...]:
        """The other files of the asker's source that make or end it, if any of them ends it."""
        return self._ask(SUCCESSORS, *key) or ()

    def routines(self, leaf: str) -> tuple[Routine, ...]:
        """Other origins' procedures and functions with this last name part."""
        return self._ask(ROUTINES, "", leaf.lower()) or ()

    def has_kind(self, kind: str) -> bool:
        """Whether the space defines this type of node."""
        return bool(self._ask(KIND, "", kind))

    def rule_for(self, namespace: str) -> NamespaceRule | None:
        """What a person said that events from this namespace mean."""
        return cast("NamespaceRule | None", self._ask(RULE, "", namespace))

    def _ask(self, topic: str, namespace: str, name: str) -> Any:
        return self.ask(Question(topic, namespace, name))

    def ask(self, question: Question) -> Any:
        if question not in self.asked:
            self.asked[question] = self._answer(question) or None
        return self.asked[question]
