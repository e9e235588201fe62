"""The events that each built-in profile makes of its device's payloads."""

import json
import re

import pytest

from brokers import encoded
from payloads import axis, hikvision, milesight, milesight_report, multipart, punches, things_network, xovis

TIME = "2024-03-14T08:15:00Z"
MILLISECONDS = 1_710_404_100_000
LOCAL = "2024-03-14T16:15:00+08:00"
CAMERA = "44:19:b6:01"
ALARM = ("application/xml", hikvision(LOCAL, "timeRange", 6, 2))
PICTURE = ("image/jpeg", "<not xml\r\n--edgeless\r\n")
REGION = {"region_data": {"region_count_data": [{"region": 1, "total": {"current_total": 4}}]}}


def crossings(device_id, came, went):
    return {"device_id": device_id, "in": came, "out": went}


def totals(device_id, came, went, **more):
    return {"device_id": device_id, "in_total": came, "out_total": went} | more


def count(device_id, people, **more):
    return {"device_id": device_id, "count": people} | more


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
    "hikvision: a heartbeat": ("hikvision", hikvision(LOCAL, "realTime", 1, 1, kind="videoloss"), []),
    "hikvision: older firmware names no method": (
        "hikvision", hikvision(LOCAL, None, 6, 2, kind="counting", since="2024-03-14T16:00:00+08:00"),
        [crossings(CAMERA, 6, 2)],
    ),
    "hikvision: an offset of one digit": (
        "hikvision", hikvision("2024-03-14T04:45:00-3:30", "realTime", 70, 52), [totals(CAMERA, 70, 52)],
    ),
    "hikvision: a region": (
        "hikvision", hikvision(LOCAL, "realTime", 70, 52, region=2), [totals(f"{CAMERA}/2", 70, 52)],
    ),
    "hikvision: a recorder's channel": (
        "hikvision", hikvision(LOCAL, "timeRange", 6, 2, region=1, channel=3),
        [crossings(f"{CAMERA}-3/1", 6, 2)],
    ),
    "hikvision: no MAC address": (
        "hikvision", hikvision(LOCAL, "realTime", 70, 52).replace("macAddress", "ipAddress"),
        [totals(CAMERA, 70, 52)],
    ),
    "hikvision: JSON": (
        "hikvision",
        {"macAddress": CAMERA, "dateTime": LOCAL, "eventType": "PeopleCounting",
         "peopleCounting": {"statisticalMethods": "realTime", "enter": "70", "exit": 52}},
        [totals(CAMERA, 70, 52)],
    ),
    "hikvision: multipart, with pictures": (
        "hikvision", "\r\n" + multipart(PICTURE, ALARM, PICTURE), [crossings(CAMERA, 6, 2)],
    ),
    "hikvision: multipart, with bare line feeds and no end": (
        "hikvision", multipart(ALARM).replace("\r", "").removesuffix("--edge--\n"), [crossings(CAMERA, 6, 2)],
    ),
    "xovis: a zone's balance": ("xovis", xovis(TIME, {3: {"balance": 9}}), [count("XS7/3", 9)]),
    "xovis: several zones do not overwrite each other": (
        "xovis", xovis(TIME, {1: {"balance": 9}, 3: {"balance": 2}}),
        [count("XS7/1", 9, zone_id="XS7/1"), count("XS7/3", 2, zone_id="XS7/3")],
    ),
    "xovis: no sensor info": (
        "xovis", xovis(TIME, {4: {"fw": 6, "bw": 2}}, sender={"package_info": {"agent_id": 1017}}),
        [crossings("1017/4", 6, 2)],
    ),
    "xovis: groups and carts are no people": (
        "xovis",
        xovis(TIME, {n: {"fw": n, "bw": 1} for n in (2, 3, 4)}, {
            2: "XLT_GROUP_LINE_IN_OUT_COUNT", 3: "XLT_SHOPPING_CART_LINE_LATE_COUNT",
            4: "XLT_LINE_LATE_COUNT",
        }),
        [crossings("XS7/4", 4, 1)],
    ),
    "xovis: no logics": ("xovis", xovis(TIME, {}), []),
    "milesight: a VS121's totals, and not its interval": (
        "milesight",
        milesight_report(
            "2024/03/14 08:15:00", in_counted=5, out_counted=4,
            total_data={"in_cumulative_counted": 70, "out_cumulative_counted": 52},
        ),
        [totals("VS9", 70, 52)],
    ),
    "milesight: an interval with no totals": (
        "milesight", milesight_report(TIME, line_periodic_data=[{"line": 2, "total": {"in": 6, "out": 2}}]),
        [crossings("VS9/2", 6, 2)],
    ),
    "milesight: a region": ("milesight", milesight_report(TIME, **REGION), [count("VS9/region-1", 4)]),
    "milesight: a region beside a line": (
        "milesight", milesight(TIME, (70, 52)) | REGION, [totals("VS9/1", 70, 52)],
    ),
    "things-network: a VS132": (
        "things-network", uplink(total_counter_in=70, total_counter_out=52, periodic_counter_in=3),
        [totals("porch", 70, 52, seq=7)],
    ),
    "things-network: each line of a VS133": (
        "things-network",
        uplink(line_1_total_in=70, line_1_total_out=52, line_3_total_in=9, line_3_total_out=1),
        [totals("porch/1", 70, 52, seq=7), totals("porch/3", 9, 1, seq=7)],
    ),
    "things-network: a VS121's count": (
        "things-network", uplink(people_count_all=6, region_count=1), [count("porch", 6, seq=7)],
    ),
    "things-network: a downlink": ("things-network", things_network(TIME, downlink_nack={"f_port": 1}), []),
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


def test_zkteco_punches_with_no_status_alternate(events_of):
    payload = punches(*(("7", f"2024-03-14 {clock}", 255) for clock in ("08:00:00", "08:00:20", "16:00:00")))
    assert [event["direction"] for event in events_of("zkteco", payload)] == ["in", "out"]


@pytest.mark.parametrize("topic, count", [("frigate/porch/person", 3), ("frigate/porch/person", 0)])
def test_frigate_gives_a_cameras_count(events_of, topic, count):
    (event,) = events_of("frigate", str(count), "--topic", topic)
    assert (event["zone_id"], event["device_id"], event["count"]) == ("porch", "frigate/porch", count)


@pytest.mark.parametrize("topic", ["frigate/porch/dog", "frigate/porch/person/active", "frigate/events"])
def test_frigates_other_topics_give_nothing(events_of, topic):
    assert events_of("frigate", "3", "--topic", topic) == []
