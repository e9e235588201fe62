"""`headcount serve --demo`."""

import datetime
import os
import signal

import pytest

from harness import eventually
from samples import ago, column


def zone_where_it_is(hour):
    hours_ahead = (hour - ago().hour + 12) % 24 - 12
    return f"Etc/GMT{-hours_ahead:+}"


@pytest.fixture
def demo(serve, tmp_path):
    """In the evening, when a real school would be shut. Its temporary files go in tmp_path."""
    server = serve("--demo", "--timezone", zone_where_it_is(21), env={"TMPDIR": str(tmp_path)}, start=False)
    server.db = None
    # Under nohup, the server would inherit an order to ignore SIGHUP.
    inherited = signal.signal(signal.SIGHUP, signal.SIG_DFL)
    server.launch()
    signal.signal(signal.SIGHUP, inherited)
    return server.await_ready()


def test_it_is_a_school_with_a_past_a_roster_and_busy_doors_and_leaves_nothing(demo, tmp_path):
    site = demo.site()
    first = site.get("occupancy")
    assert 400 < first["identified"] < first["count"]
    assert len(set(column(site.get("roster")["people"], "name"))) == 534

    today = datetime.date.fromisoformat(first["timestamp"][:10])
    start = today - datetime.timedelta(days=14)
    days = site.stats(by="day", from_=start, to=today)
    school_days = {*range(5), today.weekday()}
    at_school = [datetime.datetime.fromisoformat(day["from"]).weekday() in school_days for day in days]
    assert len(days) == 14 and [day["unique"] > 400 for day in days] == at_school
    # Someone who came in on another's swipe, or left unread, shows in these.
    assert all(sum(column(days, figure)) > 0 for figure in ("unmatched_exits", "expired"))
    assert "renewed" in column(site.get("events", from_=ago(hours=1))["events"], "effect")
    assert site.listing("rejected", limit=100)

    events = site.get("status")["events"]
    eventually(lambda: site.get("status")["events"] > events)
    assert site.post("reconcile")["difference"] == 0
    assert f"{demo.url}/" in demo.log and list(tmp_path.iterdir())
    os.kill(demo.pid, signal.SIGINT)
    assert demo.wait() == 0
    assert list(tmp_path.iterdir()) == [] and list(demo.folder.iterdir()) == [demo.log_path]


def test_it_clears_up_when_its_terminal_is_closed(demo, tmp_path):
    assert list(tmp_path.iterdir())
    os.kill(demo.pid, signal.SIGHUP)
    assert demo.wait() == 0 and list(tmp_path.iterdir()) == []


def test_it_refuses_a_real_database_and_does_not_touch_it(serve):
    server = serve("--demo", start=False).launch()
    assert server.wait() == 2
    assert "--db" in server.log and not server.db.exists()
