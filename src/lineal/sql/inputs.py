"""What the resolver is given: texts, and the settings under which to read them."""

from typing import Any

from msgspec import Struct

from lineal.model.names import DEFAULT_NAMESPACE


class Settings(Struct, frozen=True, omit_defaults=True):
    dialect: str = ""
    namespace: str = DEFAULT_NAMESPACE
    database: str = ""
    schema: str = ""
    variables: dict[str, Any] = {}


class Text(Struct, frozen=True, omit_defaults=True):
    """SQL from a file. `template` is the file's own text where `sql` was rendered from it."""

    file: str
    sql: str
    template: str = ""
    first_line: int = 1


def has_template_tags(text: str) -> bool:
    return "{{" in text or "{%" in text or "{#" in text
