"""GET stats: the figures of a zone or a door in any window."""

import datetime

import pytest

from samples import (
    CAMPUS, DAY, ago, ahead, assert_holds, at, column, csv_rows, enter, event, leave, utc, visit,
)

pytestmark = pytest.mark.stores("embedded", "shared")


@pytest.fixture
def site(server):
    return server.new_site({"zones": CAMPUS})


@pytest.fixture(params=["fresh", "archived"])
def morning(request, site):
    """Ann is in the lab 08-10 and the office 10-12, Bob in the lab 09-11, Cat in the gym from 03 for good."""
    site.send([
        enter("ann", "lab", at("08:00"), device_id="east"),
        enter("ann", "lab", at("08:30"), device_id="east"),
        enter("bob", "lab", at("09:00"), device_id="west"),
        enter("ann", "office", at("10:00")),
        leave("bob", "lab", at("11:00"), device_id="east"),
        leave("ann", "office", at("12:00")),
        leave("dan", "lab", at("13:00"), device_id="east"),
        enter("cat", "gym", at("03:00")),
    ])
    if request.param == "archived":
        site.archived(**DAY)
    return site


def test_a_zones_figures_for_a_day(morning):
    assert_holds(
        morning.figures(zone_id="lab", **DAY), zone_id="lab", entries=2, exits=2, expired=0, unique=2, seen=2,
        unmatched_exits=1, footfall=2, peak=2, peak_at=utc("09:00"), average=0.167, estimated=False,
    )


def test_a_move_between_rooms_is_no_entry_or_exit_for_their_building(morning):
    building = morning.figures(zone_id="building", **DAY)
    assert_holds(building, entries=2, exits=2, unmatched_exits=0, average=0.25, dwell_mean=3 * 3600)


def test_without_a_zone_the_figures_are_the_sites(morning):
    assert_holds(
        morning.figures(**DAY), zone_id=None, entries=3, exits=2, expired=1, unmatched_exits=1, peak=3,
        average=1,
    )


def test_a_door_has_the_figures_of_the_events_that_name_it(morning):
    east = morning.figures(device_id="east", **DAY)
    assert_holds(east, device_id="east", entries=1, exits=1, unmatched_exits=1, seen=1)
    hours = morning.stats(device_id="west", from_=at("08:00"), to=at("11:00"), by="hour")
    assert column(hours, "entries") == [0, 1, 0]


def test_those_already_inside_are_unique_but_not_seen(morning):
    hours = morning.stats(zone_id="lab", from_=at("08:00"), to=at("12:00"), by="hour")
    assert column(hours, "unique", "seen", "peak", "exits") == [
        (1, 1, 1, 0), (2, 1, 2, 0), (1, 0, 1, 1), (0, 0, 0, 1),
    ]


def test_a_window_may_start_and_end_anywhere(morning):
    buckets = morning.stats(zone_id="lab", from_=at("08:50"), to=at("10:10"), by="1h")
    assert column(buckets, "from", "to", "average") == [
        (utc("08:50"), utc("09:00"), 1), (utc("09:00"), utc("10:00"), 2), (utc("10:00"), utc("10:10"), 1),
    ]
    odd = morning.figures(zone_id="lab", from_=at("08:59:59.5"), to=at("09:00:01.5"))
    assert_holds(odd, entries=1, unique=2, average=1.75)


@pytest.mark.parametrize("by, to, starts", [
    ("period", "2024-02-01", ["01-31T00:00", "01-31T06:00", "01-31T22:00"]),
    ("hour", "2024-01-31T02:00", ["01-31T00:00", "01-31T01:00"]),
    ("45m", "2024-01-31T02:00", ["01-31T00:00", "01-31T00:45", "01-31T01:30"]),
    ("day", "2024-02-02", ["01-31T00:00", "02-01T00:00"]),
    ("2d", "2024-02-03", ["01-31T00:00", "02-02T00:00"]),
    ("week", "2024-02-13", ["01-31T00:00", "02-05T00:00", "02-12T00:00"]),
    ("month", "2024-03-02", ["01-31T00:00", "02-01T00:00", "03-01T00:00"]),
    ("all", "2024-03-02", ["01-31T00:00"]),
])
def test_buckets_follow_the_sites_own_clock(make_server, by, to, starts):
    server = make_server(env={"TZ": "America/Lima"})
    site = server.new_site({"timezone": "Asia/Kathmandu", "periods": ["06:00", "22:00"]})
    site.send(enter("ann", "lab", "2024-01-31T00:10"))
    buckets = site.stats(from_="2024-01-31", to=to, by=by)
    assert column(buckets, "from") == [f"2024-{start}:00+05:45" for start in starts]
    assert column(buckets, "entries") == [1] + [0] * (len(starts) - 1)


def test_the_default_window_is_the_current_period_up_to_now(server):
    start = ago(hours=12).replace(second=0, microsecond=0)
    site = server.new_site({"periods": [start.strftime("%H:%M")]})
    site.send([enter("ann", "lab", ago(hours=13)), enter("bob", "lab")])
    (bucket,) = site.stats()
    assert datetime.datetime.fromisoformat(bucket["from"]) == start
    assert datetime.datetime.fromisoformat(bucket["to"]) <= ago()
    assert_holds(bucket, unique=2, seen=1)
    assert site.stats(from_=ahead(days=1), to=ahead(days=2)) == []


def test_dwell_is_that_of_the_visits_whose_end_is_known_over_any_run_of_periods(site):
    for day, end in enumerate(["08:10", "08:20", "08:30", "08:40", "09:40"], start=11):
        site.send(visit("ann", "gym", "08:00", end, day))
    site.send(enter("bob", "gym", at("01:00")))
    week = {"from_": "2024-03-11", "to": "2024-03-18"}
    site.archived(**week)
    assert_holds(site.figures(**week), dwell_mean=2400, dwell_median=1800, dwell_p90=6000, expired=1)
    assert site.figures(zone_id="lab", **week)["dwell_mean"] is None


def test_someone_whom_both_a_sensor_and_a_reader_saw_came_once(site):
    site.send([event("building", at("08:00"), **{"in": 5}), event("building", at("09:00"), out=1)])
    site.send([enter("ann", "lab", at("08:01")), enter("bob", "gym", at("08:01"))])
    assert_holds(site.figures(zone_id="building", **DAY), sensor_in=5, sensor_out=1, footfall=5, peak=5)
    assert_holds(site.figures(**DAY), sensor_in=5, entries=2, footfall=6, peak=6)


def test_totals_become_crossings_and_an_unbelievable_step_is_flagged(site):
    readings = [500, 510, 3, 50_000, 50_004]
    site.send([event("gym", at(f"1{n}:00"), device_id="beam", in_total=x) for n, x in enumerate(readings)])
    for subject in ({"zone_id": "gym"}, {"device_id": "beam"}):
        assert_holds(site.figures(**subject, **DAY), sensor_in=10 + 3 + 4, flagged=1)


def test_csv_has_the_same_figures_as_json(morning):
    query = {"zone_id": "lab", "by": "hour", **DAY}
    buckets = morning.stats(**query)
    reply = morning.request("GET", "stats", format="csv", **query)
    assert reply.headers.get_content_type() == "text/csv"
    rows = csv_rows(reply.body)
    # The newest columns come last, so that the others keep their places.
    newest = ["coverage", "utilisation", "in_use"]
    columns = [[key for key in bucket if key not in newest] + newest for bucket in buckets]
    assert [list(row) for row in rows] == columns and set(rows[0]) == set(buckets[0])
    assert [(row["from"], int(row["peak"])) for row in rows] == column(buckets, "from", "peak")


@pytest.mark.parametrize("name", ["=1+1", "+1", "-1", "@SUM(A1)", '=A1,"x"\n=B1'])
def test_no_csv_lets_a_name_run_as_a_formula(site, name):
    site.change({"zones": {name: {"name": name}}})
    site.post("roster", [{"person_id": name, "name": name, "groups": [name], "cards": [name]}])
    site.send([enter(name, name, at("08:00"), trace_id=name), enter(name, name)])
    for route, query in {
        "stats": {"zone_id": name}, "occupancy": {}, "people": {}, "events": {}, "roster": {},
        "attendance": DAY, "attendance/totals": DAY, "rankings/people": DAY, "rankings/zones": DAY,
    }.items():
        cells = [cell for row in csv_rows(site.get(route, format="csv", **query)) for cell in row.values()]
        assert "'" + name in cells and name not in cells, route
