"""Read-only queries on what a dataset holds now.

    with DataAccess(working_project()) as access, access.open(place) as data:
        column = data.columns[0]
        data.rows(f"SELECT count({column.sql}) AS filled FROM {data.relation}")

`DataAccess` is in `access`; a Task gets its own from `monitoring.profiling.running.access_for`,
which keeps a server to its own lineal.yml. A `DataPlace` comes from `Lineal.data_places(name)`.
`access.open_at(path_or_url, table)` needs no store. Both give a `LiveData` (see `live`).
"""
