"""Real servers judge who is able to read, and run the statements that are offered."""

import uuid
from datetime import UTC, datetime

import psycopg
import pymysql
import pytest
from psycopg import sql

from lineal.governance.exposure.dialects import revoking
from lineal.render.documents.exposure import document
from lineal.sources.databases.objects import Grant
from tests.servers import postgres_server
from tests.sources.engines.test_sqlserver import URL as SQL_SERVER
from tests.sources.engines.test_sqlserver import shop  # noqa: F401

ODD_TABLE, ODD_ROLE = 'o"; drop table people; --', 'r"; --\nx\\'
POSTGRES = """
create role keeper login; create role analysts; create role staff; create role ana login;
create role shy login noinherit; create role behind_shy login; create role ids login;
create role mails login; create role viewer login;
create role auditor login; create role boss login;
create role lender login; create role middle login; create role borrower login;
create role outsider login; create role etl login; create role nobody login;
create role "PUBLIC" login; create role odd login; create role {role};
grant analysts to staff, shy; grant staff to ana; grant shy to behind_shy; grant {role} to odd;
grant pg_read_all_data to auditor; grant postgres to boss;
create schema closed;
create table people (id int, email text); alter table people owner to keeper;
create view contacts as select email from people;
create view numbers as select id from people;
create table closed.copy (email text) partition by list (email);
create table closed.copy_rest partition of closed.copy default;
create materialized view {table} as select id, email as "e""m" from people;
create procedure fill() language sql as 'insert into closed.copy select email from people';
grant select on people to analysts, etl, "PUBLIC";
grant select (id) on people to ids; grant select (id, email) on people to mails;
grant select on contacts to viewer; grant select on numbers to public;
grant select on closed.copy_rest to outsider; grant select ("e""m") on {table} to {role};
grant select on people to lender with grant option;
set role lender; grant select on people to middle with grant option;
set role middle; grant select (email) on people to borrower; reset role;
"""
EXPOSED = {
    "people": "email",
    "contacts": "email",
    "closed.copy": "email",
    "closed.copy_rest": "email",
    '"o""; drop table people; --"': 'e"m',
}


@pytest.fixture(scope="module")
def postgres():
    """Roles belong to a whole server, so this has its own."""
    settings = {"shared_preload_libraries": "pg_stat_statements"}
    with postgres_server(**settings) as url, psycopg.connect(url, autocommit=True) as db:
        names = {"table": sql.Identifier(ODD_TABLE), "role": sql.Identifier(ODD_ROLE)}
        db.execute(sql.SQL(POSTGRES).format(**names))
        yield url, db


def judged(db):
    query = """select rolname from pg_roles where has_column_privilege(oid, %s, %s, 'SELECT')
        and rolname !~ '^pg_'"""
    return {name for place in EXPOSED.items() for (name,) in db.execute(query, place)}


def test_postgres_agrees_on_who_is_able(postgres, local):
    url, db = postgres
    local.scan(url)
    able = local.exposure("people.email").able
    direct = {e.name.strip('"') if "PUBLIC" in e.name else e.name for e in able if not e.set_role}
    assert direct - {"pg_read_all_data"} == judged(db)
    assert not direct & {"ids", "nobody"}
    assert not any(each.kind == "everyone" for each in able)
    ways = {each.name: each for each in able}
    assert ways["ana"].through == ["staff", "analysts"]
    assert {each.name for each in able if each.set_role} == {"shy", "behind_shy", "boss"}
    assert ways["viewer"].datasets == ["postgres.public.contacts"]
    assert ways["mails"].datasets == ["postgres.public.people.email"]
    assert (ways["keeper"].privilege, ways["auditor"].on) == ("OWNER", "the server")
    assert (ways["outsider"].lacks, ways["ana"].lacks) == ("USAGE on postgres.closed", None)
    assert (ways["staff"].kind, ways["shy"].kind) == ("role", "account")
    everyone = next(each for each in local.exposure("people").able if each.kind == "everyone")
    assert everyone.datasets == ["postgres.public.numbers"]


def test_postgres_runs_the_revocations_and_their_undoing(postgres, local, folder):
    url, db = postgres
    (folder / "lineal.yml").write_text(f"sources: [{{url: '{url}'}}]\npipelines: {{night: [etl]}}")
    local.scan()
    before, result = judged(db), local.exposure("people.email")
    statements = [each for each in result.revocations if each.sql]
    assert all(each.sql.isprintable() for each in statements)
    for each in statements:
        db.execute(each.sql)
    assert judged(db) == {"postgres", "keeper", "boss"}
    assert db.execute("select has_column_privilege('mails', 'people', 'id', 'SELECT')").fetchone()[
        0
    ]
    revision = local.scan().revision
    assert {e.name for e in local.exposure("people.email").able} == {"postgres", "keeper", "boss"}
    assert local.as_of(revision - 1).exposure("people.email").able == result.able
    for each in reversed(statements):
        db.execute(each.undo)
    local.scan()
    assert judged(db) == before
    assert local.exposure("people.email").revocations == result.revocations
    warnings = {each.grantee: " ".join(each.warnings) for each in statements}
    assert "etl runs night" in warnings["etl"]
    assert "not exposed: id" in warnings["analysts"]
    assert {each.grantee for each in result.revocations if not each.sql} == {"postgres", "keeper"}
    assert statements[0].sql in "".join(each.code or "" for each in document(result).sections)


def test_totals_count_until_the_scan_after_the_period(postgres, local):
    url, db = postgres
    db.execute("create extension pg_stat_statements")
    db.execute("set role viewer; select email from contacts; reset role")
    ended = datetime.now(UTC).isoformat()
    local.scan(url)
    db.execute("set role viewer; select email from contacts; reset role")
    local.scan(url)
    readers = {each.name: each for each in local.exposure("people.email", until=ended).readers}
    assert (readers["viewer"].reads, readers["viewer"].confirmed) == (1, 0)


def test_a_partition_does_not_expose_its_siblings(postgres, local):
    url, db = postgres
    db.execute("""create table parts (n int) partition by list (n);
        create table one partition of parts for values in (1);
        create table two partition of parts for values in (2)""")
    local.scan(url)

    def reached(name):
        return {place.name.rpartition(".")[2] for place in local.exposure(name).systems[0].places}

    assert (reached("one.n"), reached("parts")) == ({"one", "parts"}, {"parts", "one", "two"})


def test_sql_server_has_roles_for_each_database(local, shop):  # noqa: F811
    shop.add("sys.database_principals", principal_id=7, name="a]b")
    shop.add("sys.database_principals", principal_id=8, name="db_datareader")
    shop.change(f"""INSERT INTO sys.database_role_members VALUES (8, 7);
        INSERT INTO sys.database_permissions VALUES (1, {shop.customers}, 2, 7, 'SELECT', 'G'),
          (3, 5, 0, 7, 'SELECT', 'G')""")
    local.scan(SQL_SERVER)
    result = local.exposure("Customers.Name")
    assert {(each.database, each.sql) for each in result.revocations if each.sql} == {
        ("Shop", "REVOKE SELECT ON OBJECT::[dbo].[Customers] ([Name]) FROM [a]]b];"),
        ("Shop", "REVOKE SELECT ON SCHEMA::[sales] FROM [a]]b];"),
        ("Shop", "ALTER ROLE [db_datareader] DROP MEMBER [a]]b];"),
    }
    assert "unlisted-access" in {gap.kind for gap in result.gaps}


@pytest.mark.parametrize(
    ("dialect", "on", "kind", "expected"),
    [
        ("snowflake", "D S V", "view", 'ON VIEW "D"."S"."V" FROM ROLE "r"'),
        ("databricks", "c", "", "ON CATALOG `c` FROM `r`"),
        ("redshift", "d s", "", 'FOR TABLES IN SCHEMA "s" FROM ROLE "r"'),
        ("oracle", "S T", "table", 'ON "S"."T" FROM "r"'),
        ("hive", "d t", "table", "ON TABLE `d`.`t` FROM ROLE `r`"),
    ],
)
def test_other_dialects_have_their_own_words(dialect, on, kind, expected):
    statements = revoking(dialect, Grant("r", "SELECT"), tuple(on.split()), kind, True)
    assert statements.revoke == f"REVOKE SELECT {expected};"


MARIADB = """
create database $d; create table $d.people (id int, email text)
create view $d.`v``; x` as select email from $d.people
create role $dinner; create role $douter; create role $dall; create role $dtwin
grant $dinner to $douter; grant select on $d.people to $dinner; grant select on *.* to $dall
grant $douter to $dnested; set default role $douter for $dnested
grant $dall to $dglobal; set default role $dall for $dglobal
grant select (email) on $d.people to $dtwin@'%'; grant select (id) on $d.people to $dids
grant select on $d.`v``; x` to `$d'``@x.y`@'%'; grant select on `$d%`.* to $dwide
grant select on $d.* to $dlocal@localhost
"""
USERS = ("nested", "global", "twin", "ids", "'`@x.y", "wide", "local", "nobody")


@pytest.fixture
def maria(mariadb):
    name = f"d{uuid.uuid4().hex[:6]}"
    accounts = [(name + each, "localhost" if each == "local" else "%") for each in USERS]
    with pymysql.connect(**mariadb, autocommit=True) as db:
        cursor = db.cursor()
        for account in accounts:
            cursor.execute("create user %s@%s", account)
        for line in MARIADB.replace("$d", name).strip().splitlines():
            for statement in line.replace("; x`", "\0").split("; "):
                cursor.execute(statement.replace("\0", "; x`"))
        yield name, cursor
        for account in accounts:
            cursor.execute("drop user %s@%s", account)
        cursor.execute(f"drop role {name}inner, {name}outer, {name}all, {name}twin")
        cursor.execute(f"drop database {name}")


def reading(mariadb, name):
    def reads(user, table):
        with pymysql.connect(**mariadb | {"user": name + user}) as db:
            try:
                return db.cursor().execute(f"select email from {name}.{table}") == 0
            except pymysql.OperationalError:
                return False

    return {user for user in USERS if reads(user, "people") or reads(user, "`v``; x`")}


def test_mariadb_agrees_and_runs_the_revocations(mariadb, maria, local):
    name, cursor = maria
    local.scan(f"mysql://root@127.0.0.1:{mariadb['port']}/{name}")
    result, before = local.exposure("people.email"), reading(mariadb, name)
    able = {
        each.name.removeprefix(name).removesuffix("@%").removesuffix("@localhost"): each
        for each in result.able
        if each.kind == "account" and each.name.startswith(name)
    }
    assert able.keys() == before == set(USERS) - {"ids", "nobody"}
    assert able["nested"].through == [f"{name}outer", f"{name}inner"]
    assert "hidden-grants" not in {gap.kind for gap in result.gaps}
    statements = [each for each in result.revocations if each.grantee.startswith(name)]
    for each in statements:
        cursor.execute(each.sql)
    assert reading(mariadb, name) == set()
    for each in reversed(statements):
        cursor.execute(each.undo)
    assert reading(mariadb, name) == before


def test_grants_that_the_scan_could_not_see_are_a_gap(mariadb, maria, local):
    name, _ = maria
    local.scan(f"mysql://{name}wide@127.0.0.1:{mariadb['port']}/{name}")
    assert "hidden-grants" in {gap.kind for gap in local.exposure("people").gaps}
