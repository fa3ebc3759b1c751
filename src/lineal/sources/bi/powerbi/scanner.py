"""Signs in to Power BI's service, and asks its scanner API about the tenant's workspaces."""

from collections.abc import Iterator
from contextlib import contextmanager
from urllib.parse import quote

from msgspec import Struct

from lineal.connections.address import Address
from lineal.connections.failures import Failure
from lineal.connections.options import listed, switch, web_protocol
from lineal.connections.rest import Api, Headers
from lineal.model.errors import LinealError
from lineal.sources.bi.loose_json import at
from lineal.sources.bi.powerbi.tabular import Json
from lineal.sources.databases.shared.tokens import bearer, given_token

BATCH = 100
_HOST = "api.powerbi.com"
_AUTHORITY = "https://login.microsoftonline.com"
_SCOPE = "https://analysis.windows.net/powerbi/api/.default"
_ADMIN = "/v1.0/myorg/admin/workspaces"
_DETAILS = ("lineage", "datasetSchema", "datasetExpressions", "getArtifactUsers")
_ALLOW = (
    "Use a Fabric administrator's token, or a service principal that the tenant's settings allow "
    "to use the read-only admin APIs."
)
_HINTS = {Failure.SIGN_IN: _ALLOW, Failure.PRIVILEGE: _ALLOW}


class _Token(Struct):
    access_token: str


class _Identified(Struct):
    id: str


class _Status(Struct):
    status: str
    error: Json | None = None


class _Result(Struct):
    workspaces: list[Json] = []


def host_of(address: Address) -> str:
    return address.authority or _HOST


@contextmanager
def connected(address: Address) -> Iterator[Api]:
    url = f"{web_protocol(address)}://{host_of(address)}"
    with Api(address, url, _credentials(address), hints=_HINTS) as api:
        yield api


def _credentials(address: Address) -> Headers:
    options = address.options
    if token := given_token(address):
        return bearer(lambda: token)
    tenant, client, secret = map(options.get, ("tenant_id", "client_id", "client_secret"))
    if not (tenant and client and secret):
        hint = "In lineal.yml, give `token`, or `tenant_id`, `client_id` and `client_secret`."
        raise LinealError(f"{address.shown} has no token to sign in with.", hint)
    grant = {"grant_type": "client_credentials", "client_id": client, "client_secret": secret}
    grant["scope"] = options.get("scope") or _SCOPE

    def issue() -> str:
        path = f"/{quote(str(tenant), safe='')}/oauth2/v2.0/token"
        with Api(address, str(options.get("authority") or _AUTHORITY)) as api:
            return api.read(api.send("POST", path, data=grant), _Token).access_token

    return bearer(issue)


def workspace_batches(api: Api) -> list[list[str]]:
    found = listed(api.address, "workspaces")
    if not found:
        is_shared_only = not switch(api.address, "personal_workspaces", False)
        choice = {"excludePersonalWorkspaces": is_shared_only, "excludeInActiveWorkspaces": True}
        found = [each.id for each in api.get(f"{_ADMIN}/modified", list[_Identified], **choice)]
    return [found[start : start + BATCH] for start in range(0, len(found), BATCH)]


def scanned(api: Api, batch: list[str]) -> list[Json]:
    details = dict.fromkeys(_DETAILS, True)
    started = api.post(f"{_ADMIN}/getInfo", {"workspaces": batch}, _Identified, **details)
    scan = quote(started.id, safe="")
    state = api.poll(
        lambda: api.get(f"{_ADMIN}/scanStatus/{scan}", _Status),
        lambda each: each.status in ("NotStarted", "Running"),
    )
    if state.status != "Succeeded":
        cause = at(state.error, "message") or state.status
        raise api.error(Failure.OTHER, f"its scan of {len(batch)} workspaces failed: {cause}")
    return api.get(f"{_ADMIN}/scanResult/{scan}", _Result).workspaces
