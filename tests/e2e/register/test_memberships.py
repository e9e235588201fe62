"""Changes of the roster keep the past."""

import pytest

from samples import assert_problem, at, column, event, swipe, utc
from small_school import MATHS, come, date, moment, rates, rows

MIDNIGHT = utc("00:00")
CSV = {"Content-Type": "text/csv"}
MOVE = {"remove_groups": ["3b"], "add_groups": ["3c"]}


def patch(site, person_id, edit, **query):
    reply = site.request("PATCH", f"roster/{person_id}", edit, **query)
    assert reply.status == 200, reply.body


@pytest.fixture
def today(today):
    """3c has art while 3b has maths, and all came yesterday, by card."""
    today.change({"classes": {"art": MATHS | {"group": "3c", "zone_id": "lab"}}})
    today.send([swipe(f"card-{name}", "room", at("08:57", 13)) for name in ("ann", "bob", "cat")])
    come(today, "dan", 13, zone_id="lab")
    return today


@pytest.mark.parametrize("way", ["PATCH", "PUT", "read and PUT", "file"])
def test_a_move_dates_from_today(today, way):
    if way == "PATCH":
        patch(today, "ann", MOVE)
    elif way == "file":
        assert today.request("PUT", "roster", "ID,Class\nann,3c\nbob,3b\ncat,3b\ndan,3c\n", CSV).status == 200
    else:
        record = today.get("roster/ann") if "read" in way else {"cards": ["card-ann"]}
        assert today.request("PUT", "roster/ann", record | {"groups": ["3c"]}).status == 200
    today.server.restart(crash=True)
    ann = today.get("roster/ann")
    assert ann["groups"] == ["3c"]
    assert ann["memberships"] == [{"group": "3b", "until": MIDNIGHT}, {"group": "3c", "from": MIDNIGHT}]
    assert set(rates(today).values()) == {1}
    assert "ann" not in rows(today) and "ann" in rows(today, 14, "art")


def test_a_move_after_todays_lessons_leaves_those_too(today, clock):
    clock.set_to(moment("12:00"))
    come(today, "ann bob cat")
    come(today, "dan", zone_id="lab")
    patch(today, "ann", MOVE)
    assert rows(today)["ann"] == "present" and "ann" not in rows(today, 14, "art")


def test_a_pupil_who_is_added_during_a_lesson_is_on_its_register(today, clock):
    clock.set_to(moment("09:10"))
    today.post("roster", [{"person_id": "eve", "groups": ["3b", "chess"]}])
    assert today.get("roster/eve")["memberships"] == [{"group": "3b", "from": MIDNIGHT}, {"group": "chess"}]
    assert "eve" in rows(today) and "eve" not in rows(today, 13)


def test_memberships_that_are_edited_win_over_the_groups_that_were_read_with_them(today):
    dated = [{"group": "3b", "until": utc("00:00", 13)}, {"group": "3c", "from": utc("00:00", 13)}]
    assert today.request("PUT", "roster/ann", today.get("roster/ann") | {"memberships": dated}).status == 200
    assert today.get("roster/ann")["memberships"] == dated
    assert (rows(today, 13)["ann"], rows(today, 13, "art")["ann"]) == ("unlisted", "absent")


def test_a_wrong_group_can_be_corrected_for_all_time(today):
    patch(today, "ann", MOVE, from_="always")
    assert today.get("roster/ann")["memberships"] == [{"group": "3c"}]
    assert_problem(today.request("PATCH", "roster/ann", MOVE, from_=date(20)), 400, "future")


@pytest.mark.stores("embedded", "shared")
def test_a_leaver_keeps_their_name_and_their_lessons(server, school):
    school.send([swipe("card-ann", "room", at("08:57"))])
    assert school.request("DELETE", "roster/ann").body["people"] == 3
    server.restart(crash=True)
    assert school.request("GET", "roster/ann").status == 404
    assert column(school.get("roster")["people"], "person_id") == ["bob", "cat", "dan"]
    assert rows(school, keys=("name", "status"))["ann"] == ("Ann", "present")
    assert school.request("DELETE", "roster/ann", from_="always").status == 200
    assert rows(school)["card-ann"] == "unlisted"


@pytest.mark.parametrize("columns", ["ID,Class", "ID,Class,Card No"])
def test_the_wrong_list_is_undone_by_the_right_one(today, columns):
    before = today.get("roster")
    assert today.request("PUT", "roster", "ID,Class,Card No\nzed,9z,9\n", CSV).status == 200
    lines = [f"{each['person_id']},{each['groups'][0]},card-{each['person_id']}" for each in before["people"]]
    right = "\n".join(",".join(line.split(",")[: columns.count(",") + 1]) for line in [columns, *lines])
    assert today.request("PUT", "roster", right, CSV).status == 200
    assert today.get("roster") == before


def test_a_lost_card_keeps_its_swipes_and_can_be_handed_on(today, clock):
    patch(today, "ann", {"remove_cards": ["card-ann"], "add_cards": ["new"]})
    lost = today.get("roster/ann")["cards"][0]
    assert lost["removed"] and lost["until"].startswith(at("06:00"))
    clock.set_to(moment("12:00"))
    for _ in range(2):
        today.post("roster/dan/cards", {"card_id": "card-ann"})
    assert today.get("roster/dan")["cards"][1:] == [{"card_id": "card-ann", "from": lost["until"]}]
    today.send([swipe("new", "room", at("08:57")), swipe("card-ann", "lab", at("08:57"))])
    assert (rates(today)["ann"], rates(today)["dan"]) == (1, 1)
    patch(today, "ann", {"remove_cards": ["card-ann"]}, from_="always")
    assert today.get("roster/ann")["cards"] == [{"card_id": "new"}]


@pytest.mark.parametrize("route", ["events", "swipe"])
def test_a_leaver_who_is_inside_can_still_badge_out_but_not_in(school, route):
    school.change({"reject_unknown_cards": True})
    school.send(swipe("card-ann", "room"))
    school.request("DELETE", "roster/ann")
    assert column(school.listing("people"), "name") == ["Ann"]
    way = {"direction": "out"} if route == "events" else {}
    school.post(route, event("room", card_id="card-ann", event_id="1", **way))
    assert school.people() == {}
    assert school.request("POST", "swipe", event("room", card_id="card-ann", event_id="2")).status == 422


@pytest.mark.stores("embedded", "shared")
@pytest.mark.parametrize("strict", [False, True], ids=["counted", "rejected"])
def test_a_card_that_differs_only_in_case_or_zeros_is_pointed_out(school, strict):
    school.change({"reject_unknown_cards": strict})
    school.post("roster", [{"person_id": "ann", "cards": ["7001"]}, {"person_id": "bob", "cards": ["04ab"]}])
    school.request("POST", "events", [swipe(card, "room") for card in ("007001", "4AB", "7002", "7001")])
    found = school.get("cards/lookalikes")["cards"]
    assert column(found, "card_id", "person_id") == [("007001", "ann"), ("4AB", "bob")]
    school.post("roster/ann/cards", {"card_id": "007001"})
    assert column(school.get("cards/lookalikes")["cards"], "card_id") == ["4AB"]
