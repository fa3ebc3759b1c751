"""How a reported figure is made."""

from lineal.model.lazy import modules_of

__getattr__ = modules_of(__name__)
