"""The verdict on a dataset or column."""

from lineal.governance.trust import provenance
from lineal.governance.trust.checks import checks
from lineal.governance.trust.custody import chain_of
from lineal.governance.trust.endorsements import endorsements
from lineal.governance.trust.faults import incidents, manual_writes
from lineal.governance.trust.freshness import freshness
from lineal.governance.trust.inquiry import Inquiry
from lineal.governance.trust.origins import origins_of
from lineal.governance.trust.records import Trust, TrustAnswer, TrustState, TrustVerdict
from lineal.graph.lookup import find
from lineal.model.marks import marks_of
from lineal.model.runs import time_of
from lineal.scan import schedules
from lineal.store.snapshot import Snapshot

_VERDICTS = dict(zip(TrustState, TrustVerdict, strict=True))
# These need monitoring or query history. Without them they are told as unknown, but bar nothing.
_OPTIONAL = ("incidents", "manual-writes")
_LEADS = {
    TrustState.FAIL: "Fails on",
    TrustState.WARN: "Warnings on",
    TrustState.UNKNOWN: "No evidence on",
    TrustState.PASS: "Passes on",
}


def trust(snapshot: Snapshot, name: str) -> Trust:
    """Whether a dataset or column can be relied on: a verdict, its reasons, and the custody chain.

    For a column, only what feeds it counts.
    """
    found = find(snapshot, name)
    inquiry, endorsed = Inquiry(snapshot, found), endorsements(snapshot, found.dataset)
    origins = origins_of(inquiry.custody)
    gaps = provenance.gaps_of(inquiry, origins)
    answers = [
        *(provenance.origins(inquiry, origins), checks(inquiry), freshness(inquiry)),
        *(provenance.lineage(gaps), incidents(inquiry), manual_writes(inquiry)),
        provenance.marks(inquiry, endorsed),
    ]
    verdict, start = _verdict(answers), inquiry.custody.walked.start
    return Trust(
        name=found.dataset.name,
        column=inquiry.custody.namer.column(start.dataset, start.column, start.path),
        id=found.dataset.key.uuid,
        verdict=verdict,
        summary=_summary(verdict, answers),
        marks=marks_of(found.dataset),
        endorsements=endorsed,
        answers=answers,
        origins=origins,
        chain=chain_of(inquiry),
        gaps=gaps,
        revision=snapshot.revision,
        judged=time_of(inquiry.now),
        made=time_of(schedules.now()),
    )


def _verdict(answers: list[TrustAnswer]) -> TrustVerdict:
    states = {
        each.state
        for each in answers
        if not (each.state is TrustState.UNKNOWN and each.question in _OPTIONAL)
    }
    return next(verdict for state, verdict in _VERDICTS.items() if state in states)


def _summary(verdict: TrustVerdict, answers: list[TrustAnswer]) -> str:
    said = [f"{verdict.capitalize()}."]
    for state, lead in _LEADS.items():
        questions = [each.question.replace("-", " ") for each in answers if each.state is state]
        said += [f"{lead} {', '.join(questions)}."] if questions else []
    return " ".join(said)
