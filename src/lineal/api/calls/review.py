"""What a change would do."""


class ReviewCalls:
    pass
