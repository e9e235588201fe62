"""Renewals are not stored, so a crash or a failure of Redis loses them. The scenarios share their waits."""

import functools

import engines
from consumers import Consumer
from harness import eventually
from online import (
    await_within, beat, beating, departure, journal, now, seconds, side_by_side, sleep_until, time_of, visits,
    within,
)
from samples import mid_period
from shared.nodes import Deployment

TTL = 6


def renew_for_over_a_ttl(sites, *ids):
    """Returns a time shortly before the last heartbeat."""
    with beating(sites, "fleet", *ids, ttl=TTL):
        sleep_until(now() + seconds(TTL + 1))
    last = now()
    assert beat(sites[0], "fleet", *ids, ttl=TTL) == (0, len(ids))
    return last


def check_a_loss(sites, lose):
    """One device reports throughout, and one stops at the loss."""
    feed = Consumer(sites[1])
    with beating(sites, "fleet", "steady", ttl=TTL):
        last = renew_for_over_a_ttl(sites, "stopped")
        lose()
        recovered = now()
        eventually(lambda: not sites[1].get("people")["stale"])
        for person in sites[1].listing("people", person_id="stopped"):
            assert abs(time_of(person, "last_seen") - last) <= seconds(TTL)
        await_within(sites[1], "fleet", "steady")
        sleep_until(recovered + seconds(TTL + 1))
    assert within(sites[1], "fleet") == {"steady"}
    assert journal(sites[1], person_id="steady") == [("steady", "in")]
    assert abs(departure(sites[1], "stopped") - (last + seconds(TTL))) <= seconds(TTL)
    assert visits(sites[1], "fleet") == (2, 0, 1)
    feed.expect("occupied fleet", "joined fleet steady", "joined fleet stopped", "expired fleet stopped")


def a_crash_and_a_quick_restart_end_no_visit(sites):
    check_a_loss(sites, lambda: sites[0].server.restart(crash=True))


def an_orderly_restart_ends_no_visit(sites):
    check_a_loss(sites, sites[0].server.restart)


def a_long_outage_adds_at_most_a_ttl_to_a_visit(sites):
    here, there = sites
    last = renew_for_over_a_ttl([here], "back", "stopped")
    for site in (here, there):
        site.server.kill()
    killed = now()
    sleep_until(killed + seconds(2 * TTL + 1))
    here.server.start()
    with beating([here], "fleet", "back", ttl=TTL):
        await_within(here, "fleet", "back")
        assert last <= departure(here, "stopped") <= killed + seconds(TTL + 1)
        assert within(here, "fleet", at=killed + seconds(2 * TTL)) == set()
        assert visits(here, "fleet") == (3, 0, 2)


def with_its_own_redis(scenario):
    @functools.wraps(scenario)
    def run(serve, postgres):
        with engines.Redis() as redis:
            deployment = Deployment(serve, postgres, redis)
            deployment.start(2)
            scenario(deployment, deployment.new_site(mid_period()))

    return run


@with_its_own_redis
def a_flush_ends_no_visit(deployment, sites):
    check_a_loss(sites, deployment.redis.flush)


@with_its_own_redis
def a_restart_of_redis_ends_no_visit(deployment, sites):
    check_a_loss(sites, deployment.redis.restart)


@with_its_own_redis
def the_leaders_death_ends_no_visit(deployment, sites):
    leader = deployment.leader()
    check_a_loss(sorted(sites, key=lambda site: site.server is not leader), leader.kill)


@with_its_own_redis
def an_outage_of_redis_for_over_a_ttl_ends_no_visit_and_leaves_no_ghost(deployment, sites):
    beat(sites[0], "fleet", "stopped", ttl=TTL)
    with beating(sites[1:], "fleet", "steady", ttl=TTL), beating(sites[:1], "fleet", "other", ttl=TTL):
        deployment.redis.kill()
        sleep_until(now() + seconds(TTL + 2))
        deployment.redis.start()
        eventually(lambda: not sites[0].get("occupancy")["stale"])
        sleep_until(now() + seconds(TTL + 1))
        await_within(sites[0], "fleet", "steady", "other")
        assert visits(sites[1], "fleet") == (3, 0, 1)


ON_ANY_STORES = [
    a_crash_and_a_quick_restart_end_no_visit,
    an_orderly_restart_ends_no_visit,
    a_long_outage_adds_at_most_a_ttl_to_a_visit,
]
ON_TWO_NODES = [
    a_flush_ends_no_visit,
    a_restart_of_redis_ends_no_visit,
    the_leaders_death_ends_no_visit,
    an_outage_of_redis_for_over_a_ttl_ends_no_visit_and_leaves_no_ghost,
]


def test_history_is_exact_to_within_one_ttl_when_renewals_are_lost(staged, big_postgres, serve):
    failures = {each.__name__: functools.partial(each, serve, big_postgres) for each in ON_TWO_NODES}
    side_by_side(staged("embedded", ON_ANY_STORES) | staged("shared", ON_ANY_STORES) | failures)
