"""Simulated door counters whose truth is known, and short ways to ask a site about them."""

import bisect
import collections
import datetime
import math
import random

from harness import eventually
from samples import event

# Europe's clocks do not change in the eleven weeks after it.
MONDAY = datetime.datetime(2024, 1, 8, tzinfo=datetime.UTC)
HOUR = datetime.timedelta(hours=1)
FORMS = ("count", "low", "high", "counted")


def on(day, clock="00:00"):
    """A time in UTC, so many days after MONDAY."""
    hours, minutes, *seconds = map(int, clock.split(":"))
    return MONDAY + datetime.timedelta(days=day, hours=hours, minutes=minutes, seconds=sum(seconds))


def written(day, clock="00:00"):
    """The same, as a site in UTC writes it."""
    return f"{on(day, clock):%Y-%m-%dT%H:%M:%SZ}"


def crossing(time, came=0, went=0, zone_id="hall", **fields):
    return event(zone_id, time, **{"in": came, "out": went}, **fields)


def shifts(days, came=50, went=None, opens="08:00", **fields):
    """On each day, a group comes at each of eight full hours, and leaves two and a half hours later.

    The counter sees `came` of each group come and `went` go. So with 50 from 08:00, there are 150 inside at
    12:15 and 100 at 12:45, and the last leave at 17:30.
    """
    starts = [on(day, opens) + hour * HOUR for day in days for hour in range(8)]
    return [
        *(crossing(start, came=came, **fields) for start in starts),
        *(crossing(start + 2.5 * HOUR, went=came if went is None else went, **fields) for start in starts),
    ]


class AllNight:
    """A hall that never empties: about 30 come in an hour at 04:00 and 150 at 16:00, for three hours each."""

    def __init__(self, days, missed_in=0.0, missed_out=0.0, seed=1):
        dice = random.Random(seed)
        self._entries, self._exits = [], []
        seen = collections.defaultdict(lambda: [0, 0])
        hour = 0.0
        while (hour := hour + dice.expovariate(150)) < days * 24:
            if dice.random() * 150 > 90 - 60 * math.cos((hour - 4) / 12 * math.pi):
                continue
            times = hour, hour + dice.gammavariate(3, 1)
            self._entries.append(times[0])
            self._exits.append(times[1])
            for side, missed in enumerate([missed_in, missed_out]):
                seen[math.ceil(times[side] * 4)][side] += dice.random() >= missed
        self._exits.sort()
        quarters = sorted(quarter for quarter in seen if quarter < days * 96)
        self.events = [crossing(MONDAY + quarter * HOUR / 4, *seen[quarter]) for quarter in quarters]

    def inside(self, time):
        hour = (time - MONDAY) / HOUR
        return bisect.bisect(self._entries, hour) - bisect.bisect(self._exits, hour)


def until(moment, events):
    return [each for each in events if each["timestamp"] <= moment]


def catch_up(site):
    def done():
        status = site.get("status")
        assert not status["pending"] and not status["stale"]

    eventually(done)
    return site


def zones_of(site, at=None):
    return {zone["zone_id"]: zone for zone in site.get("occupancy", at=at)["zones"]}


def inside(site, at=None, zone_id="hall"):
    """The totals of the zone's occupancy document."""
    return site.get("occupancy", zone_id=zone_id, at=at)


def counts_at(site, *moments, form="count"):
    return [inside(site, moment)[form] for moment in moments]


def basis(site, zone_id="hall"):
    """The zone's row of GET estimates."""
    (row,) = site.get("estimates", zone_id=zone_id)["estimates"]
    return row


def unnamed(buckets):
    """The buckets of stats as `report` has them."""
    return [{key: value for key, value in bucket.items() if key != "name"} for bucket in buckets]
