"""The parts of a URL and its options, checked."""

from urllib.parse import urlsplit

from lineal.connections.address import Address
from lineal.model.errors import LinealError
from lineal.model.truths import TRUTHS


def host_and_port(address: Address) -> tuple[str, int | None]:
    try:
        parts = urlsplit(f"//{address.authority}")
        if parts.hostname:
            return parts.hostname, parts.port
    except ValueError:
        pass
    hint = f"Write it as {address.scheme}://user:password@host:port, with a number for the port."
    raise LinealError(f"{address.shown} has no valid host and port.", hint)


def web_protocol(address: Address) -> str:
    """What follows the `+` of a scheme such as `tableau+http`."""
    protocol = address.scheme.partition("+")[2] or "https"
    if protocol not in ("http", "https"):
        hint = f"Write it as {address.system}+https://host."
        raise LinealError(f"{address.shown} names no web protocol.", hint)
    return protocol


def password_of(address: Address) -> str:
    return address.password or str(address.options.get("password") or "")


def authority(host: str, port: int | str) -> str:
    return f"[{host}]:{port}" if ":" in host else f"{host}:{port}"


def switch(address: Address, name: str, default: bool) -> bool:
    given = str(address.options.get(name, default)).lower()
    if given not in TRUTHS:
        message = f"The option `{name}` of {address.shown} is {given!r}."
        raise LinealError(message, "Give true or false.")
    return TRUTHS[given]


def listed(address: Address, name: str) -> list[str]:
    """From a list in lineal.yml, or from names with commas between them."""
    given = address.options.get(name) or ()
    items = given if isinstance(given, list | tuple) else str(given).split(",")
    return [text for item in items if (text := str(item).strip())]


def whole_number(address: Address, name: str, default: int, most: int) -> int:
    given = str(address.options.get(name, default))
    if not given.isdecimal() or not 0 < int(given) <= most:
        message = f"The option `{name}` of {address.shown} is {given!r}."
        raise LinealError(message, f"Give a whole number from 1 to {most:,}.")
    return int(given)
