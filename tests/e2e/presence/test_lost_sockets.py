"""Sockets that close or fall silent, and servers that stop or die. The scenarios share one long wait."""

import contextlib
import os
import signal

from consumers import Consumer
from harness import eventually
from online import (
    GRACE, LAST_SIGN_OF_LIFE, LONG_PATIENCE_SECONDS, NODE_GRACE, await_within, departure, journal, now,
    seconds, side_by_side, sleep_until, visits, within,
)
from tabs import handshake


def a_closed_socket_leaves_after_the_grace_and_is_dated_to_its_close(sites, connect):
    here, there = sites
    feed, watcher = Consumer(there), connect(there, "room-1", person_id="watcher")
    ann, bob = (connect(here, "room-1", person_id=name) for name in ("ann", "bob"))
    closed = now()
    ann.close()
    bob.cut()
    await_within(there, "room-1", "watcher")
    gone = now()
    assert gone >= closed + GRACE
    watcher.await_members("room-1", "watcher")
    for name in ("ann", "bob"):
        assert closed <= departure(there, name) <= gone - GRACE
        assert feed.await_match().story(name, "room-1") == ["joined", "left"]
    assert within(there, "room-1", at=gone - seconds(1)) == {"watcher"}
    assert visits(there, "room-1") == (3, 2, 0)


def a_reconnect_within_the_grace_to_any_node_and_a_tab_that_stays_are_no_leave(sites, connect):
    here, there = sites
    feed = Consumer(there)
    for name, node in {"ann": here, "bob": there}.items():
        connect(here, "room-1", "room-2", person_id=name).cut()
        sleep_until(now() + seconds(1))
        connect(node, "room-1", person_id=name)
    for node in (here, there):
        connect(node, "room-1", person_id="cat").close()
    connect(here, "room-1", person_id="cat")
    connect(there, "room-1", person_id="cat").close()
    connect(there, "room-2", person_id="last").close()
    await_within(there, "room-2")
    assert within(there, "room-1") == {"ann", "bob", "cat"}
    assert [feed.await_match().story(name, "room-1") for name in ("ann", "bob", "cat")] == [["joined"]] * 3
    assert (visits(there, "room-1"), visits(there, "room-2")) == ((3, 0, 0), (3, 3, 0))


def a_leave_soon_after_a_reconnect_waits_for_no_grace_and_breaks_no_visit(sites, connect):
    here, there = sites
    for name in ("lost", "ann"):
        connect(here, "room-1", person_id=name).close()
    connect(there, "room-1", person_id="ann").send(leave="room-1")
    await_within(there, "room-1", "lost")
    await_within(there, "room-1")
    assert visits(there, "room-1") == (2, 2, 0)


def a_silent_socket_leaves_while_one_that_only_answers_pings_stays_and_stores_nothing(sites, connect):
    here, there = sites
    feed, idle = Consumer(there), connect(here, "room-1", person_id="idle")
    with contextlib.closing(handshake(here, "room-1", person_id="silent")):
        await_within(there, "room-1", "idle", "silent")
        silent_since = now()
        await_within(there, "room-1", "idle", timeout=LONG_PATIENCE_SECONDS)
    assert departure(there, "silent") <= silent_since + seconds(1)
    assert feed.await_match().story("silent", "room-1") == ["joined", "left"]
    idle.await_members("room-1", "idle")
    assert idle.is_open and journal(there, person_id="idle") == [("idle", "in")]


def restart_and_check(site, connect, crash):
    feed = Consumer(site)
    for name in ("back", "lost"):
        connect(site, "room-1", person_id=name)
    sleep_until(now() + LAST_SIGN_OF_LIFE + seconds(1))
    stopped = now()
    site.server.restart(crash)
    started = now()
    assert within(site, "room-1") == {"back", "lost"}
    back = connect(site, "room-1", person_id="back")
    back.await_members("room-1", "back", timeout=LONG_PATIENCE_SECONDS)
    assert now() >= stopped + NODE_GRACE - LAST_SIGN_OF_LIFE
    assert stopped - LAST_SIGN_OF_LIFE <= departure(site, "lost") <= started
    assert visits(site, "room-1") == (2, 1, 0)
    feed.await_match()
    assert (feed.story("back", "room-1"), feed.story("lost", "room-1")) == (["joined"], ["joined", "left"])


def a_kill_and_a_quick_restart_end_only_the_visits_of_those_who_do_not_come_back(sites, connect):
    restart_and_check(sites[0], connect, crash=True)


def an_orderly_restart_ends_only_the_visits_of_those_who_do_not_come_back(sites, connect):
    restart_and_check(sites[0], connect, crash=False)


def a_leave_soon_after_a_restart_waits_for_no_socket_of_the_old_process(sites, connect):
    site = sites[0]
    for name in ("ann", "lost"):
        connect(site, "room-1", person_id=name)
    site.server.restart(crash=True)
    connect(site, "room-1", person_id="ann").send(leave="room-1")
    await_within(site, "room-1", "lost")
    await_within(site, "room-1", timeout=LONG_PATIENCE_SECONDS)
    assert visits(site, "room-1") == (2, 2, 0)


def a_long_outage_is_no_part_of_a_visit(sites, connect):
    here, there = sites
    for name in ("back", "lost"):
        connect(here, "room-1", person_id=name)
    for site in (here, there):
        site.server.kill()
    killed = now()
    sleep_until(killed + NODE_GRACE + seconds(3))
    here.server.start()
    connect(here, "room-1", person_id="back")
    await_within(here, "room-1", "back")
    assert departure(here, "lost") <= killed
    assert within(here, "room-1", at=killed + seconds(10)) == set()
    assert visits(here, "room-1") == (3, 2, 0)


def a_kill_during_the_grace_and_an_erasure_after_it_leave_no_ghost(sites, connect):
    site = sites[0]
    connect(site, "room-1", person_id="erased")
    connect(site, "room-1", person_id="closed").close()
    site.server.restart(crash=True)
    site.post("erase", {"person_id": "erased"})
    site.server.restart(crash=True)
    await_within(site, None, timeout=LONG_PATIENCE_SECONDS)
    assert visits(site, "room-1") == (2, 2, 0)


def a_dead_nodes_people_leave_unless_they_move_to_another(sites, connect):
    dying, living = sites
    feed, watcher = Consumer(living), connect(living, "room-1", person_id="watcher")
    for name in ("moved", "lost", "both"):
        connect(dying, "room-1", person_id=name, data={"on": "dying"})
    connect(living, "room-1", person_id="both", data={"on": "dying"})
    dying.server.kill()
    killed = now()
    connect(living, "room-1", person_id="moved", data={"on": "living"})
    members = {"moved": {"on": "living"}, "both": {"on": "dying"}}
    watcher.await_members("room-1", "watcher", **members, timeout=LONG_PATIENCE_SECONDS)
    assert departure(living, "lost") <= killed
    assert visits(living, "room-1") == (4, 1, 0)
    assert [feed.await_match().story(name, "room-1") for name in members] == [["joined"]] * 2


def a_node_that_hung_for_long_lists_its_people_again_or_closes_their_sockets(sites, connect):
    living, hanging = sites
    ann = connect(hanging, "room-1", person_id="ann")
    os.kill(hanging.server.pid, signal.SIGSTOP)
    try:
        await_within(living, "room-1", timeout=LONG_PATIENCE_SECONDS)
    finally:
        os.kill(hanging.server.pid, signal.SIGCONT)
    connect(hanging, "room-1", person_id="bob")
    eventually(lambda: within(living, "room-1") == ({"ann", "bob"} if ann.is_open else {"bob"}))
    sleep_until(now() + seconds(3))
    assert journal(living, person_id="bob") == [("bob", "in")]


ON_ANY_STORES = [
    a_closed_socket_leaves_after_the_grace_and_is_dated_to_its_close,
    a_reconnect_within_the_grace_to_any_node_and_a_tab_that_stays_are_no_leave,
    a_leave_soon_after_a_reconnect_waits_for_no_grace_and_breaks_no_visit,
    a_silent_socket_leaves_while_one_that_only_answers_pings_stays_and_stores_nothing,
    a_kill_and_a_quick_restart_end_only_the_visits_of_those_who_do_not_come_back,
    an_orderly_restart_ends_only_the_visits_of_those_who_do_not_come_back,
    a_leave_soon_after_a_restart_waits_for_no_socket_of_the_old_process,
    a_long_outage_is_no_part_of_a_visit,
    a_kill_during_the_grace_and_an_erasure_after_it_leave_no_ghost,
]
ON_TWO_NODES = [
    a_dead_nodes_people_leave_unless_they_move_to_another,
    a_node_that_hung_for_long_lists_its_people_again_or_closes_their_sockets,
]


def test_a_lost_socket_leaves_no_ghost_and_one_that_comes_back_breaks_no_visit(staged, connect):
    on_two_nodes = staged("shared", ON_ANY_STORES + ON_TWO_NODES, connect)
    side_by_side(staged("embedded", ON_ANY_STORES, connect) | on_two_nodes)
