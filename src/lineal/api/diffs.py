"""Compares two states of a project, and asks the store what else a change reaches."""

from __future__ import annotations

from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec

from lineal.changes.checking import Elsewhere, check
from lineal.changes.records import Diff
from lineal.changes.states import read_states
from lineal.graph.editor import checked
from lineal.model.contracts import Contract
from lineal.model.errors import EmptySpaceError, NameLookupError
from lineal.model.sources import SourceSettings
from lineal.model.tags import TagRule
from lineal.sources.gates import Gate

if TYPE_CHECKING:
    from lineal.api.client import Lineal


def diff(
    lineal: Lineal,
    path: str | Path | None,
    base: str | Path,
    flags: SourceSettings,
    fail_on: str | None,
    waive: Mapping[str, str],
) -> Diff:
    states = read_states(path, base, flags)
    gate = msgspec.to_builtins(states.project.config.diff)
    gate["fail_on"] = fail_on or gate["fail_on"]
    gate["waivers"] = [*gate["waivers"], *({"name": n, "reason": r} for n, r in waive.items())]
    return check(states, checked(gate, Gate), _store(lineal))


def _store(lineal: Lineal) -> Elsewhere | None:
    try:
        lineal.revisions(limit=1)
    except EmptySpaceError:
        return None
    terms = (each.terms for each in lineal.contracts().contracts)
    contracts = [msgspec.json.decode(each, type=Contract) for each in terms if each]
    rules = msgspec.json.decode(lineal._tag_rules().rules, type=list[TagRule])
    return Elsewhere(
        lineal._blast_radius, partial(_knows, lineal), contracts, rules, lineal._judge_tags
    )


def _knows(lineal: Lineal, name: str) -> bool:
    try:
        lineal.show(name)
    except NameLookupError:
        return False
    return True
