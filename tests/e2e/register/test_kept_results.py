"""What retention and erasure do to lessons."""

import pytest

from harness import eventually
from samples import assert_problem, at, column, swipe, visit
from small_school import MARCH, come, date, mark, rates, rows
from upkeep.remains import await_gone

pytestmark = pytest.mark.stores("embedded", "shared")

ZELDA = {"person_id": "zelda-9", "name": "Zelda Quux", "memberships": [{"group": "3b"}], "cards": ["card-z9"]}


@pytest.fixture
def school(school):
    school.post("roster", [ZELDA])
    school.post("excuses", {"person_id": "zelda-9", "from": date(12), "to": date(13), "reason": "Measles"})
    school.send(visit("ann", "room", "08:57", "09:20", 12) + [swipe("card-z9", "room", at("09:12", 13))])
    come(school, "bob", 14)
    mark(school, "zelda-9", "absent", note="Seen at the arcade")
    return school


def whole(site):
    return site.get("attendance", **MARCH)


def drop_events(site):
    site.change({"retention": "1d"}, confirm="true")
    eventually(lambda: site.get("status")["kept_from"] is not None and site.listing("events") == [])


def test_lessons_keep_their_results_when_their_swipes_and_excuses_are_deleted(server, school):
    school.request("DELETE", "roster/zelda-9")
    before = whole(school)["attendance"]
    assert {"late", "left_early", "excused", "present"} <= set(column(before, "status"))
    drop_events(school)
    await_gone(["Measles"], server)
    server.restart(crash=True)
    assert whole(school)["attendance"] == before and school.get("excuses") == {"excuses": []}
    mark(school, "cat", "present")
    assert rows(school) == {"ann": "absent", "bob": "present", "cat": "present", "zelda-9": "absent"}


@pytest.mark.parametrize("kept", [False, True], ids=["with swipes", "after retention"])
def test_an_erasure_reaches_marks_and_kept_results_and_leaves_the_sums(server, school, kept):
    if kept:
        drop_events(school)
    before = school.get("attendance/totals", **MARCH)["classes"]
    school.post("erase", {"person_id": "zelda-9"})
    await_gone(["zelda-9", "Zelda", "card-z9", "Measles", "arcade"], server)
    server.restart(crash=True)
    assert school.get("attendance/totals", **MARCH)["classes"] == before
    assert [rate for name, rate in rates(school).items() if name.startswith("erased-")] == [1 / 3]


def test_a_class_can_be_taken_out_of_the_kept_lessons_but_not_judged_anew(server, school):
    drop_events(school)
    assert (
        school.request("PATCH", "", {"classes": {"maths": {"zone_id": "lab"}}}, from_=date(1)).status == 410
    )
    school.change({"classes": {"maths": None}})
    school.change({"classes": {"maths": None}}, from_=date(13))
    assert {row["date"] for row in whole(school)["attendance"] if row["status"] != "not_taken"} == {date(12)}


def test_lessons_have_a_retention_of_their_own_after_which_leavers_are_forgotten(server, school):
    school.request("DELETE", "roster/zelda-9", from_=date(20))
    drop_events(school)
    assert "zelda-9" in rates(school)
    assert_problem(school.request("PATCH", "", {"attendance_retention": "30d"}), 409, "lessons")
    school.change({"attendance_retention": "30d"}, confirm="true")
    await_gone(["zelda-9", "Zelda", "card-z9", "arcade"], server)
    school.change({"attendance_retention": "forever"})
    assert_problem(school.request("GET", "attendance/totals", **MARCH), 410, "attendance_retention")
