import json
import os
import signal
import subprocess
import sys
import uuid
from pathlib import Path

import pytest

from lineal import Lineal
from lineal.model.errors import LinealError
from tests.changes.test_rerun_plan import SCRIPTS, scan
from tests.projects import write
from tests.server.running import serving, wait_for


def running(script, **settings):
    """The script gets the job's file as $0."""
    return {
        "type": "command",
        "command": ["sh", "-c", f"echo $0 >> ran; {script}", "{file}"],
    } | settings


def ran():
    return [Path(line).stem for line in Path("ran").read_text().splitlines()]


def is_gone(pid):
    state = subprocess.run(["ps", "-o", "stat=", "-p", pid], capture_output=True, text=True)
    return state.stdout[:1] in ("", "Z")


def test_a_failure_skips_what_lies_below_and_is_recorded_without_secrets(local, cli, monkeypatch):
    monkeypatch.setenv("WAREHOUSE", "hunter22")
    monkeypatch.setenv("LINEAL_ACTOR", "dana")
    fails = 'case $LINEAL_JOB in *sums*) echo "denied for $KEY" >&2; exit 3; esac'
    scan(local, SCRIPTS, running(fails, environment={"KEY": "${WAREHOUSE}"}))
    before = local.export()
    assert cli("rerun", "stage").status == 0
    assert not Path("ran").exists()
    done = cli("rerun", "stage", "--apply", "--format", "json")
    assert (done.status, ran()) == (1, ["z_stage", "m_sums", "notes"])
    states = [step["state"] for step in done.json["steps"]]
    assert states == ["succeeded", "failed", "skipped", "succeeded"]
    assert "running    sql/z_stage.sql" in done.err
    whole = local.run(done.json["run_id"])
    assert (whole.run.state, whole.tags) == ("FAIL", ["asked by:dana", "rerun of:stage"])
    assert [step.run.state for step in whole.steps] == ["COMPLETE", "FAIL", "ABORT", "COMPLETE"]
    assert [run.error for run in local.runs("sums").runs] == ["Exit status 3.\ndenied for ***"]
    assert "hunter22" not in done.out + done.err
    (entry,) = local.audit_log(action="rerun").entries
    assert (entry.actor, entry.subject, entry.details["run"]) == ("dana", "stage", whole.run.run_id)
    assert (local.export(), len(local.revisions().revisions)) == (before, 1)


@pytest.mark.parametrize(
    ("command", "message"), [(["./absent"], "is not there"), (["echo", "${UNSET}"], "not set")]
)
def test_nothing_runs_if_a_later_runner_could_not(local, command, message):
    scan(local, SCRIPTS, running("", jobs=["*stage*"]), {"type": "command", "command": command})
    with pytest.raises(LinealError, match=message):
        local.rerun("stage")
    assert not Path("ran").exists()


def test_a_command_is_stopped_at_its_timeout(local):
    scan(local, SCRIPTS, running("echo $$ > pid; sleep 60", timeout=0.3))
    assert "stopped after 0.3 seconds" in local.rerun("report").steps[0].reason
    assert is_gone(Path("pid").read_text().strip())


def test_a_second_rerun_is_refused_and_an_interrupted_one_leaves_nothing_running(local):
    scan(local, SCRIPTS, running("sleep 60 & echo $! > pid; wait"))
    first = subprocess.Popen(
        [sys.executable, "-m", "lineal", "rerun", "sums", "--apply"],
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    try:
        child = wait_for(lambda: Path("pid").exists() and Path("pid").read_text(), "the job")
        assert local.runs(state="running").total == 2
        with pytest.raises(LinealError, match="Another rerun is under way"):
            local.rerun("notes")
    finally:
        os.kill(first.pid, signal.SIGINT)
    assert first.wait(30) == 130
    wait_for(lambda: is_gone(child.strip()), "the job to end")
    assert ([run.state for run in local.runs().runs], ran()) == (["ABORT"] * 3, ["m_sums"])


def test_a_server_runs_its_own_runners_for_admins_and_a_client_its_own(local, folder, monkeypatch):
    scan(local, SCRIPTS, running(""))
    tokens = {role: local.create_token(role, role=role).token for role in ("viewer", "admin")}
    with serving(folder / ".lineal", "--auth", cwd=folder) as server:

        def post(role, path, **body):
            headers = {"authorization": f"Bearer {tokens[role]}"}
            return server.http.post(f"/api/{path}", json={"name": "sums", **body}, headers=headers)

        plan, run_id = post("viewer", "plan-rerun").json()["plan"], str(uuid.uuid4())
        assert post("viewer", "rerun").status_code == 403
        assert "has changed" in post("admin", "rerun", plan=plan, skip=["report"]).text
        assert post("admin", "rerun", plan=plan, run_id=run_id).json()["ok"]
        assert "exists already" in post("admin", "rerun", run_id=run_id).text
        assert (ran(), local.run(run_id).tags[0]) == (["m_sums", "a_report"], "asked by:admin")

        mine = folder.parent / "mine"
        write(SCRIPTS | {"lineal.yml": json.dumps({"runners": [running("")]})}, mine)
        monkeypatch.chdir(mine)
        with Lineal(server.url, token=tokens["viewer"]) as remote, pytest.raises(LinealError):
            remote.rerun("notes")
        with Lineal(server.url, token=tokens["admin"]) as remote:
            assert remote.rerun("notes").ok
            assert (ran(), remote.runs("notes").total) == (["notes"], 1)
            write({"new.sql": "SELECT id, note FROM stage"})
            assert remote.similar_to_file("new.sql").matches[0].name == "notes"
