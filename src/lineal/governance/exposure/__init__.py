"""Who received, read or can read a source's data."""

from lineal.model.lazy import modules_of

__getattr__ = modules_of(__name__)
