"""Shares, suspensions and tracking. They belong to no origin, so no rollback restores them."""

import json
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from typing import Any, NamedTuple

import sqlalchemy as sa

from lineal.model.names import DatasetKey
from lineal.model.served import Rule, RuleKind
from lineal.store import schema
from lineal.store.rows import Row, to_json
from lineal.store.snapshot import Snapshot
from lineal.store.timeline import Timeline


class HeldRule(NamedTuple):
    """From one revision up to another, or with None to this day."""

    rule: Rule
    since: int
    until: int | None


def rules(snapshot: Snapshot) -> Mapping[DatasetKey, list[Rule]]:
    def read() -> dict[DatasetKey, list[Rule]]:
        rows = snapshot.tables.all(schema.rules)
        keys, found = snapshot.keys_of({row[0] for row in rows}), defaultdict(list)
        for row in rows:
            found[keys[row[0]]].append(_rule(row))
        return {key: sorted(own) for key, own in found.items()}

    return snapshot.remembered("rules", read)


def rules_ever(snapshot: Snapshot) -> Mapping[DatasetKey, list[HeldRule]]:
    """Oldest first."""
    twins = (sa.select(each.c.name_id) for each in (schema.rules.live, schema.rules.history))
    keys = snapshot.keys_of(snapshot.tables.connection.scalars(sa.union(*twins)).all())
    spans = Timeline(snapshot).spans(schema.rules, "name_id", keys, *schema.rules.fields)
    found = defaultdict(list)
    for row, since, until in sorted(spans, key=lambda span: (span.since, tuple(span.row))):
        ended = until if until <= snapshot.revision else None
        found[keys[row[0]]].append(HeldRule(_rule(row), since, ended))
    return dict(found)


def rule_rows(snapshot: Snapshot, key: DatasetKey, own: Collection[Rule]) -> dict[int, list[Row]]:
    """Those that its other names had go."""
    number, *others = snapshot.every_id_of(key)
    rows: list[Row] = [(number, str(each.kind), each.name, to_json(each.columns)) for each in own]
    return {number: rows} | {other: [] for other in others}


def _rule(row: Sequence[Any]) -> Rule:
    return Rule(RuleKind(row[1]), row[2], tuple(json.loads(row[3])))
