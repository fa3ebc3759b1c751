"""What questions are about and what offers bear on, in words by which each finds the other.

A question's answer can change only when one of its subjects does.
"""

from collections.abc import Iterator

from lineal.model.datasets import Authority, Dataset
from lineal.model.facts import Needs, Offer, Question
from lineal.model.names import DatasetKey, leaf_of
from lineal.schemas import view
from lineal.schemas.live import containers_of

RULES = "rules"
EVERY_STAR = "stars"


def shape_of(name: str) -> str:
    return f"shape\n{name.lower()}"


def shapes_ending(ending: str) -> str:
    return f"shapes\n{ending}"


def claims_ending(ending: str) -> str:
    return f"claims\n{ending}"


def seen_on(name: str) -> str:
    return f"seen\n{name}"


def stars_over(name: str) -> str:
    return f"stars\n{name}"


def relations_in(container: DatasetKey) -> str:
    return f"relations\n{container.namespace}\n{container.name}"


def routines_called(leaf: str) -> str:
    return f"routines\n{leaf}"


def _kind(name: str) -> str:
    return f"kind\n{name}"


def endings(name: str) -> list[str]:
    """The whole name in lower case, and then with ever fewer of its first parts."""
    found = [name.lower()]
    while "." in found[-1]:
        found.append(found[-1].partition(".")[2])
    return found


def of_question(question: Question) -> list[str]:
    topic, namespace, name = question
    match topic:
        case view.SEEN:
            return [seen_on(name)]
        case view.NAMESAKES:
            whole, *shorter = endings(name)
            return [shapes_ending(whole), *map(shape_of, shorter)]
        case view.HOMES:
            return [shapes_ending(name)]
        case view.QUOTED:
            return [claims_ending(name.lower())]
        case view.MATCHES | view.SPELT:
            return [claims_ending(leaf_of(name))]
        case view.CATALOGUED:
            return [relations_in(DatasetKey(namespace, name))]
        case view.ROUTINES:
            return [routines_called(name)]
        case view.KIND:
            return [_kind(name)]
        case view.RULE:
            return [RULES]
    return [shape_of(name)]


def extras_of(offer: Offer) -> Iterator[tuple[str, object]]:
    """All but its datasets, each with its subject."""
    yield from ((routines_called(leaf_of(each.name)), each) for each in offer.routines)
    yield from ((_kind(kind), kind) for kind in offer.kinds)
    yield from ((RULES, rule) for rule in offer.namespace_rules)


def asked(subject: str) -> str:
    return f"?\n{subject}"


def terms_of(offer: Offer, needs: Needs) -> set[tuple[str, DatasetKey | None]]:
    """What an origin is filed under in a store, and which of its claims each term is for."""
    terms: set[tuple[str, DatasetKey | None]] = {(each, None) for each, _ in extras_of(offer)}
    terms.update((asked(subject), None) for each in needs for subject in of_question(each))
    terms.update((term, claim.key) for claim in offer.datasets for term in _claim_terms(claim))
    return terms


def _claim_terms(claim: Dataset) -> Iterator[str]:
    yield from (claims_ending(leaf_of(name)) for name in (claim.key.name, *claim.aliases))
    if claim.passes:
        yield EVERY_STAR
        yield from (stars_over(passed.name) for passed in claim.passes)
    if claim.authority is Authority.LIVE_CATALOG:
        yield from map(relations_in, containers_of(claim.key))
