"""While Redis is away, events are still journaled, and every count says that it may be behind."""

import concurrent.futures

import pytest

from harness import eventually
from probes import alerts_of, assert_current, await_alert
from samples import DAY, ago, ahead, assert_holds, assert_problem, column, enter, leave, visit


@pytest.fixture(params=[("kill", "start"), ("freeze", "thaw")], ids=["down", "frozen"])
def outage(request, redis):
    """The calls that begin and end it."""
    return [getattr(redis, name) for name in request.param]


def test_events_are_acknowledged_as_stale_and_counted_when_redis_is_back(sites, outage):
    begin, end = outage
    sites[0].send([enter("ann", "gym"), enter("bob", "gym")])
    events = [leave("ann", "gym", event_id="e1"), enter("cat", "lab", ago(seconds=1))]
    with sites[1].live() as feed:
        assert feed.receive()["stale"] is False
        begin()
        assert_holds(sites[0].send(events), accepted=2, stale=True)
        assert_holds(sites[1].send(events), accepted=0, duplicates=2, stale=True)
        feed.receive_until(lambda document: document["stale"])
        for site in sites:
            assert [site.get(route)["stale"] for route in ("occupancy", "people", "status")] == [True] * 3
            assert site.people() == {"bob": "gym", "cat": "lab"}
            assert site.server.request("GET", "/readyz").status == 200
        with sites[0].live() as new_feed:
            assert new_feed.receive()["stale"] is True
        assert await_alert(sites[0], "live_state_unreachable")["resolved_at"] is None
        end()
        assert feed.receive_until(lambda document: not document["stale"])["count"] == 2
    assert_current(sites, {"bob": "gym", "cat": "lab"})
    await_alert(sites[1], "live_state_unreachable", resolved=True)
    assert len(alerts_of(sites[0], "live_state_unreachable")) == 1


def test_what_needs_the_live_state_is_refused_and_leaves_no_trace(sites, outage):
    begin, end = outage
    settings = sites[0].get()
    requests = [
        ("POST", "admit", enter("ann", "gym")),
        ("PATCH", "", {"max_stay": "1h"}),
        ("PUT", "roster/ann", {"cards": ["7001"]}),
    ]
    begin()
    with concurrent.futures.ThreadPoolExecutor() as pool:
        for reply in pool.map(lambda request: sites[0].request(*request), requests):
            assert_problem(reply, 503, "Redis")
            assert int(reply.headers["Retry-After"]) >= 1
    end()
    assert_current(sites, {})
    assert sites[1].get() == settings
    assert sites[1].get("roster")["people"] == sites[1].listing("events") == []
    for request in requests:
        eventually(lambda: sites[0].request(*request).status == 200)


def test_what_the_journal_can_answer_is_answered(redis, sites):
    sites[0].post("roster", [{"person_id": "ann", "name": "Ann"}])
    redis.kill()
    sites[0].send([*visit("ann", "lab", "08:00", "09:00"), enter("bob", "gym")])
    assert sites[1].get("roster/ann")["name"] == "Ann"
    assert sites[1].request("GET", "roster/bob").status == 404
    assert sites[1].unique()["unique"] == 1
    assert len(sites[1].listing("events")) == 3
    stats = sites[1].get("stats", **DAY)
    assert stats["pending"] or sum(column(stats["buckets"], "entries")) == 1


def test_a_stay_that_ran_out_meanwhile_is_over_when_redis_is_back(redis, sites):
    deadline = ahead(seconds=1)
    sites[0].send([enter("ann", "gym", ago(seconds=1), expires_at=deadline), enter("bob", "gym")])
    redis.kill()
    eventually(lambda: sites[1].people() == {"bob": "gym"})
    redis.start()
    assert_current(sites, {"bob": "gym"})


def test_a_devices_tallies_take_in_what_it_sent_meanwhile(redis, sites):
    redis.kill()
    for site in sites:
        site.send(enter("ann", "gym", device_id="east"))
    redis.start()
    eventually(lambda: column(sites[0].listing("devices"), "accepted") == [2])


def test_a_redis_that_is_out_of_memory_is_as_good_as_away(redis, sites):
    sites[0].send(enter("ann", "gym"))
    redis.call("CONFIG", "SET", "maxmemory", 1)
    reply = sites[0].send(enter("bob", "gym"))
    for document in (reply, sites[1].get("occupancy")):
        assert document["stale"] or document["count"] == 2
    redis.call("CONFIG", "SET", "maxmemory", 0)
    assert_current(sites, {"ann": "gym", "bob": "gym"})


def test_a_node_stops_cleanly_without_redis(sites, outage):
    begin, _ = outage
    begin()
    sites[0].send(enter("ann", "gym", device_id="east"))
    assert sites[0].server.terminate() == 0
