"""The events that each built-in profile makes of its device's payloads."""

import json
import re

import pytest

from brokers import encoded
from payloads import axis, hikvision, milesight, punches, things_network, xovis

TIME = "2024-03-14T08:15:00Z"
MILLISECONDS = 1_710_404_100_000
LOCAL = "2024-03-14T16:15:00+08:00"
CAMERA = "44:19:b6:01"


def crossings(device_id, came, went):
    return {"device_id": device_id, "in": came, "out": went}


def totals(device_id, came, went, **more):
    return {"device_id": device_id, "in_total": came, "out_total": went} | more


def uplink(**decoded):
    return things_network(TIME, uplink_message={"f_cnt": 7, "decoded_payload": decoded})


def with_prefixes(xml):
    return re.sub(r"<(/?)(?=\w)", r"<\1h:", xml).replace("xmlns=", "xmlns:h=")


CASES = {
    "axis: adults are part of the count": ("axis", axis(TIME, in_=6, out=2), [crossings("ACCC8E01", 6, 2)]),
    "axis: one direction alone": ("axis", axis(TIME, out=2), [crossings("ACCC8E01", 0, 2)]),
    "axis: no measurements": ("axis", {"sensor": {"serial": "A"}, "data": {"measurements": []}}, []),
    "xovis: epoch milliseconds": (
        "xovis", xovis(MILLISECONDS, {4: {"fw": 6, "bw": 2}}), [crossings("XS7/4", 6, 2)],
    ),
    "xovis: RFC 3339, in an array": (
        "xovis", [xovis(LOCAL, {4: {"fw": 6, "bw": 2}}), xovis(TIME, {5: {"bw": 1, "fw": 3}})],
        [crossings("XS7/4", 6, 2), crossings("XS7/5", 3, 1)],
    ),
    "xovis: a logic of another kind": (
        "xovis", xovis(TIME, {1: {"balance": 9}, 4: {"fw": 1, "bw": 1}}), [crossings("XS7/4", 1, 1)],
    ),
    "xovis: status": ("xovis", {"status_data": {"sensor_info": {"serial_number": "XS7"}}}, []),
    "xovis: a connection test": ("xovis", {"connection_test": {}}, []),
    "milesight: each line, and only its totals": (
        "milesight", milesight("2024-03-14 08:15:00", (70, 52), (9, 0)),
        [totals("VS9/1", 70, 52), totals("VS9/2", 9, 0)],
    ),
    "milesight: without the level total": (
        "milesight", milesight(LOCAL, (70, 52), nested=False), [totals("VS9/1", 70, 52)],
    ),
    "things-network: totals": (
        "things-network", uplink(total_in=70, total_out=52), [totals("porch", 70, 52, seq=7)],
    ),
    "things-network: fields that are 0 are missing": (
        "things-network", things_network(TIME, uplink_message={"decoded_payload": {"total_in": 3}}),
        [totals("porch", 3, 0)],
    ),
    "things-network: nanoseconds": (
        "things-network", uplink(total_in=1, total_out=1) | {"received_at": "2024-03-14T08:15:00.250000789Z"},
        [totals("porch", 1, 1, seq=7, timestamp="2024-03-14T08:15:00.25Z")],
    ),
    "things-network: a paxcounter": (
        "things-network", uplink(pax=17, wifi=12), [{"device_id": "porch", "count": 17, "seq": 7}],
    ),
    "things-network: a join": ("things-network", things_network(TIME, join_accept={}), []),
    "things-network: a battery's level": ("things-network", uplink(battery=88), []),
    "hikvision: realTime is totals": (
        "hikvision", hikvision(LOCAL, "realTime", 70, 52), [totals(CAMERA, 70, 52)],
    ),
    "hikvision: timeRange is crossings": (
        "hikvision", hikvision(LOCAL, "timeRange", 6, 2, "urn:psialliance-org"), [crossings(CAMERA, 6, 2)],
    ),
    "hikvision: a namespace by prefix": (
        "hikvision", with_prefixes(hikvision(LOCAL, "realTime", 70, 52)), [totals(CAMERA, 70, 52)],
    ),
    "hikvision: another event": ("hikvision", hikvision(LOCAL, "realTime", 1, 1, kind="videoloss"), []),
}


@pytest.fixture
def events_of(headcount):
    """events_of(profile, payload, *flags), none of which may be rejected, without their zeros."""

    def run(profile, payload, *flags):
        result = headcount("profile", "test", profile, "-", *flags, stdin=encoded(payload).decode())
        assert result.returncode == 0, result.stderr
        return [plain(json.loads(line)) for line in result.stdout.splitlines()]

    return run


def plain(event):
    event = {name: value for name, value in event.items() if value != 0 or name not in ("in", "out", "seq")}
    if "timestamp" in event:
        event["timestamp"] = re.sub(r"(\.\d*?)0+Z", r"\1Z", event["timestamp"])
    return event


@pytest.mark.parametrize("profile, payload, expected", CASES.values(), ids=CASES)
def test_a_payload_gives_its_events(events_of, profile, payload, expected):
    usual = {"zone_id": "main", "timestamp": TIME}
    assert events_of(profile, payload) == [plain(usual | event) for event in expected]


def test_zkteco_statuses_are_directions_at_local_times(events_of):
    payload = punches(*((f"00{status}", "2024-03-14 16:15:00", status) for status in range(6)))
    flags = ["--query", "SN=Z9", "--query", "table=ATTLOG", "--timezone", "Asia/Shanghai"]
    assert events_of("zkteco", payload, *flags) == [
        {"zone_id": "main", "timestamp": LOCAL, "device_id": "Z9", "person_id": f"00{n}", "direction": way}
        for n, way in enumerate(["in", "out", "out", "in", "in", "out"])
    ]


@pytest.mark.parametrize("topic, count", [("frigate/porch/person", 3), ("frigate/porch/person", 0)])
def test_frigate_gives_a_cameras_count(events_of, topic, count):
    (event,) = events_of("frigate", str(count), "--topic", topic)
    assert (event["zone_id"], event["device_id"], event["count"]) == ("porch", "frigate/porch", count)


@pytest.mark.parametrize("topic", ["frigate/porch/dog", "frigate/porch/person/active", "frigate/available"])
def test_frigates_other_topics_give_nothing(events_of, topic):
    assert events_of("frigate", "3", "--topic", topic) == []
