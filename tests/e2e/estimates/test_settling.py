"""When an estimated count returns to 0, and when it does not."""

import pytest

from crowds import (
    FORMS, AllNight, basis, catch_up, counts_at, crossing, inside, on, shifts, until, written, zones_of,
)
from harness import eventually
from samples import assert_holds, column, enter, event, mid_period


@pytest.mark.parametrize("periods", [["00:00"], ["02:00", "23:00"]])
def test_a_new_zone_settles_at_four_by_the_sites_clock_whatever_its_periods(site_at, periods):
    site = site_at(on(2), [crossing("2024-01-08T22:00", 10)], timezone="Asia/Kathmandu", periods=periods)
    assert counts_at(site, "2024-01-09T00:30", "2024-01-09T03:59:59", "2024-01-09T04:00") == [10, 10, 0]


@pytest.mark.parametrize("evening, morning", [("2024-03-30", "2024-03-31"), ("2023-10-28", "2023-10-29")])
def test_settling_follows_the_wall_clock_through_a_clock_change(site_at, evening, morning):
    site = site_at(on(90), [crossing(f"{evening}T22:00", 10)], timezone="Europe/Berlin")
    assert counts_at(site, f"{morning}T03:59:59", f"{morning}T04:00") == [10, 0]


@pytest.mark.parametrize("hours, settled", [
    ("08:00-18:00", "01:00"), ("mon-fri 08:00-18:00; sat 10:00-22:00", "03:00"), ("20:00-04:00", "12:00"),
    ("24/7", "04:00"),
])
def test_a_new_zone_settles_in_the_middle_of_its_parents_closed_hours(site_at, hours, settled):
    zones = {"house": {"hours": hours}, "hall": {"parent_id": "house"}}
    site = site_at(on(1, "15:00"), [crossing(on(1, "14:00"), 10)], zones=zones)
    assert_holds(basis(site), settled_at=written(1, settled), settles_at=written(2, settled), empties=True)


def test_the_settings_of_the_other_tests_keep_settling_half_a_day_away(site):
    site.send(crossing(None, 1, zone_id="gym"))
    hour = mid_period()["hours"][:2]
    assert int(basis(site, "gym")["settles_at"][11:13]) in (int(hour), (int(hour) - 1) % 24)


def test_a_club_learns_to_settle_by_day_once_it_has_had_three_nights(site_at):
    site = site_at(on(6, "12:00"), shifts(range(6), opens="22:00"))
    # There are 150 inside at 04:15 of each night.
    assert inside(site, on(1, "04:15"))["as_shown"] == 150
    assert_holds(inside(site, on(6, "04:15")), count=150, as_shown=150)
    assert "08" <= basis(site)["settles_at"][11:13] <= "21"


def test_a_learned_hour_is_one_in_which_the_zone_is_always_closed(site_at):
    site = site_at(on(6, "09:00"), shifts(range(6), opens="22:00"), hours="16:00-14:00")
    assert basis(site)["settles_at"][11:16] in ("14:00", "15:00")


def test_days_with_a_handful_of_crossings_do_not_move_the_hour(site_at):
    site = site_at(on(10, "12:00"), shifts(range(10), came=2, opens="22:00"))
    assert_holds(basis(site), settles_at=written(11, "04:00"), days_learned=0)


@pytest.mark.parametrize("counted, left", [("02:05", 12), ("01:55", 0)])
def test_a_count_in_the_two_hours_before_settling_stands(site_at, counted, left):
    site = site_at(on(1, "04:30"), [crossing(on(0, "22:00"), 10), event("hall", on(1, counted), count=12)])
    assert inside(site)["count"] == left


def test_the_count_goes_on_through_the_one_night_of_a_party(site_at):
    party = [crossing(on(7, clock), 60, 10) for clock in ("00:30", "01:30", "02:30", "03:30")]
    site = site_at(on(8, "12:00"), [*shifts(range(7)), *party, crossing(on(7, "06:00"), went=190)])
    assert counts_at(site, on(7, "03:45"), on(7, "04:30"), form="as_shown") == [200, 200]
    assert inside(site)["count"] == 0


def test_a_zone_still_empties_on_the_nights_after_a_party(site_at):
    party = [crossing(on(7, clock), 60, 10) for clock in ("00:30", "01:30", "02:30", "03:30")]
    events = [*shifts(range(10)), *party, crossing(on(7, "06:00"), went=200)]
    site = site_at(on(10, "07:00"), events)
    assert counts_at(site, on(8, "07:00"), on(9, "07:00"), on(10, "06:00"), form="as_shown") == [0] * 3
    assert basis(site)["empties"] is True


def test_a_zone_that_never_empties_keeps_a_believable_level(site_at):
    hall = AllNight(21, missed_in=0.02, missed_out=0.07)
    site = site_at(on(21), hall.events)
    assert basis(site)["empties"] is False
    for day in range(14, 21):
        for moment in (on(day, "04:00"), on(day, "08:00")):
            assert hall.inside(moment) / 2 <= inside(site, moment)["as_shown"] <= 2 * hall.inside(moment)


def test_a_count_by_hand_gives_a_zone_that_never_empties_its_level_for_weeks(site_at):
    hall = AllNight(28, missed_out=0.05)
    # No counter ever sees these 300 residents.
    counted = event("hall", on(10, "12:05"), count=hall.inside(on(10, "12:00")) + 300)
    site = site_at(on(28), [*hall.events, counted])
    for moment in (on(11, "12:00"), on(18, "12:00"), on(27, "12:00")):
        assert inside(site, moment)["as_shown"] == pytest.approx(hall.inside(moment) + 300, abs=100)


def test_a_count_ends_one_ttl_after_the_last_entry(site_at):
    site = site_at(on(1), [crossing(on(0, "09:00"), 10), crossing(on(0, "11:00"), went=1)], max_stay="2h")
    assert counts_at(site, on(0, "11:59"), on(0, "12:00")) == [9, 0]


def test_a_ward_with_no_reset_and_a_long_max_stay_keeps_its_people_through_days_with_no_traffic(site_at):
    site = site_at(on(3, "12:00"), [crossing(on(0, "09:00"), 10)], max_stay="30d", reset=False)
    assert inside(site)["count"] == 10


@pytest.mark.parametrize("reset, overnight", [(True, 0), (False, 40)])
def test_a_zone_with_plain_arithmetic_is_not_estimated(site_at, reset, overnight):
    zones = {"house": {"reset": reset}, "hall": {"parent_id": "house"}}
    site = site_at(on(10, "12:15"), until(on(10, "12:15"), shifts(range(11), went=45)), zones=zones)
    assert {inside(site)[form] for form in FORMS} == {160 + 10 * overnight}
    assert {inside(site, on(0, "20:00"))[form] for form in (*FORMS, "as_shown")} == {40}
    assert counts_at(site, on(1, "00:00"), on(1, "05:00")) == [overnight, overnight]
    assert site.get("estimates")["estimates"] == []


def test_known_people_are_exact_and_do_not_settle(site_at):
    site = site_at(on(1, "05:00"), [enter(name, "hall", on(0, "22:00")) for name in "abc"])
    assert {inside(site)[form] for form in FORMS} == {3}


def test_a_parent_adds_up_the_ranges_of_its_zones(site_at):
    zones = {"house": {}, "hall": {"parent_id": "house"}, "lab": {"parent_id": "house"}}
    events = [crossing(on(0, "09:00"), 100), crossing(on(0, "09:00"), 60, 20, zone_id="lab")]
    site = site_at(on(0, "12:00"), events, zones=zones)
    house, hall, lab = map(zones_of(site).get, zones)
    assert hall["low"] < hall["count"] == 100 < hall["high"]
    for form in FORMS:
        assert site.get("occupancy")[form] == house[form] == hall[form] + lab[form]
    assert "as_shown" not in house


def test_a_day_settles_while_the_server_runs_and_its_stored_history_is_revised(site_at, clock):
    site = site_at(on(1, "03:58:20"), shifts([0], went=45))
    day = {"zone_id": "hall", "from_": on(0), "to": on(1)}
    (before,) = site.archived(**day)
    assert (before["peak"], inside(site)["count"]) == (175, 40)
    with site.live() as feed:
        assert feed.receive()["count"] == 40
        # By less than would be taken for a fault of the clock.
        clock.set_to(on(1, "03:59:59"))
        feed.receive_until(lambda document: document["count"] == 0)

    def revised():
        (after,) = site.archived(**day)
        assert after["peak"] < 155 and after["average"] < before["average"] - 10
        assert column([after, site.figures(**day)], "peak", "sensor_in", "sensor_out") == [
            (after["peak"], 400, 360)
        ] * 2
        return after

    after = eventually(revised)
    assert basis(site)["settled_at"] == written(1, "04:00")
    site.server.restart(crash=True)
    assert catch_up(site).archived(**day) == [after]
    assert site.post("reconcile", full="true")["difference"] == 0
    assert site.archived(**day) == [after]


def test_a_day_that_ended_while_the_server_was_down_settles_when_it_starts(site_at, clock):
    site = site_at(on(1, "01:00"), shifts([0], went=45))
    day = {"zone_id": "hall", "from_": on(0), "to": on(1)}
    assert column(site.archived(**day), "peak") == [175]
    assert site.server.terminate() == 0
    clock.set_to(on(1, "07:00"))
    site.server.start()
    assert inside(catch_up(site))["count"] == 0
    assert site.figures(**day)["peak"] < 155
