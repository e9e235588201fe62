"""An estimate is a function of the set of events: the server gives what `report` gives."""

import datetime
import json
import random

import pytest

from crowds import FORMS, HOUR, MONDAY, AllNight, catch_up, crossing, on, shifts, unnamed, until
from samples import ago, column, enter, event, leave

DAYS = 24
ZONES = {
    "house": {}, "hall": {"parent_id": "house", "capacity": 500}, "lab": {"parent_id": "house"},
    "club": {"hours": "21:00-09:00"}, "gym": {"reset": True},
}


def history():
    """It has drift, an outage, a blocked counter, anchors of each kind, known people and an hour to learn."""
    return [
        *AllNight(DAYS + 1, missed_in=0.02, missed_out=0.07).events,
        *shifts(range(DAYS + 1), 30, 27, zone_id="lab", device_id="east"),
        *shifts([*range(17), 19, 20], 20, zone_id="lab", device_id="west"),
        *shifts([21], 20, 8, zone_id="lab", device_id="west"),
        *shifts(range(DAYS + 1), 36, 40, opens="22:00", zone_id="club"),
        *shifts(range(0, DAYS, 3), 10, 9, zone_id="gym"),
        event("hall", on(9, "12:05"), count=400), event("lab", on(12, "12:05"), count=130, device_id="eye"),
        event("lab", on(DAYS, "10:05"), count=80), crossing(on(15, "23:50"), 7, zone_id="shed"),
        enter("ann", "lab", on(20, "07:00")), leave("ann", "lab", on(20, "19:00")),
    ]


@pytest.mark.stores("embedded", "shared")
@pytest.mark.parametrize("order", ["oldest first", "newest first", "shuffled"])
def test_the_server_agrees_with_report_in_any_order_and_after_a_crash(server, report, order):
    # In the site's zone it is now between noon and 13:00 of the last day. No zone settles soon after.
    zone = datetime.timezone((12 - ago().hour) * HOUR)
    midnight = ago().astimezone(zone).replace(hour=0, minute=0, second=0, microsecond=0)
    start = midnight - DAYS * 24 * HOUR
    events = until(on(DAYS, "11:00"), sorted(history(), key=lambda each: each["timestamp"]))
    events = [each | {"timestamp": each["timestamp"] - MONDAY + start} for each in events]
    settings = {"timezone": f"Etc/GMT{-zone.utcoffset(None) // HOUR:+}", "zones": ZONES, "reconcile_at": []}
    moments = [start + hours * HOUR for hours in range(7, DAYS * 24, 29)] + [midnight + 11 * HOUR]
    window = {"from_": start, "to": moments[-1]}
    flags = ["--format", "json", "--from", start.isoformat(), "--to", moments[-1].isoformat()]
    at = [word for moment in moments for word in ("--at", moment.isoformat())]
    reports = {by: json.loads(report(events, *flags, *at, "--by", by, **settings)) for by in ("hour", "day")}
    assert min(column(reports["day"]["buckets"], "coverage")) < 1

    site = server.new_site(settings)
    if order == "newest first":
        events.reverse()
    elif order == "shuffled":
        random.Random(1).shuffle(events)
    for first in range(0, len(events), 700):
        site.send(events[first:first + 700])
        catch_up(site)

    def forms(occupancy, *more):
        rows = [occupancy | {"zone_id": None}, *occupancy["zones"]]
        return {row["zone_id"]: column([row], *FORMS, *more) for row in rows if row["zone_id"] != "shed"}

    def by_key(buckets):
        return {(bucket["zone_id"], bucket["from"]): bucket for bucket in unnamed(buckets)}

    def assert_agreement():
        for by, expected in reports.items():
            assert by_key(site.stats(zones="all", by=by, **window)) == by_key(expected["buckets"])
        for moment, expected in zip(moments, reports["day"]["occupancy"], strict=True):
            assert forms(site.get("occupancy", at=moment), "as_shown") == forms(expected, "as_shown")
        assert forms(site.get("occupancy")) == forms(reports["day"]["occupancy"][-1])

    assert_agreement()
    learned = site.get("estimates")
    server.restart(crash=True)
    catch_up(site)
    assert_agreement()
    assert site.get("estimates") == learned
    assert site.post("reconcile", full="true")["difference"] == 0


def test_every_node_shows_the_same_estimate(start_nodes):
    first, second = start_nodes(2)
    start = ago(days=10, hours=4.25)
    events = until(on(10, "12:15"), shifts(range(11), went=45))
    site = first.new_site({"timezone": f"Etc/GMT{ago().hour - 12:+}"})
    site.send([each | {"timestamp": each["timestamp"] - on(0, "08:00") + start} for each in events])
    views = [catch_up(site.on(node)) for node in (first, second)]
    assert column([each.get("occupancy") for each in views], "count", "counted") == [(150, 160)] * 2
    assert views[0].get("estimates") == views[1].get("estimates")
