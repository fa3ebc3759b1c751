"""Which datasets are models, and which of them a name means."""

from dataclasses import dataclass

from lineal.graph.event_names import EventName, exact_name, plain_name
from lineal.graph.lookup import find, matches
from lineal.model.datasets import FEATURES, MODELS_NAMESPACE, Dataset
from lineal.model.errors import LinealError, NameLookupError
from lineal.model.names import has_suffix, leaf_of
from lineal.store.snapshot import Snapshot

_CANDIDATES_SHOWN = 30


@dataclass(slots=True)
class ModelEventName:
    known: EventName | None


def every_model(snapshot: Snapshot) -> list[Dataset]:
    found = (each for each in snapshot.datasets().values() if each.kind == "model")
    return sorted(found, key=lambda each: (each.name.lower(), each.key))


def is_feature_set(dataset: Dataset) -> bool:
    return dataset.kind == "feature_set" or FEATURES in dataset.attributes


def model_named(snapshot: Snapshot, name: str) -> Dataset:
    """A table of the same name does not get in the way, and a file's last part is enough."""
    typed, every = name.strip(), every_model(snapshot)
    found = _named(snapshot, typed) or [m for m in every if typed.lower() in _nicknames(m)]
    if len(found) == 1:
        return snapshot.datasets([found[0].key], columns=True)[found[0].key]
    if found:
        raise _ambiguous(name, found)
    if matches(snapshot, typed):
        other = find(snapshot, typed)
        what = "column" if other.column else other.dataset.kind.replace("_", " ")
        raise LinealError(f"{other.name} is a {what}, not a model.", "`lineal models` lists them.")
    hint = "The models are:" if every else "Declare it under `models:` in lineal.yml, and scan."
    names = [each.name for each in every[:_CANDIDATES_SHOWN]]
    raise NameLookupError(f"No model is named {name}.", hint, names)


def model_event_name(snapshot: Snapshot, name: str) -> ModelEventName:
    """What a training's events must call a model that the graph has."""
    found = _named(snapshot, name.strip())
    if len(found) > 1:
        raise _ambiguous(name, found)
    if not found:
        return ModelEventName(None)
    if found[0].key.namespace == MODELS_NAMESPACE:
        return ModelEventName(EventName(*found[0].key))
    return ModelEventName(EventName(*(exact_name(found[0]) or plain_name(found[0]))))


def _named(snapshot: Snapshot, name: str) -> list[Dataset]:
    meant = [each.dataset for each in matches(snapshot, name) if not each.column]
    spellings = snapshot.spellings(leaf_of(name))
    ending = [key for key, names in spellings.items() if any(has_suffix(n, name) for n in names)]
    for datasets in (meant, snapshot.datasets(ending).values()):
        if models := [each for each in datasets if each.kind == "model"]:
            return models
    return []


def _nicknames(model: Dataset) -> set[str]:
    paths = [name.lower().split("/") for name in (model.name, *model.aliases)]
    endings = {"/".join(parts[first:]) for parts in paths for first in range(len(parts))}
    stems = {ending.rpartition(".")[0] for ending in endings}
    heads = {end.partition("*")[0].removesuffix("version=").rstrip("/_-") for end in endings}
    return (endings | stems | heads | {str(model.attributes.get("label", "")).lower()}) - {""}


def _ambiguous(name: str, found: list[Dataset]) -> NameLookupError:
    names = sorted(f"{each.name} in {each.key.namespace}" for each in found)
    message = f"{name} could mean any of these {len(names)} models."
    return NameLookupError(message, "Give more of the name:", names[:_CANDIDATES_SHOWN])
