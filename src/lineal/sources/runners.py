"""How lineal.yml says that jobs are run."""

from msgspec import Struct


class Runner(Struct, frozen=True, forbid_unknown_fields=True, kw_only=True):
    name: str = ""
