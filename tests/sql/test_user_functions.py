import pytest

from tests.sql.answers import answer

VIEW = "CREATE VIEW v AS SELECT s.f(a) AS x, s.f(b) AS y FROM t;"


def resolved(body, statement=VIEW):
    function = f"CREATE FUNCTION s.f(k date) RETURNS int LANGUAGE sql AS $$ {body} $$;"
    return answer(f"{function} {statement}", "postgres")


def test_a_function_that_reads_tables_is_reported_once():
    found = resolved("SELECT rate FROM rates WHERE day = k")
    assert found.problems == ["table-function"]
    assert "s.f" in found.facts.problems[0].message
    assert found.feeds == {"t.a -> v.x", "t.b -> v.y"}


@pytest.mark.parametrize(
    "body",
    [
        "SELECT extract(year FROM k)",
        "SELECT 1 -- taken from rates\n",
        "SELECT (k IS DISTINCT FROM k)::int",
        "SELECT max(n) FROM generate_series(1, 3) n",
    ],
)
def test_a_function_of_its_arguments_alone_is_not(body):
    assert not resolved(body).problems


@pytest.mark.parametrize(
    "statement",
    [
        "CREATE VIEW v AS SELECT other.f(a) AS x FROM t;",
        "CREATE FUNCTION g() RETURNS int LANGUAGE sql AS $$ SELECT s.f(NULL) $$;",
    ],
)
def test_nor_is_a_namesake_or_a_call_in_a_routine(statement):
    assert not resolved("SELECT rate FROM rates", statement).problems
