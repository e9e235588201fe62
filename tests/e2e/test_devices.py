"""GET devices: what each device has sent."""

import pytest

import store_choice
from harness import eventually
from samples import ago, ahead, column, enter

pytestmark = pytest.mark.stores(*store_choice.ALL)


def await_tallies(site, expected):
    def agree():
        assert column(site.listing("devices"), "device_id", "accepted", "duplicates", "rejected") == expected

    eventually(agree)


def test_each_device_has_its_accepted_duplicate_and_rejected_events(server, site):
    site.change({"devices": {"east": {"name": "East door"}}})
    entry = enter("ann", "gym", ago(minutes=1), device_id="east")
    site.post("events", [
        enter("bob", "gym", device_id="west"), entry, entry, entry, enter("cat", "gym"),
        enter("dan", "gym", ahead(hours=1), device_id="west"),
    ])
    await_tallies(site, [("east", 1, 2, 0), ("west", 1, 0, 1)])
    assert column(site.listing("devices"), "name") == ["East door", None]
    assert server.site().listing("devices") == []


def test_pages_list_each_device_once_in_the_order_of_their_ids_bytes(site):
    ids = sorted(["a", "B", "b", "_c", "10", "9", "门", "a:b", "a b", "{x}"])
    site.send([enter("ann", "gym", device_id=device_id) for device_id in reversed(ids)])
    await_tallies(site, [(device_id, 1, 0, 0) for device_id in ids])
    assert len(site.get("devices", limit=3)["devices"]) == 3
    assert column(site.listing("devices", limit=3), "device_id") == ids


def test_a_clean_stop_keeps_the_latest_tallies_and_they_go_on_from_there(server, site):
    site.send(enter("ann", "gym", device_id="east"))
    server.restart()
    site.send(enter("bob", "gym", device_id="east"))
    await_tallies(site, [("east", 2, 0, 0)])


def test_a_site_made_again_starts_its_tallies_afresh(server, site):
    site.send(enter("ann", "gym", device_id="east"))
    site.request("DELETE")
    server.new_site(site_id=site.id).send(enter("ann", "gym", device_id="west"))
    await_tallies(site, [("west", 1, 0, 0)])
