"""What lineal.yml says of profiles."""

from msgspec import Struct


class Profiling(Struct, frozen=True, forbid_unknown_fields=True, kw_only=True):
    schedule: str = ""
