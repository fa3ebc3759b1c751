"""Classification that follows the data."""

from lineal.model.lazy import modules_of

__getattr__ = modules_of(__name__)
