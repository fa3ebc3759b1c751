"""Where a tag, or exposed data, can go on unseen."""

from collections.abc import Callable, Collection, Iterator

from lineal.governance.gaps import Gap
from lineal.graph.tags.spelling import covers
from lineal.graph.tags.stated import own_tags
from lineal.model.jobs import ANY_COLUMN
from lineal.model.names import DatasetKey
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


def reading_functions(
    snapshot: Snapshot, keys: Collection[DatasetKey], matters: Callable[[DatasetKey, str], bool]
) -> Iterator[Gap]:
    """What a function returns is not traced to its callers. It `matters` by the column read."""
    names = {
        use.name
        for use in snapshot.uses(keys)
        if use.user == "job"
        and not use.writes
        and (use.column == ANY_COLUMN or matters(use.dataset, use.column))
    }
    for name in sorted({job.name for job in snapshot.jobs(names) if job.kind == "function"}):
        message = f"The function {name} reads it, and may hand it to whoever calls that."
        yield Gap("unfollowed-function", message, "Check who calls it, and who may.")
