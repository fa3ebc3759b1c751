from lineal.graph.lookup import find
from lineal.store.profiles import Profiles


def columns_of(dataset):
    return {column.name: column for column in dataset.columns}


def history(lineal, name):
    with lineal._door._store.read() as snapshot:
        return Profiles(snapshot).of(find(snapshot, name).dataset.key, 100)
