"""A virtual dataset's rows as a file."""

from pathlib import Path
from tempfile import TemporaryDirectory

from fastapi import Request
from fastapi.responses import FileResponse
from pydantic import BaseModel
from starlette.background import BackgroundTask

from lineal.api.view_exports import ROWS_HEADER
from lineal.server.reporting import write_view_file
from lineal.server.routing import needs, new_router, visit_of
from lineal.server.service import own_empty_space
from lineal.virtual.views.records import FileFormat

router = new_router("Tasks", "/api")

_MEDIA_TYPES = {
    "csv": "text/csv",
    "parquet": "application/vnd.apache.parquet",
    "jsonl": "application/x-ndjson",
}


class ExportViewRequest(BaseModel, extra="forbid"):
    name: str
    format: FileFormat = "csv"


@router.post(
    "/export-view",
    response_class=FileResponse,
    responses={200: {"content": {each: {} for each in _MEDIA_TYPES.values()}}},
    openapi_extra=needs("viewer"),
)
async def export_view(request: Request, body: ExportViewRequest) -> FileResponse:
    """All the rows of a virtual dataset. A viewer gets only one that is shared with them."""
    visit = visit_of(request)
    scratch = TemporaryDirectory(prefix="lineal-export-")
    file = Path(scratch.name, "rows")
    try:
        with own_empty_space(visit.space):
            run = visit.service.doers.run
            rows = await run(write_view_file, *visit.where, body.name, file, body.format)
    except BaseException:
        scratch.cleanup()
        raise
    return FileResponse(
        file,
        headers={ROWS_HEADER: str(rows)},
        media_type=_MEDIA_TYPES[body.format],
        filename=f"{body.name}.{body.format}",
        background=BackgroundTask(scratch.cleanup),
    )
