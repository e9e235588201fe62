"""Exports that overlap, in which a visit has grown or has been given its end."""

import itertools

import pytest
from samples import assert_holds

DAY = {"from_": "2024-03-14", "to": "2024-03-15"}


def export(start, end):
    return f"User,Start,End\nann,2024-03-14 {start},{end and '2024-03-14 ' + end}\n"


GROWING = [export("09:00", end) for end in ("", "09:00", "09:30", "11:00")]
SHIFTED = [export("09:00", "10:00"), export("09:15", "09:20"), export("09:45", "11:00")]


@pytest.mark.stores("embedded", "shared")
@pytest.mark.parametrize("exports", [GROWING, SHIFTED])
def test_visits_that_overlap_count_as_one_in_any_order(server, exports):
    for order in list(itertools.permutations(exports))[::2]:
        site = server.new_site({"timezone": "UTC"})
        for log in order:
            site.post("import", log)
        assert [site.post("import", log)["accepted"] for log in order] == [0] * len(order)
        assert_holds(site.figures(**DAY), entries=1, exits=1, expired=0, unmatched_exits=0, dwell_mean=7200)


def test_the_command_does_so_too_and_a_void_leaves_the_other_export_as_it_was(server, headcount):
    site = server.new_site({"timezone": "UTC"})
    for log in GROWING[2:]:
        assert headcount("import", "-", "--url", server.url, "--site", site.id, stdin=log).returncode == 0
    assert_holds(site.figures(**DAY), entries=1, unmatched_exits=0, dwell_mean=7200)
    site.post("voids", {"trace_id": site.listing("uploads")[0]["trace_id"]})
    assert_holds(site.figures(**DAY), entries=1, exits=1, dwell_mean=1800)


def test_visits_that_only_touch_stay_two(server):
    site = server.new_site({"timezone": "UTC"})
    for log in (export("09:00", "10:00"), export("10:00", "11:00")):
        site.post("import", log)
    assert_holds(site.figures(**DAY), entries=2, exits=2, dwell_mean=3600)


def radius(updated, stopped="NULL"):
    row = f"ann,2024-03-11 09:00:00,{updated},{stopped}"
    return f"username,acctstarttime,acctupdatetime,acctstoptime\n{row}\n"


def test_an_open_radius_session_lasts_as_long_as_its_updates_go_on(server):
    exports = [radius("2024-03-12 09:00:00"), radius("2024-03-14 09:00:00")]
    for order in (exports, exports[::-1]):
        site = server.new_site({"timezone": "UTC"})
        for log in order:
            site.post("import", log)
        times = ("13T09", "14T20", "15T09")
        assert [site.get("occupancy", at=f"2024-03-{time}:00:00Z")["count"] for time in times] == [1, 1, 0]
        site.post("import", radius("2024-03-14 10:00:00", "2024-03-14 10:00:00"))
        figures = site.figures(from_="2024-03-11", to="2024-03-16")
        assert_holds(figures, entries=1, exits=1, expired=0, unmatched_exits=0, dwell_mean=73 * 3600)
