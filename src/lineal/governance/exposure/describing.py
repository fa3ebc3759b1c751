"""The exposed places as records, with their owners and personal tags."""

from collections import defaultdict

from lineal.governance.exposure.periods import LATEST, Period
from lineal.governance.exposure.records import ExposedColumn, ExposedPlace
from lineal.governance.exposure.spreading import Place, Places
from lineal.governance.exposure.timeline import Stay
from lineal.graph.tags.carrying import tags_on
from lineal.graph.tags.spelling import is_personal
from lineal.model.names import DatasetKey
from lineal.store.snapshot import Snapshot


def described(
    snapshot: Snapshot, places: Places, stays: dict[DatasetKey, Stay]
) -> dict[DatasetKey, ExposedPlace]:
    tags: dict[DatasetKey, dict[str, list[str]]] = defaultdict(dict)
    for (key, column), carried in tags_on(snapshot, snapshot.datasets(places).keys()).items():
        tags[key][column] = sorted({each.tag for each in carried if is_personal(each.tag)})
    jobs = snapshot.jobs({edge.job for place in places.values() for edge in place.edges} - {""})
    job_owners = {job.name: job.owners for job in jobs if job.owners}
    found = {}
    for key, place in places.items():
        stay, own = stays[key], tags[key]
        since, until = (stay.maybe or Period()).times
        is_vague = place.effect == "unknown" and stay.certainty == "confirmed"
        writers = {owner for edge in place.edges for owner in job_owners.get(edge.job, ())}
        found[key] = ExposedPlace(
            *(place.dataset.name, key.uuid, place.dataset.kind or "table", place.is_stored),
            *(place.depth, place.effect, place.effects.get(""), _columns(place, own)),
            *("possible" if is_vague else stay.certainty, since, until),
            received=stay.received.evidence if stay.received and place.is_stored else None,
            rebuilt=stay.rebuilt.evidence if stay.rebuilt and place.is_stored else None,
            fed_by=sorted(places[source].dataset.name for source in place.feeds),
            former=place.is_gone or bool(place.depth and LATEST not in place.feeds.values()),
            owners=sorted(_owners(place) or writers),
            tags=sorted({t for column in own if _arrives(place, column) for t in own[column]}),
        )
    return found


def _arrives(place: Place, column: str) -> bool:
    return place.gives(column) if column else place.effect != "rows"


def _columns(place: Place, tags: dict[str, list[str]]) -> list[ExposedColumn]:
    names = {each.key: each.name for each in place.dataset.columns if each.key in place.effects}
    names |= {key: key for key in sorted(place.effects) if key and key not in names}
    return [
        ExposedColumn(name, place.effects[key], tags.get(key, [])) for key, name in names.items()
    ]


def _owners(place: Place) -> set[str]:
    columns = (each for each in place.dataset.columns if place.effect_on([each.key]))
    return {*place.dataset.owners, *(o for c in columns for o in c.attributes.get("owners", ()))}
