"""Who came to a lesson."""

import pytest

from samples import (
    DAY, ago, ahead, assert_holds, assert_problem, at, column, csv_rows, enter, event, leave, mid_period,
    utc, visit,
)

MATHS = {
    "group": "3b", "zone_id": "room", "days": ["tue", "thu"], "start": "09:00", "end": "10:00", "grace": "5m",
}
LESSON = {"class": "maths", **DAY}


def school(server, pupils, room=None, **settings):
    zones = {"school": {}, "room": {"parent_id": "school"} | (room or {}), "gym": {"parent_id": "school"}}
    site = server.new_site({"zones": zones, "classes": {"maths": MATHS}} | settings)
    site.post("roster", [{"person_id": name, "groups": ["3b"]} for name in pupils.split()])
    return site


def register(site, *keys, **query):
    rows = site.get("attendance", **(query or LESSON))["attendance"]
    return dict(zip(column(rows, "person_id"), column(rows, *keys)))


def excuse(site, **whom):
    return site.post("excuses", {"from": DAY["from_"], "to": DAY["to"]} | whom)


@pytest.fixture(params=[True, False], ids=["carry over", "no carry over"])
def no_exits(request, server):
    """A school whose rooms each have one reader, which sees only entries."""
    return school(server, "ann bob cat", {"carry_over": request.param})


def test_everyone_gets_a_status_and_their_minutes(server):
    site = school(server, "ann bob cat dan eve")
    site.post("roster", [{"person_id": "fay", "groups": ["4a"]}, {"person_id": "gus", "groups": ["4a"]}])
    excuse(site, person_id="eve")
    site.send(
        visit("ann", "room", "08:50", "10:05") + visit("bob", "room", "09:20", "10:00")
        + visit("cat", "room", "09:00", "09:30") + visit("dan", "gym", "09:00", "10:00")
        + visit("fay", "room", "09:00", "10:00") + visit("stranger", "room", "09:10", "09:15")
    )
    assert register(site, "status", "minutes") == {
        "ann": ("present", 60), "bob": ("late", 40), "cat": ("left_early", 30), "dan": ("absent", 0),
        "eve": ("excused", 0), "fay": ("unlisted", 60), "stranger": ("unlisted", 5),
    }
    (lesson,) = site.get("attendance", **LESSON)["lessons"]
    assert_holds(lesson, present=1, late=1, left_early=1, absent=1, excused=1, unlisted=2, minutes=195)


def test_grace_covers_both_ends_to_the_second(server):
    site = school(server, "ann bob")
    site.send(visit("ann", "room", "09:05:00", "09:55:00") + visit("bob", "room", "09:05:01", "09:54:59"))
    assert register(site, "status", "late", "left_early") == {
        "ann": ("present", False, False), "bob": ("late", True, True),
    }
    assert register(site, "status", grace="10m", **LESSON) == {"ann": "present", "bob": "present"}


def test_a_window_and_a_group_serve_without_a_saved_class(server):
    site = school(server, "ann bob")
    site.send(visit("ann", "gym", "14:00", "15:00") + visit("bob", "room", "14:01", "15:00"))
    query = {"group": "3b", "zone_id": "school", "from_": at("14:00"), "to": at("15:00")}
    assert register(site, "status", **query) == {"ann": "present", "bob": "late"}


def test_stepping_out_costs_minutes_but_is_not_leaving_early(server):
    site = school(server, "ann")
    site.send(visit("ann", "room", "08:58", "09:20") + visit("ann", "room", "09:30", "10:01"))
    ann = register(site, "status", "minutes", "arrived", "left")["ann"]
    assert ann == ("present", 50, utc("08:58"), None)


def test_where_exits_are_read_someone_who_stays_on_from_earlier_is_present(server):
    site = school(server, "ann bob")
    site.send(visit("ann", "room", "07:00", "10:00") + visit("bob", "room", "08:00", "09:00"))
    assert register(site, "status") == {"ann": "present", "bob": "absent"}


def test_with_no_exits_a_swipe_for_this_lesson_counts_until_its_end(no_exits):
    no_exits.send([enter("ann", "room", at("08:55")), enter("bob", "room", at("09:15"))])
    assert register(no_exits, "status", "minutes", "left") == {
        "ann": ("present", 60, None), "bob": ("late", 45, None), "cat": ("absent", 0, None),
    }


def test_with_no_exits_a_swipe_for_an_earlier_lesson_shows_nothing(no_exits):
    no_exits.send([enter("ann", "room", at("16:00", 13)), enter("other-class", "room", at("08:00"))])
    no_exits.send([enter(name, "room", at("08:00")) for name in ("bob", "cat")])
    no_exits.send(enter("cat", "room", at("09:10")))
    assert register(no_exits, "status", "minutes") == {
        "ann": ("absent", 0), "bob": ("absent", 0), "cat": ("late", 50),
    }
    assert register(no_exits, "status", early="1h", **LESSON)["bob"] == "present"
    assert register(no_exits, "status", evidence="stay", **LESSON)["bob"] == "present"


def test_with_no_exits_a_swipe_elsewhere_is_leaving(no_exits):
    no_exits.send([enter(name, "room", at("08:59")) for name in ("ann", "bob", "cat")])
    no_exits.send([enter("ann", "gym", at("09:30")), leave("bob", "school", at("09:40"))])
    no_exits.send(enter("cat", "room", at("09:30")))
    assert register(no_exits, "status", "minutes") == {
        "ann": ("left_early", 30), "bob": ("left_early", 40), "cat": ("present", 60),
    }


def test_with_no_exits_one_stray_out_does_not_make_the_absent_present(no_exits):
    no_exits.send(visit("caretaker", "room", "18:00", "18:30", day=11))
    no_exits.send([enter("ann", "room", at("08:55")), enter("bob", "room", at("08:00"))])
    no_exits.send(enter("cat", "room", at("16:00", 13)))
    assert register(no_exits, "status") == {"ann": "present", "bob": "absent", "cat": "absent"}


def test_a_roll_call_is_as_good_as_a_swipe(no_exits):
    no_exits.send([enter("ann", "room", at("08:00")), event("room", at("09:02"), present=["ann", "bob"])])
    assert register(no_exits, "status") == {"ann": "present", "bob": "present", "cat": "absent"}


def test_a_lesson_under_way_counts_the_minutes_so_far(no_exits):
    no_exits.change(mid_period())
    no_exits.send(enter("ann", "room", ago(seconds=1)))
    query = {"group": "3b", "zone_id": "room", "from_": ago(), "to": ahead(hours=1), "grace": "5m"}
    status, minutes = register(no_exits, "status", "minutes", **query)["ann"]
    assert status == "present" and minutes < 30


def test_a_weekly_class_keeps_its_local_time_over_a_term_and_adds_up(server):
    site = school(server, "ann bob", timezone="Europe/Berlin")
    site.send([enter("ann", "room", f"2024-{day} 08:58") for day in ("03-26", "03-27", "03-28", "04-02")])
    site.send(enter("bob", "room", "2024-04-02 09:30"))
    site.send(enter("ann", "room", "2024-04-04 08:58"))
    site.post("excuses", {"group": "3b", "from": "2024-04-04", "to": "2024-04-05", "reason": "Trip"})
    term = {"class": "maths", "from_": "2024-03-25", "to": "2024-04-08"}
    assert column(site.get("attendance", **term)["lessons"], "from") == [
        "2024-03-26T09:00:00+01:00", "2024-03-28T09:00:00+01:00",
        "2024-04-02T09:00:00+02:00", "2024-04-04T09:00:00+02:00",
    ]
    totals = site.get("attendance/totals", **term)
    keys = ("person_id", "present", "late", "absent", "excused", "minutes")
    assert totals["lessons"] == 4
    assert column(totals["people"], *keys) == [("ann", 4, 0, 0, 0, 240), ("bob", 0, 1, 2, 1, 30)]
    assert column(csv_rows(site.get("attendance/totals", format="csv", **term)), *keys) == [
        ("ann", "4", "0", "0", "0", "240"), ("bob", "0", "1", "2", "1", "30"),
    ]
    rows = csv_rows(site.get("attendance", format="csv", **term))
    assert column(rows, "status")[1::2] == ["absent", "absent", "late", "excused"]


def test_a_class_may_run_past_midnight(server):
    site = school(server, "ann")
    site.change({"classes": {"maths": {"start": "22:00", "end": "06:00"}}})
    site.send([enter("ann", "room", at("21:55")), leave("ann", "room", at("06:00", 15))])
    assert register(site, "status", "minutes") == {"ann": ("present", 480)}


def test_nobody_is_absent_from_a_lesson_that_has_not_begun(server):
    site = school(server, "ann")
    coming = site.get("attendance", from_=ahead(days=1), to=ahead(days=15), **{"class": "maths"})
    assert_holds(coming, lessons=[], attendance=[])


def test_an_excuse_is_kept_until_it_is_withdrawn(server):
    site = school(server, "ann bob cat")
    site.send(enter("cat", "room", at("08:55")))
    given = excuse(site, person_id="ann", reason="Dentist")
    server.restart(crash=True)
    assert site.get("excuses", **DAY) == {"excuses": [given]}
    assert site.get("excuses", from_="2024-03-15") == {"excuses": []}
    assert register(site, "status") == {"ann": "excused", "bob": "absent", "cat": "present"}
    assert server.site().request("DELETE", f"excuses/{given['id']}").status == 404
    assert site.request("DELETE", f"excuses/{given['id']}").status == 204
    assert register(site, "status")["ann"] == "absent"


def test_someone_who_is_excused_and_comes_anyway_is_counted_as_they_came(server):
    site = school(server, "ann")
    excuse(site, group="3b")
    site.send(visit("ann", "room", "09:30", "10:00"))
    assert register(site, "status", "excused") == {"ann": ("late", True)}


def test_mistyped_names_are_refused_rather_than_answered_with_an_empty_list(server):
    site = school(server, "ann")
    assert_problem(site.request("GET", "attendance", **{"class": "math"}), 404, "math")
    assert_problem(site.request("GET", "attendance", group="3c"), 404, "3c")
    assert_problem(site.request("GET", "attendance", **LESSON | {"from_": "2020-01-01"}), 400, "400 days")
    window = {"from": at("08:00"), "to": at("09:00")}
    assert_problem(site.request("POST", "excuses", {"person_id": "anne"} | window), 400, "roster")
    assert_problem(site.request("POST", "excuses", {"person_id": "ann"}), 400, "from")


def test_a_mistyped_zone_is_refused_rather_than_marking_everyone_absent(no_exits):
    assert_problem(no_exits.request("GET", "attendance", zone_id="rooom", **DAY), 404, "zone_id")


def test_over_a_whole_day_nobody_is_late_or_leaves_early(server):
    site = school(server, "ann bob")
    site.send(visit("ann", "room", "10:00", "11:00"))
    assert register(site, "status", **DAY) == {"ann": "present", "bob": "absent"}


def test_each_lesson_of_a_term_is_judged_by_the_readers_of_its_own_week(server):
    site = school(server, "ann")
    site.send([enter("ann", "room", at("08:55", 5)), *visit("ann", "room", "08:55", "10:00", day=14)])
    lessons = site.get("attendance", **{"class": "maths"}, from_="2024-03-05", to="2024-03-15")["lessons"]
    assert column(lessons, "evidence") == ["swipe", "swipe", "swipe", "stay"]
