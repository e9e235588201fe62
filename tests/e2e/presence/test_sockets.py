"""A WebSocket holds its person in its zones, and shows who else is there."""

import pytest

from consumers import Consumer, brief
from harness import eventually
from online import await_within, beat, journal, visits, within
from samples import enter, event, leave
from upkeep.remains import await_gone

pytestmark = pytest.mark.stores("embedded", "shared")


def test_the_first_message_lists_each_zone_and_the_join_is_stored_by_then(sites, connect):
    ann = connect(sites[0], "room-1", "lobby", person_id="ann", data={"name": "Ann"})
    assert sites[1].counts() == {"chat": 1, "room-1": 1, "lobby": 1}
    assert sites[1].get("occupancy")["count"] == 1
    for zone_id in ("room-1", "lobby"):
        members = [{"person_id": "ann", "data": {"name": "Ann"}}]
        assert ann.news(zone_id)[0] == {"zone_id": zone_id, "count": 1, "members": members}
    assert all(set(message) == {"zones", "errors"} for message in ann.messages) and ann.errors == []


def test_members_see_each_other_come_and_go_with_their_data_on_any_node(sites, connect):
    ann = connect(sites[0], "room-1", person_id="ann", data={"name": "Ann"})
    bob = connect(sites[1], "room-1", person_id="bob", data={"name": "鲍勃", "tags": [1, None]})
    for tab in (ann, bob):
        tab.await_members("room-1", ann={"name": "Ann"}, bob={"name": "鲍勃", "tags": [1, None]})
    bob.send(leave="room-1")
    ann.await_members("room-1", ann={"name": "Ann"})
    assert ann.news("room-1")[-1]["left"] == ["bob"]
    assert not [entry for entry in ann.news("room-1")[1:] if "members" in entry]


def test_newer_data_replaces_a_members_data(sites, connect):
    watcher = connect(sites[0], "room-1", person_id="watcher")
    first = connect(sites[1], "room-1", person_id="ann", data={"mood": "calm"})
    watcher.await_members("room-1", "watcher", ann={"mood": "calm"})
    first.close()
    connect(sites[1], "room-1", person_id="ann", data={"mood": "busy"})
    watcher.await_members("room-1", "watcher", ann={"mood": "busy"})


def test_joining_a_second_zone_keeps_the_first_and_a_leave_needs_no_grace(sites, connect):
    ann = connect(sites[0], "room-1", person_id="ann")
    ann.join("room-2")
    assert sites[1].counts() == {"chat": 1, "room-1": 1, "room-2": 1}
    ann.send(leave="room-1")
    # Messages are stored in order, so the leave has not waited if it shows once the next join does.
    ann.join("lobby")
    assert sites[1].counts() == {"chat": 1, "room-2": 1, "lobby": 1}
    heard = len(ann.news("room-1"))
    connect(sites[0], "room-1", "room-2", person_id="bob")
    ann.await_members("room-2", "ann", "bob")
    assert len(ann.news("room-1")) == heard
    ann.join("room-1")
    ann.await_members("room-1", "ann", "bob")
    assert (visits(sites[1], "room-1"), visits(sites[1], "chat")) == ((3, 1, 0), (2, 0, 0))


def test_a_repeated_join_and_a_leave_of_another_zone_change_nothing(site, connect):
    ann = connect(site, "room-1", "room-1", person_id="ann")
    ann.send(join="room-1")
    ann.send(leave="room-9")
    ann.join("lobby")
    assert journal(site) == [("ann", "in")] * 2
    ann.send(leave="room-1")
    await_within(site, "room-1")


def test_tabs_count_once_until_the_last_has_left(sites, connect):
    feed = Consumer(sites[0], zone_id="room-1")
    tabs = [connect(sites[number % 2], "room-1", person_id="ann") for number in range(3)]
    for tab in tabs:
        tab.await_members("room-1", "ann")
    for tab in tabs:
        assert sites[0].counts().get("room-1") == 1
        tab.send(leave="room-1")
        tab.join("lobby")
    await_within(sites[0], "room-1")
    feed.expect("occupied room-1", "joined room-1 ann", "left room-1 ann", "vacated room-1")
    assert visits(sites[1], "room-1") == (1, 1, 0)


def test_members_include_those_who_came_by_a_door_a_heartbeat_or_a_zone_below(sites, connect):
    guard = connect(sites[0], "building", person_id="guard")
    sites[1].send(enter("bob", "lab"))
    beat(sites[1], "office", "robot")
    connect(sites[1], "office", person_id="cat")
    guard.await_members("building", "guard", "bob", "robot", "cat")
    sites[1].send([leave("bob", "lab"), event("building", count=9, device_id="camera")])
    guard.await_view("building", 9, dict.fromkeys(["guard", "robot", "cat"]))


def test_a_zone_of_over_1000_shows_only_its_count_until_it_shrinks(site, connect):
    crowd = [f"fan-{number}" for number in range(999)]
    beat(site, "arena", *crowd)
    ann = connect(site, "arena", person_id="ann")
    ann.await_members("arena", "ann", *crowd)
    site.send(enter("bob", "arena"))
    ann.await_view("arena", 1001, None)
    site.send([leave(name, "arena") for name in crowd])
    ann.await_members("arena", "ann", "bob")


@pytest.mark.stores("embedded")
def test_a_slow_reader_holds_up_nobody_and_ends_with_the_right_list(site, connect):
    slow, quick = (connect(site, "arena", person_id=name) for name in ("slow", "quick"))
    slow.reading.clear()
    # Some 10 MB of changes, which is more than the kernel buffers.
    for wave in range(24):
        crowd = [f"{wave}-{number}".ljust(250, "x") for number in range(900)]
        site.send([leave(name, "arena") for name in within(site, "arena") - {"slow", "quick"}])
        beat(site, "arena", *crowd)
        quick.await_members("arena", "slow", "quick", *crowd)
    slow.reading.set()
    slow.await_members("arena", "slow", "quick", *crowd)


@pytest.mark.parametrize("removal", [leave("ann", "room-1"), event("chat", present=[])], ids=["out", "call"])
def test_someone_who_is_signed_out_comes_back_while_their_socket_is_open(sites, connect, removal):
    feed = Consumer(sites[0], zone_id="room-1")
    ann = connect(sites[0], "room-1", person_id="ann", data={"name": "Ann"})
    feed.take(2)
    sites[1].send(removal)
    assert brief(feed.take(4)) == [
        "left room-1 ann", "vacated room-1", "occupied room-1", "joined room-1 ann",
    ]
    await_within(sites[1], "room-1", "ann")
    ann.await_members("room-1", ann={"name": "Ann"})
    ann.send(leave="room-1")
    await_within(sites[1], "room-1")


def test_someone_who_is_erased_while_connected_leaves_no_ghost_and_no_data(sites, connect):
    watcher = connect(sites[0], "room-1", person_id="watcher")
    zelda = connect(sites[1], "room-1", person_id="zelda-k", data={"name": "Kowalczyk"})
    watcher.await_members("room-1", "watcher", **{"zelda-k": {"name": "Kowalczyk"}})
    sites[0].post("erase", {"person_id": "zelda-k"})
    assert zelda.await_closed() == 4004
    watcher.await_members("room-1", "watcher")
    await_gone(["zelda-k", "Kowalczyk"], sites[0].server)
    assert within(sites[1]) == {"watcher"}


def test_a_socket_outlasts_max_stay_and_a_recount(make_pair, connect):
    sites = make_pair(max_stay="1s", safety_factor=1)
    ann = connect(sites[0], "room-1", person_id="ann")
    sites[1].send(enter("bob", "room-1"))
    await_within(sites[1], "room-1", "ann")
    sites[1].change({"max_stay": "2h"})
    ann.await_members("room-1", "ann", "bob")
    assert sites[1].post("reconcile", full="true")["difference"] == 0
    ann.send(leave="room-1")
    await_within(sites[1], "room-1", "bob")


def test_sites_do_not_share_a_zone_of_the_same_name(site, connect):
    other = site.server.new_site()
    ann, bob = connect(site, "lobby", person_id="ann"), connect(other, "lobby", person_id="bob")
    connect(site, "lobby", person_id="cat")
    ann.await_members("lobby", "ann", "cat")
    assert bob.view("lobby") == (1, {"bob": None})


def test_a_deleted_site_and_a_stopping_server_close_with_1001(sites, connect):
    ann = connect(sites[1], "room-1", person_id="ann")
    bob = connect(sites[1].server.site(), "room-1", person_id="bob")
    assert sites[0].request("DELETE").status in (200, 204)
    assert ann.await_closed() == 1001
    again = sites[0].server.new_site(site_id=sites[0].id)
    connect(again.on(sites[1].server), "room-1", person_id="cat").await_members("room-1", "cat")
    eventually(lambda: journal(again) == [("cat", "in")])
    assert bob.is_open and sites[1].server.terminate() == 0
    assert bob.await_closed() == 1001
