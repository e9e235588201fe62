"""While PostgreSQL is away, writes are refused and live reads go on."""

import concurrent.futures
import functools

import pytest

from harness import eventually
from probes import archived_entries, assert_current
from relay import Relay
from samples import DAY, ago, ahead, assert_problem, column, enter, mid_period, visit


@pytest.fixture(params=["down", "frozen"])
def outage(request, postgres):
    """The calls that begin and end it."""
    if request.param == "frozen":
        return postgres.freeze, postgres.thaw
    return functools.partial(postgres.stop, immediate=True), postgres.start


def status_of(site, path):
    return site.server.request("GET", path).status


def test_writes_get_503_and_count_once_when_they_are_repeated_later(sites, outage):
    begin, end = outage
    requests = [
        ("POST", "events", [enter("ann", "gym", ago(seconds=1)), enter("bob", "gym", event_id="e1")]),
        ("POST", "admit", enter("cat", "gym", event_id="e2")),
        ("PATCH", "", {"max_stay": "1h"}),
        ("PUT", "roster/ann", {"name": "Ann"}),
        ("POST", "sketches/wifi", {"ids": ["a"]}),
    ]
    begin()
    with concurrent.futures.ThreadPoolExecutor(len(requests)) as pool:
        for reply in pool.map(lambda request: sites[0].request(*request), requests):
            assert_problem(reply, 503, "")
            assert int(reply.headers["Retry-After"]) >= 1
    for site in sites:
        eventually(lambda: status_of(site, "/readyz") == 503)
        assert status_of(site, "/healthz") == 200
    end()
    for site in sites:
        eventually(lambda: status_of(site, "/readyz") == 200)
    for request in requests:
        eventually(lambda: sites[1].request(*request).status == 200)
    assert_current(sites, dict.fromkeys(["ann", "bob", "cat"], "gym"))
    assert sorted(column(sites[0].listing("events"), "person_id")) == ["ann", "bob", "cat"]


def test_live_reads_go_on_and_stays_still_expire(sites, outage):
    begin, end = outage
    sites[0].send([enter("ann", "gym", expires_at=ahead(seconds=2)), enter("bob", "lab")])
    with sites[1].live() as feed:
        versions = [feed.receive()["version"]]
        begin()
        versions.append(feed.receive_until(lambda document: document["count"] == 1)["version"])
    for site in sites:
        eventually(lambda: site.people() == {"bob": "lab"})
        assert site.counts() == {"building": 1, "floor": 1, "lab": 1}
        with site.live() as feed:
            assert feed.receive()["count"] == 1
    end()
    assert_current(sites, {"bob": "lab"})
    versions.append(eventually(lambda: sites[1].send(enter("cat", "gym", event_id="e1")))["version"])
    assert versions == sorted(versions)
    assert sites[0].figures()["expired"] == 1


def test_history_is_refused_for_now_and_goes_on_afterwards(postgres, sites):
    postgres.stop()
    for route in ("events", "stats", "alerts"):
        assert_problem(sites[0].request("GET", route, **DAY if route == "stats" else {}), 503, "")
    postgres.start()
    eventually(lambda: sites[0].send(visit("ann", "lab", "08:00", "09:00")))
    assert archived_entries(sites[1]) == 1


def test_the_first_history_after_an_outage_has_what_other_nodes_stored_during_it(deployment, sites):
    with Relay(deployment.postgres.port) as relay:
        cut_off = sites[0].on(*deployment.start(1, db=relay.reroute(deployment.db)))
        for number in range(1, 4):
            eventually(lambda: status_of(cut_off, "/readyz") == 200)
            relay.cut()
            eventually(lambda: status_of(cut_off, "/readyz") == 503)
            sites[0].send(enter(f"p{number}", "gym"))
            relay.mend()
            assert eventually(lambda: cut_off.get("stats", by="all"))["buckets"][0]["unique"] == number


def test_a_site_that_a_node_does_not_know_is_not_said_not_to_exist(postgres, sites):
    postgres.stop()
    assert_problem(sites[0].server.site("unheard-of").request("GET", "occupancy"), 503, "")


def test_a_node_that_falls_silent_in_a_commit_does_not_hold_up_the_others_for_good(deployment, sites):
    crowd = [enter(f"{n:0100}", "gym", event_id=f"e{n}") for n in range(5000)]
    with Relay(deployment.postgres.port) as relay, concurrent.futures.ThreadPoolExecutor() as pool:
        silent = sites[0].on(*deployment.start(1, db=relay.reroute(deployment.db)))
        silent.send(enter("ann", "gym"))
        relay.limit = relay.carried + 120_000
        pool.submit(silent.send, crowd)
        eventually(lambda: relay.carried >= relay.limit)
        # PostgreSQL hears nothing of this, and goes on waiting for the rest of the statement.
        silent.server.kill()
        eventually(lambda: sites[0].send(enter("bob", "gym", event_id="e1")))
        assert_current(sites, {"ann": "gym", "bob": "gym"})


def test_a_restart_between_two_requests_goes_unnoticed(postgres, sites):
    sites[0].send(enter("ann", "gym"))
    postgres.restart()
    for site in sites:
        eventually(lambda: status_of(site, "/readyz") == 200)
        assert len(site.listing("events")) == 1
    assert sites[1].send(enter("bob", "gym"))["count"] == 2


def test_with_both_stores_gone_nothing_is_current_until_both_are_back(postgres, redis, sites):
    sites[0].send(enter("ann", "gym"))
    postgres.stop(immediate=True)
    redis.restart()
    for site in sites:
        for route in ("occupancy", "people"):
            reply = site.request("GET", route)
            assert reply.status == 503 or reply.body["stale"]
    postgres.start()
    for site in sites:
        eventually(lambda: status_of(site, "/readyz") == 200)
    assert_current(sites, {"ann": "gym"})


def test_a_single_node_without_redis_rides_out_a_restart_and_still_keeps_others_out(postgres, serve):
    site = serve(db=postgres.new_database()).new_site(mid_period())
    site.send(enter("ann", "gym"))
    postgres.stop(immediate=True)
    assert site.request("POST", "events", enter("bob", "gym", event_id="e1")).status == 503
    assert site.people() == {"ann": "gym"}
    postgres.start()
    assert eventually(lambda: site.send(enter("bob", "gym", event_id="e1")))["count"] == 2
    assert serve(db=site.server.db, start=False).launch().wait() == 2


def test_a_node_stops_without_postgresql(postgres, sites):
    sites[0].send(enter("ann", "gym", device_id="east"))
    postgres.stop(immediate=True)
    assert sites[0].server.terminate() == 0
