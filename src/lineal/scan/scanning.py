"""A scan: from paths to one revision of the store."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from lineal.model.errors import LinealError
from lineal.model.facts import Definition
from lineal.model.names import OriginId
from lineal.model.sources import SourceSettings
from lineal.scan.planning import Plan, Planner
from lineal.scan.reading import read_source
from lineal.scan.updating import Applied, Progress, Update
from lineal.store.writer import Writer

# A scan that would retire over half of a source with this many origins is probably a mistake.
SIZEABLE_SOURCE = 10


@dataclass(frozen=True, slots=True)
class Scanned:
    applied: Applied
    sources: list[str]
    origins: int
    retired: int


def scan_paths(
    writer: Writer,
    paths: Sequence[str | Path],
    flags: SourceSettings,
    actor: str,
    allow_removal: bool = False,
    jobs: int | None = None,
    progress: Progress | None = None,
) -> Scanned:
    stored_sources = writer.snapshot().sources()
    plans = Planner(stored_sources, flags).plans(paths)
    update = Update(writer, jobs, progress)
    seen: dict[OriginId, Definition] = {}
    retired: set[OriginId] = set()
    errors = []
    for plan in plans:
        name = plan.source.name
        reading = read_source(plan, partial(_previous, writer, name))
        errors += [reading.error] if reading.error else []
        seen |= {OriginId(name, definition.key): definition for definition in reading.definitions}
        retired |= {
            o for o in update.stored if o.source == name and reading.covers(o.key) and o not in seen
        }
    if errors and len(seen) == len(errors):
        raise errors[0]
    absorbed = {name for plan in plans for name in plan.absorbs} - {
        plan.source.name for plan in plans
    }
    if not allow_removal:
        _check_removal(update.stored, retired | _vanished(plans, update.stored, absorbed))
    retired |= {origin for origin in update.stored if origin.source in absorbed}
    if not seen and not retired:
        raise _nothing_found(plans)
    names = list(dict.fromkeys(origin.source for origin in seen))
    applied = update.apply(
        seen, retired, actor, f"scan of {', '.join(names) or plans[0].source.name}"
    )
    writer.save_sources(
        list({p.source.name: p.source for p in plans if p.source.name in names}.values()), absorbed
    )
    return Scanned(applied, names, len(seen), len(retired))


def _previous(writer: Writer, source: str, key: str) -> Definition | None:
    return writer.definition(OriginId(source, key))


def _vanished(plans: list[Plan], stored: Collection[OriginId], absorbed: set[str]) -> set[OriginId]:
    """Origins of inner sources whose folders are gone, as opposed to taken in."""
    gone = {name for plan in plans for name, path in plan.absorbs.items() if not path.exists()}
    return {origin for origin in stored if origin.source in gone & absorbed}


def _check_removal(stored: Collection[OriginId], retired: set[OriginId]) -> None:
    held = Counter(origin.source for origin in stored)
    for source, count in Counter(origin.source for origin in retired).items():
        if held[source] >= SIZEABLE_SOURCE and count * 2 > held[source]:
            message = f"This scan would remove {count} of the {held[source]} files of {source!r}."
            hint = "Nothing was changed. If they are really gone, scan again with --allow-removal."
            raise LinealError(message, hint)


def _nothing_found(plans: list[Plan]) -> LinealError:
    where = ", ".join(str(plan.only or plan.path) for plan in plans[-3:])
    hint = "Give SQL files, a dbt project or its manifest.json, or a curation YAML file."
    return LinealError(f"Nothing that Lineal reads was found in {where}.", hint)


def forget_source(writer: Writer, name: str, actor: str) -> Applied:
    known = writer.snapshot().sources()
    if name not in known:
        raise LinealError(
            f"No source is named {name!r}.",
            f"The sources are: {', '.join(sorted(known)) or 'none'}.",
        )
    update = Update(writer)
    retired = {origin for origin in update.stored if origin.source == name}
    writer.save_sources([], [name])
    return update.apply({}, retired, actor, f"removal of {name}")
