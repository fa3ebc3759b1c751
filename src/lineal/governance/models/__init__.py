"""Models, their features and their training runs."""

from lineal.model.lazy import modules_of

__getattr__ = modules_of(__name__)
