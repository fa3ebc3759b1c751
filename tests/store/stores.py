"""Whole stores for tests: empty ones of either kind, and those that earlier versions made."""

import json
import shutil
import uuid
from pathlib import Path

import psycopg

from tests.store.fixtures.make import HERE, ask

FIXTURES = sorted(HERE.glob("*.tar.xz"))


def new_database(url, options=""):
    name = f"d{uuid.uuid4().hex}"
    with psycopg.connect(url, autocommit=True) as connection:
        connection.execute(f"CREATE DATABASE {name} {options}")
    return f"{url.rpartition('/')[0]}/{name}"


def unpack(archive=None):
    """Into the working folder: a project, its `.lineal` and a `backup.zip` of that."""
    shutil.unpack_archive(archive or FIXTURES[-1])
    return json.loads(Path("recorded.json").read_text())


def assert_answers(location, recorded):
    found = ask(location, recorded["questions"])
    for question, then, now in zip(recorded["questions"], recorded["answers"], found, strict=True):
        assert _within(now, then) == then, question


def _within(now, then):
    """A later version may add keys."""
    if isinstance(now, dict) and isinstance(then, dict):
        return {key: _within(now[key], then[key]) for key in then.keys() & now.keys()}
    if isinstance(now, list) and isinstance(then, list) and len(now) == len(then):
        return [*map(_within, now, then)]
    return now
