"""Models from events, Python and YAML, and what a version was trained on."""

from datetime import UTC, datetime

import pytest

from lineal import LinealError, NameLookupError
from tests import events as make
from tests.event_spec import violations
from tests.projects import effects, write
from tests.shop import edit

SOURCES = f"sources: [{{path: sql, dialect: postgres, namespace: '{make.DB}', database: shop}}]\n"
SQL = """
CREATE TABLE raw.users (id int, email text, phone text, age int, note text, is_test bool);
CREATE TABLE raw.orders (user_id int, total int, memo text);
CREATE TABLE ml.churn AS
SELECT u.id, md5(u.email) AS email_key, u.age, u.phone, u.note, sum(o.total) AS spend,
       max(o.total) = 0 AS left_us
FROM raw.users u JOIN raw.orders o ON o.user_id = u.id WHERE NOT u.is_test GROUP BY 1, 2, 3, 4, 5;
"""
DATA, FEATURES = "shop.ml.churn", ["email_key", "age", "spend"]
SOURCE_COLUMNS = {
    "email_key": ["shop.raw.users.email"],
    "age": ["shop.raw.users.age"],
    "spend": ["shop.raw.orders.total"],
    "left_us": ["shop.raw.orders.total"],
}
DECLARED = """
models:
  - name: churn
    data: ml.churn
    features: [email_key, age, spend]
    label: left_us
    versions:
      - version: 1.10
        trained_at: 2026-03-01T12:10:00Z
        data: [{name: ml.churn, version: 7}]
        parameters: {depth: 6}
        metrics: {auc: 0.8}
"""


def scan(lineal, declared=""):
    write({"sql/a.sql": SQL, "lineal.yml": SOURCES + declared})
    return lineal.scan()


def version(number):
    return {"version": {"datasetVersion": number}}


def training(number, minute, state="COMPLETE", features=FEATURES, data=DATA, **facets):
    """It takes ten minutes."""
    fields = {name: [make.column(f"{DATA}.{name}")] for name in features}
    lineage = make.column_lineage(**fields)
    model = make.dataset("churn", "mlflow://ml:5000", columnLineage=lineage, **version(number))
    run = f"train {number} {minute}"
    return [
        make.event("train", "START", minute, run=run),
        make.event("train", state, minute + 10, [data], [model], run, facets),
    ]


def by_events(lineal):
    scan(lineal)
    told = {
        "lineal_training": {"label": "left_us", "metrics": {"auc": 0.8}},
        "executionParameters": {"parameters": [{"key": "depth", "value": "6"}]},
    }
    data = make.dataset(DATA, **version("7"))
    lineal.ingest(training("1.10", 0, features=[*FEATURES, "left_us"], data=data, **told))


def by_python(lineal):
    scan(lineal)
    given = {"data": {"ml.churn": 7}, "features": FEATURES, "label": "left_us"}
    with lineal.record_training("churn", version="1.10", parameters={"depth": 6}, **given) as run:
        run.trained(metrics={"auc": 0.8, "loss": float("nan")})


def by_yaml(lineal):
    assert scan(lineal, DECLARED).problems == []


def sources(report):
    return {each.column: each.sources for each in report.features}


def personal(report):
    return {each.column: (each.masked, each.certain) for each in report.personal_data}


def gaps(report):
    return {gap.kind for gap in report.gaps}


@pytest.mark.parametrize("tell", [by_events, by_python, by_yaml])
def test_the_three_ways_in_give_the_same_answers(local, tell):
    tell(local)
    for column in ("email", "age", "phone"):
        local.tag(f"users.{column}", "pii")
    report = local.model("churn")
    own = report.version
    assert (own.version, own.parameters, own.metrics) == ("1.10", {"depth": "6"}, {"auc": 0.8})
    assert [(d.name, d.version, d.basis) for d in report.data] == [(DATA, "7", "stated")]
    assert sources(report) == SOURCE_COLUMNS
    assert [each.column for each in report.features if each.role == "label"] == ["left_us"]
    assert personal(report) == {"age": (False, True), "email_key": (True, True)}
    assert report.data[0].other_personal == ["phone"]
    assert sorted((each.name, len(each.inputs)) for each in report.lineage) == [
        *(("churn", 1), (DATA, 2), ("shop.raw.orders", 0), ("shop.raw.users", 0))
    ]
    assert effects(local.impact("users.age"))["churn.age"] == "values"
    assert set(effects(local.impact("users.note"))) <= {f"{DATA}.note", DATA, "churn"}
    assert ("churn", "age") in {(node.name, node.column) for node in local.tagged("pii").nodes}
    assert local.show(DATA).dataset.kind == "table"
    (listed,) = local.models().models
    assert (listed.versions, listed.personal_data) == ([own], report.personal_data)


def test_python_and_yaml_tell_of_one_model_in_either_order(local):
    by_python(local)
    scan(local, DECLARED.replace("{auc: 0.8}", "{auc: 0.1, f1: 0.5}") + "    purpose: Offers.\n")
    with local.record_training("Churn", version=2):
        pass
    (listed,) = local.models().models
    assert [each.version for each in listed.versions] == ["2", "1.10"]
    assert listed.versions[1].metrics == {"auc": 0.8, "f1": 0.5}
    report = local.model("churn", version="v2")
    assert (report.purpose, sources(report)) == ("Offers.", SOURCE_COLUMNS)


def test_a_training_sends_valid_events_and_a_failed_one_is_no_version(local, monkeypatch):
    sent, ingest = [], local.ingest
    monkeypatch.setattr(local, "ingest", lambda events: sent.extend(events) or ingest(events))
    by_python(local)
    with pytest.raises(MemoryError), local.record_training("churn", version=2, data="ml.churn"):
        raise MemoryError
    report = local.model("churn")
    assert (report.version.version, report.version_count) == ("1.10", 1)
    assert [each.state for each in report.failed_trainings] == ["FAIL"]
    own = [each["run"]["facets"].pop("lineal_training", {}).get("label") for each in sent]
    assert (own, violations(sent)) == (["left_us", "left_us", None, None], [])
    with pytest.raises(NameLookupError, match=r"no version 2\b(.|\n)*1\.10"):
        local.model("churn", version="2")
    with pytest.raises(LinealError, match="which dataset has the column age"):
        local.record_training("churn", data=["users", "orders"], features=["age"])
    with pytest.raises(LinealError, match="is a table, not a model"):
        local.model("users")


@pytest.mark.parametrize("location", ["postgres"], indirect=True)
def test_a_version_keeps_the_lineage_that_it_was_trained_on(lineal):
    scan(lineal)
    edit("sql/a.sql", "md5(u.email)", "lower(u.phone)")
    lineal.scan()
    with lineal.record_training("churn", version=1, data="ml.churn", features=FEATURES):
        pass
    then = lineal.as_of(datetime.now(UTC))
    edit("sql/a.sql", "lower(u.phone)", "md5(u.email)")
    edit("sql/a.sql", "u.note,", "upper(u.note) AS note,")
    edit("sql/a.sql", "u.age,", "1 AS one,")
    lineal.scan()
    with lineal.record_training("churn", version=2, data="ml.churn", features=["email_key"]):
        pass
    for column in ("email", "phone", "age"):
        lineal.tag(f"users.{column}", "pii")

    old, new = lineal.model("churn", version="1"), lineal.model("churn")
    assert {each.column: (each.sources, each.sources_now) for each in old.features} == {
        "email_key": (["shop.raw.users.phone"], ["shop.raw.users.email"]),
        "age": (["shop.raw.users.age"], []),
        "spend": (["shop.raw.orders.total"], None),
    }
    assert personal(old) == {"email_key": (False, True), "age": (False, True)}
    assert personal(new) == {"email_key": (True, True)}
    changed = {each.column for each in old.changes}
    assert ("email_key" in changed, "note" in changed, new.changes) == (True, False, [])
    assert then.model("churn").version.version == "1"


def test_lineage_that_was_learnt_late_is_used_and_said_to_be(local):
    local.ingest(training("1", 0))
    with local.record_training("churn", version=2, data=DATA, features=["age"]):
        pass
    scan(local)
    edit("sql/a.sql", "u.age,", "u.id AS age,")
    local.scan()
    for number, kind in (("1", "before-first-scan"), ("2", "learnt-later")):
        report = local.model("churn", version=number)
        assert (sources(report)["age"], kind in gaps(report)) == (SOURCE_COLUMNS["age"], True)


def write_of(run, minute, state="COMPLETE", length=1, **facets):
    written = make.dataset(DATA, outputStatistics={"rowCount": 100 + minute}, **facets)
    return [
        make.event("build", "START", minute, run=run),
        make.event("build", state, minute + length, [], [written], run),
    ]


def test_the_data_is_at_the_last_write_before_the_training(local):
    scan(local)
    local.ingest([*training("0", -50), *write_of("a", 0), *write_of("failed", 5, "FAIL")])
    local.ingest([*training("1", 10), *write_of("b", 30, **version("v9")), *training("2", 40)])
    local.ingest(write_of("late", 38, length=5))
    never, first, second = (local.model("churn", version=number) for number in "012")
    assert (never.data[0].basis, "unknown-data-version" in gaps(never)) == ("unknown", True)
    data = first.data[0]
    assert (data.basis, data.run_id, data.rows_written) == ("run", make.run_id("a"), 100)
    assert (data.writes_since, data.written) == (2, datetime(2026, 3, 1, 12, 1, tzinfo=UTC))
    assert (second.data[0].version, "written-during-training" in gaps(second)) == ("v9", True)
    assert "written-during-training" not in gaps(first)


def test_an_iceberg_table_is_at_its_snapshot(local, folder):
    pa, sql = pytest.importorskip("pyarrow"), pytest.importorskip("pyiceberg.catalog.sql")
    catalog = sql.SqlCatalog("c", uri=f"sqlite:///{folder}/c.db", warehouse=f"file://{folder}/lake")
    catalog.create_namespace("ml")
    rows = pa.table({"age": [1, 2, 3]})
    table = catalog.create_table("ml.people", rows.schema)
    table.append(rows)
    table.append(rows)
    wanted = str(table.current_snapshot().snapshot_id)
    local.scan("lake")
    with local.record_training("m", data="people", features=["age"]):
        pass
    table.append(rows)
    local.scan("lake")
    (data,) = local.model("m").data
    assert (data.basis, data.version, data.rows, data.writes_since) == ("snapshot", wanted, 6, 1)


def test_events_tell_models_and_feature_sets_from_other_datasets(local):
    def file(name, **facets):
        return make.dataset(name, "s3://b", **facets)

    def kind(word):
        return {"datasetType": {"datasetType": word}}

    plain = [file("a.onnx"), file("run/model.pkl"), file("b", **kind("ML_MODEL"))]
    plain += [file("X_train.joblib"), file("cache.pkl"), file("c.pt", **kind("FILE"))]
    plain += [make.dataset("stats", "feast", feast_featureView={"name": "stats"})]
    trains = {"jobType": {"jobType": "TRAINING"}}
    local.ingest(
        [
            make.event("copy", outputs=plain),
            make.event("fit", outputs=[file("out/ranker"), file("out/report.csv"), DATA], **trains),
            make.event("two", outputs=[file("one"), file("other")], **trains),
            make.event("dbt", outputs=[file("built")], jobType={"jobType": "MODEL"}),
        ]
    )
    names = [each.name for each in local.models().models]
    assert names == ["a.onnx", "b", "out/ranker", "run/model.pkl"]
    assert local.show("stats").dataset.kind == "feature_set"
    assert local.model("ranker").version.run_id == make.run_id("fit")


def test_a_path_for_each_version_is_one_model(local):
    def file(path):
        return make.dataset(path, "s3://b")

    first, second = file("churn/v1/model.onnx"), file("churn/v2/model.onnx")
    others = [*map(file, ("rank_2026-03-01.pt", "rank_2026-03-02.pt", "tenant/7/m.pt"))]
    local.ingest(
        [
            make.event("train", inputs=[DATA], outputs=[first], run=1),
            make.event("train", minute=5, inputs=[DATA, first], outputs=[second], run=2),
            make.event("score", minute=9, inputs=[first], outputs=["shop.ml.scores"]),
            *(make.event("fit", "COMPLETE", 9, [first], [each], each["name"]) for each in others),
        ]
    )
    counts = {each.name: each.version_count for each in local.models().models}
    assert counts == {"churn/*/model.onnx": 2, "rank_*.pt": 2, "tenant/7/m.pt": 1}
    old, new = local.model("churn", version="1"), local.model("churn")
    assert ({each.job for each in old.uses}, new.uses) == ({"score", "fit"}, [])
    assert (new.version.version, local.model("rank").data[0].version) == ("v2", "v1")
    assert ("continued" in gaps(old), "continued" in gaps(new)) == (False, True)
    scan(local, "models: [{name: offers, artifacts: ['s3://b/churn/*/model.onnx']}]")
    assert local.model("offers").version_count == 2


def test_a_mistyped_name_is_a_gap_and_a_secret_parameter_is_masked(local):
    scan(local)
    given = {"data": ["ml.churn", "ml.chrun"], "features": ["ml.churn.phon", "ml.churn.age"]}
    with local.record_training("m", parameters={"api_key": "SECRET", "depth": 6}, **given):
        pass
    report = local.model("m")
    assert report.version.parameters == {"api_key": "***", "depth": "6"}
    assert [g.dataset for g in report.gaps if g.kind in ("undefined-source", "unknown-name")] == [
        *("ml.chrun", DATA)
    ]


def test_without_features_any_column_may_be_one_unless_a_signature_tells(local):
    scan(local)
    local.tag("users.phone", "pii")
    signature = {"signature": {"inputs": '[{"name": "age"}]'}, "registeredModelVersion": "4"}
    signed = make.dataset("signed", "s3://b", mlflow_model=signature)
    logged = {"mlflow_run": {"params": {"lr": "0.01"}, "metrics": {"auc": 0.9, "bad": "x"}}}
    local.ingest(
        [
            make.event("a", inputs=[DATA], outputs=[make.dataset("m.onnx", "s3://b")]),
            make.event("b", inputs=[DATA], outputs=[signed], facets=logged),
        ]
    )
    vague, known = local.model("m.onnx"), local.model("signed", version="4")
    assert (personal(vague), "no-features" in gaps(vague)) == ({"phone": (False, False)}, True)
    assert (sources(known), personal(known)) == ({"age": SOURCE_COLUMNS["age"]}, {})
    assert (known.version.parameters, known.version.metrics) == ({"lr": "0.01"}, {"auc": 0.9})


@pytest.mark.parametrize(
    ("declared", "name"), [("name: inputs, data: ml.churn", "inputs"), ("name: ml.churn", DATA)]
)
def test_a_feature_set_is_a_new_dataset_or_a_table(local, declared, name):
    sets = f"feature_sets: [{{{declared}, features: [age, spend]}}]\n"
    model = f"models: [{{name: m, features: [{name}], artifacts: ['s3://b/m.onnx']}}]"
    assert scan(local, sets + model).problems == []
    file = make.dataset("m.onnx", "s3://b", **version("3"))
    local.ingest(
        [
            make.event("train", inputs=[DATA], outputs=[file]),
            make.event("score", minute=5, inputs=[file], outputs=["shop.ml.scores"]),
        ]
    )
    report = local.model("m")
    assert [(each.name, each.feature_sets) for each in local.models().models] == [("m", [name])]
    assert sources(report) == {column: SOURCE_COLUMNS[column] for column in ("age", "spend")}
    assert ([each.name for each in report.data], report.version.version) == ([DATA], "3")
    assert [each.name for each in report.consumers] == ["shop.ml.scores", "score"]
    assert [each.job for each in report.uses] == ["score"]
    assert effects(local.impact("users.age"))["m.age"] == "values"
    assert "m.phone" not in effects(local.impact("users.phone"))


MISTAKES = [
    ("age, spend", "agee, spend", 5, "There is no column agee in shop.ml.churn"),
    ("{name: ml.churn,", "{name: nowhere,", 10, "Nothing is named nowhere"),
    ("2026-03-01T12:10:00Z", "March", 8, "'March' is not a time"),
    ("label: left_us", "risk_class: High", 6, "prohibited"),
    ("label:", "lable:", 6, "unknown key `lable`"),
    ("0.8}", "0.8}\n      - version: '1.10'", 13, "version 1.10 is listed twice"),
]


def test_a_mistake_in_yaml_has_its_line(local):
    write({"a.sql": "CREATE TABLE shop.ml.churn (email_key text, age int, spend int, left_us int)"})
    for old, new, line, message in MISTAKES:
        write({"m.lineal.yml": DECLARED.replace(old, new)})
        (problem,) = local.scan(".").problems
        assert (problem.file, problem.line) == ("m.lineal.yml", line)
        assert message in problem.message + problem.hint


def test_the_report_shows_evidence_or_says_that_there_is_none(local, cli):
    scan(local, DECLARED + "    purpose: '<b>[red]Offers[/red]</b>'\n")
    points = {(each.point, each.asks): each.evidence for each in local.model("churn").articles}
    assert points["13(3)(b)", "Its intended purpose."] == ["<b>[red]Offers[/red]</b>"]
    assert not any(told for (point, _), told in points.items() if point.startswith(("12", "14")))
    shown = " ".join(cli("model", "churn", "--model-version", "1.10").out.split())
    for words in ("no claim of compliance", "Article 14", "Not recorded", "<b>[red]Offers"):
        assert words in shown
    page = cli("model", "churn", "--format", "html").out
    assert ("<b>[red]" in page, "Lineage diagram" in page) == (False, True)
    assert (cli("model", "nothing").status, cli("models", "--at-risk").status) == (2, 0)
