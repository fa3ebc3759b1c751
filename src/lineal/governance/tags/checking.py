"""Holds the graph as it is against the rules on tags."""

from dataclasses import dataclass

from lineal.governance.gaps import Gap, gaps_around
from lineal.governance.tags.gaps import lost_tags
from lineal.graph.records import Namer
from lineal.graph.tags.carrying import above
from lineal.graph.tags.rules import Breach, breaches, described, forbidden
from lineal.graph.tags.spelling import covers
from lineal.graph.tags.stated import statements, stored_rules
from lineal.model.tags import TagViolation
from lineal.store.snapshot import Snapshot


@dataclass(slots=True)
class TagCheck:
    """Those `violations` that fail come first. `notes` name the rules that can find nothing."""

    passed: bool
    rules: list[str]
    violations: list[TagViolation]
    notes: list[str]
    gaps: list[Gap]
    revision: int


def check_tags(snapshot: Snapshot) -> TagCheck:
    """Every place where a tag is although one of the `tag_rules` of lineal.yml forbids it."""
    said, rules = statements(snapshot), stored_rules(snapshot)
    found: list[Breach] = []
    notes, guarded = [], set()
    for rule in rules:
        keys = forbidden(snapshot, rule)
        if not keys:
            notes.append(f'No dataset is among those of the rule "{rule.title}".')
        if not any(covers(rule.tag, tag) for tag in said.by_tag()):
            notes.append(f'Nothing has the tag of the rule "{rule.title}".')
        found += breaches(snapshot, said, rule, keys)
        guarded |= keys
    violations = described(snapshot, found, Namer({}, snapshot.sources()))
    violations.sort(key=lambda each: (not each.fails, each.rule, each.name, each.column or ""))
    tags = {rule.tag for rule in rules}
    stated = {each.dataset for each in said.tags if any(covers(tag, each.tag) for tag in tags)}
    gaps = gaps_around(snapshot, above(snapshot, guarded) | stated, "upstream") if guarded else []
    return TagCheck(
        not any(each.fails for each in violations),
        *([rule.title for rule in rules], violations, notes),
        gaps=[*lost_tags(snapshot, tags), *gaps],
        revision=snapshot.revision,
    )
