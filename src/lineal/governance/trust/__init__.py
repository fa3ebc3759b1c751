"""Whether a dataset can be relied on, and why."""

from lineal.model.lazy import modules_of

__getattr__ = modules_of(__name__)
