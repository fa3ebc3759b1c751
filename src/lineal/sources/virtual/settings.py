"""The `virtual:` section of lineal.yml."""

from typing import Annotated

from msgspec import Meta, Struct


class Limits(Struct, frozen=True, forbid_unknown_fields=True):
    """For one query: `timeout` in seconds, and `memory` in megabytes."""

    timeout: Annotated[float, Meta(gt=0)] = 300
    memory: Annotated[int, Meta(ge=64)] = 2048
