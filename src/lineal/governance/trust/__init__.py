"""Whether a dataset can be relied on, and why."""

from typing import TYPE_CHECKING

from lineal.model.lazy import modules_of

if TYPE_CHECKING:
    from lineal.governance.trust import judging as judging
    from lineal.governance.trust import marking as marking
    from lineal.governance.trust import marks as marks
else:
    __getattr__ = modules_of(__name__)
