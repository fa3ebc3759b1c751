"""Tags follow values, and stay right when the graph changes."""

import random

import pytest

from lineal.governance.tags.personal_names import personal_kind
from lineal.graph.tags.spelling import covers, is_personal
from tests import events
from tests.projects import dotted, write

CHAIN = """
CREATE TABLE raw.people (id int, email text, city text);
CREATE VIEW stg AS SELECT id, email AS mail, md5(email) AS digest, city FROM raw.people;
CREATE VIEW mart AS SELECT upper(mail) AS contact, digest, digest || mail AS both_ways FROM stg;
CREATE VIEW counts AS SELECT city, count(DISTINCT mail) AS n FROM stg WHERE mail > '' GROUP BY 1;
CREATE VIEW report AS SELECT contact FROM mart;
"""
FOLLOWED = {
    **dict.fromkeys(("raw.people.email", "stg.mail", "mart.contact", "report.contact"), "clear"),
    **{"stg.digest": "masked", "mart.digest": "masked", "mart.both_ways": "clear"},
}


def scan(lineal, sql=CHAIN, **options):
    write({"sql/a.sql": sql})
    lineal.scan("sql", **options)


def states(lineal, tag="pii"):
    nodes = lineal.tagged(tag).nodes
    return {dotted(n.name, n.column): "masked" if n.masked else "clear" for n in nodes}


def test_a_tag_follows_values_with_its_path(lineal):
    scan(lineal)
    lineal.tag("people.email", "PII")
    assert states(lineal) == FOLLOWED
    found = lineal.tagged("pii")
    assert [dotted(n.name, n.column) for n in found.nodes if not n.inherited] == [
        "raw.people.email"
    ]
    node, path = next(n for n in found.nodes if n.name == "report"), []
    while node.parent is not None:
        path.insert(0, found.edges[node.via].expression)
        node = found.nodes[node.parent]
    assert path == ["email AS mail", "upper(mail) AS contact", "contact"]
    [shown] = lineal.show("mart.digest").tags[0].tags
    assert (shown.inherited, shown.masked, shown.origin) == (True, True, "raw.people.email")
    assert {d.name: d.clear for d in lineal.tags().datasets}["mart"] == ["PII"]


def test_overrides_have_reasons_and_can_be_taken_back(local):
    scan(local)
    first = local.tag("people.email", "pii.email").revision
    stopped = local.tag("stg.mail", "pii", state="stopped", reason="Only the domain is kept")
    assert set(states(local).items()) == {
        ("raw.people.email", "clear"),
        *((name, "masked") for name in ("stg.digest", "mart.digest", "mart.both_ways")),
    }
    assert [(s.column, s.reason) for s in local.tagged("pii").stopped] == [
        ("mail", "Only the domain is kept")
    ]
    assert "override has pii stopped" in local.tag("stg.mail", "pii.other").message
    assert states(local.as_of(first)) == FOLLOWED
    local.untag("stg.mail", "pii.other")
    local.undo(stopped.revision, apply=True)
    local.tag("stg.digest", "pii", state="clear", reason="It has no salt")
    local.tag("mart.contact", "pii", state="masked", reason="Starred out")
    changed = {"stg.digest": "clear", "mart.digest": "clear"}
    assert states(local) == FOLLOWED | changed | {
        f"{t}.contact": "masked" for t in ("mart", "report")
    }
    assert "Override of pii set to" in str(local.history("stg"))
    local.tag("people.email", "pii.email", state="stopped", reason="Made up")
    assert "PII.email and its override" in local.untag("people.email", "PII.email").message
    assert states(local) == {}
    local.tag("stg.city", "pii", state="masked", reason="Coarsened on loading")
    assert states(local) == {"stg.city": "masked", "counts.city": "masked"}


def test_a_dropped_column_has_its_tag_again_when_it_is_back(local):
    scan(local)
    local.tag("people.email", "pii")
    scan(local, "CREATE TABLE raw.people (id int);")
    assert states(local) == {}
    scan(local)
    assert states(local) == FOLLOWED


@pytest.mark.parametrize("change", ["RENAME COLUMN email TO mail", "RENAME TO persons"])
def test_a_tag_left_on_an_old_name_is_a_gap(local, change):
    write({"sql/001.sql": "CREATE TABLE people (id int, email text)"})
    local.scan("sql")
    local.tag("people.email", "pii")
    write({"sql/002.sql": f"ALTER TABLE people {change}"})
    local.scan("sql")
    assert [gap.kind for gap in local.tagged("pii").gaps] == ["lost-tag"]
    local.untag("people.email", "pii")
    assert local.tagged("pii").gaps == []


def test_a_function_that_reads_a_tagged_column_is_a_gap(local):
    made = """CREATE FUNCTION {0}s() RETURNS SETOF text LANGUAGE sql SECURITY DEFINER
    AS 'SELECT {0} FROM raw.people';"""
    scan(local, CHAIN + made.format("email") + made.format("city"), dialect="postgres")
    local.tag("people.email", "pii")
    for gaps in (local.tagged("pii").gaps, local.exposure("people.email").gaps):
        assert [g.message.split()[2] for g in gaps if g.kind == "unfollowed-function"] == ["emails"]
    assert [g.kind for g in local.erasure("people.email").gaps].count("unfollowed-function") == 2


def test_many_questions_get_the_answers_of_one(local):
    scan(local)
    local.tag("people.email", "pii")
    first, *later = (local.show("mart").tags for _ in range(52))
    assert len(first) == 3
    assert later[-1] == first


def test_fields_of_structs_and_documents(local):
    sql = """
    CREATE TABLE t (who STRUCT(email text, plan text), doc json);
    CREATE VIEW copied AS SELECT who AS w, doc FROM t;
    CREATE VIEW split AS SELECT w.email AS e, w.plan AS p, doc->>'ssn' AS s, doc->>'x' AS x
    FROM copied;
    """
    scan(local, sql, dialect="duckdb")
    local.tag("t.who.email", "pii")
    local.tag("copied.doc.ssn", "pii")
    assert {name for name in states(local) if name.startswith("split")} == {"split.e", "split.s"}
    assert local.tags_of("copied.w").columns[0].tags[0].fields == ["email"]
    local.tag("t.who", "secret")
    local.tag("copied.w.plan", "secret", state="stopped", reason="Public")
    assert set(states(local, "secret")) == {"t.who", "copied.w", "split.e"}


def test_a_datasets_tag_is_on_columns_that_nobody_declared(local):
    sql = """
    CREATE VIEW all_of AS SELECT * FROM feed;
    CREATE VIEW some_of AS SELECT a, b FROM all_of;
    CREATE VIEW how_many AS SELECT count(*) AS n FROM all_of;
    """
    scan(local, sql)
    local.tag("feed", "secret")
    local.tag("feed.b", "secret", state="stopped", reason="A constant")
    assert set(states(local, "secret")) == {"feed", "all_of", "feed.a", "all_of.a", "some_of.a"}


def test_below_missing_lineage_it_is_only_possible(local):
    scan(local, CHAIN + "CREATE TABLE copy (x text); CREATE VIEW shown AS SELECT x FROM copy;")
    local.link("report", "copy")
    local.tag("people.email", "pii")
    found = local.tagged("pii")
    assert states(local) == FOLLOWED
    assert {dotted(n.name, n.column) for n in found.possible} == {"copy", "copy.x", "shown.x"}
    assert [(gap.kind, gap.dataset) for gap in found.gaps] == [("no-column-lineage", "copy")]
    assert local.tags_of("shown").columns[0].tags[0].certain is False


def test_tags_of_dbt_count_and_build_labels_stay_put(local):
    columns = """
      - {name: email, meta: {contains_pii: true}}
      - {name: phone, tags: [pii.phone]}
      - {name: city, policy_tags: [pii]}
      - {name: plan, meta: {pii: false, gdpr_reviewed: true}}"""
    files = {
        "dbt_project.yml": "name: p\nprofile: p",
        "models/a.sql": "select email, phone, city, plan from raw.people",
        "models/b.sql": "select * from {{ ref('a') }}",
        "models/a.yml": "models:\n  - name: a\n    config: {tags: [nightly], meta: {pii: true}}\n"
        f"    columns:{columns}",
    }
    write(files, "dbt")
    local.scan("dbt")
    assert set(states(local)) == {f"{t}.{c}" for t in "ab" for c in ("email", "phone", "city")}
    assert "b.plan" in states(local, "nightly")
    shown = {tag.tag for each in local.show("b").tags for tag in each.tags}
    assert shown == {"pii", "pii.phone", "policy:pii"}
    local.describe("a", classification="internal")
    assert [tag.tag for tag in local.tags_of("b.plan").columns[0].tags] == ["internal"]


def test_tags_and_masking_of_events_count(local):
    tags = [{"key": "pii", "value": v, "field": f} for f, v in (("a", "true"), ("b", "false"))]
    made = events.column_lineage(
        hashed=[events.column("s.t.a", "DIRECT/TRANSFORMATION", masking=True)],
        counted=[events.column("s.t.a", "DIRECT/AGGREGATION", description="COUNT(DISTINCT a)")],
        last=[
            events.column("s.t.a", "DIRECT/AGGREGATION", masking=True, description="max(md5(a))")
        ],
        other=[events.column("s.t.b", "DIRECT/IDENTITY")],
    )
    inputs = [events.dataset("s.t", tags={"tags": tags})]
    local.ingest(
        [events.event("j", inputs=inputs, outputs=[events.dataset("s.u", columnLineage=made)])]
    )
    assert states(local) == {"s.t.a": "clear", "s.u.hashed": "masked", "s.u.last": "masked"}


def test_spellings():
    covered = ("PII", "pii.email", "pii:email", "contains_pii", "classification:PII", "pii=true")
    assert all(covers("pii", tag) and is_personal(tag) for tag in covered)
    others = ("pii:false", "non_pii", "no-pii", "piipeline", "finance")
    assert not any(covers("pii", tag) or is_personal(tag) for tag in others)
    assert not covers("pii.email", "pii")


def test_names_that_suggest_personal_data():
    likely = "Email billingEmailAddress first_name DOB ssn phone_number client_ip address_line_1"
    assert [name for name in likely.split() if not personal_kind("orders", name, "")] == []
    unlikely = (
        "product_name email_count is_email_verified email_sent_at name table_name shipping_fee "
        "phone_type store_address zip_file description age has_phone email_id ip_count is_mobile "
        "nickname paid_amount_ip"
    )
    assert [name for name in unlikely.split() if personal_kind("orders", name, "")] == []
    assert personal_kind("raw.customers", "name", "text") and personal_kind("logs", "x", "inet")
    assert not personal_kind("customers", "email", "boolean")
    assert not personal_kind("customer_segments", "name", "text")


def test_suggestions_are_where_data_enters_until_they_are_answered(local, cli):
    scan(
        local, CHAIN + "CREATE TABLE leads (phone text); CREATE VIEW v AS SELECT phone FROM leads;"
    )
    first, second = cli("tags", "--suggest", "--format", "json").json["suggestions"]
    assert (first["command"], second["column"]) == ("lineal tag leads.phone pii.phone", "email")
    assert states(local) == {}
    assert cli(*second["command"].split()[1:]).status == 0
    assert cli(*first["command"].split()[1:], "--stop", "--reason", "Switchboards").status == 0
    assert local.suggest_tags().suggestions == []


def test_the_commands(local, cli):
    scan(local)
    assert "Tagged raw.people.email pii." in cli("tag", "people.email", "pii").out
    node = cli("tagged", "pii", "--format", "json").json["nodes"][0]
    assert (node["name"], node["column"], node["inherited"]) == ("raw.people", "email", False)
    assert "stg.digest  masked" in cli("tagged", "pii").out
    assert cli("tagged", "pi")[:2] == (0, "Nothing carries pi. Did you mean pii?\n")
    assert "pii (masked from raw.people.email)" in cli("show", "mart").out
    assert "raw.people.email" in cli("tags", "report").out
    assert "Tagged raw.people.email pii" in cli("history").out
    for arguments, said in (
        (("tag", "stg.mail", "pii", "--stop"), "needs a reason"),
        (("tag", "stg.mail", "pii", "--stop", "--clear"), "exclude each other"),
        (("tag", "stg.mail", " "), "cannot be a tag"),
        (("untag", "stg.mail", "pii"), "inherits pii from raw.people.email"),
        (("untag", "stg.city", "pii"), "has no tag"),
    ):
        ran = cli(*arguments)
        assert (ran.status, said in ran.err) == (2, True)


# What each form does to its two inputs.
FORMS = {
    "{}": ("clear", None),
    "{} || {}": ("clear", "clear"),
    "md5({}) || {}": ("masked", "clear"),
    "sha256({} || {})": ("masked", "masked"),
    "count({}) OVER (PARTITION BY {})": (None, None),
    "CASE WHEN {} = 'x' THEN {} END": (None, "clear"),
    "lag({}) OVER (ORDER BY {})": ("clear", None),
}


class World:
    """Tables in a row, each made from two before it. It works its tags out by recursion."""

    def __init__(self, chance):
        self.chance, self.made, self.cut, self.said = chance, {}, set(), {}
        self.places = [f"t{table}.c{column}" for table in range(7) for column in range(3)]
        for table in range(1, 7):
            self.remake(table)

    def remake(self, table):
        pick = self.chance.choice
        above = {f"t{self.chance.randrange(table)}" for _ in range(2)}
        offered = [place for place in self.places if place[:2] in above]
        items = []
        for column in range(3):
            form, inputs = pick(list(FORMS)), (pick(offered), pick(offered))
            self.made[f"t{table}.c{column}"] = list(zip(inputs, FORMS[form], strict=True))
            items.append(f"{form.format(*inputs)} AS c{column}")
        select = f"SELECT {', '.join(items)} FROM {', '.join(sorted(above))}"
        write({f"sql/t{table}.sql": f"CREATE VIEW t{table} AS {select} WHERE {pick(offered)} > ''"})

    def state(self, place):
        inputs = [(s, how) for s, how in self.made.get(place, ()) if (s, place) not in self.cut]
        arriving = {max(how, state) for s, how in inputs if how and (state := self.state(s))}
        said = self.said.get(place)
        if said == "tagged":
            return "clear"
        return None if said == "stopped" else min(arriving, default=None)


@pytest.mark.parametrize("seed", range(2))
def test_tags_stay_right_through_rescans_unlinks_and_stops(local, seed):
    chance = random.Random(seed)
    write({"sql/t0.sql": "CREATE TABLE t0 (c0 text, c1 text, c2 text)"})
    world, seen = World(chance), set()
    local.scan("sql")
    for step in range(24):
        place, act = chance.choice(world.places[3:]), chance.random()
        if step < 2 or act < 0.1:
            place = world.places[step] if step < 2 else place
            local.tag(place, "pii")
            world.said[place] = "tagged"
        elif act < 0.25:
            local.tag(place, "pii", state="stopped", reason="Reviewed")
            world.said[place] = "stopped"
        elif act < 0.4 and world.said.pop(place, None):
            local.untag(place, "pii")
        elif act < 0.6:
            local.unlink(source := world.made[place][0][0], place)
            world.cut.add((source, place))
        else:
            world.remake(int(place[1]))
            local.scan("sql")
        expected = {each: state for each in world.places if (state := world.state(each))}
        assert states(local) == expected
        shown = {c.column: c.tags[0].masked for c in local.tags_of("t6").columns}
        assert shown == {p[3:]: s == "masked" for p, s in expected.items() if p[1] == "6"}
        seen.update(expected.values())
    assert seen == {"clear", "masked"}
