"""Payloads that a profile does not know."""

import pytest

from brokers import encoded, only
from harness import eventually
from payloads import axis, hikvision, milesight_report, multipart, things_network, xovis
from samples import ago, assert_holds, column, mid_period
from watching import await_counts, await_device, await_rejected, open_alerts

TIME = "2024-03-14T08:15:00Z"
LIVE = {"live_data": {"sensor_info": {"serial_number": "XS7"}, "frames": [{"time": 1, "events": []}]}}


def uplink(**message):
    return things_network(TIME, uplink_message=message)


UNKNOWN = {
    "axis: another document": ("axis", {"sensor": {"serial": "A"}, "occupancy": 5}, "no [[read]]"),
    "axis: another measurement": ("axis", axis(TIME, left=4), "direction"),
    "xovis: live data": ("xovis", LIVE, "logics push"),
    "xovis: another logic": ("xovis", xovis(TIME, {1: {"fw": 1}}, {1: "XLT_DOG_COUNT"}), "XS7/1"),
    "xovis: an empty object": ("xovis", {}, "no [[read]]"),
    "milesight: a trigger": (
        "milesight", milesight_report(TIME, line_trigger_data=[{"line": 1, "in": 1, "out": 0}]), "periodic",
    ),
    "milesight: another section": ("milesight", milesight_report(TIME, flow_data={"A-B": 3}), "VS9"),
    "things-network: a count beside a battery": (
        "things-network", uplink(decoded_payload={"battery": 90, "left_to_right": 3}), "totals",
    ),
    "things-network: no formatter": ("things-network", uplink(frm_payload="AQI="), "formatter"),
    "hikvision: another alarm": ("hikvision", hikvision(TIME, None, 1, 1, kind="linedetection"), "no count"),
    "hikvision: another method": ("hikvision", hikvision(TIME, "perShift", 1, 1), "44:19:b6:01"),
    "frigate: no topic": ("frigate", "3", "no [[read]]"),
}

OWN = """
[[read]]
each = "swipes"
where.result = "granted"
map = { person_id = "who", direction = "way", device_id = "gate" }

[[read]]
needs = "uptime"
map.device_id = "gate"

[[read]]
map.device_id = "gate"
"""


@pytest.mark.parametrize("profile, payload, naming", UNKNOWN.values(), ids=UNKNOWN)
def test_it_is_listed_and_alerted_on_and_is_no_contact(site, headcount, profile, payload, naming):
    reply = site.request("POST", f"ingest/{profile}", payload)
    assert reply.status == 422 and column(reply.body["rejected"], "code") == ["unknown_payload"]
    (row,) = await_rejected(site, 1)
    assert row["replayable"] and naming in row["message"]
    assert open_alerts(site) == {("unknown_payload", f"ingest/{profile}")}
    site.post("ingest/xovis", {"status_data": {"sensor_info": {"serial_number": "witness"}}})
    await_device(site, "witness")
    assert column(site.listing("devices"), "device_id") == ["witness"]

    result = headcount("profile", "test", profile, "-", stdin=encoded(payload).decode())
    assert result.returncode != 0 and result.stdout == "" and naming in result.stderr


@pytest.fixture
def own(make_server, profiles):
    (profiles / "own.toml").write_text(OWN)
    return make_server("--profiles", profiles).new_site(mid_period())


@pytest.mark.parametrize(
    "payload, known",
    [
        ({"swipes": [{"who": "ann", "way": "in", "result": "denied"}]}, True),
        ({"swipes": []}, True),
        ({"uptime": 5}, True),
        ({"swipes": [{"who": "ann", "way": "in", "outcome": "granted"}]}, False),
        ({"swipes": [{"user": "ann", "result": "granted"}]}, False),
        ({"passes": [{"who": "ann"}]}, False),
    ],
)
def test_a_users_profile_passes_over_only_what_it_describes(own, payload, known):
    reply = own.request("POST", "ingest/own", {"gate": "east"} | payload)
    assert column(reply.body["rejected"], "code") == ([] if known else ["unknown_payload"])
    assert len(open_alerts(own)) == (0 if known else 1)


def test_a_replay_reads_only_the_unknown_documents_and_ends_the_alert(own, profiles):
    swipe = {"who": "ann", "way": "in", "result": "granted"}
    reply = own.post("ingest/own", [{"swipes": [swipe]}, {"doors": [{"n": 2}, {"n": 3}]}])
    assert reply["accepted"] == 1 and len(reply["rejected"]) == 1
    assert_holds(own.post("rejected/replay"), accepted=0, rejected=1)
    assert open_alerts(own) == {("unknown_payload", "ingest/own")}

    (profiles / "own.toml").write_text(OWN + '[[read]]\neach = "doors"\nmap.in = "n"\nset.zone_id = "gym"')
    assert_holds(own.post("rejected/replay"), accepted=2, duplicates=0, rejected=0)
    await_counts(own, main=1, gym=5)
    assert open_alerts(own) == set()


def test_the_known_logics_of_a_push_count_and_are_not_replayed_with_the_others(own, profiles, headcount):
    own.post("ingest/xovis", xovis(ago(minutes=1), {1: {"fw": 3}, 2: {"fw": 4}}, {2: "XLT_NEW"}))
    await_counts(own, main=3)
    shown = headcount("profile", "show", "xovis").stdout
    (profiles / "xovis.toml").write_text(shown.replace("XLT_CUSTOM", "XLT_NEW"))
    assert_holds(own.post("rejected/replay"), accepted=1, duplicates=0, rejected=0)
    await_counts(own, main=7)


def test_an_unknown_part_of_a_multipart_push_is_kept_without_the_pictures(own, profiles):
    known = hikvision(ago(minutes=1).isoformat(), "timeRange", 3, 0)
    body = multipart(("text/xml", known), ("text/xml", "<A><seen>2</seen></A>"), ("image/jpeg", "a face"))
    assert own.post("ingest/hikvision", body)["accepted"] == 1
    (row,) = await_rejected(own, 1)
    assert "seen" in row["payload"] and "face" not in row["payload"] and "enter" not in row["payload"]
    (profiles / "seen.toml").write_text('format = "xml"\n[[read]]\nmap.in = "seen"')
    own.post("rejected/replay", profile="seen")
    await_counts(own, main=5)


@pytest.mark.parametrize("body", ["--edge", multipart(("image/jpeg", "x")), "<Alert><enter>"])
def test_a_payload_with_nothing_to_parse_raises_the_alert_too(site, body):
    assert column(site.request("POST", "ingest/hikvision", body).body["rejected"], "code") == ["not_xml"]
    assert open_alerts(site) == {("unknown_payload", "ingest/hikvision")}


@only("stream")
@pytest.mark.stores("embedded", "shared")
@pytest.mark.parametrize("options", [{"profile": "xovis"}, {}], ids=["by a profile", "with no profile"])
def test_a_brokers_unknown_message_is_listed_and_alerted_on(queue, fed_by, options):
    queue.publish(LIVE)
    site = fed_by(queue.url(name="sensors", **options))
    assert column(await_rejected(site, 1), "source", "replayable") == [("sensors", True)]
    eventually(lambda: open_alerts(site) == {("unknown_payload", "sensors")})
