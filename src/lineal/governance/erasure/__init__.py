"""Where one subject's data is held."""

from lineal.model.lazy import modules_of

__getattr__ = modules_of(__name__)
