"""Sockets and heartbeats while Redis or PostgreSQL is away. The scenarios share one long wait."""

import engines
from consumers import Consumer
from harness import eventually
from online import (
    LONG_PATIENCE_SECONDS, NODE_GRACE, ZONES, await_within, beat, beating, departure, now, seconds,
    side_by_side, sleep_until, visits,
)
from samples import mid_period
from shared.nodes import Deployment


def two_nodes(serve, postgres, redis):
    deployment = Deployment(serve, postgres, redis)
    deployment.start(2)
    return deployment.new_site(mid_period(zones=ZONES))


def check_an_outage(sites, connect, begin, end):
    """It lasts so long that a node could be taken for dead. A socket and a device stop meanwhile."""
    feed = Consumer(sites[0])
    ann = connect(sites[0], "room-1", person_id="ann", data={"name": "Ann"})
    bob = connect(sites[1], "room-1", person_id="bob", data={"name": "Bob"})
    closing = connect(sites[1], "room-1", person_id="closing")
    with beating(sites[1:], "fleet", "steady", ttl=10):
        beat(sites[0], "fleet", "stopped", ttl=5)
        begin()
        closing.close()
        closed = now()
        sleep_until(closed + NODE_GRACE + seconds(2))
        end()
        await_within(sites[0], "fleet", "steady", timeout=LONG_PATIENCE_SECONDS)
        for tab in (ann, bob):
            tab.await_members("room-1", ann={"name": "Ann"}, bob={"name": "Bob"})
        eventually(lambda: not any(site.get("occupancy")["stale"] for site in sites))
        sleep_until(now() + seconds(3))
        assert (visits(sites[1], "room-1"), visits(sites[1], "fleet")) == ((3, 1, 0), (2, 0, 1))
        assert departure(sites[0], "closing") <= closed + seconds(5)
        feed.await_match()
    stayed = [("ann", "room-1"), ("bob", "room-1"), ("steady", "fleet")]
    assert [feed.story(*each) for each in stayed] == [["joined"]] * 3
    connect(sites[0], "room-1", person_id="cat").await_members(
        "room-1", "cat", ann={"name": "Ann"}, bob={"name": "Bob"}
    )


def redis_is_down_and_comes_back_empty(serve, postgres, connect):
    with engines.Redis() as redis:
        check_an_outage(two_nodes(serve, postgres, redis), connect, redis.kill, redis.start)


def postgresql_is_down(serve, connect):
    with engines.Postgres(fsync="off") as postgres, engines.Redis() as redis:
        check_an_outage(two_nodes(serve, postgres, redis), connect, postgres.stop, postgres.start)


def test_an_outage_of_a_store_breaks_no_visit_and_leaves_no_ghost(postgres, serve, connect):
    side_by_side({
        "Redis": lambda: redis_is_down_and_comes_back_empty(serve, postgres, connect),
        "PostgreSQL": lambda: postgresql_is_down(serve, connect),
    })
