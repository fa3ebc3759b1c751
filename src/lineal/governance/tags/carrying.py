"""What the reports need of tags. `show`, `diff` and `monitor` need it too, so it lies in graph."""

from lineal.graph.tags.carrying import Carried, tags_on

__all__ = ["Carried", "tags_on"]
