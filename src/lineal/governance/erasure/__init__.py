"""Where one subject's data is held."""

from typing import TYPE_CHECKING

from lineal.model.lazy import modules_of

if TYPE_CHECKING:
    from lineal.governance.erasure import counting as counting
    from lineal.governance.erasure import planning as planning
else:
    __getattr__ = modules_of(__name__)
