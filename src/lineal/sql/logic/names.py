"""What comparing two scripts needs to know from outside them."""

from collections.abc import Hashable
from typing import Protocol

from lineal.model.names import DatasetKey


class Names(Protocol):
    def number(self, term: Hashable) -> int:
        """The same for equal terms, on both sides of a comparison."""

    def column(self, dataset: DatasetKey, column: str) -> Hashable:
        """The same before and after a rename. An empty column is the dataset's rows."""

    def routine(self, name: str) -> Hashable:
        """It differs between the sides where a user's function does."""

    def family(self, dataset: DatasetKey, column: str, declared: str) -> str:
        """The kind of value in a column, given the type that the store has for it."""
