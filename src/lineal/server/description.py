"""The OpenAPI description, with what holds for every route added to each."""

from typing import Any

from fastapi import FastAPI
from fastapi.openapi.utils import get_openapi
from pydantic import TypeAdapter

from lineal.server.refusals import Refusal
from lineal.server.routing import ROLE_KEY

_SPACE = {
    "name": "space",
    "in": "query",
    "description": "Default: the token's own space, else the server's.",
    "schema": {"type": "string", "pattern": "^[a-z0-9][a-z0-9_-]{0,49}$"},
}
_REFUSALS = {
    "400": "The request cannot be used.",
    "401": "A valid token is needed.",
    "403": "The role is too low, or a foreign web page sent the request.",
    "404": "A name matches nothing or several, or the space is empty.",
    "413": "The body is too large.",
    "415": "The body's encoding is not supported.",
    "422": "A parameter is missing or has the wrong type.",
    "429": "Too many sign-ins from this address have failed. See Retry-After.",
    "503": "The store is unavailable or the server overloaded. See Retry-After.",
}


def described(app: FastAPI) -> dict[str, Any]:
    spec = get_openapi(title=app.title, version=app.version, routes=app.routes)
    schemas = spec["components"]["schemas"]
    for name in ("HTTPValidationError", "ValidationError"):
        schemas.pop(name, None)
    schemas["Refusal"] = TypeAdapter(Refusal).json_schema()
    for name, schema in schemas.items():
        # A reply always has all of its keys, also those with a default.
        if "properties" in schema and not name.endswith("Request"):
            schema["required"] = list(schema["properties"])
    spec["components"]["securitySchemes"] = {"token": {"type": "http", "scheme": "bearer"}}
    refusal = {"application/json": {"schema": {"$ref": "#/components/schemas/Refusal"}}}
    for operation in (each for path in spec["paths"].values() for each in path.values()):
        for status, text in _REFUSALS.items():
            operation["responses"][status] = {"description": text, "content": refusal}
        # Uvicorn refuses an address of over 64 KB itself, in plain text.
        operation["responses"]["400"]["content"] = refusal | {"text/plain": {}}
        if operation[ROLE_KEY] != "public":
            # A server on loopback asks for no token.
            operation["security"] = [{"token": []}, {}]
            operation.setdefault("parameters", []).append(_SPACE)
    return spec
