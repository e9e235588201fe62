"""A zone whose id ends in * gives its settings to rooms that come and go."""

import datetime
import json
import random

import pytest

from harness import eventually
from online import await_within, within
from samples import DAY, ago, assert_holds, at, column, enter, event, leave, visit

both_stores = pytest.mark.stores("embedded", "shared")

ZONES = {
    "games": {},
    "matches": {"parent_id": "games"},
    "finals": {"parent_id": "games", "capacity": 3},
    "match-*": {"parent_id": "matches", "capacity": 2, "max_stay": "1h"},
    "match-final-*": {"parent_id": "finals"},
    "match-lobby": {},
}
DAYS = {"from_": "2024-03-14", "to": "2024-03-17"}


@pytest.fixture
def sites(make_pair):
    """With whole days as periods, and no opening hours."""
    here, there = make_pair()
    site = here.server.new_site({"zones": ZONES, "reconcile_at": []})
    return site, site.on(there.server)


def listed(site):
    return {zone["zone_id"]: zone for zone in site.get("occupancy")["zones"]}


def admit(site, person_id, zone_id):
    return site.request("POST", "admit", {"person_id": person_id, "zone_id": zone_id})


def three_days_of_matches():
    """Seeded visits, of which some are in two rooms at once, some expire, and some pass midnight."""
    chance, events = random.Random(1), []
    for number in range(60):
        room = chance.choice(["match-", "match-", "match-final-"]) + str(number)
        start = datetime.datetime(2024, 3, 14, 23, 50) if number < 2 else datetime.datetime(2024, 3, 14)
        start += datetime.timedelta(minutes=47 * number)
        for player in chance.sample(range(12), 3):
            came = start + datetime.timedelta(seconds=chance.randrange(600))
            went = came + datetime.timedelta(seconds=chance.randrange(1, 3600))
            events.append(enter(f"p{player}", room, came.isoformat(), session_id=room))
            events += [leave(f"p{player}", room, went.isoformat(), session_id=room)] * (chance.random() < 0.8)
        events += [event(room, start.isoformat(), **{"in": 4})] * (number % 10 == 0)
    return events + [leave("stranger", "match-7", at("12:00"))]


def declared(events):
    """The settings that the rules stand for."""
    rooms = {event["zone_id"] for event in events}
    rule_of = {room: "match-final-*" if room.startswith("match-final-") else "match-*" for room in rooms}
    zones = {zone_id: zone for zone_id, zone in ZONES.items() if not zone_id.endswith("*")}
    return {"zones": zones | {room: ZONES[rule] for room, rule in rule_of.items()}}


@both_stores
def test_the_longest_rule_applies_unless_the_zone_is_declared(sites):
    rooms = ["match-17", "match-final-1", "match-lobby", "match", "rematch-1"]
    sites[0].send([enter(f"in-{room}", room) for room in rooms])
    zones = listed(sites[1])
    assert column([zones[room] for room in rooms], "parent_id", "capacity") == [
        ("matches", 2), ("finals", None), (None, None), (None, None), (None, None),
    ]
    assert column([zones[parent] for parent in ("games", "matches", "finals")], "count") == [2, 1, 1]
    assert within(sites[1], "games") == {"in-match-17", "in-match-final-1"}


@both_stores
def test_a_room_is_listed_only_while_someone_is_in_it(sites):
    always = {"games", "matches", "finals", "match-lobby"}
    with sites[1].live() as live:
        assert set(column(live.receive()["zones"], "zone_id")) == always
        sites[0].send([enter("ann", "match-1"), enter("bob", "match-2", ago(minutes=91))])
        assert set(listed(sites[1])) == always | {"match-1"}
        live.receive_until(lambda document: document["count"] == 1)
        sites[0].send(leave("ann", "match-1"))
        assert set(listed(sites[1])) == always
        live.receive_until(lambda document: "match-1" in document.get("removed", []))
    sites[0].server.restart(crash=True)
    assert set(listed(sites[0])) == always


@both_stores
def test_admit_holds_each_room_and_its_parent_to_their_capacities(sites):
    assert [admit(sites[n % 2], f"p{n}", "match-1").status for n in range(3)] == [200, 200, 409]
    assert admit(sites[0], "p2", "match-2").status == 200
    replies = [admit(sites[n % 2], f"f{n}", f"match-final-{n}") for n in range(4)]
    assert [reply.status for reply in replies] == [200, 200, 200, 409]
    assert "finals" in replies[3].body["detail"]


def test_a_room_over_its_capacity_raises_no_alert(sites):
    site = sites[0]
    site.send([enter(f"p{n}", "match-1") for n in range(5)])
    site.send([enter(f"f{n}", "match-final-1") for n in range(5)])
    eventually(lambda: site.listing("alerts") != [])
    assert column(site.listing("alerts"), "kind", "subject") == [("over_capacity", "finals")]


@both_stores
def test_an_out_or_a_roll_call_of_the_parent_empties_its_rooms(sites):
    sites[0].send([enter(name, f"match-{n}") for n, name in enumerate(["ann", "bob", "cat"])])
    sites[0].send([enter("dan", "match-final-1"), leave("ann", "games")])
    assert within(sites[1], "matches") == {"bob", "cat"}
    sites[1].send(event("matches", present=["cat"]))
    assert sites[0].people() == {"cat": "matches", "dan": "match-final-1"}


@both_stores
def test_adding_and_removing_a_rule_moves_the_rooms_that_are_in_use(sites, connect):
    connect(sites[1], "duel-1", person_id="ann")
    sites[0].change({"zones": {"duel-*": {"parent_id": "games"}}})
    assert sites[1].counts() == {"duel-1": 1, "games": 1}
    sites[0].change({"zones": {"duel-*": None}})
    await_within(sites[1], "games")
    assert sites[1].counts() == {"duel-1": 1}


@both_stores
def test_stored_history_of_rooms_and_parents_is_that_of_declared_zones(sites):
    events = three_days_of_matches()
    twin = sites[0].server.new_site(declared(events))

    def history(site):
        site.archived(**DAYS)
        return {
            (zone_id, by): site.stats(zone_id=zone_id, by=by, **DAYS)
            for zone_id in (None, "games", "matches", "finals", "match-0", "match-7", "match-30", "match-31")
            for by in ("all", "period", "hour", "20m")
        }

    for batch in (events[::2], events[1::2]):
        for site in (sites[0], twin):
            site.send(batch)
        assert history(sites[1]) == history(twin)
    assert_holds(sites[0].figures(zone_id="games", **DAYS), unique=12)
    for by in ("footfall", "unique", "peak", "average"):
        for zone_id in ("matches", "games"):
            ranks = [site.get("rankings/zones", zone_id=zone_id, by=by, **DAYS) for site in (sites[1], twin)]
            assert ranks[0]["zones"] == ranks[1]["zones"] and len(ranks[0]["zones"]) == 10
    assert sites[0].post("reconcile", full="true")["difference"] == 0
    sites[0].server.restart(crash=True)
    assert history(sites[0]) == history(twin)


@both_stores
def test_a_room_has_its_own_figures_and_lists_of_all_zones_leave_it_out(sites):
    sites[0].send([
        *visit("ann", "match-17", "08:00", "08:30"), *visit("bob", "match-17", "08:10", "08:20"),
        *visit("ann", "match-18", "09:00", "09:20"),
    ])
    sites[1].archived(**DAY)
    assert_holds(sites[1].figures(zone_id="match-17", **DAY), entries=2, peak=2, unique=2, dwell_mean=1200)
    assert_holds(sites[1].figures(zone_id="matches", **DAY), entries=3, peak=2, unique=2, dwell_mean=1200)
    everything = set(column(sites[1].stats(zones="all", by="all", **DAY), "zone_id"))
    assert everything == {None, "games", "matches", "finals", "match-lobby"}
    assert set(column(sites[1].get("rankings/zones", **DAY)["zones"], "zone_id")) == {"games", "matches"}
    ranking = sites[1].get("rankings/zones", zone_id="matches", **DAY)["zones"]
    assert column(ranking, "zone_id", "footfall") == [("match-17", 2), ("match-18", 1)]


def test_report_follows_the_rules_as_the_server_does(sites, headcount, tmp_path):
    events = three_days_of_matches()
    sites[0].send(events)
    (tmp_path / "settings.json").write_text(json.dumps({"timezone": "UTC", "zones": ZONES}))
    flags = ["--settings", "settings.json", "--from", DAYS["from_"], "--to", DAYS["to"], "--by", "all"]
    done = headcount("report", "-", "--format", "json", *flags, stdin="\n".join(map(json.dumps, events)))
    assert done.returncode == 0, done.stderr
    buckets = {bucket["zone_id"]: bucket for bucket in json.loads(done.stdout)["buckets"]}
    assert not [zone_id for zone_id in buckets if zone_id and zone_id not in ZONES]
    for zone_id in (None, "games", "matches", "finals"):
        figures = sites[0].figures(zone_id=zone_id, **DAYS)
        names = ("entries", "exits", "expired", "footfall", "unique", "peak", "average", "dwell_mean")
        assert figures["entries"] and column([buckets[zone_id]], *names) == column([figures], *names)


@both_stores
def test_rooms_that_a_game_server_counts_add_up_and_take_a_very_late_count(sites):
    def count(room, people, minutes_ago):
        return event(f"match-{room}", ago(minutes=minutes_ago), count=people, device_id="game")

    finished = [count(room, people, when) for room in range(13_000) for people, when in ((2, 40), (0, 30))]
    sites[0].send([*finished, count("on", 2, 1)])
    eventually(lambda: sites[1].counts() == {"games": 2, "matches": 2, "match-on": 2})
    sites[1].send([count(7, 1, 35), count(8, 1, 25), count("late", 1, 35)])
    inside = {"games": 4, "matches": 4, "match-on": 2, "match-8": 1, "match-late": 1}
    for site in sites:
        eventually(lambda: site.counts() == inside)
    assert sites[0].post("reconcile", full="true")["difference"] == 0


def test_a_rule_is_no_parent_and_a_site_has_up_to_1000(site):
    reply = site.request("PATCH", "", {"zones": {"corner": {"parent_id": "room-*"}}})
    assert reply.status == 400 and "room-*" in reply.body["detail"]
    site.change({"zones": {f"kind-{number}-*": {"parent_id": "building"} for number in range(999)}})
    assert site.request("PATCH", "", {"zones": {"one-more-*": {}}}).status == 400
    site.send(enter("ann", "kind-998-1"))
    assert site.counts() == {"building": 1, "kind-998-1": 1}


def test_a_rule_is_refused_where_a_zone_is_meant(sites):
    for route in ("stats", "people", "changes", "occupancy"):
        reply = sites[0].request("GET", route, zone_id="match-*")
        assert (reply.status, "is a rule" in reply.body["detail"]) == (400, True)
    reply = sites[0].request("POST", "events", [enter("ann", "match-*"), enter("bob", "match-1")])
    assert column(reply.body["rejected"], "index", "code") == [(0, "bad_value")]


def test_an_admission_holds_a_place_until_the_socket_does(sites, connect):
    for person_id in ("ann", "bob"):
        sites[0].post("admit", {"person_id": person_id, "zone_id": "match-1", "ttl": "2s"})
    tab = connect(sites[0], "match-1", person_id="ann")
    await_within(sites[0], "match-1", "ann")
    tab.send(leave="match-1")
    await_within(sites[0], "match-1")
