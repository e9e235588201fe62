"""Heartbeats keep ids in a zone, and only arrivals and departures are stored."""

import pytest

from clocks import Clock
from consumers import Consumer
from harness import eventually
from online import (
    await_within, beat, beating, departure, journal, now, seconds, sleep_until, time_of, visits, within,
)
from samples import ago, assert_holds, column, enter, event, leave, mid_period
from upkeep.remains import await_gone

both_stores = pytest.mark.stores("embedded", "shared")


def last_seen(site, person_id):
    return site.get("people", person_id=person_id, last_seen="true")["last_seen"]


@both_stores
def test_arrivals_are_stored_and_renewals_on_any_node_are_not(sites):
    assert beat(sites[0], "fleet", "van-1", "van-2") == (2, 0)
    assert sites[1].people() == {"van-1": "fleet", "van-2": "fleet"}
    before = sites[0].get("status")
    for turn in range(20):
        assert beat(sites[turn % 2], "fleet", "van-1", "van-2", ttl=["1h", 3600, "60m"][turn % 3]) == (0, 2)
    assert_holds(sites[0].get("status"), events=2, version=before["version"])
    assert beat(sites[1], "fleet", "van-2", "van-3") == (1, 1)
    assert journal(sites[0]) == [("van-1", "in"), ("van-2", "in"), ("van-3", "in")]


@both_stores
def test_an_id_expires_one_ttl_after_its_latest_heartbeat_and_may_arrive_again(sites):
    feed = Consumer(sites[1])
    with beating(sites, "fleet", "van-1", ttl=3):
        sleep_until(now() + seconds(4))
    before = now()
    assert beat(sites[1], "fleet", "van-1", ttl=3) == (0, 1)
    after = now()
    changes = feed.expect("occupied fleet", "joined fleet van-1", "expired fleet van-1", "vacated fleet")
    assert now() >= before + seconds(3)
    await_within(sites[0], "fleet")
    assert journal(sites[0]) == [("van-1", "in"), ("van-1", "out")]
    lapsed = departure(sites[0], "van-1")
    assert before + seconds(2.99) <= lapsed <= after + seconds(3.01) and time_of(changes[2]) == lapsed
    figures = sites[0].figures(zone_id="fleet")
    assert_holds(figures, entries=1, exits=0, expired=1, unmatched_exits=0)
    assert figures["dwell_mean"] == pytest.approx((lapsed - time_of(changes[1])).total_seconds(), abs=1)
    assert beat(sites[0], "fleet", "van-1") == (1, 0)


@both_stores
def test_an_id_is_in_several_zones_each_with_its_own_ttl(sites):
    for zone_id, ttl in {"room-1": "1h", "lab": "1h", "room-2": 2}.items():
        assert beat(sites[0], zone_id, "bot", ttl=ttl) == (1, 0)
    sites[1].send(enter("bot", "gym"))
    await_within(sites[1], "room-2")
    assert sites[1].counts() == dict.fromkeys(["chat", "room-1", "building", "lab", "gym"], 1)
    assert (visits(sites[1], "room-2"), visits(sites[1], "chat")) == ((1, 0, 1), (1, 0, 0))


@both_stores
def test_the_latest_ttl_holds_whether_longer_or_shorter_and_the_visit_goes_on(sites):
    feed = Consumer(sites[0])
    beat(sites[0], "fleet", "longer", ttl=2)
    beat(sites[1], "fleet", "longer", "shorter", ttl="1h")
    assert beat(sites[0], "fleet", "shorter", ttl=3) == (0, 1)
    await_within(sites[1], "fleet", "longer")
    feed.expect("occupied fleet", "joined fleet longer", "joined fleet shorter", "expired fleet shorter")
    assert visits(sites[1], "fleet") == (2, 0, 1)
    sites[1].send(leave("longer", "fleet"))
    assert sites[0].people() == {}


@both_stores
def test_a_goodbye_is_a_leave_and_the_next_heartbeat_an_arrival(sites):
    feed = Consumer(sites[0], zone_id="room-1")
    for removal in (leave("bot", "room-1"), event("chat", present=[])):
        assert beat(sites[0], "room-1", "bot", ttl=3) == (1, 0)
        sites[1].send(removal)
        assert sites[0].people() == {}
    beat(sites[1], "room-2", "later", ttl=3)
    await_within(sites[0], "room-2")
    assert feed.await_match().story("bot", "room-1") == ["joined", "left"] * 2
    assert_holds(sites[0].figures(zone_id="room-1"), entries=2, exits=2, expired=0, unmatched_exits=0)


@both_stores
def test_an_id_whose_arrival_was_voided_arrives_with_its_next_heartbeat(sites):
    beat(sites[0], "fleet", "van-1")
    sites[1].post("voids", {"ref": sites[1].listing("events")[0]["ref"]})
    assert sites[0].people() == {}
    assert beat(sites[0], "fleet", "van-1") == (1, 0)
    assert sites[1].people() == {"van-1": "fleet"}


@pytest.mark.stores("shared")
def test_heartbeats_that_were_left_behind_in_redis_go_once_they_are_erased_or_old(sites, redis):
    sites[0].send(enter("zelda-phone", "fleet"))
    beat(sites[0], "fleet", "van-1", "van-2", ttl=600)
    (key,) = redis.call("KEYS", "*presence*heard")
    field = "600000\0fleet\0{}".format
    heard = redis.call("HGET", key, field("van-1"))
    long_ago = f"{int(heard, 16) - 120 * 10**6:016x}"
    redis.call("HSET", key, field("zelda-phone"), heard, field("van-sold"), long_ago)
    redis.call("HSET", key, field("van-2"), long_ago)
    sites[1].post("erase", {"person_id": "zelda-phone"})
    eventually(lambda: set(redis.call("HKEYS", key)) == {"", field("van-1"), field("van-2")})


@both_stores
def test_an_erased_id_leaves_no_trace_and_no_ghost(sites):
    beat(sites[0], "fleet", "zelda-phone", "van-1", ttl=3)
    beat(sites[1], "fleet", "zelda-phone", "van-1", ttl=3)
    sites[0].post("erase", {"person_id": "zelda-phone"})
    assert "zelda-phone" not in within(sites[1])
    await_within(sites[1], "fleet")
    await_gone(["zelda-phone"], sites[0].server)
    assert visits(sites[1], "fleet") == (2, 0, 2) and last_seen(sites[1], "zelda-phone") is None
    assert beat(sites[1], "fleet", "zelda-phone") == (1, 0)


@both_stores
def test_last_seen_is_the_latest_heartbeat_also_of_an_id_that_is_offline(sites):
    beat(sites[0], "fleet", "van-1", ttl=3)
    sleep_until(now() + seconds(0.5))
    before = now() - seconds(0.01)
    beat(sites[1], "fleet", "van-1", ttl=3)
    after = now()
    (row,) = sites[0].listing("people")
    assert before <= time_of(row, "last_seen") <= after and last_seen(sites[0], "van-1") == row["last_seen"]
    await_within(sites[0], "fleet")
    reply = sites[0].get("people", person_id="van-1", last_seen="true")
    assert reply["people"] == [] and before <= time_of(reply, "last_seen") <= after


def test_an_id_that_reports_for_longer_than_the_retention_stays_and_can_still_lapse(
    serve, shifting_library, tmp_path
):
    clock = Clock(shifting_library, tmp_path / "shift")
    site = serve(env=clock.env).new_site(mid_period(retention="1d"))
    beat(site, "fleet", "van-1", ttl="24h")
    for hours in range(20, 101, 20):
        clock.set(hours)
        assert beat(site, "fleet", "van-1", ttl="24h") == (0, 1)
    assert site.server.request("POST", "/v1/clock/confirm").status == 200
    eventually(lambda: journal(site) == [])
    site.server.restart()
    assert within(site) == {"van-1"}
    clock.set(hours + 25)
    await_within(site, "fleet")


def test_an_export_of_heartbeats_leaves_no_ghost_where_it_is_imported(server, site):
    with beating([site], "fleet", "van-1", ttl=3):
        export = site.get("events", format="csv")
    copy = server.new_site(mid_period())
    assert copy.post("import", export)["accepted"] == 1
    await_within(copy, "fleet")
    assert visits(copy, "fleet") == (1, 0, 1)


def test_last_seen_of_someone_at_a_door_is_their_last_event_and_not_their_deadline(site):
    left, came = ago(hours=2), ago(days=3)
    site.send([enter("ann", "lab", ago(hours=3)), leave("ann", "lab", left), enter("bob", "lab", came)])
    replies = [site.get("people", person_id=name, last_seen="true") for name in ("ann", "bob")]
    assert [time_of(reply, "last_seen") for reply in replies] == [left, came]
    assert last_seen(site, "nobody") is None
    assert site.request("GET", "people", last_seen="true").status == 400


def test_a_bad_id_is_rejected_alone_and_the_others_are_read_as_in_events(site):
    ids = [" van-1 ", "", 7, "x" * 257, None, "van-1", "e\u0301"]
    reply = site.post("heartbeats", {"zone_id": "fleet", "ids": ids, "ttl": 60})
    assert column(reply["rejected"], "index", "code") == [(1, "bad_value"), (3, "too_long"), (4, "bad_value")]
    assert reply["arrived"] == 3 and within(site) == {"van-1", "7", "\u00e9"} and len(journal(site)) == 3
    assert site.request("POST", "heartbeats", {"zone_id": "fleet", "ids": [""], "ttl": 60}).status == 422
    assert beat(site, "fleet") == (0, 0)


def test_a_bad_request_names_its_field_and_stores_nothing(site):
    good = {"zone_id": "fleet", "ids": ["van-1"], "ttl": "24h"}
    bad = [{"ttl": ttl} for ttl in (0, -1, 0.5, "999ms", 86_401, "25h", "soon", "forever", None, True)]
    bad += [{"ids": "van-1"}, {"ids": None}, {"zone_id": ""}, {"zone_id": None}, {"id": "van-1"}]
    for fields in bad:
        body = {name: value for name, value in (good | fields).items() if value is not None}
        reply = site.request("POST", "heartbeats", body)
        assert reply.status == 400 and next(iter(fields)) in reply.body["detail"], (fields, reply.body)
    assert {site.request("POST", "heartbeats", body).status for body in ("{", "[]", "")} == {400}
    assert journal(site) == [] and site.post("heartbeats", good)["arrived"] == 1


def test_a_request_takes_100000_ids_and_they_lapse_together(site):
    ids = [f"meter-{number}" for number in range(100_001)]
    assert site.request("POST", "heartbeats", {"zone_id": "grid", "ids": ids, "ttl": 1}).status in (400, 413)
    assert beat(site, "grid", *ids[1:], ttl=1) == (100_000, 0)
    await_within(site, "grid")
    assert visits(site, "grid") == (100_000, 0, 100_000)


def test_heartbeats_take_the_role_ingest(site, as_role):
    body = {"zone_id": "fleet", "ids": ["van-1"], "ttl": 60}
    statuses = {"counts": 403, "teacher": 403, "ingest": 200, "staff": 200}
    assert {role: as_role(role).request("POST", "heartbeats", body).status for role in statuses} == statuses
    assert site.request("POST", "heartbeats", body).status == 401
