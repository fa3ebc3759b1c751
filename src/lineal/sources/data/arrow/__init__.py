"""Reads the rows of databases, MongoDB and Iceberg as streams of Arrow batches."""

from lineal.sources.data.arrow.streams import Sent, Streams

__all__ = ["Sent", "Streams"]
