"""Tags and their rules."""

from lineal.api.questions import Operation
from lineal.governance import tags as tagging


class TagCalls:
    tag = Operation(lambda: tagging.editing.tag, "editor")
    untag = Operation(lambda: tagging.editing.untag, "editor")
    tagged = Operation(lambda: tagging.finding.tagged)
    tags = Operation(lambda: tagging.listing.tags)
    tags_of = Operation(lambda: tagging.listing.tags_of)
