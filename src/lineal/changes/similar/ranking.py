"""Ranks what the store holds by its likeness to a subject."""

from collections.abc import Iterator, Sequence
from itertools import islice

from lineal.changes.similar.matches import described
from lineal.changes.similar.profiles import Profile, add_roots, plain, stored_profiles
from lineal.changes.similar.records import Similar
from lineal.changes.similar.scoring import Scorer
from lineal.graph.lookup import find
from lineal.graph.records import Namer, ProblemRecord
from lineal.model.edges import Learnt
from lineal.model.errors import LinealError
from lineal.model.names import DatasetKey
from lineal.store.snapshot import Snapshot
from lineal.store.tables import chunks

MAX_COLUMNS = 2_000
_SHORTLIST = 60
_LEAST_SCORE = 0.02
_DATA = ("table", "view", "file", "stream", "query", "")


def similar(
    snapshot: Snapshot,
    name: str = "",
    *,
    sql: str = "",
    columns: str | Sequence[str] = (),
    dialect: str | None = None,
    limit: int = 10,
) -> Similar:
    """The pipelines most like a dataset, or like `sql`; or the sources most like `columns`.

    With `sql` or `columns`, `name` is the file that they come from. A limit of 0 is all.
    """
    if limit < 0 or (sql and columns) or not (name.strip() or sql or columns):
        hint = "Give a dataset's name, SQL or columns, and a limit of 0 or more."
        raise LinealError("There is no one thing to compare.", hint)
    name, subject, own, problems = _subject(snapshot, name, sql, columns, dialect)
    if len(subject.columns) > MAX_COLUMNS:
        message = f"{name} has more than {MAX_COLUMNS:,} columns."
        raise LinealError(message, "Compare a part of them.")
    add_roots(snapshot, [subject])
    scorer = Scorer(snapshot, subject)
    candidates = [key for key in scorer.candidates() if key not in own]
    fitting = _fitting(snapshot, candidates, bool(subject.sources), "" if own else name)
    profiles = stored_profiles(
        snapshot, list(islice(fitting, limit + _SHORTLIST if limit else None))
    )
    if subject.sources:
        add_roots(snapshot, profiles.values())
    scorer.learn(profiles)
    scores = {key: round(scorer.score(profile), 3) for key, profile in profiles.items()}
    best = sorted((k for k in scores if scores[k] >= _LEAST_SCORE), key=lambda k: (-scores[k], k))
    chosen = {key: profiles[key] for key in best[: limit or None]}
    matches = described(snapshot, scorer, subject, own, chosen, scores)
    return Similar(name, "pipelines" if subject.sources else "sources", matches, problems)


def _subject(
    snapshot: Snapshot, name: str, sql: str, columns: str | Sequence[str], dialect: str | None
) -> tuple[str, Profile, set[DatasetKey], list[ProblemRecord]]:
    if sql:
        from lineal.changes.similar.drafts import Draft

        draft = Draft(snapshot, name or "query", sql, dialect)
        return name or "query", draft.profile, set(), Namer({}).problems(draft.problems)
    if columns:
        listed = [columns] if isinstance(columns, str) else columns
        return name or "columns", Profile(columns={plain(c): c for c in listed}), set(), []
    dataset = find(snapshot, name).dataset
    profile = stored_profiles(snapshot, [dataset.key])[dataset.key]
    if not _computed(snapshot, [dataset.key]) and profile.columns:
        profile = Profile(columns=profile.columns)
    return dataset.name, profile, {dataset.key}, []


def _fitting(
    snapshot: Snapshot, keys: list[DatasetKey], wants_pipelines: bool, file: str
) -> Iterator[DatasetKey]:
    """Leaves out charts and the like, and what the subject's own file has defined."""
    namer = Namer({}, snapshot.sources())
    for chunk in chunks(keys):
        datasets, computed = snapshot.datasets(chunk), _computed(snapshot, chunk)
        links = snapshot.dataset_edges("target", chunk)
        own = {link.target for link in links if namer.file(link.file, link.origin) == file}
        for key in chunk:
            is_data = key in datasets and datasets[key].kind in _DATA
            if is_data and key not in own and (key in computed) == wants_pipelines:
                yield key


def _computed(snapshot: Snapshot, keys: Sequence[DatasetKey]) -> set[DatasetKey]:
    """A table that a job only loads from a file or a stream is a source still."""
    links = snapshot.dataset_edges("target", keys)
    feeding = snapshot.datasets({link.source for link in links if link.learnt is not Learnt.PARSED})
    outside = {key for key, dataset in feeding.items() if dataset.kind in ("file", "stream")}
    is_table = {key for key, d in snapshot.datasets(keys).items() if d.kind == "table"}
    loads = {link for link in links if link.source in outside and link.learnt is not Learnt.PARSED}
    return {link.target for link in links if link not in loads or link.target not in is_table}
