"""The command that serves AI agents."""

from importlib.util import find_spec
from typing import Any

from lineal.cli import common
from lineal.cli.common import open_store
from lineal.model.errors import missing_extra


def mcp(store: common.Store = None, space: common.Space = None) -> None:
    """Serve read-only tools to an AI agent, by MCP on standard input and output."""
    if find_spec("mcp") is None:
        raise missing_extra("The MCP server", "mcp")
    from lineal.mcp.serving import local_server

    with open_store(store, space) as lineal:
        local_server(lineal).run()


COMMANDS: list[Any] = [mcp]
