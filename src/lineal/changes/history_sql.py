"""The texts that differ between two revisions, with their secrets masked."""

import difflib
from collections.abc import Iterator

from lineal.changes.history_records import LastCommit, SqlChange
from lineal.changes.history_step import Rewrite, Step
from lineal.changes.texts import dbt_code
from lineal.graph.records import Namer
from lineal.model.facts import Definition
from lineal.model.queries import QUERIES_SOURCE
from lineal.sql.redaction import redacted

LONGEST_TEXT = 200_000
# Comparing lines is quadratic at worst.
_MOST_LINES = 5_000


def shown_texts(definition: Definition | None, compiled: bool = False) -> dict[str, str]:
    """By file, or by the origin's key where it has none. A dbt model's can be `compiled`."""
    if definition is None:
        return {}
    content, name = definition.content, definition.key
    if "texts" in content:
        return dict(content["texts"])
    if model := dbt_code(definition):
        text = (
            (compiled and model.get("compiled")) or model.get("template") or model.get("compiled")
        )
        name = content.get("file") or name
    elif "object" in content:
        text = content["object"].get("sql")
    elif shape := content.get("shape"):
        text = shape["text"]
    else:
        text = "\n".join(content.get("job", {}).get("sql", ()))
    return {name: text} if text else {}


def sql_changes(step: Step, origins: list[int]) -> Iterator[SqlChange]:
    """A logged query that only reads is no part of any pipeline."""
    outputs = step.outputs(origins)
    commits = step.timeline.commits() if step.after.revision == step.before.revision + 1 else {}
    namer = Namer({}, step.before.sources() | step.after.sources())
    for number, rewrite in step.rewrites(origins).items():
        origin, datasets = rewrite.origin, [each.name for each in outputs[number]]
        if origin.source == QUERIES_SOURCE and not datasets:
            continue
        for file, old, new, is_written in _differing(rewrite):
            commit = commits.get((origin.source, file)) if is_written else None
            name = namer.file(file, origin) or file
            before, after = masked(old), masked(new)
            yield SqlChange(
                *(name, f"{origin.source}: {origin.key}", datasets, before, after),
                *(unified(before, after, name), LastCommit(*commit) if commit else None),
            )


def _differing(rewrite: Rewrite) -> list[tuple[str, str | None, str | None, bool]]:
    """Where a macro or a variable changed a model, only its compiled text differs."""
    definitions = rewrite.definitions
    for compiled in (False, True):
        old, new = (shown_texts(each, compiled) for each in definitions)
        if files := [f for f in sorted({*old, *new}) if old.get(f) != new.get(f)]:
            return [(file, old.get(file), new.get(file), not compiled) for file in files]
        if not all(dbt_code(each).get("compiled") for each in definitions):
            break
    return []


def masked(text: str | None) -> str | None:
    if text is None:
        return None
    text = redacted(text)
    return text if len(text) <= LONGEST_TEXT else f"{text[:LONGEST_TEXT]}\n-- The rest is left out."


def unified(before: str | None, after: str | None, name: str) -> str:
    old, new = ((text or "").splitlines()[:_MOST_LINES] for text in (before, after))
    head = "/dev/null" if before is None else f"a/{name}"
    other = "/dev/null" if after is None else f"b/{name}"
    return "".join(f"{line}\n" for line in difflib.unified_diff(old, new, head, other, lineterm=""))
