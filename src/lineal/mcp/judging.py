"""Tools that say how far data can be relied on. A docstring is what an agent reads of a tool."""

from typing import Annotated

from pydantic import Field

from lineal.api.client import Lineal
from lineal.governance.trust.records import CustodyHop, TrustState
from lineal.mcp.bounds import Draft, Json
from lineal.mcp.parts import Limit, Name, Offset, fields, gap_rows, rows
from lineal.model.phrases import dotted

Since = Annotated[
    str | None, Field(description="An ISO 8601 time, or how long ago: 12h, 7d.", max_length=100)
]


def trust(lineal: Lineal, name: Name, limit: Limit = 10, offset: Offset = 0) -> Draft:
    """Whether a dataset or column can be relied on. Call it before you base an answer on one.

    The `verdict` is trusted, caution, untrusted, or unknown where evidence is lacking. `answers`
    give the reasons: origins, checks, freshness, lineage, incidents, manual writes and marks.
    `chain` is the chain of custody, nearest first. For a column, only what feeds it counts.
    """
    found = lineal.trust(name)
    findings = [f for a in found.answers if a.question != "origins" for f in a.findings[1:]]
    findings.sort(key=lambda each: list(TrustState).index(each.state))
    body = fields(found, "name column verdict summary") | {
        "marks": rows(found.endorsements, "mark reason actor at changes"),
        "replacement": found.marks.replacement,
        "answers": rows(found.answers, "question state reason"),
        "other_findings": rows(findings, "state name column message"),
        "origins": rows(found.origins, "name kind effect"),
        "chain": [*map(_hop, found.chain)],
        "gaps": gap_rows(found.gaps),
    }
    return Draft(body, "chain", limit, offset, "The verdict counts everything.")


def _hop(hop: CustodyHop) -> Json:
    run = hop.last_run and fields(hop.last_run, "state ended")
    return fields(hop, "name depth jobs owners learnt") | {"marks": hop.marks.labels, "run": run}


def why(
    lineal: Lineal, name: Name, since: Since = None, limit: Limit = 5, offset: Offset = 0
) -> Draft:
    """The likely causes of a wrong number in a column or dataset, best first.

    Looks upstream at anomalies, code changes, failed runs and checks, and writes by hand. `since`
    is when it was still right; the default is a week back. No suspect does not mean no fault: see
    `gaps`.
    """
    found = lineal.why(name, since=since, limit=0)
    suspects = [
        fields(each, "name column kind reason since score evidence query")
        | {"path": [dotted(step.name, step.column) for step in each.path[1:]]}
        for each in found.suspects
    ]
    body = fields(found, "name column since symptoms gaps") | {"suspects": suspects}
    body["also_hit"] = [dotted(each.name, each.column) for each in found.also_hit]
    return Draft(body, "suspects", limit, offset)


def usage(
    lineal: Lineal, name: Name, since: Since = None, limit: Limit = 10, offset: Offset = 0
) -> Draft:
    """Who reads a dataset or column, and how, from query history.

    Of two like tables, the one that people query is usually the right one. `joined_with` has the
    join keys that they use, and `top_queries` their commonest SQL.
    """
    found = lineal.usage(name, since=since, limit=5)
    body = fields(found, "name column queries rows history_from history_to pruned_before") | {
        "history": None if found.history_from else "None has been scanned, so its use is unknown.",
        "users": rows(found.users, "name queries last teams"),
        "tools": rows(found.tools, "name queries"),
        "joined_with": rows(found.joined_with, "name on queries"),
        "read_through": rows(found.through, "name queries"),
        "columns": rows((each for each in found.columns if each.queries), "name queries"),
        "top_queries": rows(found.top_queries, "text queries"),
        "writers": rows(found.writers, "name queries last"),
    }
    return Draft(body, "users", limit, offset)


def who_saw(
    lineal: Lineal,
    name: Name,
    record: Annotated[
        str, Field(description="The row's key. Join several values by commas.", max_length=2_000)
    ],
    since: Since = None,
    limit: Limit = 20,
    offset: Offset = 0,
) -> Draft:
    """Who saw one row of a dataset whose rows are tracked, such as a customer's record.

    `saw` is certainly, or possibly with the `doubts`. Those who certainly did not are left out.
    """
    found = lineal.exposure(name, since=since, record=record)
    assert found.record
    readers = [
        {"saw": saw} | fields(each, "name system signed_in reads first last tools doubts")
        for saw, own in (("certainly", found.record.certain), ("possibly", found.record.possible))
        for each in own
    ]
    body = fields(found, "name column") | fields(found.record, "columns ruled_out")
    return Draft(
        body | {"readers": readers, "gaps": gap_rows(found.gaps)}, "readers", limit, offset
    )
