"""From a store's location to its backend."""

from __future__ import annotations

import re
from pathlib import Path

from lineal.model.errors import LinealError
from lineal.store.backends.base import Backend
from lineal.store.backends.postgres import Postgres
from lineal.store.backends.sqlite import Sqlite

# A URL without its two slashes or its scheme, or libpq's keywords.
_MEANT_AS_ADDRESS = re.compile(
    r"(postgres(ql)?(\+\w+)?|https?)(:|//)|[^/]*(:\d+(/|$)|:[^/]*@)|(host|dbname|user|service)="
)


def backend_for(location: str, name: str) -> Backend:
    scheme, is_url, _ = location.partition("://")
    if not is_url:
        if _MEANT_AS_ADDRESS.match(location) and not Path(location).is_dir():
            hint = "Begin it with postgresql:// or http://, or with ./ if it is a folder."
            raise LinealError("The store's name looks like an address, but is no URL.", hint)
        return Sqlite(Path(location).expanduser(), name)
    if scheme.partition("+")[0] in ("postgresql", "postgres"):
        return Postgres(location, name)
    hint = "Give a folder, a postgresql:// URL, or a Lineal server's http(s):// URL."
    raise LinealError(f"A store cannot be a {scheme}:// URL.", hint)
