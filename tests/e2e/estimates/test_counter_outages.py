"""Counters that fall silent or lose their balance: the alerts, the marks and `coverage`."""

import pytest

from crowds import basis, catch_up, crossing, inside, on, shifts, until, zones_of
from samples import column, enter
from upkeep.alerted import OPEN, OVER, await_review, await_states, states

ZONES = {"house": {}, "hall": {"parent_id": "house", "public": "count", "capacity": 400}, "gym": {}}
EIGHT_DAYS = shifts(range(8), device_id="door")
# The Tuesday after them.
HOLIDAY = "2024-01-16"


def coverage(site, by, start, end, zone_id="hall"):
    return column(site.stats(zone_id=zone_id, by=by, from_=start, to=end), "coverage")


def public(site):
    return site.server.request("GET", "/v1/public/default/hall").body


@pytest.mark.parametrize("device_id", ["door", None])
def test_three_silent_hours_raise_an_alert_and_the_next_crossing_resolves_it(site_at, clock, device_id):
    named = {"device_id": device_id} if device_id else {}
    site = site_at(on(8, "10:58:20"), shifts(range(8), **named), zones=ZONES)
    await_review(site.server)
    assert states(site) == [] and not inside(site)["silent"]

    clock.set_to(on(8, "10:59:59"))
    await_states(site, ("counter_silent", device_id or "hall", OPEN))
    assert "hall" in site.listing("alerts")[0]["message"]
    assert basis(site)["silent"] == [device_id]
    assert column(zones_of(site).values(), "zone_id", "silent") == [
        (zone_id, zone_id != "gym") for zone_id in zones_of(site)
    ]
    assert site.get("occupancy")["silent"] and not inside(site, on(8, "10:00"))["silent"]

    site.send(crossing(None, 5, **named))
    await_states(site, ("counter_silent", device_id or "hall", OVER))
    assert basis(site)["silent"] == [] and not site.get("occupancy")["silent"]


def test_a_zone_above_with_a_counter_of_its_own_is_not_silent(site_at):
    events = EIGHT_DAYS + until(on(8, "12:00"), shifts(range(9), zone_id="house", device_id="gate"))
    zones = zones_of(site_at(on(8, "12:00"), events, zones=ZONES))
    assert (zones["hall"]["silent"], zones["house"]["silent"]) == (True, False)


def test_the_public_is_told_that_a_silent_count_is_unknown(site_at):
    site = site_at(on(8, "12:00"), EIGHT_DAYS, zones=ZONES)
    assert column([public(site)], "level", "count", "low", "high") == [("unknown", None, None, None)]
    for route in ("page", "badge.svg"):
        shown = site.server.request("GET", f"/v1/public/default/hall/{route}").body
        assert "unknown" in shown and "of 400" not in shown


@pytest.mark.parametrize("days, came, today, silent", [
    (range(6), 50, 6, False),
    (range(7), 50, 7, True),
    ([0, 7], 50, 14, True),
    ([0, 7], 50, 8, False),
    ([day for day in range(19) if day % 7 < 5], 50, 19, False),
    (range(14), 2, 14, False),
], ids=["six days", "seven days", "two mondays", "a tuesday", "a weekend", "thin hours"])
def test_a_counter_is_missed_only_in_hours_in_which_it_always_sees_people(site_at, days, came, today, silent):
    site = site_at(on(today, "15:00"), shifts(days, came, device_id="door"), zones=ZONES)
    await_review(site.server)
    assert inside(site)["silent"] is silent
    assert states(site) == [("counter_silent", "door", OPEN)] * silent


def test_an_alert_on_a_counter_that_was_taken_away_ends_after_four_weeks(site_at, clock):
    site = site_at(on(8, "12:00"), EIGHT_DAYS, zones=ZONES)
    await_states(site, ("counter_silent", "door", OPEN))
    site.server.terminate()
    clock.set_to(on(37, "12:00"))
    site.server.start()
    await_states(site, ("counter_silent", "door", OVER))
    assert not inside(site)["silent"]


def test_an_outage_has_no_coverage_but_its_night_has(site_at):
    site = site_at(on(11), EIGHT_DAYS + shifts([9, 10], device_id="door"), zones=ZONES)
    assert coverage(site, "hour", on(8), on(9)) == [1] * 8 + [0] * 10 + [1] * 6
    for zone_id in ("hall", "house", None):
        assert coverage(site, "day", on(7), on(11), zone_id) == [1, 0, 1, 1]
    assert coverage(site, "all", on(7), on(11)) == [0.75]
    assert coverage(site, "day", on(8), on(9), "gym") == [1]


def test_coverage_is_the_share_of_the_usual_traffic_and_the_buckets_keep_their_numbers(site_at):
    events = shifts(range(10), 30, device_id="main") + shifts([*range(8), 9], 10, device_id="side")
    site = site_at(on(10, "06:00"), events, zones=ZONES)
    days = site.stats(zone_id="hall", by="day", from_=on(7), to=on(10))
    assert column(days, "coverage", "sensor_in", "peak") == [(1, 320, 120), (0.75, 240, 90), (1, 320, 120)]
    assert "coverage" not in site.figures(device_id="side", from_=on(8), to=on(9))


@pytest.mark.parametrize("now, marked", [(on(8, "13:00"), 2), (on(9, "06:00"), 5)], ids=["live", "settled"])
def test_the_first_three_hours_of_an_outage_are_marked_when_its_day_settles(site_at, now, marked):
    site = site_at(now, EIGHT_DAYS, zones=ZONES)
    assert coverage(site, "hour", on(8, "08:00"), on(8, "13:00")) == [1] * (5 - marked) + [0] * marked


def test_a_day_whose_counter_died_is_neither_spread_nor_learned_from(site_at):
    events = EIGHT_DAYS + until(on(8, "13:45"), shifts([8], device_id="door"))
    site = site_at(on(9, "06:00"), events, zones=ZONES)
    assert inside(site, on(8, "12:15"))["count"] == 150
    assert basis(site)["days_learned"] == 8


def test_a_sudden_change_of_balance_raises_an_alert_until_a_day_has_the_usual_one(site_at, clock):
    site = site_at(on(9, "06:00"), EIGHT_DAYS + shifts([8], went=30, device_id="door"), zones=ZONES)
    await_states(site, ("counter_unbalanced", "door", OPEN))
    assert column([basis(site)], "unbalanced", "missed_out", "days_learned") == [(["door"], 0, 8)]
    assert coverage(site, "day", on(7), on(9)) == [1, 0]
    site.server.terminate()
    clock.set_to(on(10, "06:00"))
    site.server.start()
    site.send(shifts([9], device_id="door"))
    catch_up(site)
    await_review(site.server)
    assert ("counter_unbalanced", "door", OVER) in states(site)
    assert OPEN not in [state for _, _, state in states(site)]


@pytest.mark.parametrize("days, went", [(4, 30), (8, 48)], ids=["too early", "too small"])
def test_an_early_or_small_change_of_balance_raises_nothing(site_at, days, went):
    site = site_at(on(days + 1, "06:00"), shifts(range(days)) + shifts([days], went=went))
    await_review(site.server)
    assert states(site) == []


def test_a_one_way_door_is_not_unbalanced(site_at):
    events = shifts(range(9), 50, 0, device_id="entrance") + shifts(range(9), 0, 50, device_id="exit")
    assert basis(site_at(on(9, "06:00"), events))["unbalanced"] == []


def test_badge_readers_are_not_watched(site_at):
    passes = [
        enter(f"p{number}", "hall", on(day, f"{8 + number % 8}:00"), device_id="reader")
        for day in range(8) for number in range(80)
    ]
    assert not inside(site_at(on(8, "15:00"), passes))["silent"]


def test_a_closed_date_raises_no_alert_and_marks_no_zone(site_at):
    site = site_at(on(8, "15:00"), EIGHT_DAYS, zones=ZONES, closed=[HOLIDAY])
    await_review(site.server)
    assert states(site) == []
    assert not inside(site)["silent"]
    assert column([public(site)], "level", "open", "count") == [("quiet", False, 0)]


def test_a_closed_date_keeps_its_coverage(site_at):
    site = site_at(on(10), EIGHT_DAYS + shifts([9], device_id="door"), zones=ZONES, closed=[HOLIDAY])
    assert coverage(site, "day", on(7), on(10)) == [1, 1, 1]


def test_the_night_after_a_closed_date_raises_no_alert(site_at):
    site = site_at(on(9, "06:00"), EIGHT_DAYS, zones=ZONES, closed=[HOLIDAY])
    await_review(site.server)
    assert states(site) == []
    assert public(site)["level"] == "quiet"


def test_report_shows_coverage_only_where_there_was_an_outage(report):
    table = report(EIGHT_DAYS + shifts([9], device_id="door"))
    assert "Coverage" in table and "Coverage" not in report(EIGHT_DAYS)
    assert any(line.startswith(HOLIDAY) and line.endswith(" 0%") for line in table.splitlines())


def test_an_outage_does_not_lower_utilisation_or_the_time_in_use(site_at):
    site = site_at(on(12), shifts([*range(8), 9, 10]), zones=ZONES, hours="08:00-18:00")

    def use(first, last):
        figures = site.figures(zone_id="hall", open="true", from_=on(first), to=on(last + 1))
        return figures["utilisation"], figures["in_use"]

    assert use(7, 7) == (0.25, 0.95)
    assert use(7, 10) == (0.25, 0.95)
    assert use(8, 8) == (None, None)


@pytest.mark.parametrize("found, alerts", [(145, []), (100, [("correction_differs", "hall", OPEN)])])
def test_a_count_by_hand_raises_an_alert_only_outside_the_range(site_at, found, alerts):
    now = on(0, "12:15")
    site = site_at(now, until(now, shifts([0])))
    site.send({"zone_id": "hall", "count": found})
    await_review(site.server)
    assert states(site) == alerts
