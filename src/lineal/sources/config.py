"""lineal.yml: a project's sources, their defaults, and its curation."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from urllib.parse import quote

from msgspec import Struct, structs

from lineal.connections.address import Address, is_url
from lineal.model.errors import ForbiddenError, LinealError
from lineal.model.queries import Membership
from lineal.model.sources import SourceSettings
from lineal.model.tags import TagRule
from lineal.sources.curated import (
    CuratedDataset,
    CuratedLink,
    CuratedMerge,
    CuratedNamespace,
    CuratedType,
)
from lineal.sources.curated_models import VERBATIM, CuratedFeatureSet, CuratedModel
from lineal.sources.gates import Gate
from lineal.sources.monitors import Alerts
from lineal.sources.profiling import Profiling
from lineal.sources.retention import Retention
from lineal.sources.runners import Runner
from lineal.sources.server_settings import Oidc, Serving
from lineal.sources.slas import Sla
from lineal.sources.text_files import read_text
from lineal.sources.virtual.settings import Limits
from lineal.sources.yaml_files import Document

CONFIG_NAME = "lineal.yml"
_VARIABLE = re.compile(r"\$\{(\w+)\}")
_is_withheld = ContextVar("is_withheld", default=False)


class Connection(Struct, frozen=True, forbid_unknown_fields=True):
    url: str
    options: dict[str, Any] = {}
    writable: bool = False


class SourceEntry(SourceSettings, frozen=True, kw_only=True):
    path: str = ""
    url: str = ""
    connection: str = ""
    options: dict[str, Any] = {}
    name: str = ""
    schedule: str = ""

    def __post_init__(self) -> None:
        if [self.path, self.url, self.connection].count("") != 2:
            raise ValueError("A source needs one of `path`, `url` and `connection`")

    @property
    def is_live(self) -> bool:
        return not self.path or is_url(self.path)


class Config(SourceSettings, frozen=True, kw_only=True):
    project: str = ""
    connections: dict[str, Connection | str] = {}
    teams: dict[str, tuple[str, ...]] = {}
    pipelines: dict[str, tuple[str, ...]] = {}
    sources: tuple[SourceEntry | str, ...] = ()
    types: tuple[CuratedType, ...] = ()
    datasets: tuple[CuratedDataset, ...] = ()
    links: tuple[CuratedLink, ...] = ()
    merges: tuple[CuratedMerge, ...] = ()
    namespaces: tuple[CuratedNamespace, ...] = ()
    feature_sets: tuple[CuratedFeatureSet, ...] = ()
    models: tuple[CuratedModel, ...] = ()
    diff: Gate = Gate()
    profiles: Profiling = Profiling()
    slas: tuple[Sla, ...] = ()
    tag_rules: tuple[TagRule, ...] = ()
    alerts: Alerts = Alerts()
    retention: Retention = Retention()
    runners: tuple[Runner, ...] = ()
    virtual: Limits = Limits()
    server: Serving = Serving()
    oidc: Oidc = Oidc()


@dataclass(frozen=True, slots=True)
class Project:
    root: Path
    config: Config = field(default_factory=Config)

    @property
    def config_file(self) -> Path:
        return self.root / CONFIG_NAME

    @property
    def is_marked(self) -> bool:
        """Whether its root is more than the folder that the user happens to be in."""
        return self.config_file.is_file() or (self.root / ".git").exists()

    @property
    def every_entry(self) -> list[SourceEntry]:
        return [
            self._entry(each) if isinstance(each, str) else each for each in self.config.sources
        ]

    def _entry(self, text: str) -> SourceEntry:
        if text in self.config.connections:
            return SourceEntry(connection=text)
        whole = _VARIABLE.fullmatch(text)
        is_live = is_url(os.environ.get(whole[1]) if whole else text)
        return SourceEntry(url=text) if is_live else SourceEntry(path=text)

    @property
    def entries(self) -> list[SourceEntry]:
        """Those that are files or folders."""
        return [entry for entry in self.every_entry if not entry.is_live]

    def address_of(self, entry: SourceEntry) -> Address:
        given = self.config.connections.get(entry.connection, entry.url or entry.path)
        if not given:
            message = f"{CONFIG_NAME} has no connection named {entry.connection!r}."
            raise LinealError(message, "Add it under `connections:`.")
        connection = Connection(given) if isinstance(given, str) else given
        options = _expanded_options(connection.options | entry.options)
        return Address.of(_expanded_url(connection.url), options)

    def channel_url(self, name: str) -> str:
        return _expanded_url(self.config.alerts.channels[name])

    @property
    def memberships(self) -> list[Membership]:
        kinds = {"team": self.config.teams, "pipeline": self.config.pipelines}
        return [
            Membership(kind, name, member)
            for kind, groups in kinds.items()
            for name, members in groups.items()
            for member in dict.fromkeys(members)
        ]

    def path_of(self, entry: SourceEntry) -> Path:
        return absolute(self.root / Path(expanded(entry.path)).expanduser())

    def relative(self, path: Path) -> str:
        return (path.relative_to(self.root) if path.is_relative_to(self.root) else path).as_posix()

    def source_name(self, name: str) -> str:
        """`project:` keeps apart two projects that share a store and both have, say, `sql/`."""
        return f"{self.config.project}:{name}" if self.config.project else name

    def settings(self, entry: SourceEntry | None) -> SourceSettings:
        settings = (entry or SourceSettings()).over(self.config)
        names = ("namespace", "database", "schema")
        return structs.replace(settings, **{n: expanded(getattr(settings, n)) for n in names})


def absolute(path: Path) -> Path:
    """Without following links, so that a linked folder keeps the name it has in the project."""
    return Path(os.path.abspath(path))  # noqa: PTH100


def config_folder(start: Path) -> Path | None:
    """That of the nearest lineal.yml at or above a path."""
    return next((p for p in (start, *start.parents) if (p / CONFIG_NAME).is_file()), None)


def find_project(start: Path) -> Project | None:
    root = config_folder(start)
    if root is None:
        return None
    file = root / CONFIG_NAME
    return Project(root, Document(read_text(file), str(file), VERBATIM).typed(Config))


@contextmanager
def project_withheld(is_withheld: bool) -> Iterator[None]:
    """A server's lineal.yml leads to its own space's data, secrets, channels and programs."""
    before = _is_withheld.set(is_withheld)
    try:
        yield
    finally:
        _is_withheld.reset(before)


def working_project() -> Project:
    """Without a lineal.yml, paths count from the repository's root or the working folder."""
    here = Path.cwd()
    if _is_withheld.get() and config_folder(here):
        hint = "Run it beside your own project, or have this space listed under `server.spaces`."
        raise ForbiddenError(f"The server's {CONFIG_NAME} is not for this space.", hint)
    repository = next((p for p in (here, *here.parents) if (p / ".git").exists()), here)
    return find_project(here) or Project(repository)


def _expanded_url(url: str) -> str:
    """A variable in the user or password may hold any character."""
    account, at, rest = url.rpartition("@")
    scheme, separator, account = account.partition("://")
    account = _VARIABLE.sub(lambda match: quote(expanded(match[0]), safe=""), account)
    return f"{expanded(scheme)}{separator}{account}{at}{expanded(rest)}"


def _expanded_options(value: Any) -> Any:
    if isinstance(value, dict):
        return {name: _expanded_options(each) for name, each in value.items()}
    return expanded(value) if isinstance(value, str) else value


def expanded(text: str) -> str:
    def value(match: re.Match[str]) -> str:
        if match[1] not in os.environ:
            raise LinealError(f"{CONFIG_NAME} uses {match[0]}, which is not set.", "Export it.")
        return os.environ[match[1]]

    return _VARIABLE.sub(value, text)
