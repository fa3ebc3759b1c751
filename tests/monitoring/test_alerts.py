import logging
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta

import pytest

from lineal import Lineal
from lineal.model.alerts import AlertKind
from lineal.monitoring.incidents import outbox
from lineal.monitoring.incidents.routing import Routing
from lineal.scan import schedules
from lineal.sources.monitors import Route
from tests.monitoring.alerted import CHANNELS, SECRET, ran, receiving, sales
from tests.server.running import serving, wait_for


@pytest.fixture
def post(monkeypatch):
    with receiving(monkeypatch) as arrived:
        yield arrived


def test_a_refused_alert_arrives_once_after_a_restart(local, cli, post, folder, caplog):
    caplog.set_level(logging.DEBUG)
    sales(local)
    ran(local, "FAIL", error="<b>x</b>\r\nBcc: eve@example.com")
    post.refuses = True
    refused = cli("monitor")
    assert (refused.status, post.hooks, post.mails) == (1, [], [])
    assert "The channel hook answered with status 503." in refused.out
    assert "no channel reaches carol" in refused.out

    post.refuses = False
    again = subprocess.run([sys.executable, "-m", "lineal", "monitor"], capture_output=True)
    assert (again.returncode, again.stderr) == (1, b"")
    assert "sent 0 messages" in cli("monitor").out
    assert post.titles == ["Incident 1: raw.orders: load failed: <b>x</b> Bcc: eve@example.com."]
    assert "Reports downstream: board" in post.hooks[0]["message"]
    assert "for want of a channel: carol" in post.hooks[0]["message"]
    assert post.recipients == ["ana@example.com", "ops@example.com"]
    mail = post.mails[0][1]
    assert (mail["subject"], mail["bcc"]) == (post.titles[0], None)
    assert mail.get_content_type() == "text/plain"

    ran(local, "COMPLETE")
    assert cli("monitor").status == 0
    assert (post.titles[1].startswith("Resolved, incident 1"), len(post.mails)) == (True, 4)
    stored = b"".join(file.read_bytes() for file in folder.rglob("*") if file.is_file())
    assert SECRET not in refused.out + refused.err + caplog.text + stored.decode("latin-1")


def test_retries_back_off_keep_their_order_and_outlive_a_dead_sender(local, post, monkeypatch):
    sales(local, "alerts:\n  channels: {hook: '${HOOK_URL}'}\n")
    ran(local, "FAIL")
    post.refuses = True
    [waiting] = [local.monitor().waiting for _ in range(3)][-1]
    assert (waiting.attempts, waiting.due > datetime.now(UTC) + timedelta(seconds=20)) == (2, True)
    post.refuses = False
    ran(local, "COMPLETE")
    assert (len(local.monitor().waiting), post.hooks) == (2, [])

    def wait(length, clock=schedules.now):
        monkeypatch.setattr(schedules, "now", lambda: clock() + length)

    wait(outbox.LEASE)
    assert local._claim_delivery(waiting.id).deliveries
    assert local.monitor().sent == []
    wait(2 * outbox.LEASE)
    assert local.monitor().waiting == []
    assert [each.split()[0] for each in post.titles] == ["Incident", "Resolved,"]


def test_monitors_at_once_send_once_and_leave_the_store_free(lineal, location, post):
    def monitor(_):
        with Lineal(location[0], space=location[1]) as own:
            return own.monitor().failures

    sales(lineal)
    ran(lineal, "FAIL")
    post.on_hook = lambda: lineal.add("written.while.sending")
    with ThreadPoolExecutor(3) as pool:
        assert list(pool.map(monitor, range(3))) == [[]] * 3
    assert (len(post.hooks), len(post.mails), lineal.incidents().total) == (1, 2, 1)


def test_a_notice_is_previewed_and_then_sent(local, cli, post):
    sales(local)
    request = "notify", "raw.orders.total", "-m", "In euros\nfrom Monday."
    preview = cli(*request).out
    assert all(each in preview for each in ("ana@example.com", "carol", "from Monday.", "--send"))
    assert (post.hooks, post.mails, local.waiting_deliveries().deliveries) == ([], [], [])
    assert local.notify("raw.customers.email").impact.owners == []

    assert cli(*request, "--send").status == 0
    assert post.titles == ["Planned change to raw.orders.total"]
    assert post.hooks[0]["message"].splitlines()[:2] == ["In euros", "from Monday."]
    assert post.recipients == ["ana@example.com", "ops@example.com"]

    post.refuses = True
    assert cli("notify", "board", "--bad-data", "--send").status == 2
    post.refuses = False
    assert [each.title for each in local.monitor().sent] == ["Bad data in board"]


def test_text_calls_nobody_in_a_chat(local, post, monkeypatch):
    sales(local)
    monkeypatch.setenv("HOOK_URL", f"mmost://{post.address}/{SECRET}")
    local.notify("board", "@channel <!here> [look](http://127.0.0.1/)", send=True)
    [sent] = post.hooks
    assert "channel" in sent["text"]
    assert not any(each in sent["text"] for each in ("@channel", "<!here", "](http"))


def test_a_channel_that_cannot_work_is_named_before_it_is_needed(local, cli, post, monkeypatch):
    sales(local)
    monkeypatch.setenv("HOOK_URL", f"odd://{SECRET}")
    monkeypatch.delenv("MAIL_URL")
    result = cli("monitor")
    assert (result.status, SECRET in result.out + result.err) == (2, False)
    assert "channel hook cannot be used" in result.out
    assert "${MAIL_URL}, which is not set" in result.out
    monkeypatch.setitem(sys.modules, "apprise", None)
    assert 'pip install ".[alerts]"' in cli("monitor").out


@pytest.mark.parametrize(
    ("people", "kind", "targets", "unreached"),
    [
        ([], "anomaly", "desk", []),
        (["team:Finance"], "anomaly", "finance", []),
        (["bob_2"], "anomaly", "finance", []),
        (["ops"], "anomaly", "mail/olga@example.com", []),
        (["ops"], "failure", "pager", []),
        (["Eve <Eve@example.com>"], "anomaly", "mail/eve@example.com", []),
        (
            ["finance", "a@example.com,b@example.com"],
            "anomaly",
            "desk finance",
            ["a@example.com,b@example.com"],
        ),
        (["finance"], "change", "finance log", []),
    ],
)
def test_routes(people, kind, targets, unreached):
    routing = Routing(
        channels=("desk", "finance", "pager", "log", "mail"),
        default=("desk",),
        mail="mail",
        routes=(
            Route(owners="ops", kinds=AlertKind.FAILURE, to="pager"),
            Route(kinds=(AlertKind.CHANGE,), to=("log",)),
        ),
        teams={"finance": ("bob_*", "ana@example.com"), "ops": ("olga@example.com",)},
    )
    routed = routing.route(people, [AlertKind(kind)])
    assert " ".join(sorted("/".join(filter(None, each)) for each in routed.targets)) == targets
    assert routed.unreached == unreached


def test_a_server_keeps_the_schedule_and_raises_a_breach_on_time(local, post, folder, cli):
    sales(local, CHANNELS + "  schedule: 1h\nslas:\n  - {job: load, max_duration: 1s}\n")
    ran(local, "COMPLETE")
    with serving(folder / ".lineal", cwd=folder) as server, Lineal(server.url) as remote:
        wait_for(lambda: [each for each in server.log() if each["message"] == "Monitored."])
        post.refuses = True
        ran(local, "START")
        wait_for(lambda: any(each.error for each in local.waiting_deliveries().deliveries))
        post.refuses = False
        [found] = remote.incidents().incidents
        assert (found.kind, found.origin.job) == ("breach", "load")
        wait_for(lambda: post.hooks)

        assert remote.mute_incident(found.id, until="1h").state == "muted"
        assert cli("monitor", "--store", server.url).status == 0
        assert cli("notify", "board", "--send", "--store", server.url).status == 0
        assert (len(post.hooks), server.stray_output()) == (2, [])
