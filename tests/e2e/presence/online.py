"""Short ways to keep people online, to ask who is, and to share the long waits of presence."""

import concurrent.futures
import contextlib
import datetime
import http.client
import threading
import time

from harness import PATIENCE_SECONDS, eventually
from samples import column

# chat > any room-*; building > lab and office. Any other zone stands alone.
ZONES = {
    "chat": {},
    "room-*": {"parent_id": "chat"},
    "building": {},
    "lab": {"parent_id": "building"},
    "office": {"parent_id": "building"},
}

GRACE = datetime.timedelta(seconds=5)
# How long the sockets of a node that is gone have to come back.
NODE_GRACE = datetime.timedelta(seconds=20)
# A dead node is known to have been alive until no longer than this before its death.
LAST_SIGN_OF_LIFE = datetime.timedelta(seconds=5)
LONG_PATIENCE_SECONDS = 30 + PATIENCE_SECONDS


def now():
    return datetime.datetime.now(datetime.UTC)


def seconds(number):
    return datetime.timedelta(seconds=number)


def time_of(document, field="timestamp"):
    return datetime.datetime.fromisoformat(document[field])


def sleep_until(moment):
    time.sleep(max(0, (moment - now()).total_seconds()))


def within(site, zone_id=None, **query):
    return set(column(site.listing("people", zone_id=zone_id, limit=10_000, **query), "person_id"))


def await_within(site, zone_id, *people, timeout=PATIENCE_SECONDS):
    def reached():
        assert within(site, zone_id) == set(people)

    eventually(reached, timeout)


def visits(site, zone_id):
    """(entries, exits, expired) of the current period."""
    return column([site.figures(zone_id=zone_id)], "entries", "exits", "expired")[0]


def journal(site, **query):
    """(person_id, direction) of each stored pass."""
    return column(site.listing("events", **query), "person_id", "direction")


def departure(site, person_id):
    """The time that history gives to the person's last `out`."""
    last = site.listing("events", person_id=person_id)[-1]
    assert last["direction"] == "out"
    return time_of(last)


def beat(site, zone_id, *ids, ttl="1h"):
    """Sends heartbeats, none of which may be rejected, and returns (arrived, renewed)."""
    reply = site.post("heartbeats", {"zone_id": zone_id, "ids": ids, "ttl": ttl})
    assert reply["rejected"] == []
    return reply["arrived"], reply["renewed"]


@contextlib.contextmanager
def beating(sites, zone_id, *ids, ttl):
    """Devices that report to each of the sites in turn, and like real ones carry on through an outage."""
    stop = threading.Event()

    def run():
        while not stop.is_set():
            for site in sites:
                with contextlib.suppress(OSError, http.client.HTTPException):
                    reply = site.request("POST", "heartbeats", {"zone_id": zone_id, "ids": ids, "ttl": ttl})
                    assert reply.status in (200, 503), reply.body
                stop.wait(0.25)

    beat(sites[0], zone_id, *ids, ttl=ttl)
    with concurrent.futures.ThreadPoolExecutor() as pool:
        running = pool.submit(run)
        try:
            yield
        finally:
            stop.set()
        running.result()


def side_by_side(scenarios):
    """Runs each of {name: function} in a thread, so that all their waits take as long as the longest."""
    with concurrent.futures.ThreadPoolExecutor(len(scenarios)) as pool:
        runs = {name: pool.submit(scenario) for name, scenario in scenarios.items()}
    if failures := {name: run.exception() for name, run in runs.items() if run.exception()}:
        raise BaseExceptionGroup(", ".join(failures), list(failures.values()))
