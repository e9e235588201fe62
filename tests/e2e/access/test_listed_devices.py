"""Devices that send no key, and are let in by their address."""

import pytest

from launching import WAYS

HEARTBEAT = "<Alert><macAddress>0a:0b</macAddress><eventType>heartBeat</eventType></Alert>"


def status(server, route="default/ingest/hikvision", method="POST", **headers):
    body = HEARTBEAT if method == "POST" else None
    return server.with_key(None).request(method, f"/v1/sites/{route}", body, headers).status


@pytest.mark.parametrize("way", WAYS)
def test_a_listed_address_needs_no_key(bare, way):
    bare.add_key("admin", "admin")
    bare.give(way, listen=bare.place, device=["axis@127.0.0.1", "hikvision@127.0.0.1"]).start()
    assert status(bare) == 200
    assert status(bare, Authorization='Digest username="camera"') == 200


def test_it_may_send_only_its_own_profile_to_its_own_site(locked):
    server = locked("--device", "hikvision@127.0.0.1/shop")
    server.new_site({}, "shop")
    assert status(server, "shop/ingest/hikvision") == 200
    for route in ("default/ingest/hikvision", "shop/ingest/axis", "shop/events", "shop/rejected/replay"):
        assert status(server, route) == 401
    assert status(server, "shop/occupancy", "GET") == 401
    assert status(server, "shop/ingest/hikvision", Origin="http://elsewhere.example") == 403
    assert server.request("GET", "/iclock/getrequest?SN=Z1").status == 404


@pytest.mark.parametrize("flags, expected", [([], 401), (["--trusted-proxy", "127.0.0.1"], 200)])
def test_only_a_trusted_proxy_can_speak_for_a_listed_address(locked, flags, expected):
    server = locked("--device", "hikvision@192.0.2.7", *flags)
    assert status(server) == 401
    assert status(server, **{"X-Forwarded-For": "192.0.2.7"}) == expected


def test_a_reader_that_is_listed_by_its_serial_cannot_send_as_another(locked):
    assert status(locked("--zkteco", "Z1@127.0.0.1"), "default/ingest/zkteco?SN=Z2") == 401


def test_the_profile_zkteco_lists_every_reader_at_an_address(locked):
    server = locked("--device", "zkteco@127.0.0.1").with_key(None)
    assert server.request("GET", "/iclock/getrequest?SN=any").body == "OK"


@pytest.mark.parametrize("device", ["hikvision", "axis@camera.example", "@127.0.0.1", "nonesuch@127.0.0.1"])
def test_a_device_without_a_profile_and_an_address_stops_the_start(headcount, device):
    result = headcount("serve", "--listen", "127.0.0.1:0", "--device", device)
    assert result.returncode == 2 and "--device" in result.stderr
