"""The audit log for a terminal."""

from collections.abc import Iterator

from rich.console import RenderableType
from rich.text import Text

from lineal.access.entries import AuditEntry, AuditLog
from lineal.access.verifying import AuditVerdict
from lineal.model.phrases import counted
from lineal.render.documents.legible import legible_text
from lineal.render.pieces import BLANK, moment, more, table, text

_HEADERS = ["entry", "time", "actor", "action", "subject", "revision", "details"]
_DIGEST_SHOWN = 12


def log_lines(log: AuditLog) -> Iterator[RenderableType]:
    yield table(_HEADERS, map(_row, log.entries)) if log.entries else text("No entries.")
    yield from more(log.total - len(log.entries))


def _row(entry: AuditEntry) -> list[str | Text]:
    """No entry can pass for another by characters that reverse or hide text."""
    actor, subject, details = map(legible_text, (entry.actor, entry.subject, _details(entry)))
    standing = "" if entry.actor_is == "authenticated" else f" ({entry.actor_is})"
    return [
        *(str(entry.number), moment(entry.time), text(actor, (standing, "dim"))),
        text((entry.action, "bold"), (" (reported)" * entry.reported, "dim")),
        *(text((subject, "cyan")), str(entry.revision or ""), details),
    ]


def _details(entry: AuditEntry) -> str:
    """A revision's summary repeats the rest, so it is shown only in its absence."""
    details = dict(entry.details)
    summary = str(details.pop("summary", ""))
    return "; ".join(_detail(*each) for each in details.items()) or summary


def _detail(name: str, value: object) -> str:
    if value is True:
        return name
    shown = ", ".join(map(str, value)) if isinstance(value, list) else str(value)
    return f"{name}: {shown[:_DIGEST_SHOWN] if name == 'digest' else shown or 'none'}"


def verdict_lines(verdict: AuditVerdict) -> Iterator[RenderableType]:
    count = counted(verdict.entries, "entry", "entries")
    if verdict.intact:
        yield text(("No sign of tampering", "bold green"), f" in {count}.")
    else:
        yield text(("The audit log fails its check.", "bold red"), f" It has {count}.")
    for finding in verdict.findings:
        yield text("  ", (finding.kind, "red"), f"  {finding.message}")
    yield text((f"Checked: {', '.join(verdict.checked)}.", "dim"))
    for note in verdict.notes:
        yield text((note, "dim"))
    if verdict.anchor:
        yield BLANK
        yield text("Keep this anchor outside the store, and give it to --anchor next time:")
        yield text((verdict.anchor, "bold"))
