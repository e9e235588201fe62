"""Seeded messages of every shape, and the figures that they must give however they are delivered."""

import collections
import datetime
import json
import random

from harness import eventually
from samples import CAMPUS, ago, assert_holds, column, enter, event, leave
from shared.replay import Replay
from watching import await_rejected

# The yard's crossings have no time, so they only go inwards: their order is up to the broker.
ZONES = CAMPUS | {"hall": {}, "yard": {}}


class Model(Replay):
    """Also the `sums` of each zone's figures, with None for the whole site."""

    def __init__(self, events):
        self.sums = {zone_id: collections.Counter() for zone_id in [None, *ZONES]}
        super().__init__(ZONES, events, ago())

    def _apply(self, each):
        before = self._around(each.get("person_id"))
        super()._apply(each)
        after = self._around(each.get("person_id"))
        for zone_id in before ^ after:
            self.sums[zone_id]["entries" if zone_id in after else "exits"] += 1
        for zone_id in (each["zone_id"], None) if "person_id" not in each else ():
            self.sums[zone_id].update(sensor_in=each.get("in", 0), sensor_out=each.get("out", 0))

    def _around(self, person_id):
        zones = set()
        for stay in self._stays.get(person_id, ()):
            zone_id = stay.zone_id
            while zone_id not in zones:
                zones.add(zone_id)
                zone_id = self._parents.get(zone_id)
        return zones


class SchoolDay:
    """So many different `events` of the last hour in `messages`, out of order and some of them twice.

    `unreadable` has a word that is in just one message, for each that must be listed as rejected.
    """

    def __init__(self, size, seed=6):
        self._chance = random.Random(seed)
        began, step = ago(hours=1), datetime.timedelta(minutes=50) / size
        self.events = [self._event((began + n * step).isoformat(), size // 20) for n in range(size)]
        self.messages, self.unreadable = [], []
        waiting = self._chance.sample(self.events, size)
        while waiting:
            number = self._chance.choice([1, 1, 1, 10])
            self._post(waiting[-number:])
            del waiting[-number:]
        self.model = Model(self.events)

    def waves(self, number):
        return [self.messages[start::number] for start in range(number)]

    def assert_counted_in(self, site):
        def all_arrived():
            assert site.get("status")["events"] >= len(self.events)
            occupancy = site.get("occupancy")
            rows = [occupancy | {"zone_id": None}, *occupancy["zones"]]
            assert {row["zone_id"]: (row["count"], row["identified"]) for row in rows} == self.model.counts()

        eventually(all_arrived, timeout=120)
        payloads = "\n".join(column(await_rejected(site, len(self.unreadable)), "payload"))
        assert [word for word in self.unreadable if payloads.count(word) != 1] == []
        assert site.people() == self.model.people()
        for zone_id, sums in self.model.sums.items():
            expected = {name: sums[name] for name in ("entries", "exits", "sensor_in", "sensor_out")}
            assert_holds(site.figures(zone_id=zone_id), **expected)
        assert site.figures()["unique"] == len(self.model.visitors)
        assert site.get("status")["events"] == len(self.events)

    def _event(self, time, people):
        chance = self._chance
        match chance.randrange(10):
            case 0:
                return event("yard", time, **{"in": chance.randint(1, 3)})
            case 1:
                return event("hall", time, **{"in": chance.randint(1, 3), "out": chance.randint(0, 4)})
        way = chance.choice([enter, enter, leave])
        return way(f"p{chance.randrange(people)}", chance.choice(list(CAMPUS)), time)

    def _post(self, events):
        timed = [each for each in events if each["zone_id"] != "yard"]
        items = timed + [{"zone_id": "yard", "in": each["in"]} for each in events if each not in timed]
        luck, word = self._chance.randrange(200), f"broken-{len(self.unreadable)}-"
        if luck == 0:
            self.messages.append(self._chance.choice([b'{"zone_id": "%s', b"\xff\x00%s"]) % word.encode())
        if luck == 1:
            items.append({"zone_id": word})
        if luck <= 1:
            self.unreadable.append(word)
        if luck >= 190 and timed:
            self.messages.append(self._written(timed))
        self.messages.append(self._written(items))

    def _written(self, items):
        if len(items) > 1 and self._chance.random() < 0.5:
            return json.dumps(items)
        return "\n".join(map(json.dumps, items))
