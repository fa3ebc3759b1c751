"""What lineal.yml says of SLAs and alerts."""

from msgspec import Struct


class Sla(Struct, frozen=True, forbid_unknown_fields=True, kw_only=True):
    job: str = ""


class Alerts(Struct, frozen=True, forbid_unknown_fields=True, kw_only=True):
    schedule: str = ""
