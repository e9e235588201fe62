"""Which lessons a timetable gives, and what an edit of it leaves as it was."""

import pytest

from samples import assert_holds, assert_problem, at, column, enter, event, visit
from small_school import MATHS, come, date, found, lessons, mark, moment, rates, rows

ALL_THERE = {"ann": "present", "bob": "present", "cat": "present"}


def edit(site, back_to=None, **fields):
    site.change({"classes": {"maths": fields}}, from_=back_to)


def test_a_class_meets_within_its_dates_every_other_week_and_not_on_closed_days(server):
    fortnightly = MATHS | {"days": ["mon", "fri"], "from": "2024-03-06", "until": "2024-04-05", "every": "2w"}
    site = found(server, classes={"maths": fortnightly}, closed=["2024-03-22"])
    assert lessons(site, "date", to="2024-05-01") == ["2024-03-08", "2024-03-18", "2024-04-01"]


@pytest.mark.parametrize(
    "fields, naming",
    [
        ({"every": "2w"}, "needs from"),
        ({"every": "14d", "from": "2024-03-04"}, "weeks"),
        ({"from": "2024-03-04", "until": "2024-03-04"}, "until"),
        ({"from": "04/03/2024"}, "date"),
        ({"substitute": {"from": "2024-03-04"}}, "teacher"),
    ],
)
def test_dates_that_make_no_sense_are_refused(school, fields, naming):
    assert_problem(school.request("PATCH", "", {"classes": {"maths": fields}}), 400, naming)


def test_a_settings_file_may_give_dates_without_quotes(school):
    toml = "[classes.maths]\nfrom = 2024-03-04\nuntil = 2024-03-06\n"
    assert school.request("PATCH", "", toml, {"Content-Type": "application/toml"}).status == 200
    assert lessons(school, "date") == [date(4), date(5)]


def test_a_class_with_no_weekday_and_the_loss_of_a_room_are_questioned(school):
    for patch, code in [
        ({"classes": {"art": MATHS | {"days": []}}}, "no_weekday"),
        ({"zones": {"room": None}}, "zone_in_use"),
    ]:
        reply = school.request("PATCH", "", patch)
        assert (reply.status, reply.body["code"]) == (409, code)
        school.change(patch, confirm="true")
    school.change({"zones": {"lab": None}})


def test_a_lesson_that_nobody_of_its_group_came_to_is_in_no_rate(school):
    come(school, "ann bob", 12)
    come(school, "dan", 13)
    assert rows(school, 13) == {"ann": "not_taken", "bob": "not_taken", "cat": "not_taken", "dan": "unlisted"}
    assert lessons(school, "status", from_=date(12), to=date(14)) == ["taken", "not_taken"]
    assert rates(school) == {"ann": 1, "bob": 1, "cat": 0}
    assert_holds(school.get("attendance/totals", from_=date(11), to=date(16)), lessons=5, lessons_not_taken=4)


def test_a_forgotten_exit_neither_takes_the_next_days_register_nor_attends_it(school):
    school.send([*visit("ann", "room", "08:57", "09:46", 12), enter("bob", "room", at("16:00", 12))])
    assert rows(school, 13, keys=("status",))["bob"] == "not_taken"
    school.send(visit("ann", "room", "08:57", "09:46", 13))
    assert lessons(school, "evidence", from_=date(13), to=date(14)) == ["stay"]
    assert rows(school, 13) == {"ann": "present", "bob": "absent", "cat": "absent"}


@pytest.mark.stores("embedded", "shared")
def test_one_lesson_can_be_cancelled_moved_and_restored(server, school):
    come(school, "ann", 12)
    come(school, "bob cat", 16, "10:58", "lab")
    school.request("PUT", f"lessons/maths/{date(12)}", {"cancelled": True})
    moved = school.request(
        "PUT", f"lessons/maths/{date(1)}", {"date": date(16), "start": "11:00", "zone_id": "lab"}
    )
    assert_holds(moved.body, date=date(1), to="2024-03-16T11:45:00Z", moved=True, status="taken", present=2)
    server.restart(crash=True)
    assert rates(school, from_=date(11)) == {"ann": 0, "bob": 1, "cat": 1}
    mark(school, "ann", "present", 16)
    assert rows(school, 1) == ALL_THERE
    assert school.request("DELETE", f"lessons/maths/{date(12)}").status == 204
    assert rates(school) == {"ann": 1, "bob": 0.5, "cat": 0.5}
    assert column(school.listing("audit")[:3], "action") == [
        "lesson_restored",
        "lesson_moved",
        "lesson_cancelled",
    ]


@pytest.mark.parametrize(
    "path, change, status, naming",
    [
        ("maths/2024-03-16", {}, 404, "no lesson"),
        ("math/2024-03-14", {}, 404, "math"),
        ("maths/2024-03-14", {"zone_id": "labb"}, 404, "labb"),
        ("maths/2024-03-14", {"start": "10:00", "end": "09:45"}, 400, "end"),
    ],
)
def test_a_move_that_is_mistyped_is_refused(school, path, change, status, naming):
    assert_problem(school.request("PUT", f"lessons/{path}", change), status, naming)


@pytest.mark.stores("embedded", "shared")
def test_an_edit_or_a_removal_leaves_past_lessons_as_they_were(server, school):
    come(school, "ann bob cat")
    edit(school, start="11:00", end="11:45", zone_id="lab")
    assert rows(school) == ALL_THERE
    school.change({"classes": {"maths": None}})
    server.restart(crash=True)
    assert rows(school) == ALL_THERE and school.get()["classes"] == {}


def test_an_edit_holds_from_today(today):
    come(today, "ann bob cat", 13)
    edit(today, start="11:00", end="11:45")
    assert lessons(today, "from", from_=date(13), to=date(15)) == [
        "2024-03-13T09:00:00Z",
        "2024-03-14T11:00:00Z",
    ]


def test_an_edit_after_todays_lesson_was_taken_holds_from_tomorrow(today, clock):
    clock.set_to(moment("15:00"))
    come(today, "ann bob cat")
    edit(today, zone_id="lab")
    assert lessons(today, "zone_id", from_=date(14), to=date(16)) == ["room", "lab"]


def test_where_there_are_only_marks_an_edit_keeps_the_past_too(today):
    mark(today, "ann", "present", 13)
    edit(today, days=["mon"])
    assert rows(today, 13)["ann"] == "present"


def test_an_edit_can_be_back_dated_at_once_or_afterwards(today):
    come(today, "ann", 11)
    edit(today, date(13), zone_id="lab")
    week = {"from_": date(11), "to": date(15)}
    assert lessons(today, "zone_id", **week) == ["room", "room", "lab", "lab"]
    edit(today, date(12))
    assert lessons(today, "zone_id", **week) == ["room", "lab", "lab", "lab"]


def test_before_the_first_event_an_edit_applies_to_all_time_unless_it_is_dated(today):
    edit(today, start="10:00", end="10:45")
    edit(today, date(13), zone_id="lab")
    today.change({"name": "Hill School"})
    assert lessons(today, "from", "zone_id", from_=date(12), to=date(14)) == [
        ("2024-03-12T10:00:00Z", "room"),
        ("2024-03-13T10:00:00Z", "lab"),
    ]


def test_back_dating_another_setting_leaves_the_timetables_past(today):
    come(today, "ann bob cat", 12)
    edit(today, zone_id="lab")
    today.change({"max_stay": "10h"}, from_=date(1))
    assert rows(today, 12) == ALL_THERE


@pytest.mark.parametrize("new_id", ["maths", "maths-2"])
def test_next_terms_timetable_can_be_entered_early(today, new_id):
    come(today, "ann", 11)
    today.change({"classes": {"maths": None} | {new_id: MATHS | {"zone_id": "labb", "from": date(20)}}})
    today.change({"classes": {new_id: {"zone_id": "lab"}}})
    assert lessons(today, "zone_id", from_=date(18), to=date(22)) == ["room", "room", "lab", "lab"]


def test_a_class_under_a_new_id_does_not_double_the_past_but_a_further_class_reaches_back(today):
    come(today, "ann", 13)
    today.change({"classes": {"maths": None, "algebra": MATHS}})
    today.change({"classes": {"art": MATHS | {"start": "13:00", "end": "14:00"}}})
    assert lessons(today, "class", from_=date(13), to=date(15)) == ["maths", "art", "algebra", "art"]


def test_a_class_can_be_ended_in_the_past_and_begun_earlier(serve, clock):
    site = found(serve(env=clock.env), classes={"maths": MATHS | {"from": date(7)}})
    come(site, "ann", 7)
    edit(site, **{"from": date(6)})
    edit(site, until=date(9))
    assert lessons(site, "date") == [date(6), date(7), date(8)]


@pytest.fixture
def double(today):
    today.change({"classes": {"art": MATHS | {"start": "09:45", "end": "10:30"}}})
    return today


def test_a_swipe_is_for_only_one_of_two_lessons_in_a_row(double):
    come(double, "ann", 13)
    come(double, "bob", 13, "09:25")
    come(double, "ann cat", 13, "09:43")
    assert rows(double, 13) == {"ann": "present", "bob": "late", "cat": "absent"}
    assert rows(double, 13, "art") == {"ann": "present", "bob": "absent", "cat": "present"}


def test_a_swipe_or_a_mark_at_registration_gives_nothing_of_the_lesson_after(today):
    today.change({"classes": {"form": MATHS | {"start": "08:40", "end": "08:55"}}})
    come(today, "ann", 13, "08:40")
    mark(today, "bob", "present", 13, **{"class": "form"})
    come(today, "cat", 13, "08:58")
    assert rows(today, 13, "form") == {"ann": "present", "bob": "present", "cat": "absent"}
    assert rows(today, 13) == {"ann": "absent", "bob": "absent", "cat": "present"}


def test_the_class_that_comes_next_is_not_listed_as_strangers(today):
    today.change({"classes": {"art": MATHS | {"group": "3c", "start": "09:45", "end": "10:30"}}})
    come(today, "ann", 13, "09:20")
    come(today, "dan", 13, "09:43")
    assert "dan" not in rows(today, 13) and rows(today, 13, "art") == {"dan": "present"}


@pytest.mark.parametrize("waited", [False, True], ids=["live", "sent later"])
def test_a_kiosk_takes_a_swipe_for_the_second_lesson_as_an_entry(double, clock, waited):
    directions = []
    for number, time in enumerate(["08:57", "09:44", "10:31"]):
        clock.set_to(moment("12:00" if waited else time))
        swipe = event("room", at(time) if waited else None, card_id="card-ann", event_id=str(number))
        directions.append(double.post("swipe", swipe)["direction"])
    assert directions == ["in", "in", "out"]
    assert (rows(double)["ann"], rows(double, 14, "art")["ann"]) == ("present", "present")


def test_a_kiosk_lets_someone_out_of_their_only_lesson_and_in_after_a_forgotten_exit(today, clock):
    clock.set_to(moment("12:00"))
    times = [at("16:00", 13), at("08:57"), at("09:10")]
    swipes = [event("room", time, card_id="card-ann", event_id=time) for time in times]
    assert [today.post("swipe", swipe)["direction"] for swipe in swipes] == ["in", "in", "out"]
