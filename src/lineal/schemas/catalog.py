"""Every origin's offer, indexed to answer the questions of the others."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from hashlib import blake2b
from typing import Any

import msgspec

from lineal.model.datasets import FEATURES, Authority, Dataset, declared_columns, defining
from lineal.model.facts import Needs, Offer, OriginId, Question
from lineal.model.jobs import Routine
from lineal.model.names import DEFAULT_NAMESPACE, DatasetKey, best_matches, leaf_of
from lineal.model.namespaces import NamespaceRule
from lineal.schemas import view
from lineal.schemas.first_uses import FirstUses
from lineal.schemas.kinship import Kinship
from lineal.schemas.live import Containers, container_of
from lineal.schemas.view import Live, Match, Namesake, Shape, ShapeColumn, Successor

_Claims = dict[DatasetKey, dict[OriginId, Dataset]]


def digest(answer: Any) -> str:
    return blake2b(msgspec.json.encode(answer), digest_size=8).hexdigest() if answer else ""


class Catalog:
    def __init__(self, stored: Iterable[tuple[OriginId, Offer]] = ()) -> None:
        self._offers: dict[OriginId, Offer] = {}
        self._claims: _Claims = {}
        # The claims that say more than that a dataset is used, which a busy table has few of.
        self._shaping: _Claims = defaultdict(dict)
        self._uses = FirstUses(self._claims)
        self._by_leaf: dict[str, set[DatasetKey]] = defaultdict(set)
        self._kinship = Kinship()
        self._containers = Containers()
        self._rules: dict[OriginId, tuple[NamespaceRule, ...]] = {}
        self._passed_to: dict[DatasetKey, set[DatasetKey]] = defaultdict(set)
        self._routines: dict[str, dict[OriginId, list[Routine]]] = defaultdict(dict)
        self._shapes: dict[str, dict[DatasetKey, Shape | None]] = defaultdict(dict)
        self._seen: dict[DatasetKey, tuple[ShapeColumn, ...]] = {}
        self._kinds: Counter[str] = Counter()
        self.changed_leaves: set[str] = set()
        # What is stored is no change, and a model with a path for each version has many relatives.
        self._is_loaded = False
        for origin, offer in stored:
            self.put(origin, offer)
        self.changed_leaves.clear()
        self._is_loaded = True

    def offer_of(self, origin: OriginId) -> Offer:
        return self._offers.get(origin, Offer())

    def put(self, origin: OriginId, offer: Offer) -> None:
        old = self._offers.get(origin)
        if old == offer:
            return
        self._seen.clear()
        self._offers[origin] = offer
        if old:
            self._withdraw(origin, old)
        if offer.namespace_rules:
            self._rules[origin] = offer.namespace_rules
            self.changed_leaves.update(leaf_of(rule.source) for rule in offer.namespace_rules)
        self._kinds.update(offer.kinds)
        self.changed_leaves.update(offer.kinds)
        for dataset in offer.datasets:
            key = dataset.key
            self._claims.setdefault(key, {})[origin] = dataset
            self._uses.add(origin, dataset)
            if _gives_shape(dataset):
                self._shaping[key][origin] = dataset
            self._kinship.add(dataset)
            self._count_live(dataset, 1)
            for leaf in self._touch(dataset):
                self._by_leaf[leaf].add(key)
            for passed in dataset.passes:
                self._passed_to[passed].add(key)
        for routine in offer.routines:
            self._routines[leaf_of(routine.name)].setdefault(origin, []).append(routine)
            self.changed_leaves.add(leaf_of(routine.name))

    def _withdraw(self, origin: OriginId, offer: Offer) -> None:
        self.changed_leaves.update(leaf_of(rule.source) for rule in self._rules.pop(origin, ()))
        self._kinds.subtract(offer.kinds)
        self.changed_leaves.update(offer.kinds)
        for dataset in offer.datasets:
            self._touch(dataset)
            self._kinship.withdraw(dataset)
            self._count_live(dataset, -1)
            claims = self._claims.get(dataset.key, {})
            claims.pop(origin, None)
            self._uses.withdraw(origin, dataset.key)
            self._shaping.get(dataset.key, {}).pop(origin, None)
            if not claims:
                self._claims.pop(dataset.key, None)
        for routine in offer.routines:
            self._routines[leaf_of(routine.name)].pop(origin, None)
            self.changed_leaves.add(leaf_of(routine.name))

    def _count_live(self, dataset: Dataset, change: int) -> None:
        if dataset.authority is Authority.LIVE_CATALOG:
            self.changed_leaves.update(self._containers.count(dataset.key, change))

    def _touch(self, dataset: Dataset) -> list[str]:
        leaves = [dataset.key.leaf, *map(leaf_of, dataset.aliases)]
        # A mere use changes no shape, unless it makes or undoes a link between namespaces.
        if _gives_shape(dataset) or self._by_leaf[leaves[0]] != {dataset.key}:
            self._shapes.pop(leaves[0], None)
        for relative in self._kinship.relatives(dataset.key) if self._is_loaded else ():
            if relative != dataset.key:
                self._shapes.pop(relative.leaf, None)
                self.changed_leaves.update((relative.leaf, *self._alias_leaves(relative)))
        self.changed_leaves.update(leaves)
        return leaves

    def _alias_leaves(self, key: DatasetKey) -> Iterator[str]:
        claims = self._shaping.get(key, {}).values()
        return (leaf_of(alias) for claim in claims for alias in claim.aliases)

    def answer(self, question: Question, asker: OriginId) -> Any:
        topic, namespace, name = question
        key = DatasetKey(namespace, name)
        if topic == view.SHAPE:
            cache = self._shapes[key.leaf]
            if key not in cache:
                cache[key] = _shape(key, self._claims_on(key, self._shaping))
            return cache[key]
        if topic == view.LIVE:
            return _live(self._claims_on(key, self._shaping)) if self._containers else None
        if topic == view.EPHEMERAL:
            claims = self._claims_on(key, self._shaping)
            return any(claim.attributes.get("materialized") == "ephemeral" for claim in claims)
        if topic == view.SUCCESSORS:
            return self._successors(key, asker)
        if topic == view.CATALOGUED:
            return self._containers.holds(key)
        if topic == view.HOMES:
            return self._homes(name)
        if topic == view.SHAPE_ELSEWHERE:
            return _shape(key, self._claims_on(key, self._shaping, without=asker))
        if topic == view.SHAPE_IN_CODE:
            claims = self._claims_on(key, self._shaping)
            return _shape(key, [claim for claim in claims if not claim.reported_as])
        if topic == view.QUOTED:
            return self._quoted(key)
        if topic == view.SEEN:
            return self._seen_columns(key)
        if topic == view.NAMESAKES:
            return tuple(self._namesakes(key, asker))
        if topic == view.MATCHES:
            return self._matches(name, asker, self._kinship.members)
        if topic == view.SPELT:
            return self._matches(name, asker, lambda each: [each])
        if topic == view.KIND:
            return self._kinds[name] > 0
        if topic == view.RULE:
            rules = (rule for origin in sorted(self._rules) for rule in self._rules[origin])
            return next((rule for rule in rules if rule.source == name), None)
        found = self._routines.get(name, {})
        return tuple(r for origin in sorted(found) if origin != asker for r in found[origin])

    def satisfies(self, needs: Needs, asker: OriginId) -> bool:
        return all(digest(self.answer(asked, asker)) == was for asked, was in needs.items())

    def extract(
        self, leaves: Iterable[str], also: Iterable[Question], asker: OriginId
    ) -> dict[Question, Any]:
        """Answers to the likely questions, for an origin that is resolved in another process."""
        questions = set(also)
        questions.update(Question(view.RULE, "", r.source) for o in self._rules.values() for r in o)
        for leaf in leaves:
            questions.add(Question(view.ROUTINES, "", leaf))
            if leaf in self._by_leaf:
                questions.add(Question(view.HOMES, "", leaf))
            if self._containers:
                questions.update(self._about_live(leaf))
            for key in self._by_leaf.get(leaf, ()):
                shape = self.answer(Question(view.SHAPE, *key), asker)
                questions.add(Question(view.SHAPE, *key))
                if self._successors(key, asker):
                    questions.add(Question(view.SUCCESSORS, *key))
                if shape is None or shape.open:
                    questions.add(Question(view.SEEN, *key))
                    questions.add(Question(view.NAMESAKES, key.namespace, leaf))
        return {question: self.answer(question, asker) for question in questions}

    def _about_live(self, leaf: str) -> Iterator[Question]:
        yield from (Question(view.CATALOGUED, *each) for each in self._containers.named(leaf))
        for key in self._by_leaf.get(leaf, ()):
            yield Question(view.LIVE, *key)
            yield Question(view.EPHEMERAL, *key)
            yield Question(view.CATALOGUED, *container_of(key))

    def _successors(self, key: DatasetKey, asker: OriginId) -> tuple[Successor, ...]:
        claims = self._shaping.get(key, {})
        if len(claims) < 2 and asker in claims:
            return ()
        found = [
            Successor(claim.file, claim.fate, claim.derived)
            for origin, claim in claims.items()
            if origin != asker and origin.source == asker.source and (claim.fate or claim.authority)
        ]
        return tuple(sorted(found)) if any(each.fate for each in found) else ()

    def _homes(self, leaf: str) -> tuple[DatasetKey, ...]:
        defined = (
            key
            for key in self._by_leaf.get(leaf, ())
            for claim in self._shaping.get(key, {}).values()
            if claim.authority >= Authority.SAVED_CATALOG and "dropped" not in claim.attributes
        )
        return tuple(sorted({self._kinship.members(k)[0] for k in defined if k.leaf == leaf}))

    def _claims_on(
        self, key: DatasetKey, among: _Claims, without: OriginId | None = None
    ) -> list[Dataset]:
        return _claims_of(self._kinship.members(key), among, without)

    def _quoted(self, key: DatasetKey) -> tuple[str, ...]:
        found = {
            each.name
            for each in self._by_leaf.get(key.leaf, ())
            if each.namespace in (key.namespace, DEFAULT_NAMESPACE)
            and each.name.lower() == key.name.lower()
            and any(
                claim.authority >= Authority.SAVED_CATALOG if each == key else not claim.ties
                for claim in (self._shaping if each == key else self._claims).get(each, {}).values()
            )
        }
        return () if key.name in found else tuple(sorted(found))

    def _seen_columns(self, key: DatasetKey) -> tuple[ShapeColumn, ...]:
        """Columns used on a dataset, or on one that hands it on by a star, either way."""
        if key not in self._seen:
            columns: dict[str, ShapeColumn] = {}
            for upstream in self._star_sources(key):
                for column in self._used_at_or_below(upstream):
                    columns.setdefault(column.key, column)
            self._seen[key] = tuple(columns.values())
        return self._seen[key]

    def _star_sources(self, key: DatasetKey) -> list[DatasetKey]:
        found = [key]
        for each in found:
            found += [passed for passed in self._passes(each) if passed not in found]
        return found

    def _passes(self, key: DatasetKey) -> tuple[DatasetKey, ...]:
        best = defining(self._claims_on(key, self._shaping))
        return best.passes if best and best.open else ()

    def _used_at_or_below(self, key: DatasetKey) -> Iterator[ShapeColumn]:
        queue: list[tuple[DatasetKey, frozenset[str]]] = [(key, frozenset())]
        visited = {key}
        for each, hidden in queue:
            claims = self._claims_on(each, self._shaping)
            hidden |= {column.key for column in declared_columns(claims)}
            for use in sorted(
                use for name in self._kinship.members(each) for use in self._uses.on(name)
            ):
                if use.key not in hidden:
                    yield ShapeColumn(use.key, use.name)
            for reader in sorted(self._passed_to.get(each, set()) - visited):
                if each in self._passes(reader):
                    visited.add(reader)
                    queue.append((reader, hidden))

    def _namesakes(self, leaf: DatasetKey, asker: OriginId) -> Iterator[Namesake]:
        for key in sorted(self._by_leaf.get(leaf.name, ())):
            claims = sorted(self._shaping.get(key, {}).items(), key=lambda pair: pair[0])
            declaring = [pair for pair in claims if pair[1].authority > Authority.REFERENCE]
            if declaring and key.namespace == leaf.namespace and key.leaf == leaf.name:
                same_source = any(origin.source == asker.source for origin, _ in declaring)
                yield Namesake(key, declaring[0][1].name, same_source)

    def _matches(
        self, name: str, asker: OriginId, members_of: Callable[[DatasetKey], list[DatasetKey]]
    ) -> tuple[Match, ...]:
        # Curation only refers to datasets, unless it adds one: that is what gives it authority.
        known: dict[DatasetKey, list[Dataset]] = {}
        features: dict[DatasetKey, tuple[str, ...]] = {}
        for key in sorted(self._by_leaf.get(leaf_of(name), ())):
            members = members_of(key)
            claims = _claims_of(members, self._claims, without=asker)
            features[members[0]] = tuple(f for c in claims for f in c.attributes.get(FEATURES, ()))
            claims = [c for c in claims if not c.curated or c.authority > Authority.REFERENCE]
            if claims:
                known[members[0]] = claims
        spellings = {
            key: [name for claim in claims for name in (claim.name, *claim.aliases)]
            for key, claims in known.items()
        }
        return tuple(
            _match(members_of(key), known[key])._replace(features=features[key])
            for key in best_matches(name, spellings)
        )


def _claims_of(keys: list[DatasetKey], among: _Claims, without: OriginId | None) -> list[Dataset]:
    found = [pair for key in keys for pair in among.get(key, {}).items()]
    found.sort(key=lambda pair: pair[0])
    return [claim for origin, claim in found if origin != without]


def _gives_shape(claim: Dataset) -> bool:
    return not claim.open or bool(claim.authority or claim.alterations or claim.fate)


def _shape(key: DatasetKey, claims: list[Dataset]) -> Shape | None:
    best = defining(claims)
    if best is None:
        return None
    columns = tuple(ShapeColumn(c.key, c.name, c.type) for c in declared_columns(claims))
    return Shape(best.name if best.key.name == key.name else "", columns, best.open, best.derived)


def _live(claims: list[Dataset]) -> Live | None:
    own = defining([claim for claim in claims if claim.authority is Authority.LIVE_CATALOG])
    if own is None:
        return None
    columns = tuple(ShapeColumn(c.key, c.name, c.type) for c in declared_columns([own]))
    changes = [change for claim in claims for change in claim.alterations]
    changes = [change for change in changes if change.action != "retype"]
    altered = {change.key for change in changes} | {c.column.key for c in changes if c.column}
    known = () if own.open else columns
    return Live(own.key, own.name, own.kind, known, own.feeds, tuple(sorted(altered)))


def _match(members: list[DatasetKey], claims: list[Dataset]) -> Match:
    every = [*declared_columns(claims), *(column for claim in claims for column in claim.columns)]
    columns = {column.key: ShapeColumn(column.key, column.name) for column in every}
    best = defining(claims) or claims[0]
    kinds = [claim.kind for claim in (best, *claims) if claim.kind]
    kind = "model" if "model" in kinds else next(iter(kinds), "")
    return Match(members[0], best.name, tuple(columns.values()), tuple(members), kind, best.open)
