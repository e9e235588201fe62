"""Frigate's cameras and zones, and its going offline."""

import pytest

from brokers import publish_mqtt
from harness import eventually
from samples import column, mid_period
from watching import await_counts, await_rejected, await_source, open_alerts


def publish(site, topic, payload):
    return site.request("POST", "ingest/frigate", str(payload), topic=f"frigate/{topic}").status


def see(site, **people):
    for name, count in people.items():
        publish(site, f"{name}/person", count)


@pytest.fixture
def home(server):
    """A site that knows the cameras porch and yard."""
    site = server.new_site(mid_period())
    for camera in ("porch", "yard"):
        assert publish(site, f"{camera}/detect/state", "ON") == 200
    return site


@pytest.mark.parametrize("topics", ["frigate/+/person", "frigate/#"])
def test_a_person_in_a_camera_and_two_of_its_zones_counts_once_until_it_is_offline(mosquitto, fed_by, topics):
    for camera in ("porch", "yard"):
        publish_mqtt(mosquitto.port, f"frigate/{camera}/detect/state", "ON", retain=True)
    site = fed_by(f"{mosquitto.url}/{topics}?profile=frigate")
    await_source(site.server, messages=2)
    for name, count in (("steps", 1), ("porch", 1), ("mat", 1), ("yard", 2)):
        publish_mqtt(mosquitto.port, f"frigate/{name}/person", str(count))
    await_source(site.server, messages=6, rejected=0)
    assert site.counts() == {"porch": 1, "yard": 2}

    publish_mqtt(mosquitto.port, "frigate/available", "offline")
    await_counts(site)
    eventually(lambda: open_alerts(site) == {("device_offline", "frigate")})
    publish_mqtt(mosquitto.port, "frigate/available", "online")
    eventually(lambda: open_alerts(site) == set())


@pytest.mark.stores("embedded", "shared")
def test_the_cameras_and_their_counts_are_remembered_across_a_restart(home):
    see(home, porch=1)
    home.server.restart()
    see(home, steps=1, yard=2)
    assert home.counts() == {"porch": 1, "yard": 2}
    home.server.restart()
    publish(home, "available", "offline")
    assert home.counts() == {}
    assert column(home.listing("devices"), "device_id") == ["frigate/porch", "frigate/yard"]


def test_offline_ends_only_the_counts_of_that_frigate(home):
    home.post("ingest/frigate", "4", topic="barn/stable/person")
    see(home, porch=1)
    publish(home, "available", "offline")
    assert home.counts() == {"stable": 4}


def test_a_zone_below_its_camera_has_a_count_and_adds_nothing(home):
    home.change({"zones": {"porch": {}, "steps": {"parent_id": "porch"}}})
    see(home, porch=2, steps=1)
    assert home.counts() == {"porch": 2, "steps": 1} and home.get("occupancy")["count"] == 2


def test_a_zone_among_the_devices_counts_in_place_of_the_cameras_that_are_not(home):
    home.change({"devices": {"frigate/steps": {"zone_id": "entrance"}, "frigate/yard": {"name": "Yard"}}})
    see(home, porch=3, steps=1, mat=1, yard=2)
    assert home.counts() == {"entrance": 1, "yard": 2}


def test_a_declared_zone_beside_its_camera_is_listed(home):
    home.change({"zones": {"steps": {}}})
    see(home, porch=1, steps=1)
    assert home.counts() == {"porch": 1}
    assert "parent" in await_rejected(home, 1)[0]["message"]


def test_while_no_camera_is_known_a_second_name_waits_for_the_settings(server):
    site = server.new_site(mid_period())
    see(site, porch=1, yard=2)
    assert site.counts() == {"porch": 1}
    assert column(await_rejected(site, 1), "code") == ["unknown_payload"]
    site.change({"devices": {"frigate/yard": {"name": "Yard"}}})
    site.post("rejected/replay")
    await_counts(site, porch=1, yard=2)


def test_a_zone_that_counted_before_its_camera_was_known_returns_to_0(server):
    site = server.new_site(mid_period())
    see(site, steps=1)
    publish(site, "porch/detect/state", "ON")
    see(site, steps=0, porch=2)
    see(site, steps=2)
    assert site.counts() == {"porch": 2}
