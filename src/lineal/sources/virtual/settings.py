"""The `virtual:` section of lineal.yml."""

from typing import Annotated

from msgspec import Meta, Struct


class Limits(Struct, frozen=True, forbid_unknown_fields=True):
    """For one query: `timeout` in seconds, `memory` and `disk` in megabytes.

    `queries` is how many run at once.
    """

    timeout: Annotated[float, Meta(gt=0)] = 300
    memory: Annotated[int, Meta(ge=64)] = 2048
    disk: Annotated[int, Meta(ge=1)] = 10240
    queries: Annotated[int, Meta(ge=1)] = 8
