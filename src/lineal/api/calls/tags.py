"""Tags and their rules."""


class TagCalls:
    pass
