"""The base of what people write in YAML, where an unknown key is a mistake."""

from msgspec import Struct


class Strict(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True, kw_only=True):
    pass
