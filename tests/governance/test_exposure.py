import csv
import json
from datetime import UTC, datetime
from pathlib import Path

import pytest

from lineal import LinealError
from tests.events import DB, at, column, column_lineage, dataset, event, run_id
from tests.monitoring.alerted import receiving
from tests.projects import write

SQL = """
CREATE TABLE raw.people (id int, email text, city text);
CREATE VIEW app.contacts AS SELECT id, email, md5(email) AS token FROM raw.people;
CREATE VIEW app.cities AS SELECT city, count(email) AS n FROM raw.people GROUP BY city;
CREATE VIEW app.numbers AS SELECT id FROM raw.people;
CREATE TABLE app.copy (id int, email text);
INSERT INTO app.copy SELECT id, email FROM app.contacts;
CREATE VIEW app.tokens AS SELECT token FROM app.contacts;
"""
CONFIG = f"""
sources:
  - {{path: sql, dialect: postgres, database: db, namespace: "{DB}"}}
  - {{path: log, dialect: postgres, database: db, namespace: "{DB}"}}
teams: {{support: [ana]}}
pipelines: {{night: [etl]}}
datasets:
  - {{name: raw.people.email, tags: [pii]}}
  - {{name: app.copy, owner: bo@example.com}}
"""
FILL = "INSERT INTO app.copy SELECT id, email FROM app.contacts"
PERIOD = {"since": at(100), "until": at(200)}


def logged(*rows):
    with Path("log/queries.csv").open("w", newline="") as file:
        out = csv.writer(file)
        out.writerow(["started_at", "user", "sql", "failed"])
        out.writerows([at(minute), user, sql, *(rest or [""])] for minute, user, sql, *rest in rows)


def scanned(lineal, *rows, config=""):
    write({"lineal.yml": CONFIG + config, "sql/all.sql": SQL, "log/queries.csv": ""})
    logged((0, "early", "SELECT email FROM raw.people"), *rows)
    lineal.scan()


def places(result):
    return {p.name.rpartition(".")[2]: p for system in result.systems for p in system.places}


def counts(readers):
    return {each.name: (each.reads, each.confirmed) for each in readers}


def when(minute):
    return datetime.fromisoformat(at(minute))


def run(job, minute, source, target, kind="COMPLETE", **facets):
    output = dataset(target, **facets)
    return event(job, kind, minute, [source], [output], run=f"{job}{minute}")


def test_values_hashes_and_rows_are_kept_apart(local):
    scanned(local)
    result = local.exposure("people.email", **PERIOD)
    found = places(result)
    assert {name: (p.effect, p.certainty) for name, p in found.items()} == {
        "people": ("values", "confirmed"),
        "contacts": ("values", "confirmed"),
        "tokens": ("hashed", "confirmed"),
        "cities": ("rows", "confirmed"),
        "copy": ("values", "possible"),
    }
    columns = [(each.name, each.effect) for each in found["contacts"].columns]
    assert columns == [("email", "values"), ("token", "hashed")]
    assert (found["copy"].tags, found["cities"].tags) == (["pii"], [])
    assert (found["contacts"].until, found["copy"].until) == (result.until, None)
    assert "later-lineage" in {gap.kind for gap in result.gaps}
    assert "later-lineage" not in {gap.kind for gap in local.exposure("people").gaps}
    assert "numbers" in places(local.exposure("people"))
    assert len(places(local.exposure(DB))) == len(places(local.exposure("sql"))) == 6


def test_readers_count_only_while_a_place_held_the_data(lineal):
    scanned(
        lineal,
        (110, "ana", "SELECT * FROM app.contacts"),
        (111, "ana", "SELECT p.email FROM raw.people p JOIN app.contacts c ON c.email = p.email"),
        (112, "other_columns", "SELECT id FROM app.contacts"),
        (113, "counter", "SELECT n FROM app.cities"),
        (114, "denied", "SELECT email FROM raw.people", "true"),
        (120, "before_load", "SELECT email FROM app.copy"),
        (150, "etl", FILL),
        (210, "after_period", "SELECT email FROM app.contacts"),
        (220, "late", "SELECT email FROM app.copy"),
        (230, "etl", FILL),
        (240, "late", "SELECT email FROM app.copy"),
        (300, "etl", "TRUNCATE app.copy"),
        (310, "after_rebuild", "SELECT email FROM app.copy"),
    )
    result = lineal.exposure("people.email", **PERIOD)
    assert counts(result.readers) == {"ana": (2, 2), "late": (2, 2)}
    assert [list(counts(e)) for e in (result.indirect, result.failed, result.jobs)] == [
        ["counter"],
        ["denied"],
        ["etl"],
    ]
    ana, copy = result.readers[0], places(result)["copy"]
    assert (ana.teams, ana.first, ana.last) == (["support"], when(110), when(111))
    assert [(each.name, each.reads) for each in ana.datasets] == [
        ("db.app.contacts", 2),
        ("db.raw.people", 1),
    ]
    assert (copy.certainty, copy.received.time, copy.until) == ("confirmed", when(150), when(300))
    assert "partial-query-history" not in {gap.kind for gap in result.gaps}
    assert "other_columns" in counts(lineal.exposure("people", **PERIOD).readers)
    still = lineal.exposure("people.email", since=at(100))
    assert {"after_period", "after_rebuild"} <= counts(still.readers).keys()
    assert "partial-query-history" in {gap.kind for gap in still.gaps}


def test_a_copy_that_the_log_shows_untouched_is_unlikely(local):
    scanned(
        local, (50, "etl", FILL), (150, "ana", "TABLE app.copy"), (250, "cy", "TABLE app.cities")
    )
    result = local.exposure("people.email", **PERIOD)
    assert (places(result)["copy"].certainty, counts(result.readers)) == (
        "unlikely",
        {"ana": (1, 0)},
    )
    assert "ana may have read it" in result.notices[0].body
    assert places(local.exposure("people.email", since=at(100)))["copy"].certainty == "possible"


def test_exported_totals_may_fall_in_any_earlier_period(local):
    scanned(local)
    write({"log/totals.csv": "userid,rolname,queryid,query,calls\n1,cy,2,TABLE app.contacts,7\n"})
    local.scan()
    for period in (PERIOD, {}):
        (reader,) = (e for e in local.exposure("people", **period).readers if e.name == "cy")
        assert (reader.reads, reader.confirmed) == (7, 0)


def test_dumps_and_returned_rows_are_reads(local):
    queries = {
        "dump": "COPY raw.people (id, email, city) TO stdout",
        "whole": "COPY app.contacts TO STDOUT WITH (FORMAT csv)",
        "query": "COPY (SELECT * FROM app.contacts WHERE id IN (1)) TO STDOUT",
        "returned": "DELETE FROM raw.people WHERE id = 1 RETURNING email",
        "not_dumped": "COPY raw.people (id) TO STDOUT",
        "not_returned": "UPDATE raw.people SET city = 'x' RETURNING id",
    }
    scanned(local, *((110, user, sql) for user, sql in queries.items()))
    readers = counts(local.exposure("people.email", **PERIOD).readers)
    assert readers.keys() == {"dump", "whole", "query", "returned"}


def test_an_export_in_the_log_is_a_place(local):
    scanned(
        local,
        (110, "ana", "COPY (SELECT email FROM app.contacts) TO '/exports/mails.csv'"),
        (111, "ana", "COPY (SELECT id FROM app.contacts) TO '/exports/ids.csv'"),
    )
    names = " ".join(p.name for p in places(local.exposure("people.email", **PERIOD)).values())
    assert "mails.csv" in names
    assert "ids.csv" not in names


def test_runs_confirm_and_rebuild_copies(local):
    anew = {"lifecycleStateChange": {"lifecycleStateChange": "OVERWRITE"}}
    local.ingest(
        [
            *(run("load", minute, "d.s.a", "d.s.b", **anew) for minute in (50, 150, 250, 350)),
            *(run("append", minute, "d.s.b", "d.s.c") for minute in (60, 140, 220, 320)),
            *(run("missed", minute, "d.s.a", "d.s.d") for minute in (50, 250)),
            run("crash", 50, "d.s.a", "d.s.e"),
            run("crash", 150, "d.s.a", "d.s.e", "FAIL"),
            event("send", "COMPLETE", 160, ["d.s.b"]),
        ]
    )
    result = local.exposure("d.s.a", **PERIOD)
    found = places(result)
    assert {name: each.certainty for name, each in found.items() if each.depth} == {
        "b": "confirmed",
        "c": "confirmed",
        "d": "unlikely",
        "e": "possible",
    }
    assert (found["b"].received.run_id, found["b"].until) == (run_id("load150"), when(250))
    assert (found["c"].since, found["c"].until) == (when(220), None)
    assert {each.name for each in result.jobs} == {"load", "append", "crash", "send"}
    assert "no-query-history" in {gap.kind for gap in result.gaps}


def test_a_cycle_hands_the_data_back(local):
    local.ingest([run("out", 150, "d.s.a", "d.s.b"), run("back", 250, "d.s.b", "d.s.a")])
    assert places(local.exposure("d.s.a", **PERIOD))["a"].until is None


def test_untraced_lineage_is_unknown_and_never_confirmed(local):
    traced = column_lineage(mail=[column("d.s.a.email", "DIRECT/IDENTITY")])
    local.ingest(
        [run("one", 150, "d.s.a", "d.s.b", columnLineage=traced), run("two", 160, "d.s.b", "d.s.c")]
    )
    result = local.exposure("d.s.a.email", **PERIOD)
    last = places(result)["c"]
    assert (last.effect, last.certainty, last.received.by) == ("unknown", "possible", "two")
    assert "no-column-lineage" in {gap.kind for gap in result.gaps}


def test_lineage_that_was_removed_since_still_counts(local):
    scanned(local)
    write({"sql/all.sql": SQL.replace(FILL + ";", "")})
    local.scan()
    assert places(local.exposure("people.email", **PERIOD))["copy"].former
    assert "copy" not in places(local.exposure("people.email", since=datetime.now(UTC).isoformat()))


def test_notices_are_sent_only_when_asked_for(local, cli, monkeypatch):
    rows = (110, "ana", "SELECT email FROM app.contacts"), (111, "cy", "TABLE app.contacts")
    scanned(local, *rows)
    request = "exposure", "people.email", "--since", at(100), "-m", "Keys leaked."
    assert "No channel reaches" in cli(*request, "--notify").err
    channels = "{hook: '${HOOK_URL}', mail: '${MAIL_URL}'}"
    routes = "[{owners: support, to: hook}]"
    write(
        {"lineal.yml": f"{CONFIG}alerts: {{channels: {channels}, default: hook, routes: {routes}}}"}
    )
    with receiving(monkeypatch) as post:
        assert "It would go to mail (bo@example.com)" in cli(*request).out
        assert (post.hooks, post.mails) == ([], [])
        sent = cli(*request, "--notify", "--format", "json")
        assert (sent.status, post.recipients) == (0, ["bo@example.com"])
        own, summary = sorted((each["message"] for each in post.hooks), key=lambda m: "cy" in m)
        assert own.startswith("Keys leaked.")
        assert "The account ana read it" in own
        assert "for want of a channel: cy" in summary
        assert all(n["deliveries"][0]["sent"] for n in sent.json["notices"])
        post.refuses = True
        assert cli(*request, "--notify").status == 2


def test_the_command_writes_a_page_in_which_names_stay_text(local, cli, folder):
    scanned(local, (110, "<b>ana</b>", "SELECT email FROM app.contacts"))
    day = "--since", "2026-02-28", "--until", "2026-03-02"
    assert cli("exposure", "people.email", *day, "-o", "report.html").status == 0
    page = (folder / "report.html").read_text()
    assert "&lt;b&gt;ana" in page
    assert "<b>ana" not in page
    assert json.loads(cli("exposure", "people", "--format", "json").out)["since"] is None


@pytest.mark.parametrize(
    ("request_", "cause"),
    [
        ({"name": "nothing"}, "No dataset"),
        ({"name": "d.s.a", "since": "soon"}, "not a revision or a time"),
        ({"name": "d.s.a", "since": "20260301"}, "no revision"),
        ({"name": "d.s.a", "since": at(2), "until": at(1)}, "ends before it starts"),
    ],
)
def test_bad_requests_are_explained(local, request_, cause):
    local.ingest([run("load", 0, "d.s.a", "d.s.b")])
    with pytest.raises(LinealError, match=cause):
        local.exposure(**request_)
