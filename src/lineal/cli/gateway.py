"""The command that serves virtual datasets."""

import signal
import time
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any

import typer

from lineal.cli import common
from lineal.model.errors import LinealError, missing_extra


def gateway(
    host: Annotated[
        str, typer.Option("--host", help="Any but a loopback address needs tokens and TLS.")
    ] = "127.0.0.1",
    port: common.Port = 3306,
    auth: Annotated[bool, typer.Option("--auth", help="Ask for tokens on loopback too.")] = False,
    tls_cert: Annotated[
        Path | None, typer.Option("--tls-cert", help="A certificate, or a chain, in PEM.")
    ] = None,
    tls_key: Annotated[
        Path | None, typer.Option("--tls-key", help="Its key, unless the same file holds it.")
    ] = None,
    store: common.Store = None,
    space: common.Space = None,
) -> None:
    """Serve virtual datasets and the graph's tables, read-only, over the MySQL protocol."""
    from lineal.api.client import is_server, store_location
    from lineal.model.names import DEFAULT_SPACE

    try:
        from lineal.virtual.gateway.server import Gateway
        from lineal.virtual.gateway.settings import Settings
    except ModuleNotFoundError:
        raise missing_extra("The gateway", "virtual") from None

    location = store_location(store)
    if is_server(location):
        hint = "Give the server's own folder or postgresql:// URL with --store."
        raise LinealError("The gateway cannot use a server as its store.", hint)
    settings = Settings(location, space or DEFAULT_SPACE, host, port, auth, tls_cert, tls_key)
    for stopping in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stopping, signal.default_int_handler)
    with suppress(KeyboardInterrupt), Gateway(settings) as serving:
        who = "with a token over TLS" if settings.signs_in else "under any name"
        print(f"Lineal's gateway is at mysql://{serving.address}/lineal ({who})", flush=True)
        while True:
            time.sleep(1)


COMMANDS: list[Any] = [gateway]
