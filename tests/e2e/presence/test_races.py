"""Comings and goings that follow each other faster than a node learns of its own writes, beside a recount."""

import concurrent.futures
import random
import time

import pytest

from consumers import Consumer
from harness import eventually
from online import await_within, beat, now, seconds, sleep_until, visits, within
from samples import enter, leave

pytestmark = pytest.mark.stores("embedded", "shared")

PEOPLE, TURNS = 8, 25


def check_turns(sites, come_and_go):
    """Each turn is checked before the next, whose recount would put a ghost right."""
    chance, feed = random.Random(1), Consumer(sites[0], zone_id="chat")
    sites[0].send([enter("ann", "lab", event_id=f"mistake-{turn}") for turn in range(TURNS)])
    with concurrent.futures.ThreadPoolExecutor(PEOPLE) as pool:
        for turn in range(TURNS):
            people = [
                pool.submit(come_and_go, *chance.choices(sites, k=2), f"p{turn}-{number}", "room-1")
                for number in range(PEOPLE)
            ]
            time.sleep(chance.uniform(0, 0.06))
            chance.choice(sites).post("voids", {"event_id": f"mistake-{turn}"})
            for person in people:
                person.result()
            await_within(sites[0], "chat")
    sleep_until(now() + seconds(2))
    assert within(sites[1], "chat") == set()
    assert visits(sites[1], "chat") == (PEOPLE * TURNS, PEOPLE * TURNS, 0)
    eventually(lambda: not feed.catch_up().occupied and not any(feed.people.values()))


def test_a_leave_just_after_a_join_is_final(sites, connect):
    def come_and_go(site, _, person_id, room):
        connect(site, room, person_id=person_id).send(leave=room)

    check_turns(sites, come_and_go)


def test_a_goodbye_just_after_a_heartbeat_is_final(sites):
    def come_and_go(site, other, person_id, room):
        assert beat(site, room, person_id) == (1, 0)
        other.send(leave(person_id, room))

    check_turns(sites, come_and_go)


def test_an_erasure_closes_the_persons_sockets_and_does_not_store_their_id_again(sites, connect):
    tabs = [connect(site, "room-1", person_id="zelda-k") for site in sites]
    other = connect(sites[1], "room-1", person_id="bob")
    await_within(sites[0], "room-1", "zelda-k", "bob")
    for tab in tabs:
        tab.await_members("room-1", "bob", "zelda-k")
    sites[0].post("erase", {"person_id": "zelda-k"})
    assert [tab.await_closed() for tab in tabs] == [4004, 4004]
    other.await_members("room-1", "bob")
    assert "zelda-k" not in str(sites[0].listing("events"))
    assert visits(sites[0], "room-1") == (2, 1, 0)
    connect(sites[0], "room-1", person_id="zelda-k").await_members("room-1", "bob", "zelda-k")
