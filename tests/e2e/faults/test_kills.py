"""kill -9, round after round: under load, in a stop, and in the start that follows.

HEADCOUNT_KILLS sets the number of rounds. HEADCOUNT_FIRST_SEED decides the events and the delays, but timing
is not repeatable, so a seed that failed may need several runs to fail again.
"""

import collections
import concurrent.futures
import contextlib
import datetime
import http.client
import itertools
import os
import random
import signal
import time

from harness import eventually
from samples import ago, column, enter, leave, mid_period
from shared.replay import Replay, live_state_of
from shared.traffic import LONGEST_EXPIRY, ZONES, random_event

ROUNDS = int(os.environ.get("HEADCOUNT_KILLS", 4))
SEED = int(os.environ.get("HEADCOUNT_FIRST_SEED", 1))
SENDERS = 4
# Each check reads the site's whole journal, so a site is left alone after so many rounds.
ROUNDS_OF_A_SITE = 4
# Visits of earlier days go there, so that history always has work to do.
MUSEUM = "museum"
BROKEN = (OSError, http.client.HTTPException)


class Sender:
    """Has one request at a time, and repeats it until it is answered."""

    def __init__(self, site, name):
        self.acknowledged = []
        self.unanswered = []
        self._site = site
        self._chance = random.Random(f"{SEED} {site.id} {name}")
        self._names = (f"{name}-{number}" for number in itertools.count())

    def send_until_broken(self):
        with contextlib.suppress(*BROKEN):
            while True:
                self.retry()
                self.unanswered = self._compose()

    def retry(self):
        if self.unanswered:
            reply = self._site.send(self.unanswered if len(self.unanswered) > 1 else self.unanswered[0])
            assert {reply["accepted"], reply["duplicates"]} == {0, len(self.unanswered)}, "half was stored"
        self.acknowledged += self.unanswered
        self.unanswered = []

    def _compose(self):
        (size,) = self._chance.choices([1, 10, 200], [80, 18, 2])
        events = [random_event(self._chance) for _ in range(size)]
        if size > 1:
            visitor, began = next(self._names), ago(days=self._chance.uniform(2, 9))
            ended = began + datetime.timedelta(minutes=5)
            events += [enter(visitor, MUSEUM, began), leave(visitor, MUSEUM, ended)]
        return [each | {"event_id": next(self._names)} for each in events]


def reconcile_until_broken(site):
    with contextlib.suppress(*BROKEN):
        while True:
            assert site.post("reconcile")["difference"] == 0
            time.sleep(0.1)


def kill_under_load(site, senders, chance):
    with concurrent.futures.ThreadPoolExecutor(len(senders) + 1) as pool:
        runs = [pool.submit(sender.send_until_broken) for sender in senders]
        if chance.random() < 0.3:
            runs.append(pool.submit(reconcile_until_broken, site))
        time.sleep(chance.uniform(0.02, 0.5))
        if chance.random() < 0.25:
            # A stop saves checkpoints, and moves the log into the file.
            os.kill(site.server.pid, signal.SIGTERM)
            time.sleep(chance.uniform(0, 0.03))
        site.server.kill()
    for run in runs:
        run.result()


def kill_in_a_start(server, chance, usual_seconds):
    """A start is followed at once by checkpoints and history, which the later of these moments hit."""
    server.launch()
    time.sleep(chance.uniform(0, 1.5 * usual_seconds))
    assert server.running, server.log[-2000:]
    server.kill()


def timed_start(server):
    began = time.monotonic()
    server.start()
    return time.monotonic() - began


def assert_each_once_and_counted(site, senders):
    listed = site.listing("events", limit=10_000)
    stored = {each["event_id"]: each for each in listed}
    assert len(stored) == len(listed), "an event is stored twice"
    acknowledged = [each for sender in senders for each in sender.acknowledged]
    assert not set(column(acknowledged, "event_id")) - stored.keys(), "these were lost"
    in_doubt = [each for sender in senders for each in sender.unanswered]
    sent = [each for each in acknowledged + in_doubt if each["event_id"] in stored]
    assert len(sent) == len(stored), "an event is stored that nobody sent"

    # The model takes from the server only the times that it gave.
    recent = [
        {"timestamp": stored[each["event_id"]]["timestamp"]} | {
            key: value.isoformat() if isinstance(value, datetime.datetime) else value
            for key, value in each.items()
        }
        for each in sent if each["zone_id"] != MUSEUM
    ]
    model = Replay(ZONES | {MUSEUM: {}}, recent, ago() + LONGEST_EXPIRY)
    expected = model.counts(), model.people()

    def agrees():
        assert live_state_of(site) == expected

    eventually(agrees)
    visits = (len(sent) - len(recent)) // 2
    figures = site.figures(zone_id=MUSEUM, from_=ago(days=11).date(), to=ago(days=1))
    assert (figures["entries"], figures["exits"], figures["unique"]) == (visits, visits, visits)


def test_after_every_kill_each_acknowledged_event_is_there_once_and_the_count_is_the_models(serve):
    chance, tally = random.Random(SEED), collections.Counter()
    server = serve("--log-level", "warn", start=False)
    kill_in_a_start(server, chance, 0.05)
    start_seconds = timed_start(server)
    senders_of = {}
    for number in range(ROUNDS):
        if number % ROUNDS_OF_A_SITE == 0:
            site = server.new_site(mid_period(zones=ZONES | {MUSEUM: {}}))
            senders = senders_of[site] = [Sender(site, f"s{each}") for each in range(SENDERS)]
        kill_under_load(site, senders, chance)
        tally["unanswered requests"] += sum(bool(sender.unanswered) for sender in senders)
        for _ in range(chance.randrange(3)):
            kill_in_a_start(server, chance, start_seconds)
            tally["kills in a start"] += 1
        start_seconds = timed_start(server)
        assert_each_once_and_counted(site, senders)

    for site, senders in senders_of.items():
        for sender in senders:
            sender.retry()
            tally["events"] += len(sender.acknowledged)
        assert_each_once_and_counted(site, senders)
        assert site.post("reconcile", full="true")["difference"] == 0
    assert tally["events"] > 0
    print(f"seed {SEED}, {ROUNDS} rounds: {dict(tally)}")
