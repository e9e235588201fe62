"""The teacher's word."""

import pytest

from samples import ago, assert_holds, assert_problem, at, column, csv_rows, utc
from small_school import come, date, lessons, mark, mark_of, moment, rates, rows

pytestmark = pytest.mark.stores("embedded", "shared")


def test_a_mark_overrides_the_swipes_until_it_is_withdrawn(server, school):
    come(school, "ann bob")
    mark(school, "bob", "absent", code="X", note="A friend swiped")
    mark(school, "cat", "late", time="09:15")
    mark(school, "ann", "left_early", time=at("09:30"))
    server.restart(crash=True)
    assert rows(school, keys=("status", "unmarked", "via", "arrived", "left", "minutes")) == {
        "ann": ("left_early", "present", "mark", utc("08:57"), utc("09:30"), 30),
        "bob": ("absent", "present", "mark", None, None, 0),
        "cat": ("late", "absent", "mark", utc("09:15"), None, 30),
    }
    exported = csv_rows(school.get("attendance", date=date(14), format="csv", **{"class": "maths"}))
    assert column(exported, "status", "code", "note")[1] == ("absent", "X", "A friend swiped")
    for name in ("ann", "bob", "cat"):
        mark(school, name, None)
    assert rows(school, keys=("status", "via", "mark")) == {
        "ann": ("present", "swipe", None),
        "bob": ("present", "swipe", None),
        "cat": ("absent", None, None),
    }


def test_a_mark_is_no_event_and_changes_no_count(school):
    school.send({"person_id": "bob", "zone_id": "room", "direction": "in"})
    mark(school, "ann", "present")
    mark(school, "bob", "absent")
    assert school.people() == {"bob": "room"} and school.people(at=at("09:30")) == {}
    assert school.get("status")["events"] == 1


def test_withdrawing_the_only_mark_leaves_the_register_not_taken(school):
    mark(school, "ann", "excused")
    assert rates(school) == {"ann": 0, "bob": 0, "cat": 0}
    mark(school, "ann", None)
    assert rates(school) == {"ann": None, "bob": None, "cat": None}


def test_all_present_leaves_what_is_known(school):
    school.post("roster", [{"person_id": name, "memberships": [{"group": "3b"}]} for name in ("eve", "fay")])
    school.post("excuses", {"person_id": "eve", "from": date(14), "to": date(15)})
    come(school, "ann", clock="09:20")
    mark(school, "bob", "absent")
    everyone = {"class": "maths", "date": date(14), "all": True, "status": "present"}
    reply = school.request("PUT", "marks", [everyone, mark_of("fay", "excused")])
    assert reply.body == {"stored": 2, "superseded": 0}
    assert rows(school) == {
        "ann": "late",
        "bob": "absent",
        "cat": "present",
        "eve": "excused",
        "fay": "excused",
    }


@pytest.mark.parametrize("later", ["absent", None])
def test_a_mark_that_waited_offline_gives_way_to_a_later_one(school, later):
    come(school, "bob")
    mark(school, "ann", later, marked_at=ago(minutes=5))
    assert mark(school, "ann", "present", marked_at=ago(minutes=9)) == {"stored": 0, "superseded": 1}
    assert rows(school)["ann"] == "absent"
    mark(school, "ann", "present", marked_at=ago(minutes=2))
    assert rows(school)["ann"] == "present"


def test_an_absence_noted_in_advance_does_not_take_the_register(today, clock):
    mark(today, "ann", "excused")
    assert rows(today) == {"ann": "excused", "bob": "not_taken", "cat": "not_taken"}
    assert lessons(today, "status", from_=date(14), to=date(15)) == ["upcoming"]
    clock.set_to(moment("12:00"))
    assert lessons(today, "status", from_=date(14), to=date(15)) == ["not_taken"]
    come(today, "bob")
    assert rows(today) == {"ann": "excused", "bob": "present", "cat": "absent"}


@pytest.mark.parametrize(
    "fields, status, naming",
    [
        ({"person_id": "dan"}, 400, "not in the group"),
        ({"person_id": "anne"}, 400, "anne"),
        ({"date": date(16)}, 404, "no lesson"),
        ({"class": "math"}, 404, "math"),
        ({"status": "unlisted"}, 400, "present"),
        ({"status": "late", "time": "19:15"}, 400, "within the lesson"),
        ({"note": "x" * 2001}, 400, "2000 bytes"),
        ({"all": True}, 400, "either"),
    ],
)
def test_one_bad_mark_refuses_the_whole_request(school, fields, status, naming):
    marks = [mark_of("bob", "present"), mark_of("ann", "present") | fields]
    assert_problem(school.request("PUT", "marks", marks), status, naming)
    assert set(rows(school).values()) == {"not_taken"}


def test_a_mark_with_no_status_is_refused_rather_than_taken_for_a_withdrawal(school):
    unsaid = {"class": "maths", "date": date(14), "person_id": "ann"}
    assert_problem(school.request("PUT", "marks", unsaid), 400, "status")


def test_the_term_adds_up_for_a_group_a_person_and_a_threshold(school):
    art = {"group": "choir", "zone_id": "lab", "days": ["tue"], "start": "14:00", "end": "15:00"}
    school.change({"classes": {"art": art}})
    school.post("roster", [{"person_id": name, "groups": ["choir"]} for name in ("ann", "dan")])
    come(school, "ann bob", 12)
    come(school, "ann", 13)
    come(school, "dan cat stranger", 12, "13:58", "lab")
    mark(school, "cat", "late", 13)
    assert rates(school) == {"ann": 2 / 3, "bob": 0.5, "cat": 0.5, "dan": 1}
    assert rates(school, group="3b") == {"ann": 2 / 3, "bob": 0.5, "cat": 0.5}
    assert rates(school, person_id="ann") == {"ann": 2 / 3}
    assert rates(school, zone_id="lab") == {"ann": 0, "dan": 1}
    assert rates(school, below="0.6") == {"bob": 0.5, "cat": 0.5}
    totals = school.get("attendance/totals", from_=date(11), to=date(16))
    assert_holds(totals, rate=5 / 8, lessons=6, lessons_not_taken=3)
    assert column(totals["classes"], "class", "rate") == [("art", 0.5), ("maths", 4 / 6)]
    calendar = school.get("attendance", person_id="ann", from_=date(12), to=date(14))["attendance"]
    assert column(calendar, "class", "status") == [
        ("maths", "present"),
        ("art", "absent"),
        ("maths", "present"),
    ]
    assert_problem(school.request("GET", "attendance/totals", below="90"), 400, "0.9")
