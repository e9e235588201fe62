"""A model of docs/counting.md that shares no code with the product, for passes, roll calls and crossings.

It leaves out what traffic.py never causes: events of one instant, the start of a period, and a TTL's end.
"""

import collections
from datetime import datetime, timezone

from samples import column

NEVER = datetime.max.replace(tzinfo=timezone.utc)

Stay = collections.namedtuple("Stay", "session_id zone_id deadline")


class Replay:
    """The state that `events`, as GET events lists them, have left by `now` in the settings' `zones`."""

    def __init__(self, zones, events, now):
        self._parents = {zone_id: zone.get("parent_id") for zone_id, zone in zones.items()}
        self._stays = collections.defaultdict(list)  # Each person's, oldest first.
        self._sensed = collections.Counter()
        self.visitors = set()
        for event in sorted(events, key=lambda event: datetime.fromisoformat(event["timestamp"])):
            self._apply(event)
        for person_id in self._stays:
            self._end(person_id, lambda stay: stay.deadline <= now)

    def people(self):
        """{person_id: zone_id}"""
        return {person_id: stays[-1].zone_id for person_id, stays in self._stays.items() if stays}

    def counts(self):
        """{zone_id: (count, identified)}, with None for the whole site."""
        return {each: (self._count(each), self._identified(each)) for each in [None, *self._parents]}

    def _apply(self, event):
        zone_id, session_id = event["zone_id"], event.get("session_id")
        if "present" in event:
            for person_id in self._stays:
                self._end(person_id, lambda stay: self._within(stay.zone_id, zone_id))
            for person_id in event["present"]:
                self._enter(person_id, Stay(None, zone_id, NEVER))
        elif event.get("direction") == "in":
            deadline = datetime.fromisoformat(event["expires_at"]) if "expires_at" in event else NEVER
            self._enter(event["person_id"], Stay(session_id, zone_id, deadline))
        elif event.get("direction") == "out":
            self._end(event["person_id"], lambda stay: (
                session_id in (None, stay.session_id) and self._within(stay.zone_id, zone_id)
            ))
        else:
            self._sensed[zone_id] = max(0, self._sensed[zone_id] + event.get("in", 0) - event.get("out", 0))

    def _enter(self, person_id, new):
        above = self._parents[new.zone_id]
        self._end(person_id, lambda stay: (
            stay.session_id == new.session_id and not self._within(above, stay.zone_id)
        ))
        self._stays[person_id].append(new)
        self.visitors.add(person_id)

    def _end(self, person_id, ends):
        self._stays[person_id] = [stay for stay in self._stays[person_id] if not ends(stay)]

    def _within(self, inner, outer):
        return inner == outer or inner is not None and self._within(self._parents[inner], outer)

    def _identified(self, zone_id):
        everyone = self._stays.values()
        return sum(any(self._within(stay.zone_id, zone_id) for stay in stays) for stays in everyone)

    def _count(self, zone_id):
        below = [child for child, parent in self._parents.items() if parent == zone_id]
        unidentified = sum(self._count(child) - self._identified(child) for child in below)
        return max(self._sensed[zone_id], self._identified(zone_id) + unidentified)


def live_state_of(site):
    """(counts, people), in the shapes that Replay gives."""
    occupancy, people = site.get("occupancy"), site.get("people", limit=10_000)
    assert not occupancy["stale"] and not people["stale"]
    zones = [occupancy | {"zone_id": None}, *occupancy["zones"]]
    counts = dict(zip(column(zones, "zone_id"), column(zones, "count", "identified")))
    return counts, dict(column(people["people"], "person_id", "zone_id"))
