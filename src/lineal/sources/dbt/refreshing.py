"""Brings a manifest up to date with a project's files, without dbt."""

from collections import defaultdict
from hashlib import sha256

from lineal.sources.dbt.artifacts import Json
from lineal.sources.dbt.extraction import subject_of
from lineal.sources.dbt.file_configs import is_computed, mapping
from lineal.sources.dbt.file_links import Linker
from lineal.sources.dbt.macros import differing, with_users
from lineal.sources.dbt.manifest import Manifest, config_of, has_table, leaf_of
from lineal.sources.dbt.spans import jinja_words

# The settings that decide which rows a model or snapshot keeps.
BUILD_SETTINGS = (
    *("unique_key", "incremental_strategy", "incremental_predicates", "on_schema_change"),
    *("merge_update_columns", "merge_exclude_columns", "event_time", "batch_size", "lookback"),
    *("strategy", "updated_at", "check_cols", "hard_deletes", "invalidate_hard_deletes"),
)
_SETTINGS = ("materialized", "alias", "contract", "column_types", "delimiter", *BUILD_SETTINGS)
_IN_FILES = ("model", "seed", "snapshot", "source", "test", "exposure")
_NAMING_COLUMNS = ("to", "field", "combination_of_columns")


def text_of(item: Json) -> str:
    return str(item.get("raw_code") or "").replace("\r\n", "\n").strip()


def checksums(text: str) -> list[str]:
    """As dbt has made them, with either line ending. The first is that of its present versions."""
    texts = (text.strip(), text, *(each.replace("\n", "\r\n") for each in (text.strip(), text)))
    return [sha256(each.encode(errors="replace")).hexdigest() for each in texts]


class Refresher:
    """The files say what exists and what it holds. The manifest adds what only dbt knows."""

    def __init__(self, manifest: Manifest, files: Json, is_own: bool) -> None:
        self._old, self._is_own = manifest, is_own
        self._project = files["metadata"]["project_name"]
        self._stated: dict[str, Json] = files["nodes"]
        kept = {k: m for k, m in manifest.macros.items() if m["package_name"] != self._project}
        own = {key: manifest.macros.get(key, {}) | m for key, m in files["macros"].items()}
        rest = {k: m for k, m in manifest.macros.items() if not _is_callable(m)}
        self.macros = rest | kept | own
        every = (*manifest.macros.values(), *own.values())
        # The macros that would no longer give what the manifest has.
        self.stale = with_users(differing(manifest.macros, self.macros), every)

    def items(self) -> dict[str, Json]:
        old = self._old.items
        items = {key: item for key, item in old.items() if not self._is_in_files(item)}
        disabled = (self._old.data.get("disabled") or {}).items()
        off = {key for key, each in disabled if each and key not in old}
        for key, stated in self._stated.items():
            is_off = key in off and (
                is_computed(config_of(stated).get("enabled")) or "enabled" not in config_of(stated)
            )
            if "test_metadata" not in stated and not (is_off and self._stays_off(key)):
                items[key] = self._updated(old[key], stated) if key in old else self._new(stated)
        items |= self._tests(items)
        self._relink(items)
        return items

    def _stays_off(self, key: str) -> bool:
        """Not one that said `enabled=false` then, and says nothing now."""
        then = self._old.data["disabled"][key][0].get("unrendered_config") or {}
        return "enabled" in config_of(self._stated[key]) or then.get("enabled") is not False

    def _is_in_files(self, item: Json) -> bool:
        return item.get("package_name") == self._project and item["resource_type"] in _IN_FILES

    def _updated(self, old: Json, stated: Json) -> Json:
        item = old | {"original_file_path": stated["original_file_path"]}
        if old["resource_type"] == "exposure":
            return item | {"refers_in": stated["refers_in"], "relink": True}
        item["columns"] = _columns(old.get("columns") or {}, stated.get("columns") or {})
        item["config"] = _config(old, stated)
        if old["resource_type"] == "source":
            identifier = str(stated["stated_identifier"])
            if not is_computed(identifier) and identifier != leaf_of(old):
                rename(item, leaf=identifier)
            return item
        item |= {key: stated[key] for key in ("latest_version",) if key in stated}
        if config_of(old).get("alias") != item["config"].get("alias"):
            rename(item, leaf=stated["alias"])
        if not self._is_same_code(old, stated):
            item |= {"raw_code": stated["raw_code"], "compiled_code": None, "relink": True}
        elif text_of(old) == text_of(stated):
            item["raw_code"] = stated["raw_code"]
        if self.stale and not self.stale.isdisjoint(jinja_words(text_of(item))):
            item["compiled_code"] = None
        return item

    def _is_same_code(self, old: Json, stated: Json) -> bool:
        if text_of(old) == text_of(stated) or stated["original_file_path"].endswith("ml"):
            return not stated["original_file_path"].endswith("ml") or (
                jinja_words(text_of(old)) == jinja_words(text_of(stated))
            )
        recorded = mapping(old.get("checksum")).get("checksum")
        return self._is_own and recorded in checksums(stated["raw_code"])

    def _new(self, stated: Json) -> Json:
        """It goes where the manifest has others with its settings."""

        def home(item: Json) -> tuple[object, ...]:
            return item.get("source_name"), *map(config_of(item).get, ("database", "schema"))

        item = stated | {"relink": True}
        alike = (e for e in self._old.items.values() if has_table(e) and home(e) == home(item))
        if has_table(item) and (other := next(alike, None)):
            item |= {key: other.get(key) for key in ("database", "schema", "relation_name")}
            rename(item, leaf=leaf_of(stated))
        return item

    def _tests(self, items: dict[str, Json]) -> dict[str, Json]:
        known = defaultdict(list)
        for old in self._old.items.values():
            if old.get("test_metadata") and self._is_in_files(old):
                subject = subject_of(self._old, old, self._old.parents(old)) or {}
                known[_test_mark(old, subject.get("unique_id"))].append(old)
        tests: dict[str, Json] = {}
        for stated in self._stated.values():
            if "test_metadata" in stated and stated["attached_node"] in items:
                same = known[_test_mark(stated, stated["attached_node"])]
                test: Json = dict(same.pop(0)) if same else stated | {"relink": True}
                tests[test["unique_id"]] = test
        return tests

    def _relink(self, items: dict[str, Json]) -> None:
        linker, old = Linker(items, self._project), self._old.items
        moved = {
            key
            for key in items.keys() & old.keys()
            if has_table(items[key]) != has_table(old[key])
            or items[key].get("latest_version") != old[key].get("latest_version")
        }
        for key, item in items.items():
            parents = (item.get("depends_on") or {}).get("nodes") or ()
            if not moved.isdisjoint(parents) and item["resource_type"] in ("model", "snapshot"):
                item = items[key] = item | {"compiled_code": None, "relink": True}
            if item.pop("relink", False):
                linker.link(item)
                if key in old:
                    item["depends_on"]["nodes"] += _unwritten_parents(old[key], linker)


def _unwritten_parents(old: Json, linker: Linker) -> list[str]:
    """Those that a macro or a loop named, and that the new text may well have too."""
    written: Json = {"raw_code": old.get("raw_code"), "language": old.get("language")}
    linker.link(written)
    parents = (old.get("depends_on") or {}).get("nodes") or () if old.get("raw_code") else ()
    names = {each.split(".")[2] for each in written["depends_on"]["nodes"] if each[0] == "m"}
    return [
        p
        for p in parents
        if p not in written["depends_on"]["nodes"] and p.split(".")[2] not in names
    ]


def _is_callable(macro: Json) -> bool:
    return not macro["name"].startswith("materialization_")


def _test_mark(test: Json, subject: str | None) -> str:
    arguments = test["test_metadata"].get("kwargs") or {}
    column = test.get("column_name") or arguments.get("column_name") or ""
    naming = [arguments.get(key) for key in _NAMING_COLUMNS]
    return repr((subject, test["test_metadata"]["name"], str(column).strip('"`'), naming))


def _columns(old: Json, stated: Json) -> Json:
    known = {name.strip('"`'): column for name, column in old.items()}
    columns: Json = {}
    for name, column in stated.items():
        columns[name] = known.get(name.strip('"`'), column)
        if not is_computed(column.get("data_type")):
            columns[name] = columns[name] | {"data_type": column.get("data_type")}
    return columns


def _config(old: Json, stated: Json) -> Json:
    config, now = dict(config_of(old)), config_of(stated)
    then = old.get("unrendered_config") or {}
    for name in _SETTINGS:
        if name in now and not is_computed(now[name]):
            is_default = name == "materialized" and name not in then and now[name] == "view"
            config[name] = config.get(name) if is_default else now[name]
        elif name not in now and name in then:
            config.pop(name, None)
    return config


def rename(item: Json, leaf: str) -> None:
    """Within its schema, and quoted as it was."""
    item["identifier" if item["resource_type"] == "source" else "alias"] = leaf
    if name := item.get("relation_name"):
        prefix, dot, last = name.rpartition(".")
        quote = last[-1] if last[-1] in '"`' else ""
        item["relation_name"] = f"{prefix}{dot}{quote}{leaf}{quote}"
