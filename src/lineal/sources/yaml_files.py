"""Reads YAML into typed records, with errors that name the line."""

import difflib
import re
from collections.abc import Collection, Iterator, Mapping
from typing import Any, TypeVar

import msgspec
import yaml

from lineal.model.errors import LinealError

_Record = TypeVar("_Record")
_PATH_STEP = re.compile(r"\.(\w+)|\[(\d+)\]")
_MAX_VALUES = 1_000_000


class YamlError(LinealError):
    def __init__(self, file: str, line: int, reason: str, hint: str = "Correct it.") -> None:
        super().__init__(f"{file}:{line}: {reason}.", hint)
        self.line = line
        self.reason = reason


class _Loader(yaml.SafeLoader):
    def _whole_number(self, node: yaml.ScalarNode) -> int | str:
        """YAML 1.1 would read the time 18:00 as 1080."""
        return str(node.value) if ":" in node.value else self.construct_yaml_int(node)


_Loader.add_constructor("tag:yaml.org,2002:int", _Loader._whole_number)


class Document:
    def __init__(
        self, text: str, file: str, verbatim: Mapping[str, Collection[str]] | None = None
    ) -> None:
        """`verbatim` has, for keys at the top, the keys below whose values are always text."""
        self._file = file
        try:
            loader = _Loader(text)
            self._root = loader.get_single_node()
            _check_size(self._root, file)
            for section, keys in (verbatim or {}).items():
                _keep_as_text(self._find(section), keys)
            self.data: Any = loader.construct_document(self._root) if self._root else {}
        except yaml.reader.ReaderError as error:
            line = text.count("\n", 0, error.position) + 1
            raise YamlError(file, line, "YAML allows no control character", "Remove it.") from None
        except (yaml.YAMLError, ValueError, RecursionError) as error:
            mark = getattr(error, "problem_mark", None)
            reason = getattr(error, "problem", None) or str(error)
            raise YamlError(
                file, mark.line + 1 if mark else 1, f"not valid YAML: {reason}"
            ) from None

    def typed(self, record: type[_Record]) -> _Record:
        try:
            return msgspec.convert(_without_nulls(self.data), record, strict=False)
        except msgspec.ValidationError as error:
            reason, _, path = str(error).partition(" - at ")
            steps: list[str | int] = [name or int(n) for name, n in _PATH_STEP.findall(path)]
            unknown = re.search(r"unknown field `(.*)`", reason)
            if unknown is None:
                choices = _choices(record, steps[-1]) if "enum" in reason and steps else ""
                hint = f"Write one of: {choices}." if choices else "Correct it."
                reason = reason.replace("`", "")
                raise YamlError(self._file, self.line(*steps), reason, hint) from None
            line, key = self.line(*steps, unknown[1]), unknown[1]
            close = difflib.get_close_matches(key, [name for name, _ in _fields(record)], n=1)
            hint = f"Did you mean `{close[0]}`?" if close else "Remove it."
            raise YamlError(self._file, line, f"unknown key `{key}`", hint) from None

    def line(self, *steps: str | int) -> int:
        return self._follow(steps)[1]

    def lines_of_texts(self, *steps: str | int) -> dict[str, int]:
        """Where each value below a place is first written."""
        texts = [node for node in _below(self._find(*steps)) if isinstance(node, yaml.ScalarNode)]
        texts.sort(key=lambda node: -node.start_mark.line)
        return {node.value: node.start_mark.line + 1 for node in texts}

    def _find(self, *steps: str | int) -> yaml.Node | None:
        return self._follow(steps)[0]

    def _follow(self, steps: tuple[str | int, ...]) -> tuple[yaml.Node | None, int]:
        """The node there, if any, and the line of the last step that exists."""
        node, line = self._root, 1
        for step in steps:
            children = node.value if isinstance(node, yaml.CollectionNode) else []
            pairs = [(child, child) for child in children] if isinstance(step, int) else children
            found = (
                pairs[step : step + 1]
                if isinstance(step, int)
                else [p for p in pairs if isinstance(p, tuple) and p[0].value == step]
            )
            if not found:
                return None, line
            line, node = found[0][0].start_mark.line + 1, found[0][1]
        return node, line


def _below(root: yaml.Node | None) -> Iterator[yaml.Node]:
    """Itself and its values, at any depth."""
    queue = [root] if root else []
    for node in queue:
        yield node
        if isinstance(node, yaml.CollectionNode):
            queue += [child[1] if isinstance(child, tuple) else child for child in node.value]


def _keep_as_text(root: yaml.Node | None, keys: Collection[str]) -> None:
    for node in _below(root):
        for key, value in node.value if isinstance(node, yaml.MappingNode) else ():
            if isinstance(value, yaml.ScalarNode) and key.value in keys and value.value:
                value.tag = "tag:yaml.org,2002:str"


def _check_size(root: yaml.Node | None, file: str) -> None:
    """Aliases can make a small file stand for an enormous value."""
    queue = [root]
    for node in queue:
        if isinstance(node, yaml.CollectionNode):
            queue += [child[1] if isinstance(child, tuple) else child for child in node.value]
        if len(queue) > _MAX_VALUES:
            raise YamlError(
                file, 1, f"it expands to more than {_MAX_VALUES:,} values", "Use fewer aliases."
            )


def _without_nulls(value: Any) -> Any:
    """A key with nothing after it is as good as absent."""
    if isinstance(value, dict):
        return {key: _without_nulls(item) for key, item in value.items() if item is not None}
    return list(map(_without_nulls, value)) if isinstance(value, list) else value


def _choices(record: type, key: str | int) -> str:
    """Empty where keys of that name differ in theirs."""
    lists = {(*field.get("enum", ()),) for name, field in _fields(record) if name == key}
    return ", ".join(map(str, filter(None, lists.pop()))) if len(lists) == 1 else ""


def _fields(record: type) -> list[tuple[str, Any]]:
    schemas = msgspec.json.schema(record).get("$defs", {}).values()
    return [field for schema in schemas for field in schema.get("properties", {}).items()]
