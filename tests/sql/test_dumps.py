"""A real server's dump of a schema gives the lineage of the DDL that made it."""

import shutil
import subprocess

import psycopg
import pymysql

from tests.servers import TIMEOUT_S, require
from tests.sql.answers import answer

POSTGRES = """
CREATE SCHEMA mart;
CREATE TYPE mood AS ENUM ('low', 'high');
CREATE TABLE customers (id serial PRIMARY KEY, name text NOT NULL, feels mood, "Region" text);
CREATE TABLE orders (
  id int GENERATED ALWAYS AS IDENTITY, customer int REFERENCES customers, net numeric, tax numeric,
  gross numeric GENERATED ALWAYS AS (net + tax) STORED, day date, CHECK (net >= 0)
);
CREATE TABLE events (day date, kind text) PARTITION BY RANGE (day);
CREATE TABLE events_new PARTITION OF events FOR VALUES FROM ('2030-01-01') TO ('2040-01-01');
CREATE TABLE audit (customer int, was text);
CREATE TABLE mart.daily (day date, total numeric);
CREATE INDEX ON orders (day) WHERE net > 0;
CREATE VIEW mart.spend AS
  SELECT c.id, c.name, c."Region", sum(o.gross) AS spent
  FROM customers c JOIN orders o ON o.customer = c.id WHERE o.day > '2030-01-01' GROUP BY c.id;
CREATE MATERIALIZED VIEW mart.best AS SELECT name, spent FROM mart.spend WHERE spent > 9;
COMMENT ON COLUMN mart.spend.spent IS 'With tax';
CREATE FUNCTION keep_name() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN INSERT INTO audit VALUES (NEW.id, OLD.name); RETURN NEW; END $$;
CREATE TRIGGER renamed AFTER UPDATE OF name ON customers FOR EACH ROW EXECUTE FUNCTION keep_name();
CREATE PROCEDURE mart.fill() LANGUAGE sql AS $$
INSERT INTO mart.daily SELECT day, sum(net) FROM orders GROUP BY day $$;
GRANT SELECT ON mart.spend TO PUBLIC;
"""
MARIADB = [
    "CREATE TABLE customers (id int AUTO_INCREMENT PRIMARY KEY, name varchar(9), KEY (name))",
    "CREATE TABLE orders (customer int, net int, tax int, gross int AS (net + tax), day date)",
    "CREATE TABLE audit (customer int, was varchar(9))",
    "CREATE TABLE daily (day date, total int)",
    "INSERT INTO customers VALUES (1, 'it''s; */')",
    "CREATE VIEW spend AS SELECT c.name, sum(o.gross) AS spent"
    " FROM customers c JOIN orders o ON o.customer = c.id GROUP BY c.name",
    "CREATE VIEW best AS SELECT name FROM spend WHERE spent > 9",
    "CREATE TRIGGER renamed AFTER UPDATE ON customers FOR EACH ROW"
    " BEGIN INSERT INTO audit VALUES (NEW.id, OLD.name); END",
    "CREATE PROCEDURE fill() BEGIN DELETE FROM daily;"
    " INSERT INTO daily SELECT day, sum(net) FROM orders GROUP BY day; END",
    "CREATE EVENT nightly ON SCHEDULE EVERY 1 DAY DISABLE DO CALL fill()",
]


def dump(program, *arguments):
    path = require(shutil.which(program), f"{program} is not installed")
    done = subprocess.run(
        [path, *arguments], capture_output=True, text=True, timeout=TIMEOUT_S, check=True
    )
    return done.stdout


def lineage(sql, dialect, schema):
    found = answer(sql, dialect)
    assert found.facts.problems == []
    jobs = {job.name.removeprefix(f"{schema}.") for job in found.facts.jobs}
    return {edge.replace(f"{schema}.", "") for edge in found.edges}, jobs


def test_pg_dump(postgres_url):
    url = f"{postgres_url.rpartition('/')[0]}/dumped"
    with psycopg.connect(postgres_url, autocommit=True) as admin:
        admin.execute("CREATE DATABASE dumped")
        with psycopg.connect(url, autocommit=True) as connection:
            connection.execute(POSTGRES)
            connection.execute("INSERT INTO customers (name) VALUES ('it''s; --')")
        dumps = [dump("pg_dump", *options, url) for options in (["--schema-only"], ["--clean"])]
        admin.execute("DROP DATABASE dumped")

    edges, jobs = lineage(POSTGRES, "postgres", "public")
    assert edges >= {
        "customers.name -> audit.was IDENTITY",
        "orders.net -> mart.daily.total AGGREGATION",
        "orders.gross -> mart.spend.spent AGGREGATION",
        "mart.spend.spent -> mart.best FILTER",
    }
    for text in dumps:
        assert lineage(text, "postgres", "public") == (edges, jobs)


def test_mariadb_dump(mariadb):
    with pymysql.connect(**mariadb, autocommit=True) as connection, connection.cursor() as cursor:
        for statement in ("CREATE DATABASE dumped", "USE dumped", *MARIADB):
            cursor.execute(statement)
        server = [f"--{option}={mariadb[option]}" for option in ("host", "port", "user")]
        options = ["--no-defaults", *server, "--routines", "--events"]
        dumps = [dump("mariadb-dump", *options, *more, "dumped") for more in ([], ["--databases"])]
        cursor.execute("DROP DATABASE dumped")

    edges, jobs = lineage(";\n".join(MARIADB), "mysql", "dumped")
    assert edges >= {
        "customers.name -> audit.was IDENTITY",
        "orders.net -> daily.total AGGREGATION",
        "spend.spent -> best FILTER",
    }
    assert jobs == {"renamed", "fill", "nightly"}
    for text in dumps:
        assert lineage(text, "mysql", "dumped") == (edges, jobs)
