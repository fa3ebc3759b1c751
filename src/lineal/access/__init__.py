"""People, teams, roles and tokens."""

from typing import TYPE_CHECKING

from lineal.model.lazy import modules_of

if TYPE_CHECKING:
    from lineal.access import admin as admin
    from lineal.access import exports as exports
    from lineal.access import masking as masking
    from lineal.access import verifying as verifying
else:
    __getattr__ = modules_of(__name__)
