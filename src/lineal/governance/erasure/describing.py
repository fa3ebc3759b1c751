"""What the plan says of each place."""

from collections.abc import Iterator, Mapping
from datetime import datetime

from lineal.governance.erasure.finding import Finder, Finders
from lineal.governance.erasure.holdings import ALL, Level
from lineal.governance.erasure.lineage import STILL, Feed
from lineal.governance.erasure.records import ErasurePlace, Holds, Relation
from lineal.governance.erasure.search import Search
from lineal.governance.erasure.storage import action_for, is_apart, is_model, storage_of
from lineal.graph.tags.carrying import tags_on
from lineal.graph.tags.spelling import is_personal
from lineal.model.names import DatasetKey
from lineal.model.phrases import some_of

_HOLDS: dict[Level, Holds] = {
    Level.CLEAR: "clear",
    Level.UNKNOWN: "unknown",
    Level.HASHED: "hashed",
}
_SOURCES_NAMED = 3


class Describer:
    def __init__(self, search: Search, finders: Finders) -> None:
        self._search, self._lineage, self._finders = search, search.lineage, finders
        self._ever, self._now = search.holdings, search.holdings_of(with_past=False)
        self.keys = [key for key in search.reach if self._ever.of(key)]
        self._tags = tags_on(self._lineage.snapshot, self.keys)
        self._until = self._ends()

    def place(self, key: DatasetKey, finder: Finder | None) -> ErasurePlace:
        dataset, feeds = self._lineage.dataset(key), self._feeds(key)
        storage, relation = storage_of(dataset), self._relation(key, feeds)
        holdings = self._now if storage == "view" and self._now.of(key) else self._ever
        level, until = holdings.of(key), self._until[key]
        own = holdings.columns[key]
        columns = [c for c in dataset.columns if holdings.of(key, c.key) > Level.AGGREGATES]
        tagged = ["", *(column.key for column in columns)]
        tags = {each.tag for name in tagged for each in self._tags.get((key, name), ())}
        is_first = key in self._search.seeds and all(feed.until != STILL for feed in feeds)
        return ErasurePlace(
            *(dataset.name, key.uuid, key.namespace, dataset.kind or "table", relation),
            reason=self._reason(key, relation, feeds),
            storage=storage,
            holds=_HOLDS.get(level, "aggregates"),
            columns=[c.name for c in columns if c.key in own or own[ALL] is not Level.UNKNOWN],
            tags=sorted(filter(is_personal, tags)) if level > Level.AGGREGATES else [],
            owners=self._owners(key),
            action=action_for(self._lineage, key, level > Level.AGGREGATES, is_first),
            step=None,
            fed_until=None if until == STILL else until,
            notes=list(dict.fromkeys(self._notes(key, finder, is_first))),
        )

    def _feeds(self, key: DatasetKey) -> list[Feed]:
        return [feed for feed in self._lineage.into[key] if self._ever.of(feed.source)]

    def _ends(self) -> Mapping[DatasetKey, datetime]:
        """A path lasts as long as its first edge to end, and a place as its longest path."""
        lineage, seeds = self._lineage, self._search.seeds
        ends = {key: lineage.gone_since(key) or STILL for key in seeds}
        queue = list(ends)
        for key in queue:
            for feed in lineage.out[key]:
                end = min(ends[key], feed.until)
                if feed.target not in seeds and (
                    feed.target not in ends or ends[feed.target] < end
                ):
                    ends[feed.target] = end
                    queue.append(feed.target)
        return ends | {key: min(ends[key], seed.until) for key, seed in seeds.items()}

    def _relation(self, key: DatasetKey, feeds: list[Feed]) -> Relation:
        seed = self._search.seeds.get(key)
        if seed is None or not seed.is_reference:
            return (
                "derived" if seed is None else "subject" if key == self._search.root else "upstream"
            )

        def is_table(other: DatasetKey) -> bool:
            return self._lineage.dataset(other).kind not in ("file", "stream")

        if any(is_table(f.source) and not is_apart(self._lineage, key, f.source) for f in feeds):
            return "derived"
        return "upstream" if seed.feeds and not is_table(key) else "reference"

    def _reason(self, key: DatasetKey, relation: Relation, feeds: list[Feed]) -> str:
        name, seed = self._lineage.name, self._search.seeds.get(key)
        if seed and seed.feeds and relation == "upstream":
            return f"It {'feeds' if seed.until == STILL else 'fed'} {name(seed.feeds)}."
        if seed and relation != "derived":
            return seed.reason
        ranked = sorted(feeds, key=lambda feed: (-self._ever.of(feed.source), feed.source))
        names = list(dict.fromkeys(name(f.source) + (f.how and f" by {f.how}") for f in ranked))
        return f"Made from {some_of(names, _SOURCES_NAMED)}."

    def _owners(self, key: DatasetKey) -> list[str]:
        """Its own, or else those of what it is drawn in, or of the jobs that write it."""
        lineage = self._lineage
        dataset = lineage.dataset(key)
        if dataset.owners or dataset.parent:
            return [*dataset.owners] or [*lineage.dataset(dataset.parent or key).owners]
        jobs = lineage.snapshot.jobs({feed.job for feed in lineage.into[key] if feed.job})
        return sorted({owner for job in jobs for owner in job.owners})

    def _notes(self, key: DatasetKey, finder: Finder | None, is_first: bool) -> Iterator[str]:
        lineage, search = self._lineage, self._search
        dataset = lineage.dataset(key)
        storage = storage_of(dataset)
        yield from search.seeding.notes[key]
        if storage == "dropped":
            yield "It was dropped. Check backups, time travel and the recycle bin."
        elif lineage.gone_since(key) and storage != "view":
            yield "No scanned source tells of it any more, but it may still exist."
        elif storage == "unknown":
            yield "It is not known whether it keeps a copy."
        elif storage == "view" and is_first:
            yield "It is a view of something unknown: erase where its rows are kept."
        if storage == "stored" and self._until[key] == STILL and (lost := self._earlier(key)):
            yield f"Earlier code also gave it the subject's values in {', '.join(lost)}."
        if self._ever.of(key) is Level.AGGREGATES and self._ever.labels[key]:
            labels = sorted(lineage.column(key, each).name for each in self._ever.labels[key])
            yield f"A small group by {', '.join(labels)} can still single the subject out."
        if key in search.marks and not is_model(dataset):
            yield from self._search_notes(key, finder, storage == "view")

    def _search_notes(self, key: DatasetKey, finder: Finder | None, is_view: bool) -> Iterator[str]:
        if finder and (twin := self._finders.borrowed.get(key)):
            yield f"Its SQL takes it for {twin.name} in {twin.namespace}."
        if finder and finder.is_shared:
            yield "It is searched by email address, which may be shared or may have changed."
        if finder and len(self._references(key, finder)) > 1:
            yield "It refers to the subject in several columns, so a row may be someone else's too."
        if (finder and finder.is_complete) or (is_view and not finder):
            return
        yield from self._search.marks[key].notes
        if finder:
            yield "The SQL may not find all of the subject's rows."
        elif names := self._finders.key_names(key):
            yield f"No SQL can be given. Search where {' or '.join(names)}."

    def _references(self, key: DatasetKey, finder: Finder) -> set[str]:
        is_reference = self._relation(key, self._feeds(key)) == "reference"
        return {test.left.column for test in finder.query.tests if is_reference}

    def _earlier(self, key: DatasetKey) -> list[str]:
        columns = self._lineage.dataset(key).columns
        return [
            each.name
            for each in columns
            if self._ever.of(key, each.key) > max(self._now.of(key, each.key), Level.AGGREGATES)
        ]
