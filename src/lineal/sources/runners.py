"""How lineal.yml says that jobs are run."""

import re
from typing import Annotated, Literal

from msgspec import Meta, Struct

NAME, FILE = "{name}", "{file}"
_PLACEHOLDER = re.compile(r"(?<!\$)\{(name|file)\}")
_Seconds = Annotated[float, Meta(gt=0)]


class _Runner(Struct, frozen=True, forbid_unknown_fields=True, kw_only=True, tag_field="type"):
    """`jobs` are patterns for a job's name or file. With none it takes all that it can run."""

    name: str = ""
    jobs: tuple[str, ...] = ()


class Dbt(_Runner, frozen=True, kw_only=True, tag="dbt"):
    project: str = "."
    program: str = "dbt"
    target: str = ""
    arguments: tuple[str, ...] = ()
    environment: dict[str, str] = {}
    timeout: _Seconds | None = None

    def __post_init__(self) -> None:
        options = {argument.partition("=")[0] for argument in self.arguments}
        if taken := options & {"-s", "--select", "-m", "--model", "--models", "--selector"}:
            raise ValueError(f"Lineal selects the models, so `arguments` cannot hold {min(taken)}")


class Airflow(_Runner, frozen=True, kw_only=True, tag="airflow"):
    url: str
    version: Literal[2, 3] = 3
    username: str = ""
    password: str = ""
    token: str = ""
    namespace: str = ""
    tasks: Literal["clear", "trigger"] = "clear"
    poll: _Seconds = 5
    timeout: _Seconds = 3600
    sends_events: bool = True


class Command(_Runner, frozen=True, kw_only=True, tag="command"):
    command: Annotated[tuple[str, ...], Meta(min_length=1)]
    folder: str = "."
    environment: dict[str, str] = {}
    timeout: _Seconds | None = None
    sends_events: bool = False

    def __post_init__(self) -> None:
        for place, argument in enumerate(self.command):
            if _PLACEHOLDER.search(argument) and (place == 0 or argument not in (NAME, FILE)):
                raise ValueError(f"{NAME} and {FILE} must be whole arguments, after the program")


class Skip(_Runner, frozen=True, kw_only=True, tag="skip"):
    """Jobs that a rerun may leave out."""

    reason: str = ""

    def __post_init__(self) -> None:
        if not self.jobs:
            raise ValueError("A runner of the type `skip` needs `jobs`")


Runner = Dbt | Airflow | Command | Skip
