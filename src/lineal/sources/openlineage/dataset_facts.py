"""The facts that events have given of one dataset."""

from collections.abc import Iterator

from lineal.model.datasets import Authority, Column, Dataset, Standing
from lineal.model.edges import Learnt, Reveals, Subtype
from lineal.model.facts import Facts
from lineal.model.identity import Tie
from lineal.schemas.view import SchemaView
from lineal.sources.openlineage import facets, learning
from lineal.sources.openlineage.definitions import Description, Endpoint
from lineal.sources.openlineage.naming import Named, RawName, is_session_local, linked_table, ruled
from lineal.sources.openlineage.reported_facts import add_stated, claim_on, finished
from lineal.sources.openlineage.stated import Flow, Names, Stated, add_column_lineage, add_entry


def dataset_facts(described: Description, schemas: SchemaView) -> Facts:
    structs = [each.name for each in described.fields if each.fields]
    endpoint = Endpoint(raw=described.spellings[0], structs=structs)
    names = Names([endpoint], schemas.rule_for, schemas.shape_in_code)
    own = names.of(described.spellings[0])
    facts = Facts(datasets=[_claim(own, described, names)])
    if facts.datasets[0].kind == "model" and learning.version_in_path(own.key.name):
        facts.datasets += _as_version(own)
    for raw, other, tie in _ties(own, described, schemas):
        facts.datasets += [
            claim_on(own, ties=(tie,)),
            claim_on(other, ties=(tie,), reported_as=(raw,)),
        ]
    declared, renamed = Stated(), Stated()
    if described.entry is not None:
        add_entry(declared, described.entry, own, names)
    else:
        add_column_lineage(declared, described.lineage, own, names)
    add_stated(facts, declared, names, Learnt.DECLARED, "")
    if described.renamed_from is not None:
        old = ruled(described.renamed_from, schemas.rule_for)
        shape = schemas.shape(old.key)
        columns = [c.name for c in shape.columns] if shape and not shape.open else []
        renamed.pairs[old, own] = False
        renamed.flows = [Flow(old, c, own, c, Subtype.IDENTITY, Reveals.CLEAR, "") for c in columns]
        add_stated(facts, renamed, names, Learnt.REPORTED, "")
    return finished(facts, described.faults, f"dataset {own.name}", own.key)


def _claim(own: Named, described: Description, names: Names) -> Dataset:
    """Without types, a schema is only a list of the columns that someone used or documented."""
    is_typed = bool(described.fields) and all(each.type for each in described.fields)
    standing = Standing.DECLARED if is_typed else Standing.USED
    columns = {
        key: Column(
            *(key, each.name, _type(each), standing),
            description=each.description or "",
            tags=_tags(described, each.name),
        )
        for each in described.fields
        if (key := names.column_key(own, each.name))
    }
    for name in (tag.field for tag in described.tags if tag.field):
        key, tags = names.column_key(own, name), _tags(described, name)
        columns.setdefault(key, Column(key, name, standing=Standing.USED, tags=tags))
    local = [each.name for each in described.symlinks if is_session_local(each.name)]
    is_remote_file = own.kind == "file" and own.key.namespace != "file"
    attributes = {
        "dropped": described.is_dropped,
        "renamed_from": described.renamed_from and described.renamed_from[1],
        "exposures": [{"name": e.name, "type": e.type, "url": e.url} for e in described.exposures],
    }
    # A dropped table's columns give way to those of its successor in another folder.
    authority = Authority.OBSERVED if described.is_dropped else Authority.REPORTED
    return claim_on(
        own,
        kind=described.kind or ("model" if learning.is_named_as_model(own.key) else own.kind),
        authority=authority if is_typed else Authority.REFERENCE,
        columns=tuple(columns.values()),
        open=not (is_typed and described.is_complete),
        aliases=(*local, *([f"{own.key.namespace}/{own.key.name}"] if is_remote_file else [])),
        description=described.description,
        owners=tuple(described.owners),
        tags=_tags(described, ""),
        attributes={name: value for name, value in attributes.items() if value},
        reported_as=tuple(described.spellings),
    )


def _as_version(own: Named) -> list[Dataset]:
    key = own.key._replace(name=learning.any_version(own.key.name))
    model = own._replace(key=key, name=learning.any_version(own.name), kind="model")
    ties = (Tie("version", own.key, key),)
    return [claim_on(own, kind="model", ties=ties), claim_on(model, ties=ties)]


def _tags(described: Description, column: str) -> tuple[str, ...]:
    own = (tag for tag in described.tags if (tag.field or "").lower() == column.lower())
    return tuple(sorted(set(map(str, own))))


def _type(field: facets.Field) -> str:
    if not field.fields or "<" in (field.type or ""):
        return field.type or ""
    inner = ", ".join(f"{each.name} {_type(each)}".strip() for each in field.fields)
    return f"{field.type or 'struct'}<{inner}>"


def _ties(
    own: Named, described: Description, schemas: SchemaView
) -> Iterator[tuple[RawName, Named, Tie]]:
    """A table's name is shown rather than the place of its files."""
    for link in described.symlinks:
        raw, is_table = (link.namespace, link.name), link.is_table and own.kind != "stream"
        other = ruled(raw, schemas.rule_for)
        if other.key != own.key and not is_session_local(link.name):
            other = linked_table(raw, schemas.rule_for) if is_table else other
            ends = (own, other) if is_table else (other, own)
            yield raw, other, Tie("symlink", ends[0].key, ends[1].key)
    is_unquoted = own.key.name.islower() and own.quotes_matter(own.name)
    in_quotes = schemas.quoted(own.key) if is_unquoted else ()
    if len(meant := [name for name in in_quotes if own.could_be(name)]) == 1:
        quoted = own._replace(key=own.key._replace(name=meant[0]))
        yield described.spellings[0], quoted, Tie("quotes", own.key, quoted.key)
    if described.renamed_from is not None:
        old = ruled(described.renamed_from, schemas.rule_for)
        yield described.renamed_from, old, Tie("rename", old.key, own.key)
