"""The parameters `zones`, `open` and `range` of stats, and the figures `utilisation` and `in_use`."""

import pytest

from crowds import crossing, on, written
from samples import assert_holds, assert_problem, column, csv_rows, enter, leave

ZONES = {
    "floor": {}, "lab": {"parent_id": "floor", "capacity": 10},
    "store": {"parent_id": "floor", "capacity": 4}, "cafe": {"hours": "11:30-14:00"},
}
# On Monday: five people in the lab for four of its ten open hours, and a cleaner for two hours at night.
EVENTS = [
    crossing(on(0, "09:00"), 5, zone_id="lab"), crossing(on(0, "13:00"), went=5, zone_id="lab"),
    crossing(on(0, "20:00"), 1, zone_id="lab"), crossing(on(0, "22:00"), went=1, zone_id="lab"),
    enter("ann", "cafe", on(0, "11:00")), leave("ann", "cafe", on(0, "12:00")),
    enter("bob", "shed", on(0, "09:00")), leave("bob", "shed", on(0, "09:30")),
]
MONDAY = {"from_": on(0), "to": on(1)}


@pytest.fixture
def site(site_at):
    """On the Wednesday of the next week."""
    return site_at(on(9, "12:00"), EVENTS, zones=ZONES, hours="mon-fri 08:00-18:00")


def by_zone(site, **query):
    buckets = site.stats(by="all", **query)
    assert len(set(column(buckets, "zone_id"))) == len(buckets)
    return {bucket["zone_id"]: bucket for bucket in buckets}


def test_zones_gives_each_zone_or_only_the_rooms_as_each_would_be_given_alone(site):
    everything = by_zone(site, zones="all", **MONDAY)
    assert set(everything) == {None, "shed", *ZONES}
    assert everything == {zone_id: site.figures(zone_id=zone_id, **MONDAY) for zone_id in everything}
    assert set(by_zone(site, zones="rooms", **MONDAY)) == {"lab", "store", "cafe", "shed"}
    assert set(by_zone(site, zones="all", zone_id="floor", **MONDAY)) == {"floor", "lab", "store"}
    assert set(by_zone(site, zones="rooms", zone_id="floor", **MONDAY)) == {"lab", "store"}
    assert set(by_zone(site, zones="rooms", zone_id="lab", **MONDAY)) == {"lab"}


def test_utilisation_and_in_use_are_of_the_whole_time_or_of_the_open_time(site):
    whole, opened = (by_zone(site, zones="all", open=flag, **MONDAY) for flag in ("false", "true"))
    figures = ("average", "utilisation", "in_use")
    assert column([whole["lab"]], *figures) == [pytest.approx((22 / 24, 2.2 / 24, 0.25), abs=0.005)]
    assert "open_minutes" not in whole["lab"]
    assert_holds(opened["lab"], open_minutes=600, average=2, utilisation=0.2, in_use=0.4, sensor_in=5, peak=5)
    assert_holds(opened["store"], open_minutes=600, average=0, utilisation=0, in_use=0, peak=0)
    assert_holds(opened["cafe"], open_minutes=150, average=0.2, utilisation=None, in_use=0.2, entries=0)


def test_todays_hours_closed_dates_and_capacity_decide_for_the_past(site):
    site.change({"hours": "09:00-14:00", "closed": ["2024-01-09"], "zones": {"lab": {"capacity": 20}}})
    days = site.stats(zone_id="lab", open="true", by="day", from_=on(0), to=on(3))
    assert column(days, "from", "open_minutes", "utilisation", "in_use") == [
        (written(0), 300, 0.2, 0.8), (written(2), 300, 0, 0),
    ]


def test_a_bucket_with_no_open_time_is_left_out_and_the_present_one_stops_at_now(site):
    hours = site.stats(zone_id="cafe", open="true", by="hour", **MONDAY)
    assert column(hours, "from", "open_minutes") == [
        (written(0, "11:00"), 30), (written(0, "12:00"), 60), (written(0, "13:00"), 60),
    ]
    assert 240 <= site.figures(open="true", range="today")["open_minutes"] < 242


def test_open_time_has_different_people_only_by_the_hour(site):
    details = ("unique", "seen", "dwell_median", "dwell_p90")
    hours = site.stats(zone_id="shed", open="true", by="hour", **MONDAY)
    day = site.figures(zone_id="shed", open="true", **MONDAY)
    assert column([hours[1], day], *details) == [(1, 1, 1800, 1800), (None,) * 4]
    assert_holds(day, entries=1, exits=1, footfall=1, dwell_mean=1800)


def test_each_range_is_its_window_on_the_sites_calendar(site_at):
    # It is already Friday 1 March there.
    site = site_at(on(52, "20:00"), timezone="Asia/Tokyo")
    now = "2024-03-01T05:00"
    for name, start, end in [
        ("today", "2024-03-01", now), ("yesterday", "2024-02-29", "2024-03-01T00:00"),
        ("this_week", "2024-02-26", now), ("last_week", "2024-02-19", "2024-02-26T00:00"),
        ("this_month", "2024-03-01", now), ("last_month", "2024-02-01", "2024-03-01T00:00"),
        ("this_year", "2024-01-01", now), ("last_year", "2023-01-01", "2024-01-01T00:00"),
        ("1d", "2024-03-01", now), ("7d", "2024-02-24", now),
    ]:
        bucket = site.figures(range=name)
        assert (bucket["from"], bucket["to"][:16]) == (f"{start}T00:00:00+09:00", end), name


def test_rankings_take_a_range(site):
    zones = site.get("rankings/zones", range="last_week", by="peak")
    assert (zones["from"], zones["to"], zones["zones"][0]["peak"]) == (written(0), written(7), 5)
    assert column(site.get("rankings/people", range="last_week")["people"], "person_id") == ["ann", "bob"]
    assert site.get("rankings/people", range="this_week")["people"] == []


@pytest.mark.parametrize("sunday, now, hours", [("2024-03-31", on(84, "12:00"), 23),
                                                ("2024-10-27", on(294, "12:00"), 25)])
def test_the_day_of_a_clock_change_has_its_real_open_time(site_at, sunday, now, hours):
    zones = {"hall": {"capacity": 2}, "club": {"hours": "00:00-06:00"}, "shop": {"hours": "08:00-18:00"}}
    events = [enter("ann", "hall", f"{sunday}T08:00"), leave("ann", "hall", f"{sunday}T18:00")]
    site = site_at(now, events, timezone="Europe/Berlin", zones=zones)
    rooms = by_zone(site, zones="rooms", open="true", range="yesterday")
    assert [rooms[each]["open_minutes"] for each in zones] == [hours * 60, (hours - 18) * 60, 600]
    assert rooms["hall"]["in_use"] == pytest.approx(10 / hours, abs=0.001)
    assert site.figures(open="true", range="last_week")["open_minutes"] == (6 * 24 + hours) * 60


def test_the_csv_has_a_row_for_each_room_and_the_new_columns_at_its_end(site):
    query = {"zones": "rooms", "range": "last_week", "by": "all", "format": "csv"}
    assert list(csv_rows(site.get("stats", **query))[0])[-3:] == ["coverage", "utilisation", "in_use"]
    rows = {row["zone_id"]: row for row in csv_rows(site.get("stats", open="true", **query))}
    assert set(rows) == {"lab", "store", "cafe", "shed"}
    assert_holds(rows["lab"], open_minutes="3000", utilisation="0.04", in_use="0.08")
    assert rows["cafe"]["utilisation"] == ""


def test_bad_parameters_are_named(site):
    for query, naming in [
        ({"zones": "some"}, "zones"), ({"zones": "all", "device_id": "door"}, "device_id"),
        ({"open": "maybe"}, "open"), ({"range": "next_week"}, "last_week"), ({"range": "0d"}, "range"),
        ({"range": "36h"}, "range"), ({"range": "today", "from_": on(0)}, "range"),
        ({"range": "today", "to": on(9)}, "range"),
        ({"zones": "all", "range": "last_year", "by": "15m"}, "100"),
    ]:
        assert_problem(site.request("GET", "stats", **query), 400, naming)
    assert_problem(site.request("GET", "rankings/zones", range="today", at=on(0)), 400, "range")


def test_the_missed_exits_of_a_crowd_do_not_keep_a_hall_in_use(site_at):
    # Two lectures of an hour a day. The counter misses six exits of the first and six entries of the second.
    day = [("09:00", 100, 0), ("10:00", 0, 94), ("15:00", 94, 0), ("16:00", 0, 100)]
    events = [crossing(on(number, clock), *flow) for number in range(3) for clock, *flow in day]
    site = site_at(on(4), events, hours="08:00-18:00")
    assert site.figures(zone_id="hall", open="true", from_=on(2), to=on(3))["in_use"] == 0.2
