"""The settings that correct a door's habits."""

import json

import pytest

from payloads import axis
from samples import DAY, ago, assert_holds, assert_problem, at, column, enter, event, leave
from watching import await_counts

pytestmark = pytest.mark.stores("embedded", "shared")

BETWEEN = {"zone_id": "shop", "other_zone_id": "gym"}


def crossed(came, went, timestamp=None, device_id="door", zone_id="gym"):
    return event(zone_id, timestamp, device_id=device_id, **{"in": came, "out": went})


def readings(*totals, name="in_total"):
    return [
        event("gym", ago(minutes=30 - n), device_id="door", **{name: total}) for n, total in enumerate(totals)
    ]


def correct(site, since=None, **settings):
    site.change({"devices": {"door": settings}}, from_=since)


def test_a_reversed_door_turns_passes_crossings_and_totals_round(site):
    correct(site, reversed=True)
    site.send([leave("ann", "shop", device_id="door"), crossed(1, 5), *readings(40, 43, name="out_total")])
    await_counts(site, shop=1, gym=7)


def test_reversing_a_door_recounts_its_crossings_in_this_period_but_not_its_passes(site):
    site.send([crossed(1, 5), crossed(1, 5, at("08:00")), enter("ann", "shop", device_id="door")])
    correct(site, reversed=True)
    await_counts(site, gym=4, shop=1)
    assert_holds(site.figures(zone_id="gym", **DAY), sensor_in=1, sensor_out=5)
    correct(site, since="2024-03-01", reversed=True)
    assert_holds(site.figures(zone_id="gym", **DAY), sensor_in=5, sensor_out=1)


def test_a_back_dated_reversal_turns_stored_passes_round_and_can_be_taken_back(site):
    correct(site, name="Door")
    earlier = enter("bob", "gym", at("09:00", day=12), device_id="door")
    backwards = [
        leave("ann", "gym", at("08:00"), device_id="door"),
        enter("ann", "gym", at("09:00"), device_id="door"),
        leave("cat", "gym", ago(minutes=5), device_id="door"),
    ]
    site.send([earlier, *backwards, enter("dan", "gym")])

    correct(site, since="2024-03-14", reversed=True)
    correct(site, since="2024-03-14", reversed=True)
    assert column(site.listing("events", device_id="door"), "direction") == ["in", "in", "out", "in"]
    assert site.people() == {"cat": "gym", "dan": "gym"}
    assert_holds(site.figures(zone_id="gym", **DAY), entries=1, exits=1, unmatched_exits=0)
    assert_holds(site.send(backwards), accepted=0, duplicates=3)

    correct(site, since="2024-03-14", reversed=False)
    assert column(site.listing("events", device_id="door"), "direction") == ["in", "out", "in", "out"]
    assert site.people() == {"dan": "gym"}


def test_a_back_dated_reversal_turns_both_sides_of_a_door_but_no_reader_with_one_direction(site):
    site.change({"devices": {"door": BETWEEN, "entrance": {"direction": "in"}}})
    site.send([leave("ann", "shop", device_id="door"), enter("bob", "lab", device_id="entrance")])
    assert site.people() == {"ann": "gym", "bob": "lab"}
    site.change({"devices": {"door": {"reversed": True}, "entrance": {"reversed": True}}}, from_="2024-03-14")
    assert site.people() == {"ann": "shop", "bob": "lab"}


def test_crossings_are_listed_as_they_were_sent_and_as_they_counted(site):
    site.send(crossed(1, 5))
    correct(site, reversed=True)
    assert_holds(site.listing("events")[0], crossed_in=5, crossed_out=1, **{"in": 1, "out": 5})


def test_a_total_that_wraps_loses_nobody_even_if_that_is_set_afterwards(site):
    site.send(readings(65_530, 65_535, 4))
    await_counts(site, gym=9)
    correct(site, wraps_at=65_536)
    await_counts(site, gym=10)


def test_a_fall_from_far_below_the_wrap_is_still_a_restart(site):
    correct(site, wraps_at=65_536)
    site.send(readings(58_000, 4))
    await_counts(site, gym=4)


def test_a_reader_that_means_one_direction_needs_none(site):
    correct(site, zone_id="gym", direction="in")
    site.send([{"person_id": "ann", "device_id": "door"}, leave("bob", "lab", device_id="door")])
    assert site.people() == {"ann": "gym", "bob": "gym"}


def test_a_device_with_a_wrong_clock_counts_now_and_its_repeats_do_not(site):
    correct(site, clock="server")
    payload = axis("2001-01-01T00:00:00Z", "door", in_=3)
    assert [site.post("ingest/axis", payload)["accepted"] for _ in range(2)] == [1, 0]
    assert site.counts() == {"main": 3}


def test_entering_one_of_two_neighbours_is_leaving_the_other(site):
    correct(site, **BETWEEN)
    site.send(event("gym", ago(hours=1), count=10))
    events = [crossed(4, 1, ago(minutes=40)), *readings(100, 102)]
    assert_holds(site.send(events), accepted=3, duplicates=0)
    assert_holds(site.send(events), accepted=0, duplicates=3)
    await_counts(site, shop=5, gym=5)
    assert column(site.listing("events", device_id="door~"), "zone_id") == ["gym"] * 3


def test_a_known_person_who_leaves_one_neighbour_is_in_the_other(site):
    correct(site, **BETWEEN)
    site.send([enter("ann", "gym"), enter("ann", "shop", device_id="door")])
    assert site.people() == {"ann": "shop"}
    site.send(leave("ann", "shop", device_id="door"))
    assert site.people() == {"ann": "gym"}


def test_both_sides_of_a_door_are_reversed_together(site):
    correct(site, **BETWEEN, reversed=True)
    site.send([event("gym", count=10), crossed(1, 4)])
    await_counts(site, shop=3, gym=7)


def test_a_line_has_the_settings_of_its_device_unless_it_has_its_own(site):
    site.change({"devices": {"door": {"reversed": True, "zone_id": "shop"}, "door/2": {"name": "Side"}}})
    site.send([crossed(1, 4, device_id="door/1"), crossed(7, 1, device_id="door/2")])
    await_counts(site, shop=3, gym=6)


def test_report_and_import_correct_a_file_alike(site, headcount, tmp_path):
    settings = {"timezone": "UTC", "devices": {"door": BETWEEN | {"reversed": True, "wraps_at": 1000}}}
    (tmp_path / "site.json").write_text(json.dumps(settings))
    (tmp_path / "door.csv").write_text(
        f"timestamp,device_id,in_total,out_total\n{at('08:00')},door,10,995\n{at('09:00')},door,12,2\n"
    )
    site.change(settings)
    result = headcount("import", "door.csv", "--url", site.server.url, "--site", site.id)
    assert result.returncode == 0, result.stderr
    report = json.loads(headcount("report", "door.csv", "--settings", "site.json", "--format", "json").stdout)
    reported = {bucket["zone_id"]: bucket for bucket in report["buckets"]}
    for zone_id, came, went in (("shop", 7, 2), ("gym", 2, 7)):
        assert_holds(reported[zone_id], sensor_in=came, sensor_out=went)
        assert_holds(site.figures(zone_id=zone_id, **DAY), sensor_in=came, sensor_out=went)


def test_settings_that_cannot_hold_are_refused_by_name(site):
    for settings, name in [
        ({"other_zone_id": "gym"}, "other_zone_id"),
        ({"zone_id": "gym", "other_zone_id": "gym"}, "other_zone_id"),
        ({"zone_id": "lab", "other_zone_id": "building"}, "other_zone_id"),
        ({"zone_id": "building", "other_zone_id": "lab"}, "other_zone_id"),
        ({"wraps_at": 0}, "wraps_at"),
        ({"reversed": "yes"}, "reversed"),
        ({"silent_after": "500ms"}, "silent_after"),
    ]:
        reply = site.request("PATCH", "", {"devices": {"door": settings}})
        assert_problem(reply, 400, f"devices.door.{name}")
