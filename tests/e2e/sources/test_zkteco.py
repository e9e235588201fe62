"""The routes that ZKTeco's readers call."""

import pytest

from harness import eventually
from payloads import punches
from samples import ago, column, mid_period
from watching import await_device, await_rejected

UPLOAD = "/iclock/cdata?SN={}&table=ATTLOG&Stamp=9999"


def local(minutes):
    return ago(minutes=minutes).strftime("%Y-%m-%d %H:%M:%S")


def statuses(server, serial):
    return {
        server.request("GET", f"/iclock/cdata?SN={serial}&options=all").status,
        server.request("GET", f"/iclock/getrequest?SN={serial}").status,
        server.request("POST", UPLOAD.format(serial), punches(("7", local(1), 0))).status,
    }


@pytest.fixture
def school(make_server):
    server = make_server("--zkteco", "Z1@127.0.0.1/school", "--zkteco", "Z2@127.0.0.2/school")
    return server.new_site(mid_period(devices={"Z1": {"zone_id": "office"}}), "school")


def test_the_routes_are_off_by_default(server):
    assert statuses(server, "Z1") == {404}


@pytest.mark.parametrize("serial", ["Z2", "Z3", ""])
def test_only_a_listed_serial_from_its_own_address_is_served(school, serial):
    assert statuses(school.server, serial) == {403}
    assert school.get("status")["events"] == 0


def test_a_reader_shakes_hands_and_polls_and_that_is_contact(school):
    handshake = school.server.request("GET", "/iclock/cdata?SN=Z1&options=all&pushver=2.4.1")
    assert handshake.status == 200 and handshake.body.startswith("GET OPTION FROM: Z1")
    assert school.server.request("GET", "/iclock/getrequest?SN=Z1").body == "OK"
    eventually(lambda: await_device(school, "Z1")["last_contact"] is not None)


def test_punches_are_passes_of_the_readers_site_and_count_once(school):
    payload = punches(("7", local(3), 0), ("8", local(2), 4), ("7", local(1), 1))
    for _ in range(2):
        assert school.server.request("POST", UPLOAD.format("Z1"), payload).body == "OK: 3"
    assert school.people() == {"8": "office"}
    await_device(school, "Z1", accepted=3, duplicates=3)
    assert school.server.site().counts() == {}


def test_a_bad_punch_is_listed_and_acknowledged_so_that_the_reader_moves_on(school):
    reply = school.server.request("POST", UPLOAD.format("Z1"), punches(("7", local(1), 255)))
    assert (reply.status, reply.body) == (200, "OK: 1")
    assert column(await_rejected(school, 1), "code") == ["bad_direction"]


def test_a_readers_other_tables_are_acknowledged_and_ignored(school):
    reply = school.server.request("POST", "/iclock/cdata?SN=Z1&table=OPERLOG", f"OPLOG 4\t{local(1)}\t0\n")
    assert reply.status == 200 and reply.body.startswith("OK")
    assert school.listing("events") == school.listing("rejected") == []


@pytest.mark.parametrize("reader", ["Z1", "Z1@", "@127.0.0.1", "Z1@not an address"])
def test_a_reader_without_a_serial_and_an_address_stops_the_start(headcount, reader):
    result = headcount("serve", "--listen", "127.0.0.1:0", "--zkteco", reader)
    assert result.returncode == 2 and "zkteco" in result.stderr
