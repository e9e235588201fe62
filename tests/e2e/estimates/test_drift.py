"""What a zone learns about its counters' misses, and what it declines to learn."""

import pytest

from crowds import basis, crossing, inside, on, shifts, until
from samples import assert_holds, column, csv_rows, event


def at_noon_after(site_at, days, past, **today):
    """At 12:15, when 250 have really come and 100 have gone."""
    now = on(days, "12:15")
    return site_at(now, until(now, past + shifts([days], **today)))


@pytest.mark.parametrize("came, went, counted, missed_in, missed_out", [
    (50, 45, 160, 0, 0.1), (45, 50, 125, 0.1, 0),
])
def test_a_steady_share_of_misses_is_made_up_for_live(site_at, came, went, counted, missed_in, missed_out):
    site = at_noon_after(site_at, 10, shifts(range(10), came, went), came=came, went=went)
    now, row = inside(site), basis(site)
    assert (now["count"], now["counted"]) == (150, counted)
    assert now["low"] < 150 < now["high"]
    assert (row["missed_in"], row["missed_out"]) == pytest.approx((missed_in, missed_out), abs=0.005)
    assert_holds(row, days_learned=10, silent=[], unbalanced=[])
    assert_holds(site.figures(), sensor_in=5 * came, sensor_out=2 * went, footfall=5 * came)


@pytest.mark.parametrize("days, count", [(0, 160), (2, 160), (3, 150)])
def test_nothing_is_scaled_before_the_third_day(site_at, days, count):
    site = at_noon_after(site_at, days, shifts(range(days), went=45), went=45)
    assert_holds(inside(site), count=count, counted=160)
    assert basis(site)["days_learned"] == days


def test_a_handful_of_crossings_a_day_teaches_nothing(site_at):
    past = [crossing(on(day, "09:00"), 20) for day in range(20)]
    past += [crossing(on(day, "17:00"), went=15) for day in range(20)]
    site = at_noon_after(site_at, 20, past, went=45)
    assert inside(site)["count"] == 160
    assert_holds(basis(site), days_learned=0, missed_in=0, missed_out=0)


@pytest.mark.parametrize("errors", [
    [4, -3, 3, -5, 4, -4, 5, -3, 4, -4, 3, -5, 4, -4, 4], [4, -4] * 7 + [4],
], ids=["uneven", "even"])
def test_an_error_that_changes_sign_from_day_to_day_is_not_scaled(site_at, errors):
    past = [each for day, error in enumerate(errors) for each in shifts([day], 50, 50 - error)]
    site = at_noon_after(site_at, 15, past)
    assert_holds(basis(site), missed_in=0, missed_out=0)
    assert inside(site)["count"] == 150


def test_one_odd_day_teaches_nothing(site_at):
    site = at_noon_after(site_at, 10, shifts(range(9)) + shifts([9], went=30))
    assert inside(site)["count"] == 150


def test_a_counter_that_was_mended_is_no_longer_scaled_after_28_days(site_at):
    site = at_noon_after(site_at, 38, shifts(range(10), went=45) + shifts(range(10, 38)))
    assert_holds(basis(site), days_learned=28, missed_out=0)


@pytest.mark.parametrize("idle, count, learned", [(14, 150, 10), (29, 160, 0)])
def test_a_zone_forgets_only_after_four_weeks_with_no_traffic(site_at, idle, count, learned):
    site = at_noon_after(site_at, 10 + idle, shifts(range(10), went=45), went=45)
    assert (inside(site)["count"], basis(site)["days_learned"]) == (count, learned)


def test_a_sensor_that_counts_only_entries_is_not_scaled(site_at):
    site = at_noon_after(site_at, 10, shifts(range(10), went=0), went=0)
    assert_holds(inside(site), count=250, counted=250)


def test_running_totals_are_learned_from_like_crossings(site_at):
    totals, readings = {"in": 0, "out": 0}, []
    for each in sorted(until(on(10, "12:15"), shifts(range(11), went=45)), key=lambda one: one["timestamp"]):
        totals = {side: total + each[side] for side, total in totals.items()}
        readings.append(event("hall", each["timestamp"], in_total=totals["in"], out_total=totals["out"]))
    readings.append(event("hall", on(0, "07:00"), in_total=0, out_total=0))
    site = site_at(on(10, "12:15"), [each | {"device_id": "beam"} for each in readings])
    assert_holds(inside(site), count=150, counted=160)


def test_each_zone_learns_for_itself_and_is_listed_below_its_parent(site_at):
    zones = {"house": {}, "hall": {"parent_id": "house"}, "lab": {"parent_id": "house"}, "gym": {}}
    events = shifts(range(6), went=45) + shifts(range(6), zone_id="lab") + shifts(range(6), zone_id="gym")
    site = site_at(on(5, "20:00"), events, zones=zones)
    rows = site.get("estimates", zone_id="house")["estimates"]
    assert column(rows, "zone_id", "missed_out") == [("hall", pytest.approx(0.1, abs=0.005)), ("lab", 0)]
    table = csv_rows(site.get("estimates", format="csv"))
    assert sorted(column(table, "zone_id")) == ["gym", "hall", "lab"] and list(table[0]) == list(rows[0])
    assert site.get("estimates", zone_id="nowhere") == {"estimates": []}
