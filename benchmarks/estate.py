"""Writes a company's SQL, one model a file: `python -m benchmarks.estate MODELS FOLDER`.

A model has 25 columns on average. The estate is made of domains of 200 models, each from a seed
of its own, so a larger estate holds a smaller one whole. What grows with it besides are the
readers of the hubs (400 each in 4,000 models, 4,000 in 40,000) and the depth of two chains.
"""

import json
import random
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

DIALECT = "postgres"

# These have the same answers in every estate of 600 models or more.
SMALL_IMPACT = "d000.raw_0.c3"
SMALL_DATASET = "d000.model_20"
SEARCH_WORD = "quarterly_churn"
LARGE_IMPACT = "core.ledger.amount"  # reaches 10,000 columns
CHANGED_FILE = "d000/model_20.sql"

HUBS = ("core.customers", "core.products", "core.calendar")

_DOMAIN_MODELS = 200
_FAN_MODELS = 400
_LINKS_PER_DOMAIN = 10
_RAW_TABLES = 20
_WIDE_COLUMNS = 400


class Model(NamedTuple):
    name: str
    columns: list[str]
    sql: str


def write(folder: Path, count: int) -> None:
    for model in models(count):
        file = folder / f"{model.name.replace('.', '/')}.sql"
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(f"{model.sql};\n")


def write_manifest(file: Path, count: int) -> None:
    """The same models as dbt compiles them, with every column documented."""
    nodes = {node["unique_id"]: node for node in map(_node, models(count))}
    version = "https://schemas.getdbt.com/dbt/manifest/v12.json"
    metadata = {"dbt_schema_version": version, "adapter_type": DIALECT, "project_name": "estate"}
    file.write_text(json.dumps({"metadata": metadata, "nodes": nodes}))


def _node(model: Model) -> dict[str, object]:
    schema, alias = model.name.split(".")
    constants = ", ".join(f"0 {column}" for column in model.columns)
    query = model.sql.partition(" AS ")[2] or f"SELECT {constants}"
    parents = [f"model.estate.{name}" for name in re.findall(r"(?:FROM|JOIN) (\S+)", query)]
    plain = {"description": "", "meta": {}, "data_type": "bigint", "tags": []}
    return {
        "unique_id": f"model.estate.{model.name}",
        "resource_type": "model",
        "package_name": "estate",
        "name": f"{schema}_{alias}",
        "schema": schema,
        "alias": alias,
        "relation_name": model.name,
        "original_file_path": f"models/{schema}/{alias}.sql",
        "raw_code": query,
        "compiled_code": query,
        "depends_on": {"nodes": parents},
        "columns": {name: {"name": name, **plain} for name in model.columns},
    }


def models(count: int) -> Iterator[Model]:
    """`count` models, which is rounded down to whole domains."""
    domains = (count - _FAN_MODELS) // _DOMAIN_MODELS
    yield from _core()
    for number in range(domains):
        yield from _domain(number)


def _core() -> Iterator[Model]:
    hubs = [_table(name, _columns(25)) for name in HUBS]
    ledger = _table("core.ledger", ["id", "amount"])
    yield from (*hubs, ledger, _table("core.origin", _columns(25)))
    yield _table(f"core.{SEARCH_WORD}", _columns(25))
    fan = _FAN_MODELS - 6
    for number in range(fan):
        width = 10_000 // fan + (number < 10_000 % fan)
        parent = number // 4 - 1
        source, column = (ledger.name, "amount") if parent < 0 else (f"fan.f_{parent}", "c0")
        outputs = {f"c{n}": f"{column} * {n + 1}" for n in range(width)}
        yield _view(f"fan.f_{number}", outputs, source)


def _domain(number: int) -> Iterator[Model]:
    chance, schema = random.Random(number), f"d{number:03}"
    made = [
        _table(f"{schema}.raw_{n}", _columns(chance.randint(12, 30))) for n in range(_RAW_TABLES)
    ]
    wide = _table(f"{schema}.wide", _columns(_WIDE_COLUMNS))
    others = [wide, _star(f"{schema}.wide_copy", wide.name, wide.columns), *_links(number)]
    for index in range(_DOMAIN_MODELS - len(made) - len(others)):
        made.append(_derived(f"{schema}.model_{index}", made, chance))
    yield from (*made, *others)


def _links(domain: int) -> Iterator[Model]:
    """This domain's part of two chains: one of stars, and one that names its columns."""
    columns = _columns(25)
    for link in range(domain * _LINKS_PER_DOMAIN, (domain + 1) * _LINKS_PER_DOMAIN):
        star, named = (f"chain.{c}_{link - 1}" if link else "core.origin" for c in ("star", "step"))
        yield _star(f"chain.star_{link}", star, columns)
        yield _view(f"chain.step_{link}", {c: f"{c} + 1" for c in columns}, named)


def _derived(name: str, earlier: list[Model], chance: random.Random) -> Model:
    left, right = chance.choice(earlier), chance.choice(earlier)
    inputs = [f"a.{column}" for column in left.columns]
    source, style = f"{left.name} a", chance.random()
    if style < 0.42:
        source += f" JOIN {chance.choice(HUBS)} b ON b.id = a.id"
        inputs += [f"b.{column}" for column in _columns(6)]
    elif style < 0.7:
        source += f" LEFT JOIN {right.name} b ON b.id = a.id"
        inputs += [f"b.{column}" for column in right.columns]
    outputs = {c: _expression(inputs, chance) for c in _columns(chance.randint(12, 30))}
    return _view(name, outputs | {"id": "a.id"}, f"{source} WHERE a.c1 > 0")


def _expression(inputs: list[str], chance: random.Random) -> str:
    one, other = chance.sample(inputs, 2)
    forms = (
        one,
        f"{one} + {other}",
        f"COALESCE({one}, 0)",
        f"CASE WHEN {other} > 0 THEN {one} END",
    )
    return chance.choices(forms, weights=(75, 10, 10, 5))[0]


def _columns(count: int) -> list[str]:
    return ["id", *(f"c{n}" for n in range(1, count))]


def _table(name: str, columns: list[str]) -> Model:
    return Model(
        name, columns, f"CREATE TABLE {name} ({', '.join(f'{c} bigint' for c in columns)})"
    )


def _star(name: str, source: str, columns: list[str]) -> Model:
    return Model(name, columns, f"CREATE VIEW {name} AS SELECT * FROM {source}")


def _view(name: str, outputs: dict[str, str], source: str) -> Model:
    selected = ",\n  ".join(f"{value} AS {column}" for column, value in outputs.items())
    return Model(name, list(outputs), f"CREATE VIEW {name} AS SELECT\n  {selected}\nFROM {source}")


if __name__ == "__main__":
    write(Path(sys.argv[2]), int(sys.argv[1]))
