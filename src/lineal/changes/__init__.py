"""What a change does, what has changed, and how to get back."""

from lineal.model.lazy import modules_of

__getattr__ = modules_of(__name__)
