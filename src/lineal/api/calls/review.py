"""What a change would do."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

from lineal import changes
from lineal.api.questions import Operation

if TYPE_CHECKING:
    from lineal.api.client import Lineal
    from lineal.changes.records import Diff


class ReviewCalls:
    _blast_radius = Operation(lambda: changes.blast_radius.blast_radius, runs_sql=True)

    def diff(
        self,
        path: str | Path | None = None,
        *,
        base: str | Path,
        dialect: str | None = None,
        database: str = "",
        default_schema: str = "",
        variables: Mapping[str, Any] | None = None,
        fail_on: str | None = None,
        waive: Mapping[str, str] | None = None,
    ) -> Diff:
        """Grades how the files differ from `base`, a git ref or a path. Nothing is written.

        If the store holds anything, the impact goes on through it. `waive` has a reason for each
        dataset or column whose changes may pass.
        """
        from lineal.api.diffs import diff
        from lineal.api.flags import source_flags

        flags = source_flags(dialect, database, default_schema, variables)
        return diff(cast("Lineal", self), path, base, flags, fail_on, waive or {})
