"""The machine's clock steps by an hour, as a preloaded library shows it. The monotonic clock goes on."""

import ctypes
import datetime
import mmap
import subprocess

import pytest

from access.signing_in import name_of, signed_in
from harness import eventually
from receiver import Answer, Receiver
from samples import CAMPUS, ago, ahead, column, enter, event, leave, mid_period
from upkeep.alerted import camera, hall_site

HOUR = datetime.timedelta(hours=1)
either_way = pytest.mark.parametrize("hours", [1, -1], ids=["forward", "back"])
on_every_store = pytest.mark.stores("embedded", "postgres", "shared")


class Clock:
    """That of each process which has `env`."""

    def __init__(self, library, folder):
        self._file = folder / "clock"
        self._file.touch()
        self.env = {"LD_PRELOAD": str(library), "CLOCK_SHIFT_FILE": str(self._file)}
        self.set(0)

    def set(self, hours):
        """So many hours ahead of the real one."""
        with self._file.open("r+b") as file:
            file.truncate(8)
            # In one store, since servers read it meanwhile.
            ctypes.c_int64.from_buffer(mmap.mmap(file.fileno(), 0)).value = hours * 3600 * 10**9


@pytest.fixture(scope="module")
def shifting_library(pytestconfig, tmp_path_factory):
    library = tmp_path_factory.mktemp("clock") / "shifted_clock.so"
    source = pytestconfig.rootpath / "bench/shifted_clock.cpp"
    subprocess.run(["c++", "-std=c++20", "-shared", "-fPIC", source, "-o", library], check=True)
    return library


@pytest.fixture
def clock(shifting_library, tmp_path):
    return Clock(shifting_library, tmp_path)


@pytest.fixture
def server(make_server, clock):
    return make_server(env=clock.env)


@pytest.fixture
def site(server):
    """Stays last 30 minutes."""
    return server.new_site(mid_period(zones=CAMPUS, max_stay="20m"))


def await_people(site, *expected):
    def agree():
        assert set(site.people()) == set(expected)

    eventually(agree)


@pytest.mark.stores("embedded", "postgres")
@pytest.mark.parametrize("crash", [False, True], ids=["running", "across a crash"])
def test_a_clock_that_was_ahead_and_is_set_right_leaves_no_trace_in_the_figures(clock, server, site, crash):
    site.send([enter("ann", "lab"), event("gym", ago(minutes=1), count=4)])
    clock.set(1)
    await_people(site)
    # Its door keeps the right time.
    site.send(enter("bob", "lab", ago()))
    assert site.figures()["expired"] == 2
    if crash:
        server.kill()
    clock.set(0)
    if crash:
        server.start()

    await_people(site, "ann", "bob")
    assert "the machine's clock has gone back" in server.log
    site.send([enter("cat", "lab", expires_at=ahead(seconds=1)), leave("ann", "lab")])
    await_people(site, "bob")
    assert site.counts() == {"building": 1, "floor": 1, "lab": 1, "gym": 4}
    assert column([site.figures()], "entries", "exits", "expired") == [(3, 1, 1)]
    assert site.post("reconcile", full="true")["difference"] == 0


@on_every_store
@either_way
def test_no_event_is_lost_doubled_or_reordered_by_a_step_and_the_step_back(clock, server, site, hours):
    site.change({"max_stay": "12h"})
    sent = []
    steps = [(0, False), (hours, False), (hours, True), (0, False), (0, True)]
    for number, (offset, crash) in enumerate(steps):
        clock.set(offset)
        if crash:
            server.restart(crash=True)
        new = [
            leave(f"p{number - 1}", "lab", event_id=f"out-{number}"),
            enter(f"p{number}", "lab", event_id=f"in-{number}"),
            event("gym", ago(minutes=70), **{"in": 1, "event_id": f"beam-{number}"}),
        ]
        reply = site.send(sent + new)
        assert (reply["accepted"], reply["duplicates"]) == (len(new), len(sent))
        sent += new
        await_people(site, f"p{number}")
    stored = column(site.listing("events", to=ahead(hours=2)), "event_id")
    assert stored == column(sent[2::3] + [each for each in sent if "person_id" in each], "event_id")
    eventually(lambda: site.counts()["gym"] == 5)
    assert site.post("reconcile", full="true")["difference"] == 0


@on_every_store
@either_way
def test_websockets_and_history_go_on(clock, server, site, hours):
    with site.live() as feed:
        feed.receive()
        clock.set(hours)
        site.send([enter("ann", "gym"), enter("bob", "lab", ago(days=3))])
        feed.receive_until(lambda document: document["count"] == 1)
        site.send(leave("ann", "gym"))
        feed.receive_until(lambda document: document["count"] == 0)
    assert sum(column(site.archived(from_=ago(days=4), to=ago(days=2)), "entries")) == 1


@either_way
def test_deadlines_go_by_the_new_time(clock, site, hours):
    clock.set(hours)
    with site.live() as feed:
        now = ago() + hours * HOUR
        reply = site.send(enter("ann", "gym", now, expires_at=now + datetime.timedelta(seconds=2)))
        assert reply["count"] == 1
        feed.receive_until(lambda document: document["version"] > reply["version"] and not document["count"])


@either_way
def test_a_session_lasts_and_a_rate_limit_is_neither_reset_nor_prolonged(clock, make_server, hours):
    server = make_server("--rate-limit", "20/1h", env=clock.env, start=False)
    key = server.add_key("ann", "admin")
    browser = signed_in(server.start(), key)
    clock.set(hours)
    assert name_of(browser) == "ann"
    eventually(lambda: browser.request("GET", "/v1/node").status == 429)
    clock.set(0)
    reply = browser.request("GET", "/v1/node")
    assert reply.status == 429 and int(reply.headers["Retry-After"]) <= 3600 / 20


@either_way
def test_alerts_go_on_and_a_webhook_that_failed_is_tried_again(clock, make_server, hours):
    with Receiver() as receiver:
        receiver.usual = Answer(500)
        site = hall_site(make_server(*receiver.flags, env=clock.env))
        site.send(camera("hall", 11))
        eventually(lambda: "did not reach the webhook" in site.server.log)
        clock.set(hours)
        receiver.usual = Answer(200)
        site.send(camera("hall", 0))
        receiver.await_told(site, [(what, "over_capacity", "hall") for what in ("raised", "resolved")])


def test_retention_gives_up_no_more_than_the_hour_and_does_not_take_it_back(clock, server):
    # A day before half an hour from now, a period starts.
    site = server.new_site({"periods": [ahead(minutes=30).strftime("%H:%M")], "retention": "1d"})
    old, kept = enter("ann", "gym", ago(hours=24)), enter("bob", "gym", ago(hours=23))
    site.send([old, kept])
    clock.set(1)
    eventually(lambda: "gave up its events" in server.log and len(site.listing("events")) == 1)
    clock.set(0)
    eventually(lambda: "the machine's clock has gone back" in server.log)
    reply = site.post("events", [old | {"person_id": "cat"}, kept])
    assert (column(reply["rejected"], "code"), reply["duplicates"]) == (["too_old"], 1)
    assert site.figures(from_=ago(days=3).date())["entries"] == 2


@pytest.mark.stores("shared")
def test_the_leader_keeps_its_lease_and_another_node_takes_over_after_it(clock, serve, server, site):
    def leads(node):
        return node.request("GET", "/v1/node").body["leader"]

    eventually(lambda: leads(server))
    other = serve(db=server.db, redis=server.redis, env=clock.env)
    for hours, zone_id in [(1, "gym"), (-1, "lab")]:
        clock.set(hours)
        site.on(other).send(enter("ann", zone_id))
        assert site.people() == {"ann": zone_id}
        assert (leads(server), leads(other)) == (True, False)
    server.kill()
    eventually(lambda: leads(other))
