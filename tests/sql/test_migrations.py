"""A folder of migrations is replayed, and only its final state counts."""

import pytest

from tests.sql.scripts import columns, feeds, in_order, problems, side_by_side

USERS = "CREATE TABLE users (id int, name text);"
AUDITED = """
CREATE TABLE audit (name text);
CREATE FUNCTION keep() RETURNS trigger AS $$
BEGIN INSERT INTO audit VALUES (NEW.name); RETURN NEW; END $$ LANGUAGE plpgsql;
CREATE TRIGGER kept AFTER INSERT ON users FOR EACH ROW EXECUTE FUNCTION keep();
"""


def test_columns_follow_their_alterations():
    facts = in_order(
        USERS,
        "ALTER TABLE users ADD COLUMN email text, DROP COLUMN name;",
        "ALTER TABLE users RENAME email TO mail; CREATE VIEW v AS SELECT * FROM users;",
    )
    assert columns(facts) == {"users": ["id", "mail"], "v": ["id", "mail"]}
    assert {edge.file for edge in facts.column_edges} == {"3.sql"}


def test_a_view_keeps_reading_what_is_renamed():
    facts = in_order(
        f"{USERS} CREATE VIEW v AS SELECT name FROM users;",
        "ALTER TABLE users RENAME TO people; ALTER TABLE people RENAME name TO title;",
    )
    assert feeds(facts) == {"people.title -> v.name"}


def test_only_the_last_definition_of_a_view_counts():
    facts = in_order(
        f"{USERS} CREATE VIEW v AS SELECT name AS x FROM users;",
        "CREATE OR REPLACE VIEW v AS SELECT id AS x FROM users;",
    )
    assert feeds(facts) == {"users.id -> v.x"}


def test_cascade_drops_the_views_below():
    facts = in_order(
        f"{USERS} CREATE VIEW a AS SELECT id FROM users; CREATE VIEW b AS SELECT id FROM a;",
        "DROP VIEW a CASCADE;",
    )
    assert list(columns(facts)) == ["users"]


def test_dropping_a_schema_drops_what_is_in_it():
    facts = in_order(
        f"{USERS} CREATE SCHEMA old; CREATE VIEW old.v AS SELECT id FROM users;",
        "DROP SCHEMA old CASCADE;",
    )
    assert list(columns(facts)) == ["users"]


def test_a_rebuilt_table_takes_over_the_name():
    facts = in_order(
        USERS,
        """CREATE TABLE new_users (id int, label text);
        INSERT INTO new_users SELECT id, name FROM users;
        DROP TABLE users; ALTER TABLE new_users RENAME TO users;
        CREATE VIEW v AS SELECT * FROM users;""",
        dialect="sqlite",
    )
    assert columns(facts)["v"] == ["id", "label"]
    assert set(columns(facts)) == {"users", "v"}


@pytest.mark.parametrize(
    ("later", "fires"),
    [
        ("DROP TRIGGER kept ON users", False),
        ("DROP FUNCTION keep() CASCADE", False),
        ("DROP TABLE users", False),
        ("ALTER TRIGGER kept ON users RENAME TO other; DROP TRIGGER other ON users", False),
        ("DROP TRIGGER IF EXISTS kept ON audit", True),
        ("ALTER FUNCTION keep RENAME TO other", True),
    ],
)
def test_a_trigger_fires_until_it_is_dropped(later, fires):
    facts = in_order(USERS + AUDITED, later)
    assert feeds(facts) == ({"users.name -> audit.name"} if fires else set())
    assert problems(facts) == []


@pytest.mark.parametrize(
    ("up", "down"),
    [
        ("-- +goose Up", "-- +goose Down"),
        ("-- migrate:up", "-- migrate:down"),
        ("-- +migrate Up", "-- +migrate Down"),
        ("# --- !Ups", "# --- !Downs"),
    ],
)
def test_down_sections_are_not_run(up, down):
    forward, back = f"{up}\n{USERS}\n", f"{down}\nDROP TABLE users;\n"
    for sql in (forward + back, back + forward):
        facts = in_order(sql, dialect="mysql")
        assert columns(facts) == {"users": ["id", "name"]}
        assert problems(facts) == []


def test_a_table_is_altered_in_another_file():
    view, *others = side_by_side(
        "CREATE VIEW v AS SELECT * FROM users",
        "ALTER TABLE users ADD email text; ALTER TABLE users DROP name",
        USERS,
    )
    assert columns(view)["v"] == ["id", "email"]
    assert problems(view, *others) == []


def test_a_table_made_from_itself_settles():
    (facts,) = side_by_side(
        """CREATE TABLE copy AS SELECT *, 1 AS extra FROM users;
        DROP TABLE users;
        CREATE TABLE users AS SELECT * FROM copy;"""
    )
    assert "unsettled" not in {problem.code for problem in facts.problems}
