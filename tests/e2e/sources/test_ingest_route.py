"""POST ingest/{profile}."""

import pytest

from payloads import axis, hikvision, milesight, xovis
from samples import ago, assert_holds, assert_problem, column, mid_period
from watching import await_counts, await_device, await_rejected


@pytest.mark.stores("embedded", "shared")
def test_a_payload_counts_once_however_often_its_device_resends_it(site):
    payload = axis(ago(minutes=1), in_=6, out=2)
    assert_holds(site.post("ingest/axis", payload), accepted=1, duplicates=0, rejected=[])
    assert_holds(site.post("ingest/axis", payload, token="anything"), accepted=0, duplicates=1)
    assert site.counts() == {"main": 4}


def test_a_payload_with_no_events_is_acknowledged_and_counts_as_contact(site):
    reply = site.post("ingest/xovis", {"status_data": {"sensor_info": {"serial_number": "XS7"}}})
    assert_holds(reply, accepted=0, rejected=[])
    assert await_device(site, "XS7", accepted=0)["last_contact"]
    assert site.request("POST", "ingest/xovis", "").status == 200


def test_each_line_of_a_counter_has_totals_of_its_own_in_the_zone_of_its_settings(site):
    site.change({"devices": {"VS9": {"zone_id": "gym"}, "VS9/3": {"zone_id": "shop"}}})
    site.post("ingest/milesight", milesight(ago(minutes=2), (70, 52), (900, 900), (5, 5)))
    site.post("ingest/milesight", milesight(ago(minutes=1), (75, 53), (902, 900), (6, 5)))
    await_counts(site, gym=6, shop=1)


def test_the_profile_decides_the_format_whatever_the_content_type(site):
    for minutes, total in ((2, 70), (1, 73)):
        payload = hikvision(ago(minutes=minutes).isoformat(), "realTime", total, 52)
        assert site.request("POST", "ingest/hikvision", payload, {"Content-Type": "text/plain"}).status == 200
    await_counts(site, main=3)


def test_the_query_gives_a_topic(site):
    site.post("ingest/frigate", "2", topic="frigate/gym/person")
    assert site.counts() == {"gym": 2}


def test_an_unreadable_payload_is_one_rejection_and_is_listed(site):
    reply = site.request("POST", "ingest/hikvision", "<Alert><enter>")
    assert reply.status == 422 and column(reply.body["rejected"], "code") == ["not_xml"]
    (row,) = await_rejected(site, 1)
    assert_holds(row, source="ingest/hikvision", payload="<Alert><enter>", replayable=True)


def test_a_bad_record_costs_only_itself_and_is_held_against_its_device(site):
    reply = site.post("ingest/xovis", xovis(ago(minutes=1), {1: {"fw": -4}, 2: {"fw": 3}}))
    assert reply["accepted"] == 1 and column(reply["rejected"], "index", "code") == [(0, "bad_value")]
    await_device(site, "XS7/1", accepted=0, rejected=1)


@pytest.mark.parametrize("name", ["nonesuch", "..%2Foutside"])
def test_only_a_profile_that_is_built_in_or_in_the_folder_is_found(make_server, profiles, name):
    (profiles.parent / "outside.toml").write_text('[[read]]\nmap.count = "n"')
    site = make_server("--profiles", profiles).site()
    assert_problem(site.request("POST", f"ingest/{name}", {"n": 1}), 404, "profile")


def test_a_users_profile_is_read_at_each_use(make_server, profiles):
    site = make_server("--profiles", profiles).new_site(mid_period())
    for path, count in (("adults", 3), ("all", 5)):
        (profiles / "own.toml").write_text(f'[[read]]\nmap = {{ count = "{path}", zone_id = "$query.room" }}')
        site.post("ingest/own", {"adults": 3, "all": 5}, room="gym")
        assert site.counts() == {"gym": count}
