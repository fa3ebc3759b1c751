"""The web app. Its files hold no data, so they need no token."""

import mimetypes
from pathlib import PurePath

from fastapi import Request, Response

from lineal.render import built_app
from lineal.server.refusals import HttpError
from lineal.server.routing import needs, new_router, visit_of

router = new_router("Web app")
router.include_in_schema = False

_POLICY = "; ".join(
    (
        "default-src 'self'",
        "style-src 'self' 'unsafe-inline'",
        "img-src 'self' data: blob:",
        "font-src 'self' data:",
        "worker-src 'self' blob:",
        "object-src 'none'",
        "base-uri 'none'",
        "form-action 'self'",
        "frame-ancestors 'none'",
    )
)
_HEADERS = {"content-security-policy": _POLICY, "referrer-policy": "no-referrer"}
_SIGN_IN = '<meta name="lineal-sign-in" content="{}" />'
# The system's own table can be wrong about these, and a browser then refuses them.
_MEDIA_TYPES = {".js": "text/javascript", ".css": "text/css"}


@router.api_route("/", methods=["GET", "HEAD"], openapi_extra=needs("public"))
def page(request: Request) -> Response:
    headers = {**_HEADERS, "cache-control": "no-store"}
    if (html := built_app.read_page()) is None:
        text = f"{built_app.MISSING}\n{built_app.HOW_TO_GET}\nThe API works: see /openapi.json.\n"
        return Response(text, 404, headers, "text/plain")
    if (settings := visit_of(request).service.settings).signs_in:
        mark = _SIGN_IN.format("provider" if settings.oidc else "token")
        html = html.replace("</head>", f"{mark}</head>", 1)
    return Response(html, headers=headers, media_type="text/html")


@router.api_route("/assets/{name}", methods=["GET", "HEAD"], openapi_extra=needs("public"))
def asset(name: str) -> Response:
    """A file's name holds a hash of its content, so it never changes."""
    if (content := built_app.read_asset(name)) is None:
        raise HttpError(404, "no-route", "The web app has no such file.", "Reload the page.")
    media_type = _MEDIA_TYPES.get(PurePath(name).suffix) or mimetypes.guess_type(name)[0]
    headers = {**_HEADERS, "cache-control": "public, max-age=31536000, immutable"}
    return Response(content, headers=headers, media_type=media_type or "application/octet-stream")
