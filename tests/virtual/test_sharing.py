import shlex

import pytest

from lineal.access.callers import Caller
from lineal.model.errors import ForbiddenError
from lineal.model.people import User
from lineal.model.virtual import virtual_key
from lineal.store.store import Store
from lineal.virtual.sharing.rights import may_query, visible
from tests.virtual import served
from tests.virtual.served import VIEWS

served_space, filled = served.served_space, served.filled

ANA = Caller("ana", User("ana", (), {"default": "admin"}))
BO = Caller("bo", User("bo", ("finance",), {"default": "viewer"}))


def seen_by(caller):
    store = Store(".lineal")
    with store.read() as snapshot:
        names = {key.name for key in visible(snapshot, caller)}
        for name in VIEWS.keys() - names:
            with pytest.raises(ForbiddenError):
                may_query(snapshot, caller, virtual_key(name))
    store.close()
    return names


def told(lineal, name=None):
    return [change.message for entry in lineal.history(name).entries for change in entry.changes]


def test_a_person_sees_only_what_is_shared_with_them_or_their_team(filled):
    assert (seen_by(ANA), seen_by(None)) == (set(), {*VIEWS})
    filled.share_view("People", user="ana")
    filled.share_view("spending", team="finance")
    filled.share_view("people", team="bo")
    assert (seen_by(ANA), seen_by(BO)) == ({"people"}, {"spending"})
    assert filled.share_view("people", user="ana").revision is None
    filled.unshare_view("people", user="ana")
    assert seen_by(ANA) == set()
    assert told(filled, "people")[:3] == [
        "No longer shared with the user ana.",
        "Shared with the team bo.",
        "Shared with the user ana.",
    ]
    assert told(filled)[0] == "No longer shared with the user ana."
    entry = filled.audit_log().entries[0]
    assert (entry.action, entry.subject, entry.details["user"]) == ("unshare_view", "people", "ana")
    assert filled.verify_audit_log().intact


def test_a_suspension_stops_the_datasets_on_top_even_without_their_edge(filled):
    filled.share_view("spending", team="finance")
    filled.unlink("people", "spending")
    filled.suspend_view("people", reason="Under review")
    assert seen_by(BO) == seen_by(None) == set()
    stop = filled.view_access("spending").suspension
    assert (stop.dataset, stop.reason) == ("people", "Under review")
    with pytest.raises(ForbiddenError, match="people is suspended: Under review"):
        filled.preview("SELECT count(*) FROM spending")
    assert filled.queries("spending").queries[0].outcome == "failed"
    filled.resume_view("people")
    assert seen_by(BO) == {"spending"}


def test_replacing_keeps_access_and_dropping_ends_it(filled):
    filled.share_view("spending", user="ana")
    shared = filled.track_rows("spending", "region").revision
    filled.create_view("spending", "SELECT region FROM people", replace=True, force=True)
    assert seen_by(ANA) == {"spending"}
    filled.drop_view("spending")
    filled.create_view("spending", "SELECT region FROM people")
    access = filled.view_access("spending")
    assert (seen_by(ANA), access.shares, access.tracking) == (set(), [], None)
    assert [each.name for each in filled.as_of(shared).view_access("spending").shares] == ["ana"]


def test_exposure_says_who_was_able_and_its_commands_revoke(filled, cli):
    for command in ('share people --user "o\'hara"', "suspend people", "resume people"):
        assert cli("view", *shlex.split(command)).status == 0
    cli("view", "share", "spending", "--team", "finance")
    report = filled.exposure("customers.csv.email")
    assert [(a.name, a.origin, a.until is None) for a in report.able] == [
        ("o'hara", "share", False),
        ("o'hara", "share", True),
    ]
    assert ("finance", "team") in {(a.name, a.kind) for a in filled.exposure("customers.csv").able}
    assert "shared since" in cli("exposure", "customers.csv").out
    assert "o'hara" in cli("view", "access", "people").out
    for revocation in report.revocations:
        assert cli(*shlex.split(revocation.sql)[1:]).status == 0
    access = filled.view_access("people")
    assert access.shares == [] and access.suspension
    assert all(each.until for each in filled.exposure("customers.csv.email").able)
    assert filled.exposure("customers.csv.email", since="0m").able == []


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("share people", "With whom"),
        ("share people --user ' '", "cannot name"),
        ("share customers --user ana", "No virtual dataset"),
        ("unshare people --user ana", "not shared with the user ana"),
        ("track people", "needs a key"),
        ("track people --key id nope", "no column 'nope'"),
        ("track people.id --key id", "is a column"),
        ("track people --off --key id", "takes no key"),
    ],
)
def test_bad_commands_name_their_cause(served_space, cli, command, cause):
    ran = cli("view", *shlex.split(command), "--store", served_space / ".lineal")
    assert ran.status == 2 and cause in ran.err
