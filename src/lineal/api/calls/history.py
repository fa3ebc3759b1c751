"""What has changed, and the graph as it was."""


class HistoryCalls:
    pass
