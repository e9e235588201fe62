"""How a day's end and a count revise the counts before them."""

import json

import pytest

from crowds import FORMS, HOUR, catch_up, counts_at, crossing, inside, on, shifts, until
from harness import eventually
from samples import assert_holds, column, csv_rows, event

NOON = on(0, "12:00")
DAY = {"zone_id": "hall", "from_": on(0), "to": on(1)}
# The count is 100 from 09:00, and 10 are left over at 17:00.
LEAKY = [crossing(on(0, "09:00"), 100), crossing(on(0, "17:00"), went=90)]


def test_a_minute_of_a_hundred_thousand_crossings_is_added_up(site_at):
    site = site_at(on(2), [crossing(on(0, "09:00"), 1) | {"seq": number} for number in range(100_000)])
    assert site.figures(**DAY)["sensor_in"] == 100_000


def test_a_days_imbalance_is_spread_over_it_and_what_was_counted_stays(site_at):
    site = site_at(on(2), LEAKY)
    noon = inside(site, NOON)
    assert_holds(noon, count=95, counted=100, as_shown=100)
    assert noon["low"] < 95 < noon["high"]
    assert_holds(inside(site, on(0, "20:00")), count=0, counted=10, as_shown=10)
    assert_holds(site.figures(**DAY), peak=95, sensor_in=100, sensor_out=90, footfall=100)
    assert site.figures(**DAY)["average"] == pytest.approx(95 * 8 / 24, abs=0.01)
    assert column(site.listing("events"), "count_after") == [100, 10]


def test_exits_too_many_raise_the_days_counts(site_at):
    site = site_at(on(2), [crossing(on(0, "09:00"), 90), crossing(on(0, "17:00"), went=100)])
    assert_holds(inside(site, NOON), count=95, as_shown=90)


def test_nothing_is_spread_until_the_day_settles(site_at):
    assert_holds(inside(site_at(on(1, "03:00"), LEAKY), NOON), count=100, as_shown=100)


@pytest.mark.parametrize("came, went, count", [(21, 18, 21), (22, 18, 20), (100, 49, 100), (100, 0, 100)])
def test_a_thin_or_one_sided_day_is_left_as_it_was_counted(site_at, came, went, count):
    site = site_at(on(2), [crossing(on(0, "09:00"), came), crossing(on(0, "17:00"), went=went)])
    assert inside(site, NOON)["count"] == count


def test_a_log_that_was_cut_short_is_left_as_it_was_counted(site_at):
    site = site_at(on(2), until(on(0, "15:15"), shifts([0])))
    assert counts_at(site, on(0, "12:15"), on(0, "15:15")) == [150, 150]


def test_a_count_by_hand_is_right_at_its_moment_and_revises_the_crossings_before_it_at_once(site_at):
    site = site_at(on(0, "14:00"), [crossing(on(0, "09:00"), 50), crossing(on(0, "10:00"), 50)])
    assert site.figures(**DAY)["peak"] == 100
    site.send([event("hall", NOON, count=90), crossing(on(0, "13:00"), 5)])
    assert counts_at(catch_up(site), on(0, "09:30"), on(0, "10:30"), None) == [45, 90, 95]
    assert counts_at(site, on(0, "09:30"), on(0, "10:30"), form="as_shown") == [50, 100]
    assert {inside(site, NOON)[form] for form in FORMS} == {90}
    assert site.figures(**DAY)["peak"] == 95
    assert column(site.listing("corrections"), "count_before", "off_by") == [(100, 10)]


@pytest.mark.parametrize("now, count", [(on(0, "14:00"), 50), (on(2), 45)], ids=["that day", "later"])
def test_a_cameras_count_revises_the_crossings_before_it_when_the_day_settles(site_at, now, count):
    events = [crossing(on(0, "09:00"), 50), crossing(on(0, "10:00"), 50)]
    site = site_at(now, [*events, event("hall", NOON, count=90, device_id="camera")])
    assert counts_at(site, on(0, "09:30"), NOON) == [count, 90]


def test_a_room_that_is_found_empty_was_left_halfway_since_the_last_crossing(site_at):
    site = site_at(on(0, "14:00"), [crossing(on(0, "09:00"), 100), event("hall", on(0, "13:00"), count=0)])
    assert counts_at(site, on(0, "10:59"), on(0, "11:01")) == [100, 0]
    assert site.figures(zone_id="hall", from_=on(0, "09:00"), to=on(0, "13:00"))["average"] == 50


def test_a_late_event_and_its_void_revise_stored_figures_from_before_it(site_at):
    site = site_at(on(5), LEAKY)
    assert column(site.archived(**DAY), "peak") == [95]
    site.send(crossing(on(1, "01:00"), went=10, event_id="late"))
    assert column(catch_up(site).archived(**DAY), "peak") == [100]
    site.post("voids", {"event_id": "late"})
    assert column(catch_up(site).archived(**DAY), "peak") == [95]


def test_a_late_day_revises_what_later_days_have_learned(site_at):
    now = on(3, "12:15")
    site = site_at(now, until(now, shifts([1, 2, 3], went=45)))
    assert inside(site)["count"] == 160
    site.send(shifts([0], went=45))
    assert inside(catch_up(site))["count"] == 150


def test_figures_and_what_was_learned_outlast_the_events_that_retention_deletes(site_at):
    now = on(10, "12:15")
    site = site_at(now, until(now, shifts(range(11), went=45)))
    hours = {"zone_id": "hall", "by": "hour", "from_": on(0), "to": on(10, "12:00")}
    before = site.stats(**hours)
    site.change({"retention": "1d"}, confirm="true")
    eventually(lambda: site.listing("events", to=on(8)) == [])
    site.server.restart(crash=True)
    assert site.post("reconcile", full="true")["difference"] == 0
    assert catch_up(site).stats(**hours) == before
    assert inside(site)["count"] == 150


def test_the_csv_of_occupancy_ends_with_the_forms_of_the_estimate(site_at):
    site = site_at(on(2), LEAKY, zones={"hall": {}})
    assert list(csv_rows(site.get("occupancy", format="csv"))[-1])[-3:] == ["low", "high", "counted"]
    row, noon = csv_rows(site.get("occupancy", format="csv", at=NOON))[-1], inside(site, NOON)
    assert list(row.items())[-4:] == [(form, str(noon[form])) for form in (*FORMS[1:], "as_shown")]


def test_report_shows_the_forms_of_the_estimate(report):
    at = ["--at", NOON.isoformat(), "--at", (NOON + 8 * HOUR).isoformat()]
    noon, evening = json.loads(report(LEAKY, *at, "--format", "json"))["occupancy"]
    assert column([noon, evening], "count", "counted", "as_shown") == [(95, 100, 100), (0, 10, 10)]
    line = ["hall", "95", "0", str(noon["low"]), "to", str(noon["high"]), "100", "100"]
    assert line in [each.split() for each in report(LEAKY, *at).splitlines()]
    assert "Likely" not in report(LEAKY, *at, reset=True)


@pytest.mark.parametrize("typed", [[9], [900], [9, 900]])
def test_a_count_that_is_retyped_at_once_does_not_revise_the_hours_before_it(site_at, typed):
    day = until(on(0, "15:00"), shifts([0]))
    slips = [event("hall", on(0, f"15:1{minute}"), count=count) for minute, count in enumerate(typed)]
    right = event("hall", on(0, "15:12"), count=140)
    moments = on(0, "10:15"), NOON, on(0, "14:45")
    expected = counts_at(site_at(on(0, "16:00"), [*day, right]), *moments)
    assert counts_at(site_at(on(0, "16:00"), [*day, *slips, right]), *moments) == expected
    assert expected[1] < 150


@pytest.mark.parametrize(
    "change", ["DELETE FROM hindsights", "UPDATE hindsights SET bytes = substr(bytes, 2)"]
)
def test_stored_hindsight_is_what_the_events_give_and_is_done_without_if_lost(serve, clock, change):
    clock.set_to(on(3))
    server = serve(env=clock.env)
    site = server.new_site({"reconcile_at": []}, "default")
    site.send([*LEAKY, crossing(on(0, "22:00"), 60), crossing(on(1, "01:00"), went=50)])
    site.archived(from_=on(0), to=on(2))

    def figures():
        quarters = site.get("stats", zone_id="hall", from_=on(0), to=on(2), by="15m")["buckets"]
        return quarters, counts_at(site, NOON, on(1, "00:00"), on(1, "00:30"))

    stored = figures()
    assert stored[1][0] < 100
    server.terminate()
    assert server.sql("SELECT 1 FROM hindsights WHERE length(bytes) > 8")
    server.sql(change)
    server.start()
    eventually(lambda: figures() == stored)
