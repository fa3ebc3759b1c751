"""The databases and schemas in which live catalogs have relations."""

from lineal.model.names import DEFAULT_NAMESPACE, DatasetKey


def container_of(key: DatasetKey) -> DatasetKey:
    """A dataset's database and schema."""
    return DatasetKey(key.namespace, key.name.rpartition(".")[0])


def containers_of(key: DatasetKey) -> set[DatasetKey]:
    """A name with no host can be anywhere, but only if it gives a schema or database."""
    own = container_of(key)
    return {own, DatasetKey(DEFAULT_NAMESPACE, own.name)} if own.name else {own}
