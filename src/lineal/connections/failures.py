"""Says why a system could not be read, and what to do about it."""

from enum import Enum

from lineal.connections.address import Address
from lineal.model.errors import LinealError

_LONGEST_CAUSE = 300
_PASSWORD_VARIABLES = {
    **dict.fromkeys(("postgresql", "postgres"), "PGPASSWORD"),
    **dict.fromkeys(("mysql", "mariadb"), "MYSQL_PWD"),
}


class Failure(Enum):
    """What happened to the address, and the next step."""

    SIGN_IN = (
        "refused the sign-in",
        "Check the user and password. In a URL a % is written %25. In lineal.yml, give the "
        "password as ${VARIABLE}.",
    )
    UNREACHABLE = "cannot be reached", "Check the host and port, and that the server is running."
    LOST = "broke off the connection", "Scan again once it is back."
    PRIVILEGE = "denied a privilege", "Grant this user what docs/databases.md lists."
    MISSING = "does not exist", "Check its name in the URL."
    OTHER = "could not be read", "Check the URL and the server's log."


def failed(address: Address, failure: Failure, cause: object, hint: str = "") -> LinealError:
    """Raise it `from None`: the driver's own error may hold a secret."""
    what, next_step = failure.value
    reason = " ".join(address.hide(str(cause)).split())[:_LONGEST_CAUSE].rstrip(".")
    message = f"{address.shown} {what}: {reason}."
    if failure is Failure.SIGN_IN and address.is_from_store:
        return LinealError(message, _password_not_kept(address))
    return LinealError(message, f"{hint or next_step} Nothing was removed.")


def _password_not_kept(address: Address) -> str:
    variable = _PASSWORD_VARIABLES.get(address.system)
    step = f"Set {variable}, or add" if variable else "Add"
    return f"A scan keeps no password. {step} the connection to lineal.yml under `connections:`."
