"""A scan: from paths to one revision of the store."""

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from msgspec import structs

from lineal.model.errors import LinealError
from lineal.model.facts import Definition
from lineal.model.names import OriginId
from lineal.model.sources import Source, SourceSettings
from lineal.scan.planning import Plan, Planner
from lineal.scan.reading import Reading, read_source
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
    known = writer.snapshot().sources()
    plans = Planner(known, flags).plans(paths)
    update = Update(writer, jobs, progress)
    held: dict[str, set[str]] = defaultdict(set)
    for source, key in update.stored:
        held[source].add(key)
    readings = [_read(writer, plan, known, held) for plan in plans]
    seen: dict[OriginId, Definition] = {}
    retired: set[OriginId] = set()
    for plan, reading in zip(plans, readings, strict=True):
        name = plan.source.name
        seen |= {OriginId(name, definition.key): definition for definition in reading.definitions}
        retired |= {OriginId(name, key) for key in held[name] if reading.covers(key)}
    retired -= seen.keys()
    errors = [reading.error for reading in readings if reading.error]
    if errors and len(seen) == len(errors):
        raise errors[0]
    scanned = {plan.source.name for plan in plans}
    absorbed = {n: path for plan in plans for n, path in plan.absorbs.items() if n not in scanned}
    replaced = {OriginId(name, key) for name in absorbed for key in held[name]}
    if not allow_removal:
        # What turns up under another source has only moved.
        keys = {origin.key for origin in seen}
        gone = {o for o in replaced if not absorbed[o.source].exists() and o.key not in keys}
        _check_removal(held, retired | gone)
    retired |= replaced
    if not seen and not retired:
        raise _nothing_found(plans)
    names = list(dict.fromkeys(origin.source for origin in seen))
    summary = f"scan of {', '.join(names) or plans[0].source.name}"
    applied = update.apply(seen, retired, actor, summary)
    whole = [plan.source for plan in plans if plan.only is None and plan.source.name in names]
    new = [plan.source for plan in plans if plan.source.name in set(names) - known.keys()]
    writer.save_sources({source.name: source for source in (*new, *whole)}.values(), absorbed)
    return Scanned(applied, names, len(seen), len(retired))


def _read(
    writer: Writer, plan: Plan, known: Mapping[str, Source], held: Mapping[str, set[str]]
) -> Reading:
    """An equal path in another folder is another checkout only if it has something in common."""
    source = plan.source
    reading = read_source(plan, partial(_previous, writer, source.name))
    other = known.get(source.name)
    if other is None or other.location == source.location or not Path(other.location).exists():
        return reading
    keys = {definition.key for definition in reading.definitions}
    if plan.only is None and keys and keys.isdisjoint(held[source.name]):
        plan.source = structs.replace(source, name=source.location)
    return reading


def _previous(writer: Writer, source: str, key: str) -> Definition | None:
    return writer.definition(OriginId(source, key))


def _check_removal(held: Mapping[str, Collection[str]], retired: set[OriginId]) -> None:
    for source, count in Counter(origin.source for origin in retired).items():
        size = len(held[source])
        if size >= SIZEABLE_SOURCE and count * 2 > size:
            message = f"This scan would remove {count} of the {size} files or nodes of {source!r}."
            hint = "Nothing was changed. If they are really gone, scan again with --allow-removal."
            raise LinealError(message, hint)


def _nothing_found(plans: list[Plan]) -> LinealError:
    where = ", ".join(str(plan.only or plan.path) for plan in plans[-3:])
    hint = "Give SQL files, a dbt project or its manifest.json, or a curation YAML file."
    return LinealError(f"Nothing that Lineal reads was found in {where}.", hint)


def forget_source(writer: Writer, name: str, actor: str) -> Applied:
    known = writer.snapshot().sources()
    if name not in known:
        hint = f"The sources are: {', '.join(sorted(known)) or 'none'}."
        raise LinealError(f"No source is named {name!r}.", hint)
    update = Update(writer)
    retired = {origin for origin in update.stored if origin.source == name}
    writer.save_sources([], [name])
    return update.apply({}, retired, actor, f"removal of {name}")
