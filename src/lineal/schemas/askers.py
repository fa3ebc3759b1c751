"""Finds the origins whose questions a change gives other answers."""

from collections import defaultdict
from collections.abc import Collection, Container

from lineal.model.facts import Needs, OriginId, Question
from lineal.schemas import subjects
from lineal.schemas.archive import Archive
from lineal.schemas.catalog import Catalog, digest


class Askers:
    def __init__(
        self, catalog: Catalog, needs: dict[OriginId, Needs], archive: Archive | None
    ) -> None:
        self._catalog = catalog
        self._needs = needs
        self._archive = archive
        self._read: set[str] = set()
        self._by_subject: dict[str, set[tuple[OriginId, Question]]] = defaultdict(set)
        for origin, own in needs.items():
            self.keep(origin, own)

    def keep(self, origin: OriginId, needs: Needs) -> None:
        self._needs[origin] = needs
        for question in needs:
            for subject in subjects.of_question(question):
                self._by_subject[subject].add((origin, question))

    def is_outdated(self, origin: OriginId) -> bool:
        return any(self._differs(origin, question) for question in self._needs[origin])

    def outdated_by(self, changed: Collection[str], but: Container[OriginId]) -> set[OriginId]:
        self._read_askers(changed)
        found = set()
        for subject in changed:
            for origin, question in self._by_subject.get(subject, ()):
                if origin not in but and origin not in found and self._differs(origin, question):
                    found.add(origin)
        return found

    def _differs(self, origin: OriginId, question: Question) -> bool:
        was = self._needs[origin].get(question)
        return was is not None and was != digest(self._catalog.answer(question, origin))

    def _read_askers(self, about: Collection[str]) -> None:
        if self._archive and (wanted := set(about) - self._read):
            self._read |= wanted
            askers = self._archive.origins_under([*map(subjects.asked, wanted)])
            new = [origin for origin in askers if origin not in self._needs]
            for origin, needs in self._archive.needs(new).items():
                self.keep(origin, needs)
