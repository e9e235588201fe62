"""Rooms by the tens of thousands, in use at once or finished."""

import datetime

import pytest

from consumers import Consumer
from samples import DAY, assert_holds, column, enter, event, leave

pytestmark = pytest.mark.stores("embedded", "shared")


def test_a_site_has_100000_zones_in_use_and_a_room_that_empties_makes_way(make_pair):
    here, there = make_pair(zones={"chat": {}, "room-*": {"parent_id": "chat"}})
    for start in range(0, 99_999, 11_111):
        here.send([enter(f"p{number}", f"room-{number}") for number in range(start, start + 11_111)])
    reply = there.request("POST", "events", enter("ann", "room-last"))
    assert column(reply.body["rejected"], "code") == ["too_many_zones"]
    reply = there.request("POST", "heartbeats", {"zone_id": "room-last", "ids": ["ann"], "ttl": 60})
    assert column(reply.body["rejected"], "code") == ["too_many_zones"]
    assert there.counts() == {"chat": 99_999} | {f"room-{number}": 1 for number in range(99_999)}
    here.send(leave("p7", "room-7"))
    there.send(enter("ann", "room-last"))
    assert here.people(zone_id="room-last") == {"ann": "room-last"}
    here.send(event("chat", present=[]))
    assert column(there.get("occupancy")["zones"], "zone_id", "count") == [("chat", 0)]


def test_finished_rooms_leave_live_lists_and_add_up_in_their_parent(make_pair):
    rooms, dawn = 30_000, datetime.datetime(2024, 3, 14)
    here, there = make_pair(zones={"chat": {}, "room-*": {"parent_id": "chat"}})
    events = []
    for number in range(rooms):
        start = dawn + datetime.timedelta(seconds=2 * number)
        for player in [f"p{number % 500}"] + ["guest"] * (number == 12_345):
            room = f"room-{number}"
            events += [enter(player, room, start), leave(player, room, start + datetime.timedelta(seconds=9))]
    here.send(events)
    assert column(there.get("occupancy")["zones"], "zone_id", "count") == [("chat", 0)]
    there.archived(**DAY)
    here.server.restart(crash=True)
    totals = {"entries": rooms + 1, "exits": rooms + 1, "unique": 501, "peak": 6, "dwell_mean": 9}
    assert_holds(here.figures(zone_id="chat", **DAY), **totals)
    assert_holds(here.figures(zone_id="room-12345", **DAY), entries=2, peak=2, dwell_mean=9)
    assert column(here.stats(zones="all", by="all", **DAY), "zone_id") == [None, "chat"]
    ranking = here.get("rankings/zones", zone_id="chat", limit=2, **DAY)["zones"]
    assert column(ranking, "zone_id", "footfall") == [("room-12345", 2), ("room-0", 1)]
    feed = Consumer(there, limit=10_000)
    assert column(feed.changes, "change").count("vacated") == rooms + 1 and feed.occupied == set()
