"""Three nodes under load, through one fault after another.

HEADCOUNT_FIRST_SEED decides the events and the victims. Timing is not repeatable, so a seed that failed
may need several runs to fail again.
"""

import collections
import os
import random
import time

import pytest

from harness import eventually
from nodes import LIVE_KEYS
from replay import Replay, live_state_of
from samples import ago, column, mid_period
from traffic import LONGEST_EXPIRY, ZONES, Traffic

SEED = int(os.environ.get("HEADCOUNT_FIRST_SEED", 1))
RECOVERY_SECONDS = 10


def kill_a_node(deployment, traffic, chance):
    leader = deployment.leader()
    node = chance.choice([node for node in deployment.nodes if node is not leader])
    node.kill()
    traffic.flow()
    node.start()


def kill_the_leader(deployment, traffic, _):
    node = deployment.leader()
    node.kill()
    deployment.leader()
    traffic.flow()
    node.start()


def flush_redis(deployment, traffic, chance):
    # The second may strike in the midst of the repair.
    deployment.redis.flush()
    traffic.flow(chance.randrange(5))
    deployment.redis.flush()


def fail_over_by_choice(deployment, traffic, _):
    deployment.redis.fail_over()
    traffic.flow()
    deployment.redis.rejoin()


def fail_over_to_a_replica_that_lags(deployment, traffic, _):
    deployment.redis.cut_off_replica()
    traffic.flow()
    deployment.redis.fail_over(crash=True)


def reshard(deployment, traffic, chance):
    cluster = deployment.redis
    slots = cluster.slots_of(cluster.keys(LIVE_KEYS)) * 2
    assert slots
    for slot in chance.sample(slots, len(slots)):
        cluster.move_on(slot)
        traffic.flow(5)


def restart_postgresql(deployment, *_):
    deployment.postgres.restart()


def crash_postgresql(deployment, *_):
    deployment.postgres.restart(immediate=True)


def assert_recovered(sites, traffic, deadline):
    """Returns each site's replay. Nothing may be sent meanwhile."""
    after_expiry, replays = ago() + LONGEST_EXPIRY, {}
    for site_id, views in sites.items():
        journal = eventually(lambda: views[0].listing("events", limit=10_000))
        stored = collections.Counter(column(journal, "event_id"))
        acknowledged = collections.Counter(traffic.acknowledged(site_id))
        assert not acknowledged - stored, "these were lost"
        assert not stored - acknowledged, "these were stored twice"
        replay = replays[site_id] = Replay(ZONES, journal, after_expiry)
        expected = replay.counts(), replay.people()

        def all_agree():
            for site in views:
                assert live_state_of(site) == expected, f"{site_id} on {site.server.url}"

        eventually(all_agree, timeout=deadline - time.monotonic())
    return replays


def assert_derived_figures_agree(sites, replays):
    for site_id, views in sites.items():
        for site in views:
            assert site.unique()["unique"] == site.figures()["unique"] == len(replays[site_id].visitors)
        assert views[0].post("reconcile", full="true")["difference"] == 0


@pytest.mark.parametrize("redis, faults_of_redis", [
    ("sentinel", [fail_over_by_choice, fail_over_to_a_replica_that_lags]),
    ("cluster", [reshard]),
], indirect=["redis"], ids=["sentinel", "cluster"])
def test_after_each_fault_every_node_agrees_with_the_journal_which_has_each_event_once(
    deployment, faults_of_redis
):
    chance = random.Random(SEED)
    deployment.start(3)
    sites = {views[0].id: views for views in (deployment.new_site(mid_period(zones=ZONES)) for _ in range(3))}
    faults = [
        kill_a_node, kill_the_leader, flush_redis, *faults_of_redis, restart_postgresql, crash_postgresql,
    ]
    with Traffic(SEED, sites) as traffic:
        for fault in faults:
            print(f"seed {SEED}, {ago():%H:%M:%S.%f}: {fault.__name__}")
            traffic.flow()
            fault(deployment, traffic, chance)
            deadline = time.monotonic() + RECOVERY_SECONDS
            traffic.flow()
            with traffic.paused():
                replays = assert_recovered(sites, traffic, deadline)
                if fault is faults[-1]:
                    assert_derived_figures_agree(sites, replays)
