"""headcount profile, and profiles that a user writes."""

import json

import pytest

from payloads import axis
from samples import assert_holds, column

BUILT_IN = ["axis", "emqx", "frigate", "hikvision", "milesight", "mqtt-status", "things-network", "xovis",
            "zkteco"]

GATES = """
format = "json"

[[read]]
each = "gates.swipes"
where.result = ["granted", "manual"]
unless.badge = "test"
map.card_id = "badge"
map.timestamp = "{day} {time}"
map.direction = "way"
map.device_id = "{$query.building}-{gate}"
split.place = "room {zone_id}"
in = "E"
out = "X"
"""


def swipes(*rows):
    return json.dumps({"day": "2024-03-14", "gates": [{"gate": 2, "place": "room lab", "swipes": [
        dict(zip(("badge", "time", "way", "result"), row)) for row in rows
    ]}]})


@pytest.fixture
def try_out(headcount, tmp_path):
    """try_out(toml, payload, *flags) gives the result of `profile test`, and its events."""

    def run(toml, payload, *flags):
        (tmp_path / "own.toml").write_text(toml)
        (tmp_path / "payload").write_text(payload)
        result = headcount("profile", "test", "own.toml", "payload", *flags)
        return result, [json.loads(line) for line in result.stdout.splitlines()]

    return run


def test_a_profile_walks_filters_and_maps_as_the_reading_flags_of_files_do(try_out):
    payload = swipes(
        ("007", "08:00", "E", "Granted"), ("008", "08:01", "E", "denied"), ("TEST", "08:02", "E", "granted"),
        ("007", "09:00", "X", "manual"),
    )
    result, events = try_out(GATES, payload, "--query", "building=north")
    assert result.returncode == 0, result.stderr
    assert column(events, "card_id", "direction", "timestamp", "zone_id", "device_id") == [
        ("007", "in", "2024-03-14T08:00:00Z", "lab", "north-2"),
        ("007", "out", "2024-03-14T09:00:00Z", "lab", "north-2"),
    ]


def test_a_bad_record_is_named_beside_the_good_ones_and_exits_1(try_out):
    payload = swipes(("007", "08:00", "sideways", "granted"), ("008", "08:01", "E", "granted"))
    result, events = try_out(GATES, payload, "--query", "building=north")
    assert result.returncode == 1 and "sideways" in result.stderr
    assert column(events, "card_id") == ["008"]


def test_a_payload_of_another_format_exits_1(try_out):
    result, events = try_out(GATES, "<xml/>")
    assert (result.returncode, events) == (1, []) and "JSON" in result.stderr


def test_xml_attributes_defaults_and_constants_are_fields(try_out):
    toml = """format = "xml"
    [[read]]
    each = "door"
    map = { device_id = "@id", in = "came", out = "went" }
    default.out = 1
    set.zone_id = "hall"
    """
    _, events = try_out(toml, '<r><door id="a"><came>2</came></door><door id="b"><went>5</went></door></r>')
    assert column(events, "device_id", "zone_id", "out") == [("a", "hall", 1), ("b", "hall", 5)]
    assert events[0]["in"] == 2


def test_text_has_columns_and_a_topic_has_levels(try_out):
    toml = """format = "text"
    separator = ";"
    columns = ["unused", "people"]
    [[read]]
    map = { zone_id = "$topic.2", count = "people" }
    """
    _, events = try_out(toml, "a;4\r\n\r\nb;5\r\n", "--topic", "rooms/lab/count")
    assert column(events, "zone_id", "count") == [("lab", 4), ("lab", 5)]


def test_settings_give_the_time_zone_and_a_devices_zone(headcount, tmp_path):
    (tmp_path / "site.toml").write_text('timezone = "Asia/Tokyo"\n[devices.A]\nzone_id = "shop"')
    payload = json.dumps(axis("2024-03-14T08:15:00Z", "A", in_=1))
    result = headcount("profile", "test", "axis", "-", "--settings", "site.toml", stdin=payload)
    assert_holds(json.loads(result.stdout), zone_id="shop", timestamp="2024-03-14T17:15:00+09:00")


@pytest.mark.parametrize("toml, cause", [
    ("", "[[read]]"),
    ("format = ", "line 1"),
    ('format = "yaml"', "format"),
    ('[[read]]\nmapp.count = "n"', "mapp"),
    ('[[read]]\nmap.cuont = "n"', "cuont"),
    ('[[read]]\nmap."count=x" = "n"', "count=x is no field"),
    ('[[read]]\nmap.count = "a[b"', "a[b"),
    ('[[read]]\nmap.count = "$header.x"', "$header.x"),
    ('[[read]]\nmap.count = "n"\nwhere.a.b = 1', "quotes"),
])
def test_a_bad_profile_exits_2_and_names_its_fault(try_out, toml, cause):
    result, _ = try_out(toml, "{}")
    assert result.returncode == 2 and cause in result.stderr


@pytest.mark.parametrize("arguments", ["test nonesuch -", "test axis nonesuch", "show nonesuch"])
def test_a_missing_profile_or_file_exits_2(headcount, arguments):
    result = headcount("profile", *arguments.split())
    assert result.returncode == 2 and "nonesuch" in result.stderr


def test_a_built_in_profile_is_an_ordinary_file_that_a_copy_can_replace(headcount, profiles):
    assert headcount("profile", "list").stdout.split() == BUILT_IN
    text = headcount("profile", "show", "axis").stdout
    (profiles / "axis.toml").write_text(text.replace("].count", "].adults"))
    (profiles / "gates.toml").write_text(GATES)
    assert headcount("profile", "list", "--profiles", profiles).stdout.split() == sorted([*BUILT_IN, "gates"])
    payload = json.dumps(axis("2024-03-14T08:15:00Z", in_=6))
    result = headcount("profile", "test", "axis", "-", "--profiles", profiles, stdin=payload)
    assert json.loads(result.stdout)["in"] == 3
