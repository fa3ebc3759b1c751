"""Every origin's offer, indexed to answer the questions of the others."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from hashlib import blake2b
from typing import Any

import msgspec

from lineal.model.datasets import Dataset
from lineal.model.facts import Offer, OriginId, Question
from lineal.model.names import DatasetKey, leaf_of
from lineal.schemas import lookups, shapes, subjects, view
from lineal.schemas.archive import Archive
from lineal.schemas.claims import Claims, gives_shape
from lineal.schemas.extras import Containers, Extras
from lineal.schemas.live import container_of
from lineal.schemas.stars import Stars

# With more tables of one name, the rest of a text must say which of them it may mean.
_MOST_NAMESAKES = 8


def digest(answer: Any) -> str:
    return blake2b(msgspec.json.encode(answer), digest_size=8).hexdigest() if answer else ""


class Catalog:
    def __init__(
        self, stored: Iterable[tuple[OriginId, Offer]] = (), archive: Archive | None = None
    ) -> None:
        """Earlier offers come all at once as `stored`, or from an `archive` as they are needed."""
        self._archive = archive
        self._offers = dict(stored)
        self._claims = Claims(archive)
        self._stars = Stars(self._claims)
        self._extras = Extras(archive)
        self._containers = Containers(archive)
        self._remembered: dict[str, dict[Question, Any]] = defaultdict(dict)
        self._changed: set[str] = set()
        self._changed_keys: set[DatasetKey] = set()
        for origin, offer in self._offers.items():
            self._extras.replace(origin, Offer(), offer)
            for claim in _by_key(offer).values():
                self._claims.add(origin, claim)
                self._containers.count(claim, 1)

    def offer_of(self, origin: OriginId) -> Offer:
        self.expect([origin])
        return self._offers[origin]

    def expect(self, origins: Iterable[OriginId]) -> None:
        """Reading for many at once is cheaper than for each as it is put."""
        wanted = [origin for origin in origins if origin not in self._offers]
        stored = self._archive.offers(wanted) if self._archive and wanted else {}
        self._offers.update((origin, stored.get(origin, Offer())) for origin in wanted)
        self._claims.read_names(c.key.name for offer in stored.values() for c in offer.datasets)

    def put(self, origin: OriginId, offer: Offer) -> None:
        before = self.offer_of(origin)
        self._offers[origin] = offer
        self._changed.update(self._extras.replace(origin, before, offer))
        old, new = _by_key(before), _by_key(offer)
        self._claims.read_names(key.name for key in new)
        for key, claim in old.items():
            if new.get(key) != claim:
                family = self._claims.relatives(key)
                self._note(claim, family, self._claims.withdraw(origin, claim))
                self._changed.update(self._containers.count(claim, -1))
        for key, claim in new.items():
            if old.get(key) != claim:
                relinks = self._claims.add(origin, claim)
                self._note(claim, self._claims.relatives(key), relinks)
                self._changed.update(self._containers.count(claim, 1))

    def _note(self, claim: Dataset, family: Collection[DatasetKey], relinks: bool) -> None:
        """A mere use changes no shape, unless it makes or undoes a link between names."""
        for key in family:
            self._stars.note(key)
        # Another of these may have become, or ceased to be, the one that defines the dataset.
        claims = [claim, *(each for key in family for each in self._claims.shaping(key).values())]
        aliases = (alias for each in claims for alias in each.aliases)
        self._changed_keys.update(family, *(each.passes for each in claims))
        names = {key.name for key in family}
        endings = {ending for name in names for ending in subjects.endings(name)}
        self._changed.update(map(subjects.claims_ending, (*endings, *map(leaf_of, aliases))))
        if relinks or gives_shape(claim):
            for subject in (*map(subjects.shape_of, names), *map(subjects.shapes_ending, endings)):
                self._changed.add(subject)
                self._remembered.pop(subject, None)

    def take_changes(self) -> set[str]:
        """The subjects that have changed since the last call, but for what is seen."""
        changed, self._changed = self._changed, set()
        return changed

    def take_changes_seen(self) -> set[str]:
        """The rest, which costs a walk over whole chains of stars."""
        keys, self._changed_keys = self._changed_keys, set()
        return {subjects.seen_on(key.name) for key in (*keys, *self._stars.around(keys))}

    def answer(self, question: Question, asker: OriginId) -> Any:
        if question.topic not in (view.SHAPE, view.HOMES):
            return self._answer(question, asker)
        known = self._remembered[subjects.of_question(question)[0]]
        if question not in known:
            known[question] = self._answer(question, asker)
        return known[question]

    def _answer(self, question: Question, asker: OriginId) -> Any:
        topic, namespace, name = question
        key, claims = DatasetKey(namespace, name), self._claims
        match topic:
            case view.SHAPE:
                return shapes.shape(key, claims.on_dataset(key))
            case view.SHAPE_ELSEWHERE:
                return shapes.shape(key, claims.on_dataset(key, without=asker))
            case view.SHAPE_IN_CODE:
                return shapes.shape(key, [c for c in claims.on_dataset(key) if not c.reported_as])
            case view.LIVE:
                return shapes.live(claims.on_dataset(key))
            case view.EPHEMERAL:
                stated = (claim.attributes.get("materialized") for claim in claims.on_dataset(key))
                return "ephemeral" in stated
            case view.SUCCESSORS:
                return shapes.successors(claims.shaping(key), asker)
            case view.SEEN:
                return self._stars.seen(key)
            case view.CATALOGUED:
                return self._containers.holds(key)
            case view.HOMES:
                return lookups.homes(claims, name)
            case view.QUOTED:
                return lookups.quoted(claims, key)
            case view.NAMESAKES:
                return tuple(lookups.namesakes(claims, key, asker))
            case view.MATCHES:
                return lookups.matches(claims, name, asker, claims.members, not namespace)
            case view.SPELT:
                return lookups.matches(claims, name, asker, lambda each: [each])
            case view.RULE:
                return next((r for r in self._extras.on(subjects.RULES) if r.source == name), None)
        (subject,) = subjects.of_question(question)
        if topic == view.KIND:
            return bool(self._extras.on(subject))
        return self._extras.on(subject, without=asker)

    def extract(
        self, leaves: Iterable[str], also: Iterable[Question], asker: OriginId
    ) -> dict[Question, Any]:
        """Answers to the likely questions, for an origin that is resolved in another process."""
        words, questions = set(leaves), set(also)
        self._claims.read_terms(map(subjects.claims_ending, words))
        questions.update(Question(view.RULE, "", r.source) for r in self._extras.on(subjects.RULES))
        questions.update(Question(view.ROUTINES, "", w) for w in self._extras.routines_among(words))
        questions.update(Question(view.CATALOGUED, *c) for c in self._containers.among(words))
        for word in words:
            if keys := self._claims.ending(word):
                if len(keys) <= _MOST_NAMESAKES:
                    questions.add(Question(view.HOMES, "", word))
                for key in self._meant(word, words):
                    questions.update(self._likely(key, asker))
        return {question: self.answer(question, asker) for question in questions}

    def _meant(self, ending: str, words: Collection[str]) -> list[DatasetKey]:
        if len(keys := self._claims.ending(ending)) <= _MOST_NAMESAKES:
            return [*keys]
        longer = (key for word in words for key in self._meant(f"{word}.{ending}", words))
        return [*self._claims.called(ending), *longer]

    def _likely(self, key: DatasetKey, asker: OriginId) -> Iterator[Question]:
        topics = [view.SHAPE]
        shape = self.answer(Question(view.SHAPE, *key), asker)
        if shape is None or shape.open:
            topics += view.SEEN, view.NAMESAKES
        if shapes.successors(self._claims.shaping(key), asker):
            topics.append(view.SUCCESSORS)
        if self._archive or self._containers:
            topics += view.LIVE, view.EPHEMERAL
            yield Question(view.CATALOGUED, *container_of(key))
        yield from (Question(topic, *key) for topic in topics)


def _by_key(offer: Offer) -> dict[DatasetKey, Dataset]:
    return {claim.key: claim for claim in offer.datasets}
