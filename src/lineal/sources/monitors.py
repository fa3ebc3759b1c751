"""What lineal.yml says of alerts."""

from msgspec import Struct

from lineal.model.alerts import AlertKind, several


class Route(Struct, frozen=True, forbid_unknown_fields=True, kw_only=True):
    """With neither `owners` nor `kinds`, it takes every alert."""

    to: tuple[str, ...] | str
    owners: tuple[str, ...] | str = ()
    kinds: tuple[AlertKind, ...] | AlertKind = ()


class Watch(Struct, frozen=True, forbid_unknown_fields=True, kw_only=True):
    name: str
    tell: tuple[str, ...] | str = ()


class Alerts(Struct, frozen=True, forbid_unknown_fields=True, kw_only=True):
    schedule: str = ""
    channels: dict[str, str] = {}
    default: tuple[str, ...] | str = ()
    mail: str = ""
    routes: tuple[Route, ...] = ()
    watch: tuple[Watch | str, ...] = ()

    def __post_init__(self) -> None:
        if any("://" in name for name in self.channels):
            raise ValueError("A channel is written as `NAME: URL`")
        routed = (name for route in self.routes for name in several(route.to))
        for name in (*several(self.default), *routed, *filter(None, [self.mail])):
            if name not in self.channels:
                shown = "a URL" if "://" in name else repr(name)
                raise ValueError(f"Expected the name of one of `channels`, got {shown}")
