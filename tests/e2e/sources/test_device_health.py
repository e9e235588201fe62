"""A device's last contact and clock, and the zones of one that has gone silent."""

import datetime

import pytest

from harness import eventually
from samples import ago, ahead, assert_holds, enter, mid_period
from watching import await_device

pytestmark = pytest.mark.stores("embedded", "shared")

STATUS = {"status_data": {"sensor_info": {"serial_number": "door"}}}


def silent_in(occupancy):
    """The zones that are marked, with None for the whole."""
    return {row.get("zone_id") for row in [occupancy, *occupancy["zones"]] if row["silent"]}


def await_silent(site, *zones, meanwhile=lambda: None):
    def marked():
        meanwhile()
        assert silent_in(site.get("occupancy")) == set(zones)

    eventually(marked)


def test_a_device_has_its_last_contact_and_the_skew_of_its_clock_even_after_a_restart(server, site):
    before = ago()
    site.send([enter("ann", "gym", ago(hours=1), device_id="slow"), enter("bob", "lab", device_id="none")])
    site.request("POST", "events", enter("cat", "gym", ahead(hours=8), device_id="fast"))
    after = ago()
    server.restart()
    for device_id, skew in (("slow", -3600), ("fast", 8 * 3600)):
        row = await_device(site, device_id, silent=False)
        assert before - datetime.timedelta(seconds=1) <= datetime.datetime.fromisoformat(row["last_contact"])
        assert datetime.datetime.fromisoformat(row["last_contact"]) <= after
        assert row["clock_skew"] == pytest.approx(skew, abs=(after - before).total_seconds() + 1)
    await_device(site, "none", clock_skew=None, zone_id="lab")


def test_a_declared_device_is_listed_before_it_is_heard(site):
    site.change({"devices": {"door": {"name": "East", "zone_id": "gym", "silent_after": "1h"}}})
    (row,) = site.listing("devices")
    assert_holds(row, device_id="door", name="East", zone_id="gym", last_contact=None, silent=False)
    assert silent_in(site.get("occupancy")) == set()


def test_a_silent_device_marks_its_zone_and_those_above_until_it_is_heard(site):
    site.send([enter("ann", "lab", device_id="door"), enter("bob", "gym", device_id="patient")])
    with site.live() as feed:
        assert feed.receive()["silent"] is False
        site.change({"devices": {"door": {"silent_after": "3s"}, "patient": {"silent_after": "1h"}}})
        assert "lab" in silent_in(feed.receive_until(lambda document: document["silent"]))
    await_silent(site, None, "building", "floor", "lab")
    await_device(site, "door", silent=True)
    assert site.get("occupancy", zone_id="gym")["silent"] is False
    assert site.people()["ann"] == "lab"
    await_silent(site, meanwhile=lambda: site.post("ingest/xovis", STATUS))


def test_a_device_that_was_never_heard_marks_both_its_zones_until_the_setting_goes(site):
    site.change({"devices": {"door": {"zone_id": "gym", "other_zone_id": "building", "silent_after": "1s"}}})
    await_silent(site, None, "gym", "building")
    site.change({"devices": {"door": {"silent_after": None}}})
    await_silent(site)


def test_contact_through_one_node_clears_the_mark_on_another(postgres, redis, serve):
    stores = {"db": postgres.new_database(), "redis": redis.url}
    settings = mid_period(zones={"gym": {}}, devices={"door": {"zone_id": "gym", "silent_after": "4s"}})
    one = serve(**stores).new_site(settings)
    other = one.on(serve(**stores))
    await_silent(other, None, "gym")
    await_silent(other, meanwhile=lambda: one.send(enter("ann", "gym", device_id="door/1")))
