"""Answers and edits."""

from typing import TYPE_CHECKING

from lineal.model.lazy import modules_of

if TYPE_CHECKING:
    from lineal.graph import activity as activity
    from lineal.graph import browsing as browsing
    from lineal.graph import code as code
    from lineal.graph import edits as edits
    from lineal.graph import event_names as event_names
    from lineal.graph import export as export
    from lineal.graph import export_events as export_events
    from lineal.graph import health as health
    from lineal.graph import ingest as ingest
    from lineal.graph import jobs as jobs
    from lineal.graph import merges as merges
    from lineal.graph import neighbourhood as neighbourhood
    from lineal.graph import overview as overview
    from lineal.graph import places as places
    from lineal.graph import problems as problems
    from lineal.graph import query as query
    from lineal.graph import query_history as query_history
    from lineal.graph import reach as reach
    from lineal.graph import revisions as revisions
    from lineal.graph import run_details as run_details
    from lineal.graph import runs as runs
    from lineal.graph import search as search
    from lineal.graph import show as show
    from lineal.graph import sources as sources
    from lineal.graph import sql_lineage as sql_lineage
    from lineal.graph import unused_fields as unused_fields
    from lineal.graph import usage as usage
    from lineal.graph import usage_overview as usage_overview
else:
    __getattr__ = modules_of(__name__)
