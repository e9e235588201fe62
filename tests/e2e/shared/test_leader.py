"""One node does the background work, and another takes over from it."""

import os
import signal

import pytest

from harness import eventually
from nodes import leads
from probes import archived_entries
from relay import Relay
from samples import ago, ahead, column, enter, mid_period, visit

DAY_IN_MICROSECONDS = 86_400_000_000


def test_nodes_have_different_names_and_one_of_them_leads(deployment):
    nodes = deployment.start(3)
    leader = deployment.leader()
    documents = [node.request("GET", "/v1/node").body for node in nodes]
    assert len(set(column(documents, "name"))) == 3
    assert column(documents, "leader") == [node is leader for node in nodes]


def test_a_node_without_redis_leads(serve):
    node = serve()
    eventually(lambda: leads(node))


@pytest.mark.parametrize("end", ["kill", "terminate"])
def test_expiry_and_archiving_go_on_when_the_leader_has_gone(deployment, sites, end):
    leader, survivor = deployment.leader(), sites[0].on(deployment.follower())
    with survivor.live() as feed:
        sites[0].on(leader).send(enter("ann", "gym", expires_at=ahead(seconds=2)))
        feed.receive_until(lambda document: document["count"] == 1)
        getattr(leader, end)()
        survivor.send(visit("bob", "lab", "08:00", "09:00"))
        feed.receive_until(lambda document: document["count"] == 0)
    assert archived_entries(survivor) == 1
    assert deployment.leader() is survivor.server


def test_a_leader_that_stalls_is_replaced_and_catches_up_when_it_wakes(deployment, sites):
    stalled, other = sites[0].on(deployment.leader()), sites[0].on(deployment.follower())
    other.send(visit("ann", "lab", "08:00", "09:00"))
    assert archived_entries(other) == 1
    os.kill(stalled.server.pid, signal.SIGSTOP)
    eventually(lambda: leads(other.server))
    other.send([*visit("bob", "lab", "08:00", "09:00"), enter("cat", "gym")])
    assert archived_entries(other) == 2
    os.kill(stalled.server.pid, signal.SIGCONT)
    assert stalled.people() == {"cat": "gym"}
    assert deployment.leader() is other.server
    assert archived_entries(stalled) == 2


def test_a_leader_that_alone_cannot_reach_postgresql_makes_way(deployment):
    with Relay(deployment.postgres.port) as relay:
        deployment.start(1, db=relay.reroute(deployment.db))
        deployment.leader()
        (other,) = deployment.start(1)
        site = other.new_site(mid_period())
        with site.live() as feed:
            site.send([enter("ann", "gym", expires_at=ahead(seconds=1.5)), enter("bob", "gym")])
            feed.receive_until(lambda document: document["count"] == 2)
            relay.cut()
            feed.receive_until(lambda document: document["count"] == 1)
        eventually(lambda: deployment.leader() is other)
        site.send(visit("cat", "lab", "08:00", "09:00"))
        assert archived_entries(site) == 1


def test_a_scheduled_reconciliation_is_run_by_one_node_only(deployment):
    site = deployment.start(1)[0].new_site({"reconcile_at": [ago(hours=12).strftime("%H:%M")]})
    site.post("reconcile")
    site.server.terminate()
    deployment.sql("UPDATE headcount.reconciliations SET time = time - :day", day=DAY_IN_MICROSECONDS)
    nodes = deployment.start(3)
    eventually(lambda: len(site.on(nodes[0]).listing("reconciliations")) > 1)
    deployment.leader().terminate()
    successor = site.on(deployment.leader())
    successor.send(visit("ann", "lab", "08:00", "09:00"))
    assert archived_entries(successor) == 1
    assert column(successor.listing("reconciliations"), "trigger") == ["schedule", "request"]


def test_one_node_leads_again_after_a_flush(deployment, sites):
    deployment.leader()
    deployment.redis.flush()
    sites[0].send(visit("ann", "lab", "08:00", "09:00"))
    assert archived_entries(sites[1]) == 1
    deployment.leader()
