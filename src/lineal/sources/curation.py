"""Reads curation: lineal.yml, `*.lineal.yml` files, and the edits that commands make."""

from collections.abc import Iterator
from pathlib import Path

import msgspec
from msgspec import structs

from lineal.model.errors import LinealError
from lineal.model.facts import Definition, Facts
from lineal.model.tags import RULES_KEY
from lineal.model.zones import zone_named
from lineal.schemas.view import SchemaView
from lineal.sources.base_reader import BaseReader
from lineal.sources.config import CONFIG_NAME, Config
from lineal.sources.curated import Curation
from lineal.sources.curated_models import VERBATIM, CurationFile
from lineal.sources.curation_facts import curation_facts
from lineal.sources.model_declarations import declaration_of, declarations
from lineal.sources.protocol import Location
from lineal.sources.slas import SLAS_KEY
from lineal.sources.text_files import read_text
from lineal.sources.unreadable import unreadable
from lineal.sources.yaml_files import Document

READER = "curation"


def curation_definition(
    key: str, curation: Curation, file: str = "", lines: dict[str, list[int]] | None = None
) -> Definition:
    content = {"curation": msgspec.to_builtins(curation), "file": file, "lines": lines or {}}
    return Definition(key, READER, content)


def _slas_definition(config: Config, file: str) -> Definition:
    """It states no facts. A time without a zone of its own is in the project's."""
    zoned = [
        structs.replace(sla, timezone=sla.timezone or _zone(config)) if sla.finish_by else sla
        for sla in config.slas
    ]
    content = curation_definition(file, Curation(), file).content
    slas = msgspec.json.decode(msgspec.json.encode(zoned))
    return Definition(f"{file}{SLAS_KEY}", READER, content | {"slas": slas})


def _rules_definition(config: Config, file: str) -> Definition:
    content = curation_definition(file, Curation(), file).content
    rules = msgspec.json.decode(msgspec.json.encode(config.tag_rules))
    return Definition(f"{file}{RULES_KEY}", READER, content | {"tag_rules": rules})


def _zone(config: Config) -> str:
    return config.timezone and str(zone_named(config.timezone))


def curation_of(definition: Definition) -> Curation:
    return msgspec.convert(definition.content["curation"], Curation)


class CurationReader(BaseReader):
    def accepts(self, file: Path, alone: bool) -> bool:
        endings = (".yml", ".yaml") if alone else (".lineal.yml", ".lineal.yaml")
        return file.name.lower().endswith(endings)

    def read(self, location: Location) -> Iterator[Definition]:
        for file in location.files:
            name = location.relative(file)
            try:
                document = Document(read_text(file, location.settings.encoding), name, VERBATIM)
                whole = document.typed(Config if file.name == CONFIG_NAME else CurationFile)
                assert isinstance(whole, Config | CurationFile)
                declared = dict(declarations(whole.models, whole.feature_sets, document, name))
            except LinealError as error:
                yield unreadable(name, name, error)
                continue
            curation = Curation(**{key: getattr(whole, key) for key in Curation.__struct_fields__})
            lines = {
                key: [document.line(key, index) for index in range(len(getattr(whole, key)))]
                for key in ("datasets", "links", "merges")
            }
            if curation != Curation():
                yield curation_definition(name, curation, name, lines)
            yield from (Definition(key, READER, content) for key, content in declared.items())
            if isinstance(whole, Config) and whole.slas:
                yield _slas_definition(whole, name)
            if isinstance(whole, Config) and whole.tag_rules:
                yield _rules_definition(whole, name)

    def resolve(self, definition: Definition, schemas: SchemaView) -> Facts:
        if declaration := declaration_of(definition):
            from lineal.sources.model_facts import declared_facts

            return declared_facts(declaration, schemas)
        file, lines = definition.content["file"], definition.content["lines"]
        return curation_facts(curation_of(definition), file, lines, schemas)
