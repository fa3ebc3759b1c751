"""Writes four weeks of made-up runs to history/events.jsonl, as OpenLineage events.

None of these runs happened. Each night is seeded by its date, so a later call repeats the nights
that it shares with an earlier one. `lineal scan` reads the file.
"""

import json
import random
import sys
import uuid
from datetime import UTC, date, datetime, time, timedelta
from pathlib import Path

OUTPUT = Path(__file__).parent / "history" / "events.jsonl"
PRODUCER = "urn:lineal:example:made-up-runs"
SPEC = "https://openlineage.io/spec/2-0-2/OpenLineage.json"
NIGHTS = 28
# By place in the calendar, so that any 28 nights hold one of each.
FAILED_NIGHT, SLOW_NIGHT = 15, 12
# The training of the failed night is made up for in the next, which leaves three versions.
TRAINING_NIGHTS = {(FAILED_NIGHT + later) % NIGHTS for later in (0, 1, 10, 16)}
DAG, SCHEDULE = "shop_nightly", "0 2 * * *"
PLATFORM, FINANCE, GROWTH = (f"{t}@example.com" for t in ("data-platform", "finance", "growth"))
MODEL_FILE = ("s3://shop-ml", "churn/model.joblib")
ERROR = (
    "Runtime Error in model fct_orders (models/marts/fct_orders.sql)\n"
    "  Out of Memory Error: failed to allocate data of size 256.0 MiB (1.8 GiB/1.8 GiB used)"
)

# Each raw table's rows, and its columns.
EXTRACTS = {
    "customers": (
        400,
        "id email phone date_of_birth country marketing_opt_in is_test created_at updated_at",
    ),
    "orders": (2900, "id customer_id status channel currency ordered_at"),
    "order_items": (5800, "id order_id product_id quantity unit_price_cents"),
    "products": (24, "id sku name category price_cents cost_cents"),
    "payments": (3100, "id order_id method status amount_cents created_at"),
    "refunds": (190, "id payment_id amount_cents reason created_at"),
}
TICKET_COLUMNS = "id customer_id order_id requester_email topic satisfaction opened_at closed_at"
# In the order of building: rows (a view has none), seconds, checked column, and what it reads.
MODELS = {
    "staging.stg_customers": (None, 1, "customer_id", "raw.customers"),
    "staging.stg_orders": (None, 1, "order_id", "raw.orders"),
    "staging.stg_order_items": (None, 1, "", "raw.order_items"),
    "staging.stg_products": (None, 1, "product_id", "raw.products"),
    "staging.stg_payments": (None, 1, "payment_id", "raw.payments"),
    "staging.stg_refunds": (None, 1, "", "raw.refunds"),
    "staging.stg_support_tickets": (None, 1, "", "raw.support_tickets"),
    "marts.time_spine": (365, 2, "", ""),
    "marts.fct_orders": (
        2857,
        48,
        "order_id",
        "staging.stg_orders staging.stg_customers staging.stg_order_items "
        "staging.int_order_payments raw.fx_rates",
    ),
    "marts.dim_customers": (
        396,
        14,
        "customer_id",
        "staging.stg_customers marts.fct_orders raw.country_regions",
    ),
    "marts.daily_revenue": (181, 6, "order_date", "marts.fct_orders"),
    "marts.product_sales": (
        24,
        9,
        "",
        "staging.stg_order_items staging.stg_products marts.fct_orders raw.fx_rates",
    ),
    "ml.churn_features": (
        375,
        21,
        "customer_id",
        "marts.dim_customers marts.fct_orders staging.stg_support_tickets",
    ),
    "ml.churn_training_set": (375, 8, "", "ml.churn_features marts.fct_orders"),
}
FINANCE_SCRIPTS = {
    "finance.order_ledger": (2900, 11, "marts.fct_orders marts.dim_customers"),
    "finance.monthly_by_region": (None, 2, "finance.order_ledger"),
    "finance.monthly_export": (18, 5, "finance.monthly_by_region marts.daily_revenue"),
}


def facet(**fields):
    return {"_producer": PRODUCER, "_schemaURL": f"{SPEC}#/$defs/BaseFacet", **fields}


def dataset(namespace, name, **facets):
    return {"namespace": namespace, "name": name, "facets": facets}


def table(name, **facets):
    return dataset("duckdb://shop.duckdb", f"shop.{name}", **facets)


def tables(names):
    return [table(name) for name in names.split()]


def counted(output, rows):
    facets = {"outputStatistics": facet(rowCount=rows)} if rows else {}
    return output | {"outputFacets": facets}


def copy_of(source, name, columns):
    origin = {"namespace": source["namespace"], "name": source["name"]}
    same = [{"type": "DIRECT", "subtype": "IDENTITY"}]
    fields = {
        column: {"inputFields": [origin | {"field": column, "transformations": same}]}
        for column in columns.split()
    }
    return table(name, columnLineage=facet(fields=fields))


def job(namespace, name, kind, owner, processing="BATCH"):
    facets = {
        "jobType": facet(processingType=processing, integration=namespace.upper(), jobType=kind),
        "ownership": facet(owners=[{"name": owner}]),
        "tags": facet(tags=[{"key": "made-up", "value": "true"}]),
    }
    return {"namespace": namespace, "name": name, "facets": facets}


def run_of(own_job, seed, parent=None):
    run = {"runId": str(uuid.uuid5(uuid.NAMESPACE_URL, f"{seed} {own_job['name']}")), "facets": {}}
    if parent:
        above = {key: parent["job"][key] for key in ("namespace", "name")}
        run["facets"]["parent"] = facet(run={"runId": parent["run"]["runId"]}, job=above)
    return {"run": run, "job": own_job}


def event(subject, at, state=None, inputs=(), outputs=(), error=None):
    made = {"eventTime": at.isoformat(), "producer": PRODUCER, "schemaURL": SPEC, **subject}
    if error:
        message = {"errorMessage": facet(message=error, programmingLanguage="SQL")}
        made["run"] = made["run"] | {"facets": made["run"]["facets"] | message}
    return made | ({"eventType": state} if state else {}) | {"inputs": inputs, "outputs": outputs}


class Night:
    """One run of the DAG. Its steps follow each other, and a failure aborts what comes after."""

    def __init__(self, day):
        self.day = day
        self.random = random.Random(day.toordinal())
        self.clock = datetime.combine(day, time(2), UTC)
        self.events = []
        self.has_failed = False
        self.dag = run_of(job("airflow", DAG, "DAG", PLATFORM), day)
        self.dag["run"]["facets"] = {
            "airflowDagRun": facet(dag={"dag_id": DAG, "schedule_interval": SCHEDULE}),
            "nominalTime": facet(nominalStartTime=self.clock.isoformat()),
        }

    def play(self):
        self.events.append(event(self.dag, self.wait(3), "START"))
        self.extract()
        self.build_models()
        for name, (rows, seconds, reads) in FINANCE_SCRIPTS.items():
            task = self.task(name.replace(".", "_"), FINANCE)
            self.step(task, seconds, tables(reads), counted(table(name), self.about(rows)))
        if self.day.toordinal() % NIGHTS in TRAINING_NIGHTS:
            self.train()
        self.finish(self.dag, "Task dbt_build failed.")
        return self.events

    def train(self):
        task, size = self.task("train_churn", GROWTH), facet(size=self.about(1_840_000))
        if not self.has_failed:
            task["run"]["facets"] |= {
                "executionParameters": facet(parameters=[{"key": "max_depth", "value": "6"}]),
                "lineal_training": facet(metrics={"auc": round(self.random.uniform(0.8, 0.86), 3)}),
            }
        model = dataset(*MODEL_FILE, version=facet(datasetVersion=f"{self.day:%Y.%m.%d}"))
        model["outputFacets"] = {"outputStatistics": size}
        self.step(task, 12, tables("ml.churn_training_set"), model)

    def extract(self):
        for name, (rows, columns) in EXTRACTS.items():
            rows, file = self.about(rows), dataset("s3://shop-exports", f"{name}.parquet")
            read = file | {"inputFacets": {"inputStatistics": facet(rowCount=rows)}}
            rejected = rows // self.random.randint(150, 900)
            written = counted(copy_of(file, f"raw.{name}", columns), rows - rejected)
            written["outputFacets"]["lineal_records"] = facet(
                added=self.about(rows // 60), removed=self.about(rows // 700), rejected=rejected
            )
            self.step(self.task(f"extract_{name}"), 6 + rows / 300, [read], written)

    def build_models(self):
        task, night = self.task("dbt_build"), self.day.toordinal() % NIGHTS
        self.events.append(event(task, self.wait(2), "START"))
        self.wait(9)
        for name, (rows, seconds, key, reads) in MODELS.items():
            model = name.partition(".")[2].removeprefix("dim_")
            run = run_of(job("dbt", f"model.shop.{model}", "MODEL", PLATFORM), self.day, task)
            # History only, like the runs from dbt's run_results.json: the scan has the lineage.
            run["run"]["facets"]["lineal_saved"] = facet()
            output = counted(table(name), self.about(rows))
            if key:
                checks = [
                    {"name": f"{t}_{model}_{key}", "assertion": t, "column": key, "success": True}
                    for t in ("unique", "not_null")
                ]
                output["outputFacets"]["dataQualityAssertions"] = facet(assertions=checks)
            incident = night if model == "fct_orders" else None
            seconds *= 30 if incident == SLOW_NIGHT else 1
            error = ERROR if incident == FAILED_NIGHT else None
            self.step(run, seconds, tables(reads), output, error)
        self.finish(task, "dbt build exited with status 1: model.shop.fct_orders failed.")

    def task(self, name, owner=PLATFORM):
        return run_of(job("airflow", f"{DAG}.{name}", "TASK", owner), self.day, self.dag)

    def step(self, run, seconds, inputs, output, error=None):
        attempted = [dataset(output["namespace"], output["name"])]
        if self.has_failed:
            self.events.append(event(run, self.wait(0.1), "ABORT", inputs, attempted))
            return
        self.events.append(event(run, self.wait(0.5), "START"))
        self.has_failed = error is not None
        state, outputs = ("FAIL", attempted) if error else ("COMPLETE", [output])
        self.events.append(event(run, self.wait(seconds), state, inputs, outputs, error))

    def finish(self, run, error):
        state, error = ("FAIL", error) if self.has_failed else ("COMPLETE", None)
        self.events.append(event(run, self.wait(1), state, error=error))

    def wait(self, seconds):
        self.clock += timedelta(seconds=round(seconds * self.random.uniform(0.85, 1.2), 3))
        return self.clock

    def about(self, rows):
        return rows and round(rows * self.random.uniform(0.99, 1.01))


def ticket_stream(days):
    """It reports once a day, and never ends."""
    run = run_of(job("flink", "support_ticket_stream", "JOB", PLATFORM, "STREAMING"), "always")
    topic = dataset("kafka://kafka.example.com:9092", "helpdesk.tickets")
    written = copy_of(topic, "raw.support_tickets", TICKET_COLUMNS)
    yield event(run, datetime.combine(days[0], time(9), UTC), "START", [topic], [written])
    for day in days:
        yield event(run, datetime.combine(day, time(23), UTC), "RUNNING", [topic], [written])


def planned_scoring(day):
    declared = {"job": job("airflow", "score_churn", "DAG", GROWTH)}
    inputs = [dataset(*MODEL_FILE), table("ml.churn_features")]
    at = datetime.combine(day, time(16), UTC)
    return event(declared, at, inputs=inputs, outputs=tables("ml.churn_scores"))


def last_night():
    """The date of the newest run that is over. Even the slow one ends by 03:00."""
    return (datetime.now(UTC) - timedelta(hours=3)).date()


def main(end):
    days = [end - timedelta(days=ago) for ago in range(NIGHTS, 0, -1)]
    events = [each for day in days for each in Night(day).play()]
    events += [*ticket_stream(days[-4:-1]), planned_scoring(days[-2])]
    OUTPUT.parent.mkdir(exist_ok=True)
    OUTPUT.write_text("".join(json.dumps(each) + "\n" for each in events), encoding="utf-8")
    print(f"Wrote {len(events):,} events to history/{OUTPUT.name}. The runs are made up.")


if __name__ == "__main__":
    main(date.fromisoformat(sys.argv[1]) if sys.argv[1:] else last_night() + timedelta(days=1))
