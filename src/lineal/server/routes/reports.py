"""Each report as a document for the web app, or as a file."""

from collections.abc import Mapping
from functools import cache
from typing import Annotated, Any, Literal

from fastapi import Body, Query, Request, Response
from fastapi.exceptions import RequestValidationError
from pydantic import BaseModel, ValidationError
from starlette.concurrency import run_in_threadpool

from lineal.api.client import operations
from lineal.model.errors import ForbiddenError, LinealError
from lineal.render.documents.files import Kind
from lineal.render.documents.parts import Document
from lineal.server.reporting import make_report
from lineal.server.routes.queries import AsOf
from lineal.server.routing import Visit, needs, new_router, visit_of
from lineal.server.service import own_empty_space
from lineal.server.signatures import request_model

router = new_router("Answers", "/api")

_MEDIA_TYPES = {"json": "application/json", "html": "text/html", "pdf": "application/pdf"}


@router.post(
    "/reports/{kind}",
    response_model=Document,
    responses={200: {"content": {"text/html": {}, "application/pdf": {}}}},
    openapi_extra=needs("viewer"),
)
async def report(
    request: Request,
    kind: Kind,
    body: Annotated[dict[str, Any], Body(description="The arguments of the kind's operation.")],
    format: Literal["document", "json", "html", "pdf"] = "document",
    as_of: AsOf = None,
    revision: Annotated[int | None, Query(ge=1, description="As the graph was then.")] = None,
) -> Response:
    """A report. As `json`, `html` or `pdf` it is a file, whose digest enters the audit log.

    The body can hold `as_of` too. An erasure plan takes `subject` and `count` as `find_subject`
    does. With `count` it reads data, which needs an editor.
    """
    body = {name: value for name, value in body.items() if value is not None}
    has_subject = kind == "erasure" and ("subject" in body or body.pop("count", False))
    visit, name = visit_of(request), "find_subject" if has_subject else kind
    when = next((str(t) for t in (body.pop("as_of", None), as_of, revision) if t is not None), None)
    service, arguments = visit.service, _checked(name, body)
    if is_counting := arguments.get("count", False):
        _admit_counting(visit, name, when)
    await run_in_threadpool(service.receiver.settle, visit.space)
    with own_empty_space(visit.space):
        workers = service.doers if is_counting else service.askers
        content = await workers.run(make_report, *visit.where, kind, name, arguments, when, format)
    if format == "document":
        return Response(content, media_type="application/json")
    headers = {"content-disposition": f'attachment; filename="{kind}-report.{format}"'}
    return Response(content, headers=headers, media_type=_MEDIA_TYPES[format])


def _admit_counting(visit: Visit, name: str, when: str | None) -> None:
    role = operations()[name].role
    if not visit.caller.may(role, visit.space):
        message = f"Counting rows needs the role {role} in the space {visit.space}."
        raise ForbiddenError(message, "Leave out `count`, or ask an admin for another token.")
    if when is not None:
        raise LinealError("Rows can only be counted as they are now.", "Leave out `as_of`.")


def _checked(name: str, body: Mapping[str, Any]) -> dict[str, Any]:
    try:
        return dict(_request_model(name).model_validate(body))
    except ValidationError as error:
        raise RequestValidationError(error.errors()) from None


@cache
def _request_model(name: str) -> type[BaseModel]:
    return request_model(name, operations()[name].signature)
