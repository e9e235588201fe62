"""POST events: what is accepted, what is a duplicate, and what a bad event costs."""

import concurrent.futures
import json

import pytest

from samples import ago, ahead, assert_holds, assert_problem, at, column, enter, event, leave

pytestmark = pytest.mark.stores("embedded", "shared")

NDJSON = {"Content-Type": "application/x-ndjson"}


def test_a_single_event_is_answered_with_its_zones_count(site):
    site.send([enter("ann", "lab"), enter("bob", "gym")])
    reply = site.send(enter("cat", "floor"))
    assert_holds(reply, accepted=1, duplicates=0, count=2, version=site.get("occupancy")["version"])


def test_events_without_a_time_keep_the_order_of_their_array(site):
    site.send([leave("ann", "lab"), enter("ann", "lab"), enter("bob", "lab"), leave("bob", "lab")])
    assert site.people() == {"ann": "lab"}


def test_an_empty_array_stores_nothing(site):
    version = site.get("occupancy")["version"]
    assert_holds(site.send([]), accepted=0, version=version)


@pytest.mark.parametrize("bad, code, naming", [
    (enter("x", "lab", timestmap=at("08:00")), "unknown_field", "timestmap"),
    ({"person_id": "x", "direction": "in"}, "missing_field", "zone_id"),
    (event("lab", person_id="x"), "missing_field", "direction"),
    (event("lab", in_total=5), "missing_field", "device_id"),
    (event("lab", person_id="x", direction="up"), "bad_value", "direction"),
    (enter("x", "lab", count=3), "mixed_kinds", "count"),
    (enter("x", "lab", card_id="7"), "mixed_kinds", "card_id"),
    (enter(" ", "lab"), "bad_value", "person_id"),
    (enter("a\0b", "lab"), "bad_value", "NUL"),
    (enter("é" * 128 + "x", "lab"), "too_long", "256"),
    (enter("x", "lab", "2024-02-30"), "bad_time", "timestamp"),
    (enter("x", "lab", "8000-01-01"), "ahead_of_clock", "5 minutes"),
    (enter("x", "lab", at("08:00"), expires_at=at("08:00")), "bad_value", "expires_at"),
    (enter("x", "lab", "2022-01-01", expires_at="2023-02-06"), "bad_value", "400 days"),
    (event("lab", count=-1), "bad_value", "count"),
    (event("lab", out=1.5), "bad_value", "out"),
    (event("lab", present=list(range(100_001))), "too_long", "100000"),
    ("ann", "not_an_object", "object"),
], ids=lambda value: value if isinstance(value, str) else "")
def test_a_bad_event_costs_only_itself(site, bad, code, naming):
    reply = site.post("events", [enter("ann", "lab"), bad, enter("bob", "lab")])
    assert column(reply["rejected"], "index", "code") == [(1, code)]
    assert naming in reply["rejected"][0]["message"]
    assert site.people() == {"ann": "lab", "bob": "lab"}


def test_the_status_is_422_only_when_every_event_is_rejected(site):
    entry = enter("ann", "lab", ago(minutes=1))
    site.send(entry)
    assert site.request("POST", "events", [{}, {}]).status == 422
    assert site.request("POST", "events", [{}, entry]).status == 200


def test_a_bad_line_of_ndjson_is_one_rejected_event(site):
    ann, bob = (json.dumps(enter(name, "lab")).encode() for name in ("ann", "bob"))
    lines = [ann, b'{"zone_id": ', b"", b'"\xff"', b"[" * 1000, bob]
    reply = site.request("POST", "events", b"\r\n".join(lines), NDJSON)
    assert column(reply.body["rejected"], "index", "code") == [(n, "not_json") for n in (1, 2, 3)]
    assert site.people() == {"ann": "lab", "bob": "lab"}


@pytest.mark.parametrize("body, naming", [
    ("", "not JSON"),
    (json.dumps([enter("ann", "lab")] * 2)[:-5], "not JSON"),
    (f"{json.dumps(enter('ann', 'lab'))}\n" * 2, "application/x-ndjson"),
    ("[" * 100_000, "32"),
], ids=["empty", "cut short", "unlabelled ndjson", "too deep"])
def test_a_body_that_is_not_json_stores_nothing(site, body, naming):
    assert_problem(site.request("POST", "events", body), 400, naming)
    assert site.listing("events") == []


def test_a_request_holds_a_bounded_number_of_events(site):
    assert_problem(site.request("POST", "events", [0] * 500_001), 413, "500000")
    assert_problem(site.request("POST", "events", "0\n" * 500_001, NDJSON), 413, "500000")


def test_a_zone_too_many_is_rejected_and_the_others_still_count(server):
    site = server.new_site({"zones": {f"z{n}": {} for n in range(99_999)}})
    reply = site.post("events", [enter("ann", "last"), enter("bob", "extra"), enter("cat", "z0")])
    assert column(reply["rejected"], "index", "code") == [(1, "too_many_zones")]
    server.restart(crash=True)
    assert site.request("POST", "events", enter("bob", "extra")).status == 422
    assert site.counts() == {"last": 1, "z0": 1}


def test_ids_are_trimmed_and_normalised_and_otherwise_compared_exactly(site):
    ids = ["Zo\u00eb", " Zoe\u0308\t", "\u3000Zo\u00eb", "zo\u00eb", 7, "7", "07", "x" * 256]
    site.send([enter(person_id, " gym ") for person_id in ids])
    assert site.people() == dict.fromkeys(["Zo\u00eb", "zo\u00eb", "7", "07", "x" * 256], "gym")
    assert site.people(person_id="Zoe\u0308 ") == {"Zo\u00eb": "gym"}


def test_every_spelling_of_one_time_is_the_same_event(server):
    site = server.new_site({"timezone": "Asia/Shanghai"})
    times = ["2024-03-14", "2024-03-14 00:00", "2024-03-13T16:00:00Z", "2024-03-13T11:00:00.0-05:00",
             1710345600, 1710345600000]
    assert_holds(site.send([enter("ann", "lab", time) for time in times]), accepted=1, duplicates=5)
    assert column(site.listing("events"), "timestamp") == ["2024-03-14T00:00:00+08:00"]


def test_a_time_that_a_clock_change_skips_or_repeats_takes_the_offset_before_it(server):
    site = server.new_site({"timezone": "Europe/Berlin"})
    site.send([enter("ann", "lab", "2024-03-31 02:30"), enter("ann", "lab", "2024-10-27 02:30")])
    times = column(site.listing("events"), "timestamp")
    assert times == ["2024-03-31T03:30:00+02:00", "2024-10-27T02:30:00+02:00"]


def test_an_event_slightly_ahead_counts_live_at_once_but_not_yet_in_history(site):
    events = [enter("ann", "gym", ahead(minutes=4)), enter("bob", "gym", ahead(minutes=9))]
    reply = site.post("events", events)
    assert column(reply["rejected"], "index", "code") == [(1, "ahead_of_clock")]
    assert site.counts() == {"gym": 1}
    assert site.figures()["entries"] == 0


@pytest.mark.parametrize("crash", [False, True])
def test_duplicates_are_known_after_a_restart(server, site, crash):
    events = [event("gym", ago(minutes=1), **{"in": 1}), event("gym", event_id="e1", **{"in": 1}),
              enter("ann", "lab", at("08:00"))]
    assert_holds(site.send(events * 2), accepted=3, duplicates=3)
    server.restart(crash)
    assert_holds(site.send([each | {"trace_id": "retry"} for each in events]), accepted=0, duplicates=3)
    assert site.counts() == {"gym": 2}


def test_duplicates_are_known_in_a_busy_minute(server, site):
    times = (at(f"08:00:{number % 60:02}.{number % 997:03}") for number in range(6000))
    events = [enter(f"p{number}", "lab", time) for number, time in enumerate(times)]
    assert_holds(site.send(events[:5000] + events[:5000:7]), accepted=5000, duplicates=715)
    assert_holds(site.send(events[::-1]), accepted=1000, duplicates=5000)
    server.restart()
    assert_holds(site.send(events), accepted=0, duplicates=6000)


def test_events_that_differ_in_any_field_are_not_duplicates(site):
    crossing = event("gym", ago(minutes=1), **{"in": 1})
    others = [{"seq": 1}, {"event_id": "e"}, {"device_id": "d"}, {"in": 2}, {"seq": 0}]
    assert_holds(site.send([crossing] + [crossing | other for other in others]), accepted=5, duplicates=1)
    assert site.counts() == {"gym": 6}


def test_an_event_with_neither_time_nor_id_is_never_a_duplicate(site):
    assert_holds(site.send([event("gym", **{"in": 1})] * 3), accepted=3, duplicates=0)


def test_retries_that_race_are_stored_once(site):
    batch = [event("gym", event_id=f"e{n}", **{"in": 1}) for n in range(50)]
    with concurrent.futures.ThreadPoolExecutor(16) as pool:
        replies = list(pool.map(site.send, [batch] * 16))
    assert sum(column(replies, "accepted")) == 50
    assert site.counts() == {"gym": 50}
