"""What a script leaves of the tables that other files may define."""

from collections.abc import Iterator

from msgspec import structs

from lineal.model.datasets import Authority, Column, Dataset, Fate
from lineal.model.facts import Facts
from lineal.model.names import DatasetKey
from lineal.model.numbering import is_numbered
from lineal.sql.naming import FullName
from lineal.sql.session import Session


def endings(session: Session) -> Iterator[tuple[FullName, Fate, int]]:
    """Each with where it happens. A script's own work tables are no one else's concern."""
    tables = session.tables
    own = {table.key for table in tables.every if table.authority}
    for names, fate, at in tables.ended.values():
        known = (name for name in names if session.schemas.shape(name.key, elsewhere=True))
        name = next(known, names[0]) if len(names) > 1 else names[0]
        live = tables.live(name.key)
        if live is not None and (live.authority or live.renamed):
            yield name, "replaced" if live.authority else "restored", at
        elif name.key not in own and fate != "replaced":
            yield name, fate, at


def with_fates(facts: Facts, session: Session) -> Facts:
    """Only a numbered file says what becomes of another's table: others have no order."""
    place = session.evidence.place
    if not any(is_numbered(place(ending.at).file) for ending in session.tables.ended.values()):
        return facts
    claims = {claim.key: claim for claim in facts.datasets}
    for (key, name), fate, at in endings(session):
        file, line, *_ = place(at)
        if fate == "replaced" and key in claims:
            claims[key] = structs.replace(claims[key], fate=fate)
        elif session.schemas.shape(key, elsewhere=True):
            claim = claims.get(key) or Dataset(key, name)
            claims[key] = structs.replace(claim, fate=fate, file=file, line=line)
    claims |= {claim.key: claim for claim in _under_new_names(session, claims)}
    facts.datasets = list(claims.values())
    return facts


def _under_new_names(session: Session, claims: dict[DatasetKey, Dataset]) -> Iterator[Dataset]:
    for table in session.tables.every:
        if not (table.renamed and table.declared) or table.authority:
            continue
        file, line, *_ = session.evidence.place(table.at)
        claim = claims.get(table.key) or Dataset(table.key, table.name)
        claim = structs.replace(claim, file=file, line=line)
        if session.schemas.shape(table.key, elsewhere=True):
            yield structs.replace(claim, fate="restored")
        else:
            columns = tuple(Column(c.key, c.name, c.type) for c in table.columns)
            own = {"columns": columns, "open": table.open, "platform": session.rules.name}
            yield structs.replace(claim, kind="table", authority=Authority.CODE, **own)
