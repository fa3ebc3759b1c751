"""Reads *.syncs.toml, where each sync copies a query's rows to an application."""

import tomllib

from lineal.plugins import Flow, LinealError, Source, Sql, Table


class Syncs(Source):
    patterns = ("*.syncs.toml",)

    def parse(self, text):
        try:
            for name, sync in tomllib.loads(text).items():
                line = text.partition(f"[{name}]")[0].count("\n") + 1
                target = Table(sync["object"], namespace=sync["application"], kind="application")
                yield Sql(name, sync["query"], line=line + 1)
                yield Flow(Table(name), target, sync["fields"], line=line)
        except (tomllib.TOMLDecodeError, KeyError) as error:
            hint = "A sync has a query, an application, an object and fields."
            raise LinealError(f"This is no file of syncs ({error}).", hint) from None
