"""All that a plugin imports. These names are public API, as those of `lineal` are."""

from lineal.model.errors import LinealError
from lineal.sources.plugins.items import Flow, Item, Sql, Table
from lineal.sources.plugins.source import Source

__all__ = ["Flow", "Item", "LinealError", "Source", "Sql", "Table"]
