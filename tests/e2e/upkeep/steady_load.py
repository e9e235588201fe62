"""Clients that keep sending, and a count of what they sent that shares no code with the product."""

import collections
import concurrent.futures
import random
import threading

from harness import eventually
from samples import ago, enter, event, leave

ROOMS = ["gym", "hall", "pool"]


class Load:
    """Runs within a `with`, one client for each of `sites`. Each has its own people, who always badge out."""

    def __init__(self, *sites):
        self._sites = sites
        self._batches = []
        self._stop = threading.Event()
        self._pool = concurrent.futures.ThreadPoolExecutor(len(sites))

    def __enter__(self):
        self._runs = [self._pool.submit(self._run, *client) for client in enumerate(self._sites)]
        self.flow()
        return self

    def __exit__(self, *_):
        self._stop.set()
        self._pool.shutdown()
        for run in self._runs:
            run.result()

    @property
    def version(self):
        """The highest that has been acknowledged."""
        return max(version for version, _ in self._batches[:])

    def flow(self, batches=20):
        goal = len(self._batches) + batches
        eventually(lambda: len(self._batches) >= goal or any(run.done() for run in self._runs))

    def assert_shown_by(self, site, version=None):
        """The site has just the batches up to that version. Ask after the `with`."""
        events = [each for at, batch in self._batches if at <= (version or at) for each in batch]
        people, figures = {}, collections.Counter()
        for each in events:
            match each.get("direction"):
                case "in":
                    people[each["person_id"]] = each["zone_id"]
                    figures["entries"] += 1
                case "out":
                    del people[each["person_id"]]
                    figures["exits"] += 1
                case None:
                    figures["sensor_in"] += each["in"]
        figures["unique"] = len({each["person_id"] for each in events if "person_id" in each})
        assert site.people() == people
        counts = site.counts()
        assert counts.pop("yard") == figures["sensor_in"] and counts == collections.Counter(people.values())
        shown = site.figures()
        assert {name: shown[name] for name in figures} == figures
        assert site.post("reconcile")["difference"] == 0
        return len(events)

    def _run(self, number, site):
        chance, places = random.Random(number), {}
        while not self._stop.wait(0.002):
            batch = [event("yard", **{"in": chance.randint(1, 3)})]
            for person_id in (f"c{number}-{n}" for n in chance.sample(range(200), 10)):
                if person_id in places:
                    batch.append(leave(person_id, places.pop(person_id), ago()))
                else:
                    places[person_id] = chance.choice(ROOMS)
                    batch.append(enter(person_id, places[person_id], ago()))
            self._batches.append((site.send(batch)["version"], batch))
