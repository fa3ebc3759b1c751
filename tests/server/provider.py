"""Glewlwyd, an OpenID Connect provider, on loopback."""

import shutil
import sqlite3
import subprocess
import tempfile
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import httpx
from joserfc.jwk import ECKey

from tests.server.running import wait_for
from tests.servers import HOST, TIMEOUT_S, free_port, require

# That of the admin whom its schema makes, and here everyone's.
PASSWORD = "password"
_SCHEMA = Path("/usr/share/dbconfig-common/data/glewlwyd/install/sqlite3")
_CONFIG = """
port={port}
bind_address="{host}"
external_url="{url}"
login_url="login.html"
api_prefix="api"
log_mode="console"
log_level="ERROR"
cookie_secure=0
static_files_path="{folder}/pages/"
static_files_mime_types=({{extension=".html" mime_type="text/html"}},
  {{extension=".css" mime_type="text/css"}}, {{extension=".json" mime_type="application/json"}})
user_module_path="/usr/lib/glewlwyd/user"
client_module_path="/usr/lib/glewlwyd/client"
user_auth_scheme_module_path="/usr/lib/glewlwyd/scheme"
plugin_module_path="/usr/lib/glewlwyd/plugin"
database={{type="sqlite3" path="{folder}/provider.db"}}
"""
_PROJECT = """
oidc:
  issuer: {issuer}
  client_id: lineal
  client_secret: ${{CLIENT_SECRET}}
  scopes: openid
  groups:
    analysts: {{teams: [finance], roles: {{default: viewer}}}}
    engineers: {{teams: [platform], roles: {{default: editor, dev: admin}}}}
    stewards: {{roles: {{default: admin}}}}
"""
_ADD_PROPERTIES = """
UPDATE g_user_module_instance SET gumi_parameters = json_set(gumi_parameters,
  '$."pbkdf2-iterations"', 1,
  '$."data-format".groups', json('{"multiple": true, "read": true, "write": true}'),
  '$."data-format".verified', json('{"multiple": false, "read": true, "write": true}'));
UPDATE g_client_module_instance SET gcmi_parameters = json_set(gcmi_parameters,
  '$."pbkdf2-iterations"', 1);
"""


class Provider:
    def __init__(self, url, admin, visitor):
        self.issuer, self._admin, self._visitor = f"{url}/api/oidc", admin, visitor
        admin.post("/auth/", json={"username": "admin", "password": PASSWORD}).raise_for_status()
        plugin = {"module": "oidc", "name": "oidc", "parameters": _oidc_settings(self.issuer)}
        admin.post("/mod/plugin/", json=plugin).raise_for_status()

    def registered(self, *servers):
        """A lineal.yml and the environment for servers at these URLs."""
        client = {
            **{"client_id": "lineal", "name": "Lineal", "confidential": True, "password": "s3cret"},
            "redirect_uri": [f"{url}/auth/callback" for url in servers],
            "authorization_type": ["code"],
            "token_endpoint_auth_method": ["client_secret_basic"],
        }
        self._admin.post("/client/", json=client).raise_for_status()
        return _PROJECT.format(issuer=self.issuer), {"CLIENT_SECRET": "s3cret"}

    def knows(self, name, *groups, email=None, is_verified=True):
        user = {"username": name, "password": PASSWORD, "scope": ["openid"], "groups": groups}
        user |= {"email": email or f"{name}@example.com", "verified": str(is_verified)}
        if self._admin.put(f"/user/{name}", json=user).status_code == 404:
            self._admin.post("/user/", json=user).raise_for_status()

    def answer(self, asked, name):
        """What its login page does. Returns the URL to which it sends the browser back."""
        http = self._visitor
        http.cookies.clear()
        http.post("/auth/", json={"username": name, "password": PASSWORD}).raise_for_status()
        http.put("/auth/grant/lineal", json={"scope": "openid"}).raise_for_status()
        return httpx.URL(http.get(f"{asked}&g_continue").headers["location"])


def _oidc_settings(issuer):
    key = ECKey.generate_key("P-256")
    pems = {"key": key.as_pem(private=True).decode(), "cert": key.as_pem(private=False).decode()}
    verified = {"type": "boolean", "boolean-value-true": "True", "boolean-value-false": "False"}
    return pems | {
        **{"iss": issuer, "jwt-type": "ecdsa", "jwt-key-size": "256", "jwks-show": True},
        **{"auth-type-code-enabled": True, "pkce-allowed": True, "pkce-required": True},
        **{"access-token-duration": 600, "refresh-token-duration": 600, "code-duration": 600},
        **{"email-claim": "mandatory", "subject-type": "public", "allowed-scope": ["openid"]},
        "claims": [
            {"name": "groups", "user-property": "groups", "type": "string", "mandatory": True},
            {"name": "email_verified", "user-property": "verified", "mandatory": True} | verified,
        ],
    }


@contextmanager
def running_provider():
    program = require(_SCHEMA.exists() and shutil.which("glewlwyd"), "Glewlwyd is not installed")
    with tempfile.TemporaryDirectory(prefix="lineal-provider-") as folder:
        url = f"http://{HOST}:{(port := free_port())}"
        _install(Path(folder), _CONFIG.format(port=port, host=HOST, url=url, folder=folder))
        with (
            subprocess.Popen([program, f"--config-file={folder}/provider.conf"]) as process,
            httpx.Client(base_url=f"{url}/api", timeout=TIMEOUT_S) as admin,
            httpx.Client(base_url=f"{url}/api", timeout=TIMEOUT_S) as visitor,
        ):
            try:
                wait_for(lambda: _is_up(process, admin), "the provider to start")
                yield Provider(url, admin, visitor)
            finally:
                process.kill()


def _install(folder, config):
    (folder / "provider.conf").write_text(config)
    with closing(sqlite3.connect(folder / "provider.db")) as database:
        database.executescript(f"PRAGMA synchronous = 0; {_SCHEMA.read_text()} {_ADD_PROPERTIES}")
    # Debian links the pages' libraries and settings, and the provider follows no links.
    pages = shutil.copytree(
        "/usr/share/glewlwyd/webapp", folder / "pages", ignore=lambda *_: ["config.json"]
    )
    shutil.copy("/usr/share/glewlwyd/templates/config.json", pages)


def _is_up(process, http):
    assert process.poll() is None, "The provider did not start."
    with suppress(httpx.TransportError):
        return http.get("/auth/scheme/") is not None
