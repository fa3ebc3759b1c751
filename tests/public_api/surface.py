"""The public API as lines of text. Run it to add what is new to docs/public-api.txt."""

import inspect
from importlib import import_module

import typer

from lineal import Lineal
from lineal.cli.main import build_app
from lineal.graph.public.tables import TABLES
from lineal.mcp.tools import TOOLS
from lineal.server.app import build_app as build_server
from tests.projects import REPOSITORY

LIST = REPOSITORY / "docs/public-api.txt"
_HEAD = """\
# Lineal's public API. What is here keeps working; docs/public-api.md says how to read it.
"""
_MODULES = ("lineal", "lineal.plugins")
_OWN = "#/components/schemas/"


def offered():
    """Each thing's members: its parameters, flags, fields or columns."""
    spec = build_server().openapi()
    return {
        **dict(_python()),
        **dict(_commands("lineal", typer.main.get_command(build_app()))),
        **dict(_routes(spec)),
        **{f"tool {name}": _named(tool)[1:] for name, tool in TOOLS.items()},
        **{f"table {name}": [c.name for c in table.columns] for name, table in TABLES.items()},
    }


def listed():
    lines = (line for line in LIST.read_text().splitlines() if line and line[0] != "#")
    return {thing: members.split() for thing, _, members in (e.partition(":") for e in lines)}


def broken(promised, now):
    """What a program written against `promised` would miss."""
    for thing, members in promised.items():
        if thing not in now:
            yield f"{thing} is gone"
            continue
        names, own = set(map(_plain, members)), set(map(_plain, now[thing]))
        yield from (f"{thing} lost {name}" for name in sorted(names - own))
        demanded = (each for each in now[thing] if each.endswith("!") and each not in members)
        yield from (f"{thing} now needs {_plain(each)}" for each in demanded)
        places = [each.rstrip("!") for each in members if each[0] == "<"]
        if places != [each.rstrip("!") for each in now[thing] if each[0] == "<"][: len(places)]:
            yield f"{thing} takes its arguments in another order"


def _plain(member):
    return member.strip("<>!")


def _python():
    for module in map(import_module, _MODULES):
        for name in module.__all__:
            yield f"python {module.__name__}.{name}", _members(getattr(module, name))
    client = Lineal.__new__(Lineal)
    for name in (name for name in dir(Lineal) if name[0] != "_"):
        yield f"python lineal.Lineal.{name}", _parameters(getattr(client, name))


def _members(value):
    if inspect.isfunction(value) or value is Lineal:
        return _parameters(value)
    if not inspect.isclass(value):
        return []
    fields = getattr(value, "__dataclass_fields__", ())
    own = (vars(each) for each in value.__mro__ if each.__module__.startswith("lineal"))
    return sorted({name for names in (fields, *own) for name in names if name[0] != "_"})


def _parameters(function):
    found = []
    for each in inspect.signature(function).parameters.values():
        is_many = each.kind in (each.VAR_POSITIONAL, each.VAR_KEYWORD)
        name = each.name if each.kind >= each.KEYWORD_ONLY else f"<{each.name}>"
        found.append(name + "!" * (each.default is each.empty and not is_many))
    return found


def _named(function):
    return [each.replace("<", "").replace(">", "") for each in _parameters(function)]


def _commands(call, command):
    members = []
    for each in command.params:
        if each.param_type_name == "argument":
            members.append(f"<{each.name}>" + "!" * each.required)
        else:
            members += (flag + "!" * each.required for flag in (*each.opts, *each.secondary_opts))
    yield f"command {call}", members
    for name, inner in sorted(getattr(command, "commands", {}).items()):
        yield from _commands(f"{call} {name}", inner)


def _routes(spec):
    schemas, replies = spec["components"]["schemas"], set()
    for path, methods in sorted(spec["paths"].items()):
        for method, route in methods.items() if "/internal/" not in path else ():
            members = [
                p["name"] + "!" * p.get("required", False) for p in route.get("parameters", ())
            ]
            for name in _references(route.get("requestBody")):
                needed = schemas[name].get("required", ())
                members += (
                    key + "!" * (key in needed) for key in schemas[name].get("properties", ())
                )
            own = [*_references(route["responses"].get("200"))]
            replies.update(own)
            yield f"route {method.upper()} {path}", members + [f"->{name}" for name in own]
    while more := {name for each in replies for name in _references(schemas[each])} - replies:
        replies |= more
    for name in sorted(replies):
        if keys := schemas[name].get("properties"):
            yield f"result {name}", list(keys)


def _references(value):
    if isinstance(value, str) and value.startswith(_OWN):
        yield value.removeprefix(_OWN)
    elif isinstance(value, dict | list):
        for each in value.values() if isinstance(value, dict) else value:
            yield from _references(each)


if __name__ == "__main__":
    now = offered()
    if LIST.exists() and (losses := list(broken(listed(), now))):
        raise SystemExit("\n".join(losses))
    lines = (f"{thing}: {' '.join(members)}".rstrip() for thing, members in now.items())
    LIST.write_text(_HEAD + "\n".join(lines) + "\n")
