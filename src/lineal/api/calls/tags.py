"""Tags and their rules."""

from lineal import changes
from lineal.api.questions import Operation
from lineal.governance import tags as tagging


class TagCalls:
    tag = Operation(lambda: tagging.editing.tag, "editor")
    untag = Operation(lambda: tagging.editing.untag, "editor")
    tagged = Operation(lambda: tagging.finding.tagged)
    tags = Operation(lambda: tagging.listing.tags)
    tags_of = Operation(lambda: tagging.listing.tags_of)
    suggest_tags = Operation(lambda: tagging.suggesting.suggest_tags)
    check_tags = Operation(lambda: tagging.checking.check_tags)

    # What `diff` asks of the store.
    _tag_rules = Operation(lambda: changes.tag_rules.tag_rules)
    _judge_tags = Operation(lambda: changes.tag_rules.brought_into_store, runs_sql=True)
