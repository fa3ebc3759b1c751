"""The DDL of a new migration that takes a dataset back. Those that have run are never rewritten."""

import re
from collections.abc import Iterator, Sequence

from lineal.changes import ddl
from lineal.changes.timeline import Part, Timeline
from lineal.model.datasets import Column, Dataset, Standing

_RETYPE = {
    "mysql": "MODIFY COLUMN {} {}",
    "tsql": "ALTER COLUMN {} {}",
    "oracle": "MODIFY {} {}",
}


def migration_back(timeline: Timeline, then: Part, to: int) -> list[str]:
    """Empty where the difference is not one of a view's text or a table's columns."""
    scripts = [timeline.script(then.definition, sql) for _, sql in then.definition.content["texts"]]
    own = [(script, span) for script in scripts for span in script.own]
    creates = [index for index, (_, span) in enumerate(own) if span.verb == "CREATE"]
    wanted, now = (_shape(timeline, then, n) for n in (to, timeline.snapshot.revision))
    if wanted is None or not creates:
        return []
    since = [(s, span) for s, span in own[creates[-1] :] if span.verb in ("CREATE", "ALTER")]
    if now is None:
        return [script.of(span) for script, span in since]
    script, span = since[0]
    name = next((t.written for t in span.targets if script.means(t.name)), wanted.name)
    if wanted.kind == "view":
        names = ([column.key for column in each.columns] for each in (now, wanted))
        drop = ddl.must_drop(script.dialect or "postgres", *names)
        replaced = ddl.replacing(script.of(span), name, script.dialect, drop)
        return [*replaced, *(each.of(later) for each, later in since[1:])]
    actions = _alterations(_declared(now), _declared(wanted), script.dialect)
    return [f"ALTER TABLE {name} {action}" for action in actions]


def _shape(timeline: Timeline, part: Part, revision: int) -> Dataset | None:
    claims = timeline.snapshot.at(revision).claims(timeline.keys)
    return next((c for _, origin, c in claims if origin == part.origin and c.authority), None)


def _declared(dataset: Dataset) -> list[Column]:
    return [column for column in dataset.columns if column.standing is Standing.DECLARED]


def _alterations(now: Sequence[Column], wanted: Sequence[Column], dialect: str) -> Iterator[str]:
    def name(column: Column) -> str:
        is_plain = (
            re.fullmatch(r"[a-z_][a-z0-9_]*", column.key) and column.key == column.name.lower()
        )
        return column.name if is_plain else ddl.identifier(dialect, column.name)

    have, want = ({column.key: column for column in each} for each in (now, wanted))
    # A column that is added comes last, so one in another's place was most likely renamed.
    for new, old in zip(now, wanted, strict=False):
        if new.key not in want and old.key not in have and new.type == old.type:
            yield f"RENAME COLUMN {name(new)} TO {name(old)}"
            have[old.key] = have.pop(new.key)
    add = "ADD" if dialect in ("tsql", "oracle") else "ADD COLUMN"
    for key, column in want.items():
        if key not in have:
            yield f"{add} {name(column)} {column.type}".rstrip()
        elif have[key].type != column.type:
            retype = _RETYPE.get(dialect, "ALTER COLUMN {} SET DATA TYPE {}")
            yield retype.format(name(column), column.type)
    yield from (f"DROP COLUMN {name(column)}" for key, column in have.items() if key not in want)
