"""A cursor is good across restarts and moves of the database, or else it gets 410."""

import json

import pytest

from clocks import Clock
from consumers import Consumer, brief
from harness import eventually
from online import within
from samples import ago, enter, leave, mid_period
from upkeep.remains import await_gone

both_stores = pytest.mark.stores("embedded", "shared")


@both_stores
@pytest.mark.parametrize("crash", [True, False], ids=["killed", "stopped"])
def test_a_consumer_misses_nothing_and_hears_nothing_twice_across_restarts(sites, crash):
    eager, away = Consumer(sites[0]), Consumer(sites[1])
    names = [f"p{number}" for number in range(4)]
    for name in names:
        sites[0].send(enter(name, "gym", ago(minutes=10)))
        eager.catch_up()
        for events in (leave(name, "gym"), enter(name, "gym"), enter(name, "pool", ttl="200ms")):
            sites[0].send(events)
        sites[0].server.restart(crash)
    eventually(lambda: within(sites[0]) == set())
    for feed in (eager.await_match(), away.await_match()):
        for name in names:
            assert feed.story(name, "gym") == ["joined", "left"] * 2
            assert feed.story(name, "pool") == ["joined", "expired"]
    assert eager.changes == away.changes == Consumer(sites[1]).changes


@both_stores
def test_an_erasure_ends_the_cursors_and_the_new_feed_does_not_name_the_person(sites):
    feed, bystander = Consumer(sites[1]), Consumer(sites[1].server.site())
    sites[0].send([enter("zelda-k", "lab", ago(hours=2)), enter("bob", "lab", ago(hours=1))])
    sites[0].send(enter("zelda-k", "office"))
    assert "joined office zelda-k" in brief(feed.await_match().changes)
    sites[0].post("erase", {"person_id": "zelda-k"})
    assert feed.ask().status == 410
    afresh = Consumer(sites[1]).await_match()
    assert "zelda-k" not in json.dumps(afresh.changes) and len(afresh.people["building"]) == 2
    await_gone(["zelda-k"], sites[0].server)
    sites[0].send(leave("zelda-k", "office"))
    assert afresh.await_match().people["building"] == {"bob"} and "zelda-k" not in json.dumps(afresh.changes)
    assert (feed.ask().status, bystander.ask().status) == (410, 200)


def test_retention_ends_old_cursors_and_the_feed_begins_with_those_still_inside(
    serve, shifting_library, tmp_path
):
    clock = Clock(shifting_library, tmp_path / "shift")
    server = serve(env=clock.env)
    site = server.new_site(mid_period(retention="1d"))
    behind = Consumer(site)
    site.send([enter("zelda-k", "gym"), enter("resident", "ward", ttl="forever")])
    behind.await_match()
    site.send(leave("zelda-k", "gym"))
    current = Consumer(site).await_match()
    assert server.terminate() == 0
    clock.set(hours=5 * 24)
    server.start()
    site.send(enter("bob", "gym"))
    current.expect("occupied gym", "joined gym bob")
    assert server.request("POST", "/v1/clock/confirm").status == 200
    behind.await_gone()
    afresh = Consumer(site)
    afresh.expect("occupied ward", "joined ward resident", "occupied gym", "joined gym bob")
    await_gone(["zelda-k"], server)
    server.restart(crash=True)
    site.send(leave("resident", "ward"))
    for feed in (afresh, current):
        feed.expect("left ward resident", "vacated ward")


def test_a_feed_that_is_first_asked_for_after_retention_begins_with_those_still_inside(site):
    site.send([enter("resident", "ward", ago(days=9), ttl="forever"), enter("gone", "gym", ago(days=9))])
    site.change({"retention": "1d"}, confirm="true")
    eventually(lambda: site.listing("events") == [])
    Consumer(site).expect("occupied ward", "joined ward resident")


def test_a_cursor_is_good_only_at_its_own_site(server, site):
    site.send(enter("ann", "gym"))
    feed, other = Consumer(site).await_match(), server.new_site()
    other.send(enter("bob", "gym"))
    Consumer(other).await_match()
    assert other.request("GET", "changes", after=feed.cursor).status == 410
    assert site.request("DELETE").status in (200, 204)
    server.new_site(site_id=site.id).send(enter("cat", "gym"))
    Consumer(site).expect("occupied gym", "joined gym cat")
    assert feed.ask().status == 410


@pytest.mark.sqlite_file
def test_a_restore_keeps_the_cursors_from_before_its_backup_and_ends_later_ones(server, site, headcount):
    site.send(enter("ann", "gym"))
    before, after = Consumer(site).await_match(), Consumer(site)
    assert headcount("backup", "copy.db", "--db", server.db).returncode == 0
    site.send(enter("undone", "gym"))
    after.await_match()
    assert server.terminate() == 0
    assert headcount("restore", "copy.db", "--db", server.db).returncode == 0
    server.start()
    for name in ("bob", "cat"):
        site.send(enter(name, "gym"))
        before.expect(f"joined gym {name}")
        assert after.ask().status == 410


@pytest.mark.sqlite_file
def test_cursors_tokens_and_heartbeats_move_to_postgresql(site, headcount, postgres, redis, serve, connect):
    feed = Consumer(site)
    token = site.post("tokens", {"person_id": "bob", "zones": ["gym"]})["token"]
    site.send(enter("ann", "gym"))
    feed.take(2)
    site.post("heartbeats", {"zone_id": "gym", "ids": ["van-1"], "ttl": 2})
    assert site.server.terminate() == 0
    db = postgres.new_database()
    done = headcount("migrate", "--from", site.server.db, "--to", db)
    assert done.returncode == 0, done.stderr
    feed.site = site.on(serve(db=db, redis=redis.url))
    connect(feed.site, "gym", token=token)
    feed.expect("joined gym van-1", "expired gym van-1", "joined gym bob")
