"""What is in the feed of changes. A consumer that applies it always arrives at GET people."""

import pytest

from consumers import Consumer, brief
from online import beat, time_of
from samples import ago, ahead, assert_problem, at, column, enter, event, leave, swipe, utc, visit

both_stores = pytest.mark.stores("embedded", "shared")


@both_stores
def test_the_first_request_gives_all_of_history_in_order_with_nothing_for_the_site(sites):
    sites[0].send([*visit("bob", "gym", "10:00", "11:00"), enter("ann", "gym", at("08:00"))])
    feed = Consumer(sites[1])
    feed.take(6)
    assert feed.changes == [
        {"timestamp": utc("08:00"), "zone_id": "gym", "change": "occupied"},
        {"timestamp": utc("08:00"), "zone_id": "gym", "change": "joined", "person_id": "ann"},
        {"timestamp": utc("10:00"), "zone_id": "gym", "change": "joined", "person_id": "bob"},
        {"timestamp": utc("11:00"), "zone_id": "gym", "change": "left", "person_id": "bob"},
        {"timestamp": utc("02:00", 15), "zone_id": "gym", "change": "expired", "person_id": "ann"},
        {"timestamp": utc("02:00", 15), "zone_id": "gym", "change": "vacated"},
    ]
    assert Consumer(sites[0]).changes == feed.changes


def test_pages_of_any_size_give_the_same_changes_and_the_last_cursor_waits_for_more(site):
    empty = Consumer(site)
    site.send([enter(f"fan-{number}", "arena") for number in range(2499)])
    whole = empty.take(2500)
    first = site.get("changes")
    assert (first["changes"], first["more"]) == (whole[:1000], True)
    assert site.get("changes", after=first["cursor"], limit=1)["changes"] == whole[1000:1001]
    for limit in (7, 500, 10_000):
        assert Consumer(site, limit=limit).changes == whole
    last = site.get("changes", after=empty.cursor)
    assert (last["changes"], last["more"]) == ([], False)
    site.send(leave("fan-7", "arena"))
    empty.expect("left arena fan-7")


@both_stores
def test_doors_make_changes_in_a_room_and_the_zones_above_it(sites):
    feed = Consumer(sites[1])
    sites[0].send(enter("ann", "lab"))
    feed.expect("occupied building", "occupied lab", "joined building ann", "joined lab ann")
    sites[1].send([enter("ann", "lab"), leave("nobody", "lab")])
    sites[0].send(enter("ann", "office"))
    feed.expect("left lab ann", "vacated lab", "occupied office", "joined office ann")
    sites[1].send(event("office", present=["bob"]))
    feed.expect("left office ann", "left building ann", "joined office bob", "joined building bob")
    deadline = ahead(seconds=1)
    sites[0].send(enter("bob", "office", expires_at=deadline))
    ended = feed.expect("expired office bob", "expired building bob", "vacated office", "vacated building")
    assert {time_of(change) for change in ended} == {deadline}


@both_stores
def test_counters_occupy_and_vacate_a_zone_and_name_nobody(make_pair):
    here, there = make_pair(reset=False)
    feed = Consumer(there)
    here.send(event("lab", **{"in": 2}))
    feed.expect("occupied lab", "occupied building")
    here.send(event("lab", out=1))
    here.send(event("hall", count=4))
    feed.expect("occupied hall")
    here.send(event("lab", out=1))
    feed.expect("vacated lab", "vacated building")
    here.send(event("yard", ago(hours=17, minutes=59, seconds=57), count=1))
    feed.expect("occupied yard", "vacated yard")
    feed.await_match()


@both_stores
def test_a_late_event_keeps_its_time_and_changes_only_what_it_still_affects(sites):
    feed = Consumer(sites[1])
    sites[0].send([enter("ann", "gym", ago(hours=1)), enter("bob", "gym")])
    feed.take(3)
    sites[0].send([enter("ann", "pool", ago(hours=3)), leave("bob", "gym", ago(hours=2))])
    lates = {"joined": enter("cat", "gym", ago(hours=5)), "left": leave("ann", "gym", ago(minutes=5))}
    for change, late in lates.items():
        sites[0].send(late)
        (told,) = feed.expect(f"{change} gym {late['person_id']}")
        assert time_of(told) == late["timestamp"]
    sites[0].send(enter("dan", "gym", ago(days=3)))
    sites[0].send(enter("eve", "gym"))
    feed.expect("joined gym eve")
    feed.await_match()


@both_stores
def test_a_void_and_its_undoing_put_the_lists_right_at_their_own_time(sites):
    sites[0].send([enter("ann", "gym", ago(hours=2)), enter("ann", "pool", ago(hours=1), event_id="wrong")])
    feed = Consumer(sites[1]).await_match()
    earlier, began = list(feed.changes), ago()
    void = sites[0].post("voids", {"event_id": "wrong"})
    told = feed.expect("left pool ann", "vacated pool", "occupied gym", "joined gym ann")
    assert sites[1].request("DELETE", f"voids/{void['id']}").status in (200, 204)
    told += feed.expect("left gym ann", "vacated gym", "occupied pool", "joined pool ann")
    assert all(began <= time_of(change) <= ago() for change in told)
    assert Consumer(sites[0]).changes == earlier + told


@both_stores
def test_binding_a_card_replaces_it_with_its_holder(sites):
    sites[0].send(swipe("7001", "gym", ago(hours=1)))
    feed = Consumer(sites[1]).await_match()
    (unbound,) = feed.people["gym"]
    sites[0].post("roster", [{"person_id": "ann", "cards": ["7001"]}])
    feed.expect(f"left gym {unbound}", "joined gym ann")


@both_stores
def test_changed_parents_and_deadlines_put_the_lists_right(sites):
    sites[0].send([enter("ann", "lab", ago(hours=2)), enter("bob", "room-1")])
    feed = Consumer(sites[1]).await_match()
    sites[0].change({"zones": {"lab": {"parent_id": "chat"}}})
    feed.expect("left building ann", "vacated building", "joined chat ann")
    sites[1].change({"zones": {"room-*": {"parent_id": "building"}}})
    feed.expect("left chat bob", "occupied building", "joined building bob")
    sites[0].change({"max_stay": "1h"})
    assert feed.await_match().occupied == {"building", "room-1"}


def test_an_event_that_is_ahead_of_the_clock_is_in_the_feed_as_soon_as_it_counts(site):
    feed = Consumer(site)
    site.send(enter("ann", "gym", ahead(minutes=4)))
    feed.expect("occupied gym", "joined gym ann")
    site.send([enter("bob", "gym", ttl="2m"), enter("cat", "gym")])
    assert feed.await_match().people["gym"] == {"ann", "bob", "cat"}


def test_a_zone_narrows_the_feed_to_itself_and_the_zones_below(site):
    feeds = {zone_id: Consumer(site, zone_id=zone_id, limit=2) for zone_id in ("chat", "room-2", "unused")}
    beat(site, "fleet", *range(3000))
    site.send([enter("ann", "room-1"), enter("bob", "room-2"), enter("cat", "lab")])
    whole = Consumer(site).await_match().changes
    for zone_id, zones in {"chat": {"chat", "room-1", "room-2"}, "room-2": {"room-2"}, "unused": ()}.items():
        assert feeds[zone_id].catch_up().changes == [change for change in whole if change["zone_id"] in zones]


def test_roles_that_read_only_numbers_get_no_person(site, as_role):
    site.send([*visit("ann", "gym", "08:00", "09:00"), enter("bob", "gym")])
    staff = Consumer(as_role("staff")).await_match()
    assert column([change for change in staff.changes if "person_id" in change], "person_id") == [
        "ann", "ann", "bob",
    ]
    for role in ("counts", "teacher"):
        changes = Consumer(as_role(role), limit=1).changes
        assert brief(changes) == ["occupied gym", "vacated gym", "occupied gym"]
    assert [caller.request("GET", "changes").status for caller in (as_role("ingest"), site)] == [403, 401]


def test_a_bad_parameter_is_refused(site):
    assert_problem(site.request("GET", "changes", after="nonsense"), 400, "cursor")
    assert_problem(site.request("GET", "changes", since="2024-03-14"), 400, "since")
    for limit in (0, 10_001):
        assert_problem(site.request("GET", "changes", limit=limit), 400, "limit")
