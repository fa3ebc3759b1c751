"""Chooses the SQL that stands for a node in each of two states, so that like meets like."""

import re
from functools import cached_property
from itertools import product

from msgspec import structs

from lineal.sources.dbt.artifacts import Json
from lineal.sources.dbt.code import templating_of, without_inlined
from lineal.sources.dbt.macros import differing, with_users
from lineal.sources.dbt.nodes import Code, Node
from lineal.sources.dbt.sides import State
from lineal.sources.dbt.spans import assignments, jinja_words, outputs
from lineal.sql.naming import UNKNOWN_MARK

_ENVIRONMENT = ("is_incremental", "env_var", "run_started_at", "invocation_id", "this", "now")
_OF_A_RUN = re.compile(r"\d{4}-\d\d-\d\d[ T][\d:]{8}\.\d+|\b[0-9a-f]{8}(?:-[0-9a-f]{4}){4}\w{8}\b")
_TARGET_NAME = re.compile(r"""target\.name\s*(?:[=!]=|(?:not\s+)?in)\s*[\[(]?\s*['"](\w+)""")
_ONLY_A_TABLE = re.compile(r"\{\{-?\s*(?:(?:ref|source)\s*\([^()]*\)|this)\s*-?\}\}")


class CodePairer:
    def __init__(self, base: State, head: State) -> None:
        self._base, self._head = base, head
        self._macros = [m for state in (base, head) for m in _not_dbts(state).values()]
        old, new = base.manifest.variables, head.manifest.variables
        variables = [name for name in old | new if old.get(name) != new.get(name)]
        self._by_variables = with_users(variables, self._macros)
        by_macros = with_users(differing(_not_dbts(base), _not_dbts(head)), self._macros)
        self.changed = self._by_variables | by_macros

    def pair(self, old: Node, new: Node) -> None:
        before, after = old.code, new.code
        if before is None or after is None or before.python or after.python:
            if before and after and before.template.strip() == after.template.strip():
                old.code = after
            return
        alike = before.template.strip() == after.template.strip() and not self._touched(after)
        same_tables = old.parents == new.parents and before.ephemerals == after.ephemerals
        if before.compiled is not None and after.compiled is not None:
            if not alike:
                self._pair_changed(old, new, before, after)
            elif same_tables and self._differs_by_environment(before, after):
                old.code = after
        elif alike and same_tables and (after.compiled or before.compiled):
            compiled = after.compiled or before.compiled
            old.code = new.code = structs.replace(after, compiled=compiled, templating=None)
        else:
            old.code, new.code = self._as_templates(old, new)
            if alike and same_tables:
                old.code = new.code

    def digests(self, state: State, template: str) -> dict[str, str]:
        """Tells the two sides apart where something that the template uses has changed."""
        words = self.changed & jinja_words(template) if self.changed else ()
        return dict.fromkeys(sorted(words), "base" if state is self._base else "head")

    def _touched(self, code: Code) -> bool:
        return bool(self.changed) and not self.changed.isdisjoint(jinja_words(code.template))

    def _pair_changed(self, old: Node, new: Node, before: Code, after: Code) -> None:
        """Compiled SQL can miss an edit, or show the two environments along with it."""
        fits = [outputs(c.template, c.compiled or "") is not None for c in (before, after)]
        is_behind = before.compiled == after.compiled or (
            not fits[1] and outputs(before.template, after.compiled or "") is not None
        )
        if is_behind or self._is_environmental(after.template, after.template):
            codes = self._as_templates(old, new)
            (first, sure), (second, also_sure) = (_rendered(code) for code in codes)
            if first != second if is_behind else sure and also_sure and all(fits):
                old.code, new.code = codes

    def _differs_by_environment(self, before: Code, after: Code) -> bool:
        if before.compiled == after.compiled:
            return True
        old, new = (outputs(after.template, code.compiled or "") for code in (before, after))
        if old is None or new is None:
            return False
        fixed = [
            [
                _OF_A_RUN.sub("", " ".join(sql.split()))
                for stretch, sql in each
                if not self._is_environmental(stretch, after.template)
            ]
            for each in (old, new)
        ]
        return fixed[0] == fixed[1]

    @cached_property
    def _environment(self) -> set[str]:
        texts = {macro["name"]: macro["macro_sql"] for macro in self._macros}
        texts |= {name: str(value) for name, value in self._head.manifest.variables.items()}
        words = {*_ENVIRONMENT, *(name for name, text in texts.items() if _uses_target(text))}
        words |= {name for name, text in texts.items() if jinja_words(text) & set(_ENVIRONMENT)}
        return with_users(words, self._macros)

    def _is_environmental(self, stretch: str, template: str) -> bool:
        text = " ".join(_with_assignments(stretch, template))
        return _uses_target(text) or not self._environment.isdisjoint(jinja_words(text))

    def _as_templates(self, old: Node, new: Node) -> tuple[Code, Code]:
        """Under the first kind of run in which the two differ, so that no branch hides an edit."""
        codes = self._as_template(old, self._base, new), self._as_template(new, self._head, old)
        both = codes[0].template + codes[1].template
        targets = dict.fromkeys(_TARGET_NAME.findall(both))
        runs = product([*targets, "default"], (True, False)[: 1 + ("is_incremental" in both)])
        pairs = [(_in_run(codes[0], *run), _in_run(codes[1], *run)) for run in runs]
        unequal = (p for p in pairs if len(pairs) > 1 and _rendered(p[0]) != _rendered(p[1]))
        return next(unequal, pairs[0])

    def _as_template(self, node: Node, state: State, twin: Node) -> Code:
        assert node.code is not None and twin.code is not None
        code, known = node.code, {}
        for builder in (self._base, self._head):
            unsure = builder.stale | (self._by_variables if builder is state else self.changed)
            for stretch, sql in _compiled_stretches(builder, node.id, code.template, unsure):
                for name, relation in code.ephemerals.items():
                    sql = re.sub(rf"(?i)\b{name}\b", relation.name.replace("\\", r"\\"), sql)
                if stretch in twin.code.template or not _TARGET_NAME.search(stretch):
                    known[stretch] = sql
        templating = templating_of(state.manifest, state.items[node.id], code.template)
        templating.known = known
        return structs.replace(code, compiled=None, templating=templating)


def _compiled_stretches(
    state: State, key: str, template: str, unsure: set[str]
) -> list[tuple[str, str]]:
    """Those of the state's manifest that would give the same in this template."""
    item = state.built.items.get(key) or {}
    if not item.get("compiled_code"):
        return []
    then = item["raw_code"].replace("\r\n", "\n")
    compiled = without_inlined(item["compiled_code"], item).replace("\r\n", "\n")
    return [
        (stretch, state.renamed(sql, key))
        for stretch, sql in outputs(then, compiled) or ()
        if stretch in template and not _ONLY_A_TABLE.fullmatch(stretch)
        if (texts := _with_assignments(stretch, then)) == _with_assignments(stretch, template)
        if jinja_words(" ".join(texts)).isdisjoint({"is_incremental", *unsure})
        if assignments(stretch).keys().isdisjoint(jinja_words(template.replace(stretch, "")))
    ]


def _with_assignments(stretch: str, template: str) -> list[str]:
    """The stretch, and the pieces of its template that set what it uses."""
    texts, assigned = [stretch], assignments(template)
    for text in texts:
        for name in sorted(jinja_words(text) & assigned.keys()):
            texts += assigned.pop(name)
    return texts


def _uses_target(text: str) -> bool:
    return "target" in jinja_words(re.sub(r"target\s*\.\s*type", "", text))


def _in_run(code: Code, target: str, incremental: bool) -> Code:
    assert code.templating is not None
    named = code.templating.target | {"name": target}
    templating = structs.replace(code.templating, target=named, incremental=incremental)
    return structs.replace(code, templating=templating)


def _rendered(code: Code) -> tuple[list[str], bool]:
    """Its words, and whether they are certain."""
    from lineal.sources.dbt.rendering import render_model

    assert code.templating is not None
    sql, doubts = render_model(code.template, code.templating, "this")
    return sql.split(), not doubts and UNKNOWN_MARK not in sql


def _not_dbts(state: State) -> dict[str, Json]:
    own = ("dbt", f"dbt_{state.manifest.data['metadata'].get('adapter_type')}", "dbt_postgres")
    return {k: m for k, m in state.manifest.macros.items() if m.get("package_name") not in own}
