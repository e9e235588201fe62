"""Random sockets, heartbeats, doors, late events, voids and kills, held to presence_model.py.

HEADCOUNT_FIRST_SEED decides every step, and HEADCOUNT_SEEDS how many runs there are.

So that timing cannot change what is right, a step waits until the feed has the person's previous step.
Whoever is waiting for a grace or a `ttl` to end sits out the rest of the round, or after a kill the
rest of the run.
"""

import itertools
import os
import random

import pytest

from consumers import Consumer, Stream
from harness import eventually
from online import LONG_PATIENCE_SECONDS, beat, beating, now, seconds, within
from presence_model import ALL_ZONES, ROOMS, Player, Worker, figures_of
from samples import assert_holds, enter, leave

FIRST_SEED = int(os.environ.get("HEADCOUNT_FIRST_SEED", 1))
SEEDS = range(FIRST_SEED, FIRST_SEED + int(os.environ.get("HEADCOUNT_SEEDS", 1)))
ROUNDS, STEPS = 3, 160
VANS = ("van-1", "van-2")


class Run:
    def __init__(self, seed, sites, connect):
        self.chance = random.Random(seed)
        self.sites = sites
        self.connect = connect
        self.players = [Player(f"player-{number}") for number in range(24)]
        self.workers = [Worker(f"worker-{number}") for number in range(4)]
        self.people = self.players + self.workers
        self.resting, self.stranded = [], []
        self.feed = Consumer(sites[0])
        self.moments = [now() - seconds(age) for age in range(0, 3600, 600)]
        self.event_numbers = itertools.count()

    def site(self):
        return self.chance.choice(self.sites)

    def active(self, people):
        return [person for person in people if person not in self.resting + self.stranded]

    # Each step returns False, having done nothing, if it does not fit the person.

    def open_a_tab(self, player):
        if len(player.tabs) == 3:
            return False
        self.open_tab(player, self.chance.sample(ROOMS, self.chance.randint(1, 2)))

    def open_tab(self, player, rooms):
        player.tabs[self.connect(self.site(), *rooms, person_id=player.name)] = list(rooms)

    def join_or_leave(self, player):
        if not player.tabs:
            return False
        tab, room = self.chance.choice(list(player.tabs)), self.chance.choice(ROOMS)
        if room in player.tabs[tab]:
            tab.send(leave=room)
            # A leave has no answer, but the error for the next message shows that it has been read.
            tab.error_for(join="")
            player.tabs[tab].remove(room)
        else:
            tab.join(room)
            player.tabs[tab].append(room)

    def reconnect(self, player):
        if not player.tabs:
            return False
        tab = self.chance.choice(list(player.tabs))
        tab.cut()
        self.open_tab(player, player.tabs.pop(tab))

    def close_a_tab(self, player):
        if not player.tabs:
            return False
        tab = self.chance.choice(list(player.tabs))
        tab.close()
        del player.tabs[tab]
        self.resting.append(player)

    def send_a_heartbeat(self, player):
        room = self.chance.choice(ROOMS)
        assert beat(self.site(), room, player.name) == ((0, 1) if room in player.beating else (1, 0))
        player.beating.add(room)

    def let_a_ttl_lapse(self, player):
        if not (rooms := sorted(player.beating - player.had_a_tab_in - {player.door})):
            return False
        room = self.chance.choice(rooms)
        beat(self.site(), room, player.name, ttl=1)
        player.beating.remove(room)
        player.update("expired")
        self.resting.append(player)

    def say_goodbye(self, player):
        if not (rooms := sorted(player.beating - player.rooms_by_tab())):
            return False
        room = self.chance.choice(rooms)
        self.site().send(leave(player.name, room))
        player.beating.remove(room)
        player.door = None if player.door == room else player.door

    def pass_a_door(self, player):
        room = self.chance.choice([*ROOMS, player.door or "lab"])
        self.site().send((leave if room == player.door else enter)(player.name, room, session_id="badge"))
        player.door = None if room == player.door else room

    def badge(self, worker):
        late = seconds(self.chance.choice([0, 1, 3600]) * self.chance.random())
        # By the step and not by the clock, so that a seed always gives the events the same order.
        number = next(self.event_numbers)
        timestamp = self.moments[0] - seconds(60) + seconds(number / 10) - late
        way, room = self.chance.choice([enter, enter, leave]), self.chance.choice(ROOMS)
        worker.events.append(way(worker.name, room, timestamp, event_id=f"e{number}"))
        self.site().send(worker.events[-1])

    def void_or_undo(self, worker):
        if not worker.events:
            return False
        event_id = self.chance.choice(worker.events[-3:])["event_id"]
        if event_id in worker.voids:
            assert self.site().request("DELETE", f"voids/{worker.voids.pop(event_id)}").status in (200, 204)
        else:
            worker.voids[event_id] = self.site().post("voids", {"event_id": event_id})["id"]

    def step(self):
        weights = {
            self.open_a_tab: 4, self.join_or_leave: 8, self.reconnect: 2, self.close_a_tab: 1,
            self.send_a_heartbeat: 3, self.let_a_ttl_lapse: 1, self.say_goodbye: 3, self.pass_a_door: 4,
            self.badge: 5, self.void_or_undo: 2,
        }
        (action,) = self.chance.choices(list(weights), weights.values())
        people = self.active(self.workers if action in (self.badge, self.void_or_undo) else self.players)
        if people:
            self.await_feed([person := self.chance.choice(people)])
            if action(person) is not False:
                print(f"{now():%T.%f} {action.__name__} {person.name}")
                person.update()

    def kill_a_node(self):
        """Its tabs connect again, except those of two people whom nothing else holds anywhere."""
        victim = self.site()
        lost = [Player(f"stranded-{len(self.people) + number}") for number in range(2)]
        for player in lost:
            room = self.chance.choice(ROOMS)
            player.tabs[self.connect(victim, room, person_id=player.name)] = [room]
            player.update()
        self.people += lost
        self.stranded += lost + self.resting
        print(f"{now():%T.%f} kill {victim.server.port}")
        victim.server.restart(crash=True)
        for player in lost:
            player.tabs.clear()
            player.update()
        for player in self.players:
            for tab in [tab for tab in player.tabs if tab.site.server is victim.server]:
                self.open_tab(player, player.tabs.pop(tab))

    def await_feed(self, people, **patience):
        self.feed.site = self.sites[len(self.moments) % 2]

        def told():
            self.feed.catch_up()
            for person, zone in itertools.product(people, ALL_ZONES):
                assert self.feed.story(person.name, zone) == person.trail.story[zone], (person.name, zone)

        eventually(told, **patience)

    def check_the_present(self, people, **patience):
        """The feed, each node's lists and each open tab have these people where the model has them."""
        self.await_feed(people, **patience)
        names = {person.name for person in people}
        expected = {zone: {each.name for each in people if zone in each.trail.zones} for zone in ALL_ZONES}

        def shown():
            for site in self.sites:
                assert {zone: within(site, zone) & names for zone in ALL_ZONES} == expected
            for tab, rooms in (item for player in self.players for item in player.tabs.items()):
                assert tab.is_open
                assert {room: set(tab.view(room)[1]) & names for room in rooms} == {
                    room: expected[room] for room in rooms
                }

        eventually(shown)
        self.moments.append(moment := now())
        for player in self.active(self.players):
            player.sightings[moment] = player.trail.zones

    def check_history(self):
        for zone in ALL_ZONES:
            assert_holds(self.site().figures(zone_id=zone), **figures_of(self.people, zone))
            for moment in self.moments:
                known = {each.name: each.zones_at(moment) for each in self.people}
                known = {name: zones for name, zones in known.items() if zones is not None}
                expected = {name for name, zones in known.items() if zone in zones}
                assert within(self.site(), zone, at=moment) & set(known) == expected, (zone, moment)


@pytest.mark.stores("embedded", "shared")
@pytest.mark.parametrize("seed", SEEDS)
def test_the_feed_the_live_lists_and_history_follow_the_model(sites, connect, seed):
    run, away = Run(seed, sites, connect), Consumer(sites[1])
    with beating(sites, "fleet", *VANS, ttl=10):
        for _ in range(ROUNDS):
            kill_at = run.chance.randrange(STEPS)
            for number in range(STEPS):
                run.step()
                if number == kill_at:
                    run.kill_a_node()
                if number % 30 == 0:
                    run.check_the_present(run.active(run.people))
            run.resting.clear()
            run.check_the_present(run.active(run.people))
        run.check_the_present(run.people, timeout=LONG_PATIENCE_SECONDS)
        run.check_history()
        assert_holds(sites[0].figures(zone_id="fleet"), entries=len(VANS), exits=0, expired=0)
        changes = run.feed.await_match().changes
        assert away.catch_up().changes == changes
        with Stream(sites[1]) as stream:
            assert stream.take(len(changes)) == changes
        assert sites[1].post("reconcile", full="true")["difference"] == 0
