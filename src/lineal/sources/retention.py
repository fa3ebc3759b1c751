"""What lineal.yml says of how long history is kept."""

import re

from msgspec import Struct, structs

# Without minutes, since `6m` would be taken for months.
AGE = re.compile(r"\d{1,5}\s*[hdw]")


class Retention(Struct, frozen=True, forbid_unknown_fields=True, kw_only=True):
    """What has no age is kept for good."""

    runs: str = ""
    events: str = ""
    queries: str = ""
    profiles: str = ""

    def __post_init__(self) -> None:
        for kind, age in self.ages.items():
            if not AGE.fullmatch(age):
                raise ValueError(f"`{kind}` needs an age in hours, days or weeks, such as 90d")

    @property
    def ages(self) -> dict[str, str]:
        return {kind: age for kind, age in structs.asdict(self).items() if age}
