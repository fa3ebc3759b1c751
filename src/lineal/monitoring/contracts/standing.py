"""What stands violated now: by the last check, by the graph's schema, and by what runs reported."""

import json
from bisect import bisect_left
from collections.abc import Collection, Iterator
from hashlib import blake2b
from itertools import takewhile
from typing import NamedTuple

import msgspec

from lineal.graph.lookup import matches
from lineal.graph.reported import reported_as
from lineal.model.contracts import BOUNDS, COMPARISONS, NUMBERS, Contract, Rule, enforced_by_dbt
from lineal.model.datasets import Authority, Dataset, Standing
from lineal.model.names import DatasetKey
from lineal.model.profiles import MEASURED, WRITTEN_BY, Profile, ValueKind
from lineal.model.runs import microseconds, time_of
from lineal.monitoring.contracts.records import ContractViolation
from lineal.monitoring.contracts.verdicts import Verdict, matching
from lineal.sources.openlineage.intake import time_of_stamp
from lineal.store.contract_checks import Checks, Outcome, stored_contracts
from lineal.store.profiles import Profiles
from lineal.store.snapshot import Snapshot

# Distinct values may have been estimated.
_ESTIMATE_MARGIN = 0.8
_SUFFIXES = ("parquet", "csv", "tsv", "jsonl", "json")


class Stands(NamedTuple):
    violation: ContractViolation
    evidence: str
    since: int
    at: int
    after: int | None = None


class Bound(NamedTuple):
    """`contract` is None for one that was checked but is not stored. `checks` are newest first."""

    name: str
    contract: Contract | None
    dataset: Dataset | None
    checks: list[Outcome]


def digest_of(contract: Contract) -> str:
    """Of what it promises, wherever that is written."""
    columns = [(each.name, each.kind) for each in contract.columns]
    rules = [msgspec.structs.replace(each, line=0) for each in contract.rules]
    return blake2b(msgspec.json.encode([columns, rules, contract.closed])).hexdigest()[:16]


def dataset_of(snapshot: Snapshot, contract: Contract) -> Dataset | None:
    """Failing a table of its name, a file."""
    files = (f"{contract.dataset}.{suffix}" for suffix in _SUFFIXES)
    for name in filter(None, (contract.dataset, contract.alias, *files)):
        found = [each.dataset for each in matches(snapshot, name) if each.column is None]
        if len(found) == 1:
            return found[0]
    return None


def bound_contracts(snapshot: Snapshot, keys: Collection[DatasetKey] | None = None) -> list[Bound]:
    checks = Checks(snapshot).of(keys)
    pairs = [(each, dataset_of(snapshot, each)) for each in stored_contracts(snapshot)]
    enforced = [d.key for d in snapshot.datasets(keys).values() if "contract" in d.attributes]
    for dataset in snapshot.datasets(enforced, columns=True).values():
        pairs += [(contract, dataset)] if (contract := enforced_by_dbt(dataset)) else []
    found = []
    for contract, own in pairs:
        if keys is None or (own and own.key in keys):
            past, terms = (
                checks.pop((own.key, contract.name), []) if own else [],
                digest_of(contract),
            )
            found.append(Bound(contract.name, contract, own, [c for c in past if c.terms == terms]))
    datasets = snapshot.datasets({key for key, _ in checks}, columns=True)
    # The checks of a stored contract go with it.
    return found + [
        Bound(name, None, datasets[key], past)
        for (key, name), past in checks.items()
        if key in datasets and not past[0].terms
    ]


def schema_verdict(contract: Contract, dataset: Dataset) -> Verdict:
    """The types of a text file in the graph are guesses from its first rows."""
    verdict, is_gone = Verdict(contract), "dropped" in dataset.attributes
    columns = [] if is_gone else dataset.columns
    is_guess = dataset.kind == "file" and dataset.attributes.get("format") != "Parquet"
    types = {c.name: "" if is_guess else c.type for c in columns if c.standing is Standing.DECLARED}
    verdict.schema(types, is_gone or not dataset.open)
    return verdict


def standing(snapshot: Snapshot, bound: Bound) -> list[Stands]:
    """Of several reports of one violation, the first."""
    found = list(_checked(bound))
    if bound.contract and bound.dataset:
        checked = next((each.at for each in bound.checks if each.rows is not None), 0)
        reported = [
            *_in_events(snapshot, bound.contract, bound.dataset),
            *_in_figures(snapshot, bound.contract, bound.dataset),
        ]
        found += [each for each in reported if each.at > checked]
        found += [s for s in _in_graph(snapshot, bound.contract, bound.dataset) if s.at > checked]
    first: dict[tuple[str | None, str], Stands] = {}
    for each in found:
        first.setdefault((each.violation.column, each.violation.rule), each)
    return list(first.values())


def _checked(bound: Bound) -> Iterator[Stands]:
    """A check of the schema alone says nothing of values, and a stored one's is made afresh."""
    checks = [each for each in bound.checks if each.rows is not None]
    checks = checks or ([] if bound.contract else bound.checks)
    for breach in checks[0].breaches if checks and bound.dataset else ():
        assert bound.dataset is not None
        own = breach.column, breach.rule
        has_it = (own in [(b.column, b.rule) for b in each.breaches] for each in checks)
        run = len(list(takewhile(bool, has_it)))
        violation = ContractViolation(
            *own, breach.count, [], breach.message, bound.dataset.name, bound.name
        )
        after = checks[run].at if run < len(checks) else None
        yield Stands(violation, "a check found it", checks[run - 1].at, checks[0].at, after)


def _in_graph(snapshot: Snapshot, contract: Contract, dataset: Dataset) -> Iterator[Stands]:
    def stood(revision: int, violation: ContractViolation) -> bool:
        then = snapshot.at(revision).datasets([dataset.key], columns=True).values()
        return any(violation in schema_verdict(contract, d).report.violations for d in then)

    for each in schema_verdict(contract, dataset).report.violations:
        first = 1 + bisect_left(range(1, snapshot.revision), True, key=lambda r: stood(r, each))
        since = microseconds(snapshot.revision_record(first).learnt_at)
        yield Stands(each, f"the schema has been so since revision {first}", since, since)


def _in_events(snapshot: Snapshot, contract: Contract, dataset: Dataset) -> Iterator[Stands]:
    """A scan outranks an event in the graph, but the event may be newer."""
    claims = (claim for _, _, claim in snapshot.claims([dataset.key]))
    for claim in (each for each in claims if each.authority is Authority.REPORTED):
        registers = [json.loads(each.registers) for each in reported_as(snapshot, dataset)]
        stamps = [each["schema"][0] for each in registers if "schema" in each]
        for each in schema_verdict(contract, claim).report.violations if stamps else ():
            at = time_of_stamp(max(stamps))
            yield Stands(each, "an event reported that schema", at, at)


def _in_figures(snapshot: Snapshot, contract: Contract, dataset: Dataset) -> Iterator[Stands]:
    """For each rule, the newest profile that can tell."""
    every = Profiles(snapshot).of(dataset.key, 3).values()
    profiles = sorted((p for each in every for p in each), key=lambda profile: -profile.at)
    for rule in (each for each in contract.rules if not each.skip):
        for profile in profiles:
            if _judge(verdict := Verdict(contract), rule, profile):
                evidence = f"reported figures show it ({profile.basis})"
                found = verdict.report.violations
                yield from (Stands(each, evidence, profile.at, profile.at) for each in found)
                break


def _judge(verdict: Verdict, rule: Rule, profile: Profile) -> bool:
    """Whether the profile has the figure that the rule is about."""
    rows, named = profile.counted, {each.name: each for each in profile.columns.values()}
    is_whole = not profile.basis.startswith(WRITTEN_BY)
    if rule.name == "row_count" and profile.rows is not None and is_whole:
        verdict.sized(rule, profile.rows)
        return True
    name = matching(rule.columns[0], list(named)) if len(rule.columns) == 1 else None
    if name is None:
        return False
    figures, promised = named[name], verdict.contract.column(name)
    end = figures.low if rule.name.endswith("min") else figures.high
    if rule.name == "required" and figures.nulls is not None and (rows or not rule.limit.percent):
        verdict.counted(rule, figures.nulls, rows or 0)
    elif rule.name == "unique" and rows and None not in (figures.distinct, figures.nulls):
        filled, distinct = rows - (figures.nulls or 0), figures.distinct or 0
        is_exact = profile.basis != MEASURED
        is_short = is_exact or distinct < filled * _ESTIMATE_MARGIN
        verdict.counted(rule, max(filled - distinct, 0) if is_short else 0, rows)
    elif rule.name in BOUNDS and end is not None and promised and promised.kind in NUMBERS:
        if figures.kind is ValueKind.TEXT:
            return False
        if not COMPARISONS[BOUNDS[rule.name]](end, float(rule.value)):
            verdict.broken(rule, None, f"{name} reaches {end:g}; its {rule.name} is {rule.value}.")
    elif rule.name == "freshness" and figures.kind is ValueKind.TIME and figures.high is not None:
        verdict.dated(rule, time_of(int(figures.high * 1e6)), time_of(profile.at))
    else:
        return False
    return True
