"""The settings that a caller gives for reading sources."""

from collections.abc import Mapping
from typing import Any

from lineal.model.sources import SourceSettings
from lineal.sql.dialects import rules_for


def source_flags(
    dialect: str | None,
    database: str,
    schema: str,
    variables: Mapping[str, Any] | None,
    history: bool | None = None,
    literals: bool | None = None,
) -> SourceSettings:
    name = (rules_for(dialect).name or "generic") if dialect else ""
    return SourceSettings(
        dialect=name,
        database=database,
        schema=schema,
        variables=dict(variables or {}),
        history=history,
        literals=literals,
    )
