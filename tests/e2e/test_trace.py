"""Following an event: trace ids, what each event did, rejections and the log."""

import re

import pytest

from harness import eventually
from samples import ahead, assert_holds, at, column, enter, event, leave, swipe

pytestmark = pytest.mark.stores("embedded", "shared")

TRACE_ID = "5b8aa5a2d2c872e8321cf37308d69df2"
TRACEPARENT = {"traceparent": f"00-{TRACE_ID}-051581bf3cb55c13-01"}


@pytest.mark.parametrize("fields, headers, pattern", [
    ({"trace_id": "own-1"}, TRACEPARENT, "own-1"),
    ({}, TRACEPARENT, TRACE_ID),
    ({}, {}, "[0-9a-f]{32}"),
    ({}, {"traceparent": "nonsense"}, "[0-9a-f]{32}"),
    ({}, {"traceparent": f"00-{'0' * 32}-051581bf3cb55c13-01"}, "(?!0{32})[0-9a-f]{32}"),
], ids=["own", "traceparent", "generated", "malformed traceparent", "empty traceparent"])
def test_a_trace_id_shows_in_the_reply_the_log_and_the_events(server, site, fields, headers, pattern):
    site.send(enter("bob", "gym"))
    trace_id = site.send(enter("ann", "gym", **fields), headers)["trace_id"]
    assert re.fullmatch(pattern, trace_id)
    assert column(site.listing("events", trace_id=trace_id), "person_id", "trace_id") == [("ann", trace_id)]
    eventually(lambda: trace_id in server.log)


def test_in_an_array_an_events_own_trace_id_comes_before_the_requests(site):
    site.send([enter("ann", "gym", trace_id="own"), enter("bob", "gym")], TRACEPARENT)
    assert column(site.listing("events"), "trace_id") == ["own", TRACE_ID]


def test_each_event_tells_what_it_did_and_the_count_that_it_left(server):
    site = server.new_site()
    story = [
        (enter("ann", "lab"), "entered", 1),
        (enter("ann", "lab"), "renewed", 1),
        (enter("ann", "gym"), "moved", 1),
        (leave("ann", "gym"), "left", 0),
        (leave("ann", "gym"), "unmatched", 0),
        (event("gym", present=["ann", "bob"]), "roll_call", 2),
        (event("hall", **{"in": 3}), "crossed", 3),
        (event("hall", device_id="beam", in_total=10), "baseline", 3),
        (event("hall", device_id="beam", in_total=14), "crossed", 7),
        (event("hall", device_id="beam", in_total=99_999), "flagged", 7),
        (event("hall", count=1), "set", 1),
    ]
    site.send([each | {"timestamp": at(f"08:{n:02}")} for n, (each, _, _) in enumerate(story)][::-1])
    assert column(site.listing("events"), "effect", "count_after") == [told[1:] for told in story]


def test_a_late_event_changes_what_a_later_one_did(site):
    site.send(leave("ann", "gym", at("09:00")))
    assert column(site.listing("events"), "effect") == ["unmatched"]
    site.send(enter("ann", "gym", at("08:00")))
    assert column(site.listing("events"), "effect") == ["entered", "left"]


@pytest.mark.parametrize("query, found", [
    ({"person_id": "ann"}, "ace"),
    ({"card_id": "7001"}, "c"),
    ({"device_id": "east"}, "ab"),
    ({"zone_id": "building"}, "ad"),
    ({"from_": at("09:00"), "to": at("11:00")}, "bc"),
    ({"person_id": "ann", "zone_id": "gym"}, "ce"),
    ({"person_id": "an"}, ""),
], ids=str)
def test_events_are_found_by_each_filter(site, query, found):
    site.post("roster", [{"person_id": "ann", "cards": ["7001"]}])
    events = [
        enter("ann", "lab", at("08:00"), device_id="east"),
        enter("anna", "gym", at("09:00"), device_id="east"),
        swipe("7001", "gym", at("10:00")),
        event("building", at("11:00"), count=3),
        event("gym", at("12:00"), present=["ann"]),
    ]
    site.send([each | {"event_id": name} for name, each in zip("abcde", events)])
    assert "".join(column(site.listing("events", **query), "event_id")) == found


@pytest.mark.parametrize("limit", [1, 7, 40, 1000])
def test_paging_through_equal_times_gives_each_event_once_and_in_order(site, limit):
    times = [at("08:00:30"), at("08:00:00"), at("08:01:00")]
    for batch in range(4):
        site.send([enter(f"p{batch}-{n}", "gym", times[n % 3], seq=n % 2) for n in range(30)])
    events = site.listing("events", limit=limit)
    assert len(events) == len(set(column(events, "person_id"))) == 120
    order = [(each["timestamp"], each.get("seq", 0)) for each in events]
    assert order == sorted(order)


def test_an_event_reads_back_with_every_field_that_it_was_sent_with(server, site):
    sent = enter(
        "ann", "gym", "2024-03-14T08:00:00.000001Z", expires_at="2024-03-14T09:00:00Z", session_id="phone",
        seq=-3, event_id="e1", device_id="east", trace_id="t1",
    )
    site.send(sent)
    server.restart(crash=True)
    assert_holds(site.listing("events")[0], **sent)


def test_rejected_events_are_listed_newest_first_with_their_cause(server, site):
    first = site.post("events", [enter("ann", "gym"), enter("bob", "gym", colour="red")])["trace_id"]
    site.request("POST", "events", enter("cat", "gym", ahead(hours=1), trace_id="own"))
    server.restart()
    rejected = site.listing("rejected", limit=1)
    assert column(rejected, "trace_id", "index", "code") == [
        ("own", 0, "ahead_of_clock"), (first, 1, "unknown_field"),
    ]
    assert "colour" in rejected[1]["message"] and '"bob"' in rejected[1]["payload"]
    assert site.listing("rejected", trace_id=first) == rejected[1:]
    assert server.site().listing("rejected") == []


def test_the_list_of_rejected_events_is_bounded(site):
    for _ in range(11):
        site.request("POST", "events", [{}] * 1000)
    assert len(site.listing("rejected", limit=10_000)) == 10_000


def test_a_users_text_cannot_start_a_line_in_the_log(server):
    text = "x\nFORGED\r\x1b[2J"
    site = server.new_site({"reject_unknown_cards": True}, site_id=text)
    site.send(enter(text, text, trace_id=text))
    for bad in ({text: 1, "trace_id": text}, enter("ann", "gym", text), swipe(text, "gym")):
        assert site.request("POST", "events", bad).status == 422
    site.change({"name": text})
    site.post("reconcile")
    server.terminate()
    assert "FORGED" in server.log and "\x1b" not in server.log
    assert all(re.match(r"\d{4}-\d\d-\d\dT", line) for line in server.log.splitlines())


def test_the_log_level_leaves_out_accepted_events(make_server):
    server = make_server("--log-level", "warn")
    server.site().send(enter("ann", "gym", trace_id="good"))
    server.site().request("POST", "events", {"trace_id": "wrong"})
    server.terminate()
    assert "wrong" in server.log and "good" not in server.log
