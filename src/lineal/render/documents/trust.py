"""The verdict on a dataset or column, with its reasons and its chain of custody."""

from lineal.governance.trust.records import CustodyHop, OriginKind, Trust, TrustVerdict
from lineal.model.phrases import dotted, in_utc, some_of
from lineal.render.documents.gaps import gaps_section
from lineal.render.documents.parts import Cell, Document, Section, Tone, facts, listing

_TONES: dict[str, Tone] = {
    **{"pass": "good", "warn": "warn", "fail": "bad", "unknown": "dim"},
    **{TrustVerdict.TRUSTED: "good", TrustVerdict.CAUTION: "warn", TrustVerdict.UNTRUSTED: "bad"},
    **{OriginKind.AUTHORITATIVE: "good", OriginKind.UPLOAD: "bad"},
    **{OriginKind.SEED: "warn", OriginKind.CYCLE: "warn"},
}
_QUESTIONS = {
    "origins": "Are its origins authoritative?",
    "checks": "Are its checks passing?",
    "freshness": "Is it fresh?",
    "lineage": "Is its lineage complete?",
    "incidents": "Is it free of incidents?",
    "manual-writes": "Is it untouched by hand?",
    "marks": "Are the marks in order?",
}
_MOST_NAMED = 4


def document(result: Trust) -> Document:
    tone = "plain" if result.verdict is TrustVerdict.UNKNOWN else _TONES[result.verdict]
    about = facts(
        ("Marks", ", ".join(result.marks.labels)),
        ("Replaced by", result.marks.replacement),
        ("Owners", ", ".join(result.chain[0].owners)),
        ("Revision", result.revision),
        ("Judged as of", in_utc(result.judged)),
        ("Made", in_utc(result.made) if in_utc(result.made) != in_utc(result.judged) else None),
    )
    answers = [(_QUESTIONS[a.question], _toned(a.state), a.reason) for a in result.answers]
    sections = [
        listing("Reasons", ("Question", "Answer", "Why"), answers, ""),
        *_findings(result),
        *_endorsements(result),
        _origins(result),
        _chain(result),
        gaps_section(result.gaps),
    ]
    subject = dotted(result.name, result.column)
    return Document("Trust", subject, Cell(result.summary, tone), about, sections)


def _findings(result: Trust) -> list[Section]:
    """Origins have their own section, and a lone finding is its question's reason."""
    rows = [
        (_toned(f.state), a.question, Cell(dotted(f.name, f.column), "code", f.id), f.message)
        for a in result.answers
        if a.question != "origins" and len(a.findings) > 1
        for f in a.findings
    ]
    return [listing("Findings", ("State", "On", "Where", "What"), rows, "")] if rows else []


def _endorsements(result: Trust) -> list[Section]:
    rows = [
        (
            each.mark,
            each.actor if each.source is None else f"{each.source}, scanned by {each.actor}",
            f"{in_utc(each.at)}, revision {each.revision}",
            each.reason,
        )
        for each in result.endorsements
    ]
    sections = [listing("Marks", ("Mark", "By", "Since", "Reason"), rows, "")] if rows else []
    if changes := [[change] for each in result.endorsements for change in each.changes]:
        sections.append(listing("Changed since it was certified", ("Change",), changes, ""))
    return sections


def _origins(result: Trust) -> Section:
    rows: list[list[Cell | str]] = [
        [
            Cell(each.name, "code", each.id),
            *([some_of(each.columns, _MOST_NAMED)] if result.column else []),
            *(_toned(each.kind), each.effect, each.reason),
        ]
        for each in result.origins
    ]
    headings = ("Origin", *(["Columns"] if result.column else []), "Kind", "Gives", "Why")
    return listing("Origins", headings, rows, "No end of a path was reached.")


def _chain(result: Trust) -> Section:
    numbers = {hop.id: number for number, hop in enumerate(result.chain, 1)}
    headings = ("No.", "Dataset", "From", "Job", "Owner", "Last run", "Known as")
    return listing("Chain of custody", headings, [_hop(hop, numbers) for hop in result.chain], "")


def _hop(hop: CustodyHop, numbers: dict[str, int]) -> list[Cell | str | int]:
    marks = f" ({', '.join(hop.marks.labels)})" if hop.marks.labels else ""
    inputs = ", ".join(map(str, sorted(numbers[each] for each in hop.input_ids)))
    made = (
        some_of(hop.jobs, _MOST_NAMED),
        some_of(hop.owners, _MOST_NAMED),
        _last_run(hop),
        ", ".join(hop.learnt),
    )
    return [numbers[hop.id], Cell(hop.name + marks, id=hop.id), inputs, *made]


def _last_run(hop: CustodyHop) -> Cell:
    if (run := hop.last_run) is None:
        return Cell("")
    when = run.ended or run.time
    text = f"{run.state.lower()} {in_utc(when) if when else ''}".strip()
    return Cell(text, "bad" if run.state in ("FAIL", "ABORT") else "plain")


def _toned(word: str) -> Cell:
    return Cell(str(word), _TONES.get(word, "plain"))
