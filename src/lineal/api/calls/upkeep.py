"""Retention."""

from lineal import api
from lineal.api.questions import StoreTask


class UpkeepCalls:
    prune = StoreTask(lambda: api.pruning.prune, "admin")
