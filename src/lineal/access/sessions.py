"""Signs in those whom a provider vouches for, and signs them out."""

from collections.abc import Callable

from lineal.access.admin import LONGEST_NAME
from lineal.access.callers import Caller, digest_of
from lineal.access.deeds import Actor, Deed
from lineal.access.tokens import NewToken, issue
from lineal.model.people import Identity, User
from lineal.store.people import Directory

# Puts a deed in a space's audit log.
Record = Callable[[str, Actor, Deed], None]
_MOST_SESSIONS = 20
_MARK_LENGTH = 10


def user_for(directory: Directory, identity: Identity, name: str, is_proven: bool) -> User:
    """Only issuer and subject find an account. A name that is taken or unproven gets a mark."""
    if known := directory.user_known_as(identity.issuer, identity.subject):
        return known
    name = "".join(filter(str.isprintable, name)).strip()[: LONGEST_NAME - 2 * _MARK_LENGTH]
    mark, wanted = f"{identity.issuer} {identity.subject}", name
    is_marked = not (is_proven and name)
    while is_marked or directory.has_name_like(wanted):
        mark, is_marked = digest_of(mark), False
        wanted = f"{name}~{mark[:_MARK_LENGTH]}"
    return User(wanted, (), {})


def sign_in(
    directory: Directory, before: User, identity: Identity, expires: int, record: Record
) -> NewToken | None:
    """What their groups give replaces what they gave. Without any role there is no session."""
    user = before._replace(identity=identity)
    directory.save_user(user)
    session = _new_session(directory, user, identity.signed_in, expires) if user.roles else None
    actor = Actor(user.name, "authenticated", session.id if session else "")
    for space in sorted({*before.roles, *user.roles}):
        role, earlier = user.roles.get(space), before.roles.get(space)
        details: dict[str, object] = {"role": role, "teams": user.teams}
        details |= {} if role == earlier else {"role_before": earlier}
        record(space, actor, Deed("sign_in", user.name, details))
    return session


def sign_out(directory: Directory, caller: Caller, record: Record) -> None:
    if caller.token and caller.user:
        directory.remove_token(caller.token.id)
        for space in sorted(caller.user.roles):
            record(space, caller.actor, Deed("sign_out", caller.name))


def _new_session(directory: Directory, user: User, now: int, expires: int) -> NewToken:
    """It sets no bound of its own: the user's roles do."""
    directory.remove_expired(now)
    own = [t for t in directory.tokens() if (t.kind, t.user_name) == ("session", user.name)]
    for oldest in own[: 1 - _MOST_SESSIONS]:
        directory.remove_token(oldest.id)
    return issue(directory, "session", user.name, "admin", "", expires)
