"""The tables that changed files drop or empty, wherever those are defined."""

import re
from collections.abc import Collection, Iterator, Set

from lineal.changes.sides import Side, Whereabouts
from lineal.changes.texts import texts_of
from lineal.model.names import DatasetKey, OriginId
from lineal.model.numbering import runs_before
from lineal.sql.endings import endings
from lineal.sql.statements.lifecycle import schemas_of

_ALTERS = re.compile(r"\b(?:drop|alter|rename|sp_rename|truncate|delete)\b", re.IGNORECASE)


class Migrations:
    def __init__(
        self,
        before: Side,
        after: Side,
        changed: Set[OriginId],
        about: Collection[DatasetKey] | None,
    ) -> None:
        self._before = before
        self._after = after
        self._changed = changed
        origins = sorted(changed) if before.snapshot.revision else []
        self.origins = [origin for origin in origins if self._alters(origin, about)]

    def _alters(self, origin: OriginId, about: Collection[DatasetKey] | None) -> bool:
        definitions = (side.definition(origin) for side in (self._before, self._after))
        texts = (texts_of(each) for each in definitions if each and each.reader == "sql")
        text = "\n".join(sql for each in texts for sql in each.values()).lower()
        is_about = about is None or any(key.leaf.lower() in text for key in about)
        return is_about and bool(_ALTERS.search(text))

    def emptied(self) -> set[DatasetKey]:
        """A TRUNCATE leaves nothing in the graph, so each side is told who does it."""
        for side in (self._before, self._after):
            for origin in self.origins:
                for key, logic in side.studied(origin).logic.items():
                    if any(words[0] in ("TRUNCATE", "DELETE") for words in logic.words):
                        side.truncators.setdefault(key, []).append(origin)
        return {*self._before.truncators, *self._after.truncators}

    def dropped(self) -> dict[DatasetKey, Whereabouts]:
        earlier = dict(self._drops(self._before))
        new = {key: where for key, where in self._drops(self._after) if key not in earlier}
        return {key: where for key, where in new.items() if not self._is_made_again(key, where)}

    def _drops(self, side: Side) -> Iterator[tuple[DatasetKey, Whereabouts]]:
        for origin in self.origins:
            for session in side.studied(origin).sessions[-1:]:
                for name, fate, at in endings(session):
                    if fate in ("dropped", "renamed"):
                        yield (
                            side.key_of(name.key),
                            Whereabouts(origin, *session.evidence.place(at)[:2]),
                        )
                for note, where in side.ddl(origin):
                    for key in side.snapshot.datasets() if note.action == "drop-schema" else ():
                        if note.table.name in schemas_of(key, session) and self._before.dataset(
                            key
                        ):
                            yield side.key_of(key), where

    def _is_made_again(self, key: DatasetKey, drop: Whereabouts) -> bool:
        """By a later file or, where files have no order, by one that is part of the change."""
        was = self._before.dataset(key)
        return bool(was and "dropped" in was.attributes) or any(
            runs_before(drop.file, claim.file)
            or (origin in self._changed and not runs_before(claim.file, drop.file))
            for origin, claim in self._after.claims(key)
            if claim.authority or claim.fate == "restored"
        )
