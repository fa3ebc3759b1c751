"""What the reports need of a tag's spelling."""

from lineal.graph.tags.spelling import covers, is_personal

__all__ = ["covers", "is_personal"]
