"""What a source makes of messages, and what it says of itself."""

import json

import pytest

import engines
from brokers import only
from harness import eventually
from samples import ago, ahead, assert_holds, column, enter, event, mid_period
from watching import await_counts, await_error, await_rejected, await_source, sources_of


def test_a_url_alone_feeds_the_default_site_and_bad_messages_hold_up_no_others(queue, fed_by):
    ann = enter("ann", "gym", ago(minutes=1))
    queue.publish(
        ann,
        "not JSON",
        [enter("bob", "gym"), {"zone_id": "gym", "colour": "red"}, enter("cat", "gym")],
        "",
        "\r\n".join(json.dumps(enter(name, "lab")) for name in ("dan", "eve")) + "\r\n",
        enter("fay", "gym", ahead(hours=1)),
        ann,
    )
    site = fed_by(queue.url())
    status = await_source(site.server, messages=7, accepted=5, duplicates=1, rejected=3, state="running")
    assert_holds(status, site_id="default", profile=None, error=None)
    assert status["last_message_at"]
    assert site.people() == {"ann": "gym", "bob": "gym", "cat": "gym", "dan": "lab", "eve": "lab"}

    rows = {row["code"]: row for row in await_rejected(site, 3)}
    assert_holds(rows["not_json"], payload="not JSON", source=status["name"], replayable=True)
    assert rows["unknown_field"]["index"] == 1 and "colour" in rows["unknown_field"]["message"]
    assert "fay" in rows["ahead_of_clock"]["payload"]
    await_source(site.server, lag=None if queue.kind == "mqtt" else 0)


def test_a_server_with_no_sources_lists_none(server):
    assert sources_of(server) == []


@only("stream")
def test_two_sites_each_get_every_entry_of_one_stream(queue, prepared):
    home = prepared("--source", queue.url(), "--source", queue.url(site="annex", name="annex"))
    annex = home.server.start().new_site(mid_period(), "annex")
    queue.publish(*[event("gym", **{"in": 1})] * 20)
    await_counts(home, gym=20)
    await_counts(annex, gym=20)
    assert column(sources_of(home.server), "site_id") == ["default", "annex"]


@only("list")
def test_a_source_waits_for_its_site_to_be_made(queue, make_server):
    queue.publish(enter("ann", "gym"))
    server = make_server("--source", queue.url(site="annex"))
    await_error(server, "annex", state="waiting")
    await_counts(server.new_site(mid_period(), "annex"), gym=1)
    await_source(server, state="running", error=None)


@only("list")
def test_events_are_traced_by_their_message(queue, fed_by):
    queue.publish([enter("ann", "gym"), enter("bob", "gym"), {}], enter("cat", "gym"))
    site = fed_by(queue.url())
    (rejected,) = await_rejected(site, 1)
    assert column(site.listing("events", trace_id=rejected["trace_id"]), "person_id") == ["ann", "bob"]


@only("list")
def test_a_message_of_over_16_mib_is_listed_and_cannot_be_replayed(queue, fed_by):
    queue.publish(b"[" + b" " * 2**24 + b"]", enter("ann", "gym"))
    site = fed_by(queue.url())
    await_counts(site, gym=1)
    assert column(await_rejected(site, 1), "code", "replayable") == [("too_large", False)]


@pytest.mark.parametrize("pushed", ["left", "right"])
def test_a_list_is_read_oldest_first_from_whichever_end_it_is_pushed(redis, fed_by, pushed):
    for count in (1, 2, 3):
        redis.call(f"{pushed[0]}push", "doors", json.dumps(event("gym", count=count)))
    site = fed_by(f"{redis.url}?list=doors&pushed={pushed}")
    eventually(lambda: column(site.listing("events"), "count") == [1, 2, 3])
    assert redis.call("LLEN", "doors") == 0


def test_a_stream_entry_without_the_field_event_is_listed(redis, fed_by):
    redis.call("XADD", "doors", "*", "payload", json.dumps(enter("ann", "gym")))
    site = fed_by(f"{redis.url}?stream=doors")
    (row,) = await_rejected(site, 1)
    assert "ann" in row["payload"]
    assert site.counts() == {}


def test_a_source_finds_its_redis_through_a_sentinel(fed_by):
    with engines.SentinelGroup() as group:
        group.call("LPUSH", "doors", json.dumps(enter("ann", "gym")))
        await_counts(fed_by(f"{group.url}?list=doors"), gym=1)
