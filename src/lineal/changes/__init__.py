"""What a change does, what has changed, and how to get back."""

from typing import TYPE_CHECKING

from lineal.model.lazy import modules_of

if TYPE_CHECKING:
    from lineal.changes import blast_radius as blast_radius
    from lineal.changes import comparing as comparing
    from lineal.changes import drift as drift
    from lineal.changes import history as history
    from lineal.changes import history_commits as history_commits
    from lineal.changes import restoring as restoring
    from lineal.changes import tag_rules as tag_rules
    from lineal.changes import undoing as undoing
    from lineal.changes import versions as versions
else:
    __getattr__ = modules_of(__name__)
