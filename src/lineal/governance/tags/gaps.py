"""Tags that have lost their place."""

from collections.abc import Collection, Iterator

from lineal.governance.gaps import Gap
from lineal.graph.tags.spelling import covers
from lineal.graph.tags.stated import own_tags
from lineal.store.snapshot import Snapshot


def lost_tags(snapshot: Snapshot, wanted: Collection[str]) -> Iterator[Gap]:
    """Those that stayed on a name which a table or column has given up."""
    (datasets, columns), missing = snapshot.annotated(), snapshot.annotated_but_missing()
    tables = snapshot.datasets({key for key, _ in (*columns, *missing)})
    dropped = [(key, column) for key, column in columns if "dropped" in tables[key].attributes]
    gone = {f"{tables[key].name}.{c.name}": own_tags(c) for key, c in (*missing, *dropped)}
    gone |= {each.name: own_tags(each) for each in datasets if "dropped" in each.attributes}
    for name, tags in sorted(gone.items()):
        for tag in (own for own in tags if any(covers(w, own) for w in wanted)):
            message = f"{name} is tagged {tag}, but is gone. If it was renamed, tag the new name."
            yield Gap("lost-tag", message, f"Then run `lineal untag {name} {tag}`.")
