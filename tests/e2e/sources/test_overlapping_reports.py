"""Devices that report the same people in several ways."""

from payloads import hikvision, xovis
from samples import ago, assert_holds, column
from watching import await_counts, await_rejected


def alarm(site, minutes, method, came, **more):
    return site.post("ingest/hikvision", hikvision(ago(minutes=minutes).isoformat(), method, came, 0, **more))


def test_each_region_of_a_camera_has_totals_of_its_own(site):
    site.change({"devices": {"44:19:b6:01": {"zone_id": "gym"}}})
    for minutes, region, total in ((4, 1, 500), (3, 2, 20), (2, 1, 503), (1, 2, 21)):
        alarm(site, minutes, "realTime", total, region=region)
    await_counts(site, gym=4)


def test_an_interval_is_left_out_only_if_the_camera_sent_totals_during_it(site):
    alarm(site, 40, "realTime", 100, region=1)
    alarm(site, 25, "realTime", 104, region=1)
    assert_holds(alarm(site, 15, "timeRange", 4, since=ago(minutes=30).isoformat()), accepted=0, duplicates=1)
    assert alarm(site, 0, "timeRange", 2, since=ago(minutes=15).isoformat())["accepted"] == 1
    await_counts(site, main=6)


def test_a_sensors_zone_does_not_overwrite_what_its_line_has_counted(site):
    site.post("ingest/xovis", xovis(ago(minutes=3), {1: {"balance": 1}, 2: {"fw": 30}}))
    site.post("ingest/xovis", xovis(ago(minutes=2), {1: {"balance": 0}}))
    await_counts(site, main=30)
    site.change({"devices": {"XS7/1": {"zone_id": "gym"}}})
    site.post("ingest/xovis", xovis(ago(minutes=1), {1: {"balance": 2}, 2: {"fw": 1}}))
    await_counts(site, main=31, gym=2)


def test_an_area_corrects_another_devices_count_only_once_the_settings_put_it_in_that_zone(site):
    site.send({"zone_id": "main", "device_id": "door", "in": 30, "timestamp": ago(minutes=3)})
    site.post("ingest/xovis", xovis(ago(minutes=2), {1: {"balance": 2}}))
    await_counts(site, main=30)
    site.change({"devices": {"XS7": {"zone_id": "main"}}})
    site.post("ingest/xovis", xovis(ago(minutes=1), {1: {"balance": 28}}))
    await_counts(site, main=28)


def test_several_areas_that_the_settings_put_in_one_zone_wait_for_zones_of_their_own(site):
    site.change({"devices": {"XS7": {"zone_id": "gym"}}})
    site.request("POST", "ingest/xovis", xovis(ago(minutes=1), {1: {"balance": 4}, 2: {"balance": 7}}))
    assert set(column(await_rejected(site, 2), "code")) == {"unknown_payload"}
    site.change({"devices": {"XS7/1": {"zone_id": "lab"}, "XS7/2": {"zone_id": "office"}}})
    site.post("rejected/replay")
    await_counts(site, lab=4, office=7, floor=11, building=11)
