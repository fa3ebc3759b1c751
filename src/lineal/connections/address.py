"""Where a user's database or file system is. Its secrets stay in memory and out of messages."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import parse_qsl, quote, unquote, urlencode

from lineal.model.errors import LinealError

_MASK = "***"
_URL = re.compile(r"[a-zA-Z][\w+.-]*://|jdbc:\w+:")
# JDBC and ODBC put settings, the password too, after the host.
_SETTINGS = re.compile(r"[^/]*;[\w ]+=")
_SECRET_NAME = re.compile(
    r"pass|pwd|secret|token|credential|private|key|^sig|odbc_connect|authmechanismproperties", re.I
)
# A password that was not percent-encoded can hold any character, so it ends at the last `@`.
_PARTS = re.compile(
    r"(?P<scheme>[^:]+)://(?:(?P<user>[^:/?]*)(?::(?!\d+[/?][^@]*=)(?P<password>.*))?@)?"
    r"(?P<place>[^?]*)(?:\?(?P<query>.*))?",
    re.DOTALL,
)


def is_url(text: object) -> bool:
    return _URL.match(str(text)) is not None


@dataclass(frozen=True, slots=True)
class Address:
    """`place` is the host and path. `options` are the URL's parameters, then lineal.yml's.

    One that `is_from_store` has lost any secret that it was scanned with.
    """

    scheme: str
    place: str
    user: str = ""
    password: str = field(default="", repr=False)
    parameters: Mapping[str, str] = field(default_factory=dict, repr=False)
    options: Mapping[str, Any] = field(default_factory=dict, repr=False)
    is_from_store: bool = False

    @classmethod
    def of(cls, url: str, options: Mapping[str, Any] | None = None) -> "Address":
        parts = _PARTS.fullmatch(url.strip())
        if parts is None or _SETTINGS.match(parts["place"]):
            hint = (
                "Write it as scheme://user:password@host:port/database?option=value, with no jdbc:."
            )
            raise LinealError("A source's URL cannot be read.", hint)
        user, password = (unquote(parts[name] or "") for name in ("user", "password"))
        parameters = dict(parse_qsl(parts["query"] or ""))
        every = {**parameters, **(options or {})}
        return cls(parts["scheme"].lower(), parts["place"], user, password, parameters, every)

    @property
    def system(self) -> str:
        """The scheme without its driver: `postgresql` for `postgresql+psycopg`."""
        return self.scheme.partition("+")[0]

    @property
    def authority(self) -> str:
        """The host, and the port if it is given."""
        return self.place.partition("/")[0]

    @property
    def path(self) -> str:
        """Without the slash after the host."""
        return unquote(self.place.partition("/")[2])

    @property
    def url(self) -> str:
        """For a driver alone."""
        return self._written(self.password, self.parameters)

    @property
    def shown(self) -> str:
        return self._written("", {k: v for k, v in self.parameters.items() if not _is_secret(k)})

    def hide(self, text: str) -> str:
        """A driver's message can repeat what it was given."""
        for secret in sorted({self.password, *_secrets(self.options)} - {""}, key=len)[::-1]:
            for form in (secret, quote(secret, safe="")):
                text = text.replace(form, _MASK)
        return text

    def _written(self, password: str, parameters: Mapping[str, str]) -> str:
        account = quote(self.user, safe="") + (f":{quote(password, safe='')}" if password else "")
        query = f"?{urlencode(parameters, safe='/:')}" if parameters else ""
        return f"{self.scheme}://{account}{'@' if account else ''}{self.place}{query}"


def _is_secret(name: str) -> bool:
    return _SECRET_NAME.search(name) is not None


def _secrets(options: Mapping[str, Any]) -> Iterator[str]:
    for name, value in options.items():
        if isinstance(value, Mapping):
            yield from _secrets(value)
        elif _is_secret(name) and isinstance(value, str):
            yield value
