"""A steady, seeded load from clients that retry on any node until they are acknowledged."""

import concurrent.futures
import contextlib
import datetime
import http.client
import itertools
import random
import threading

from harness import eventually
from samples import CAMPUS, ago, enter, event, leave

# Nobody leaves the vault, so whoever was acknowledged there must be in every current reply after that.
ZONES = CAMPUS | {"vault": {}}
LONGEST_EXPIRY = datetime.timedelta(seconds=1)
CLIENTS = 4
PEOPLE = 300
THINKING_SECONDS = 0.02


def random_event(chance):
    zone_id, person_id = chance.choice(list(CAMPUS)), f"p{chance.randrange(PEOPLE)}"
    # The server's time, the client's, a little late, or later than the sensor readings that are kept.
    times = [None, ago(), ago(seconds=chance.uniform(0, 20)), ago(minutes=chance.uniform(2, 90))]
    (time,) = chance.choices(times, [30, 55, 12, 3])
    session = chance.choice([{}, {}, {}, {"session_id": "phone"}, {"session_id": "laptop"}])
    match chance.choices(["in", "brief", "out", "crossings", "roll call"], [45, 8, 30, 16, 1])[0]:
        case "in":
            return enter(person_id, zone_id, time, **session)
        case "brief":
            time = time or ago()
            deadline = time + chance.uniform(0.1, 1) * LONGEST_EXPIRY
            return enter(person_id, zone_id, time, expires_at=deadline, **session)
        case "out":
            return leave(person_id, zone_id, time, **session)
        case "crossings":
            return event(zone_id, time, **{"in": chance.randint(1, 3), "out": chance.randint(0, 4)})
        case "roll call":
            return event(zone_id, time, present=[f"p{n}" for n in chance.sample(range(PEOPLE), 20)])


class Client:
    """Sends batches, and checks as it goes that no node hides what it has been told is stored."""

    def __init__(self, name, seed, sites):
        self.acknowledged = {site_id: [] for site_id in sites}
        self._sites = sites
        self._names = (f"{name}-{number}" for number in itertools.count())
        self._chance = random.Random(f"{seed} {name}")
        # Apart, so that the events do not depend on how often a request fails.
        self._routing = random.Random(f"{seed} {name} routes")
        self._versions = {}

    def step(self):
        site_id = self._chance.choice(list(self._sites))
        earlier = self.acknowledged[site_id]
        witness = next(self._names)
        new = [random_event(self._chance) for _ in range(self._chance.choice([0, 3, 15]))]
        new = [each | {"event_id": next(self._names)} for each in (*new, enter(witness, "vault"))]
        repeated = self._chance.sample(earlier, min(len(earlier), self._chance.choice([0, 0, 2])))
        _, reply = self._insist(site_id, "POST", "events", new + repeated)
        assert not reply["rejected"] and reply["accepted"] <= len(new), reply
        assert reply["accepted"] + reply["duplicates"] == len(new + repeated), reply
        earlier += new

        node, found = self._insist(site_id, "GET", "people", person_id=witness)
        assert found["stale"] or found["people"], f"{node.url} hides {witness}"
        node, occupancy = self._insist(site_id, "GET", "occupancy")
        assert occupancy["stale"] or occupancy["version"] >= reply["version"], f"{node.url} is behind"
        assert occupancy["version"] >= self._versions.get((node, site_id), 0), f"{node.url} went back"
        self._versions[node, site_id] = occupancy["version"]

    def _insist(self, site_id, method, route, body=None, **query):
        """(node, body) of the first reply that is no 503. It must be a 200."""

        def attempt():
            site = self._routing.choice(self._sites[site_id])
            try:
                reply = site.request(method, route, body, **query)
            except (ConnectionError, http.client.HTTPException):
                return False
            return reply.status != 503 and (site.server, reply)

        node, reply = eventually(attempt)
        assert reply.status == 200, reply.body
        return node, reply.body


class Traffic:
    """Runs within a `with`. `sites` is {site_id: that site through each node}."""

    def __init__(self, seed, sites):
        self._clients = [Client(f"c{number}", seed, sites) for number in range(CLIENTS)]
        self._change = threading.Condition()
        self._paused = self._over = False
        self._begun = self._finished = 0
        self._pool = concurrent.futures.ThreadPoolExecutor(CLIENTS)

    def __enter__(self):
        self._runs = [self._pool.submit(self._run, client) for client in self._clients]
        return self

    def __exit__(self, *_):
        with self._change:
            self._over = True
            self._change.notify_all()
        self._pool.shutdown()

    def acknowledged(self, site_id):
        """The event ids. Ask during a pause."""
        return [each["event_id"] for client in self._clients for each in client.acknowledged[site_id]]

    def flow(self, batches=40):
        """Returns when so many more batches have been acknowledged."""
        goal = self._finished + batches
        self._await(lambda: self._finished >= goal)

    @contextlib.contextmanager
    def paused(self):
        """Within this, every batch that was begun has been acknowledged."""
        with self._change:
            self._paused = True
        self._await(lambda: self._finished == self._begun)
        yield
        with self._change:
            self._paused = False
            self._change.notify_all()

    def _await(self, condition):
        eventually(lambda: condition() or any(run.done() for run in self._runs))
        for run in self._runs:
            if run.done():
                run.result()

    def _run(self, client):
        while True:
            with self._change:
                self._change.wait_for(lambda: self._over, THINKING_SECONDS)
                self._change.wait_for(lambda: self._over or not self._paused)
                if self._over:
                    return
                self._begun += 1
            client.step()
            with self._change:
                self._finished += 1
