"""Virtual datasets."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from lineal.api.questions import Operation, StoreTask
from lineal.virtual import views as virtual

if TYPE_CHECKING:
    from lineal.virtual.views.records import ExportedView


class ViewCalls:
    views = Operation(lambda: virtual.listing.views)
    view = Operation(lambda: virtual.listing.view)
    readable_tables = Operation(lambda: virtual.listing.readable_tables, runs_sql=True)
    create_view = StoreTask(lambda: virtual.trying.create_view, "editor")
    drop_view = Operation(lambda: virtual.saving.drop_view, "editor")
    preview = StoreTask(lambda: virtual.reading.preview)

    _restore_view = StoreTask(lambda: virtual.trying.restore_view, "editor")
    _save_view = Operation(lambda: virtual.saving.save_view, "editor")

    def export_view(self, name: str, file: str | Path) -> ExportedView:
        """Writes all its rows as CSV, Parquet or JSON lines, as the file's ending says."""
        from lineal.api.view_exports import export_view

        return export_view(self, name, Path(file).expanduser())
