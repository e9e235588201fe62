"""The settings `hours`, `closed`, `public` and `reset`: how they may be written, and what is refused."""

import datetime

import pytest

from crowds import on
from samples import assert_problem

WEEKDAYS = [600] * 5 + [0, 0]
SPELLINGS = [
    ("08:00-18:00", [600] * 7),
    ("mon,wed-fri 09:00-12:00, 13:00-17:00", [420, 0, 420, 420, 420, 0, 0]),
    ("Mo-Fr 08:00-18:00", WEEKDAYS),
    ("Monday to Friday 8:00 to 18:00", WEEKDAYS),
    ("Monday-Friday 08:00-18:00", WEEKDAYS),
    ("mon-fri 08:00-18:00; sat 10:00-14:00", [600] * 5 + [240, 0]),
    ("fri 20:00-04:00", [0, 0, 0, 0, 240, 240, 0]),
    ("sun 20:00-04:00", [240, 0, 0, 0, 0, 0, 240]),
    ("sat-mon 10:15-10:45", [30, 0, 0, 0, 0, 30, 30]),
    ("24/7", [1440] * 7),
    ("24/7; sun off", [1440] * 6 + [0]),
    ("08:00-18:00; wed 08:00-12:00", [600, 600, 240, 600, 600, 600, 600]),
    ("mon 08:00-12:00, 10:00-14:00", [360, 0, 0, 0, 0, 0, 0]),
    ("mon 18:00-24:00", [360, 0, 0, 0, 0, 0, 0]),
    (["mon-fri 08:00-18:00", "sat 10:00-14:00"], [600] * 5 + [240, 0]),
    ({"mon-fri": "08:00-18:00"}, WEEKDAYS),
]


def open_minutes(site, zone_id=None):
    """Of each day of the week from MONDAY."""
    buckets = site.stats(zone_id=zone_id, open="true", by="day", from_=on(0), to=on(7))
    minutes = {bucket["from"][:10]: bucket["open_minutes"] for bucket in buckets}
    assert 0 not in minutes.values()
    return [minutes.get(f"{on(day):%F}", 0) for day in range(7)]


def test_each_spelling_of_hours_opens_those_times_also_when_it_is_read_back(server):
    for hours, minutes in SPELLINGS:
        site = server.new_site({"hours": hours})
        assert open_minutes(site) == open_minutes(server.new_site(site.get())) == minutes, hours


def test_a_zone_without_hours_has_its_parents_or_the_sites(server):
    zones = {"house": {"hours": "10:00-11:00"}, "lab": {"parent_id": "house"}, "gym": {}}
    site = server.new_site({"hours": "mon-fri 08:00-18:00", "zones": zones})
    assert [open_minutes(site, each) for each in ("lab", "gym", "undeclared")] == [[60] * 7] + [WEEKDAYS] * 2
    site.change({"hours": None, "zones": {"house": {"hours": None}}})
    assert open_minutes(site, "lab") == [1440] * 7


def test_closed_lists_dates_and_ranges_with_both_ends_in_the_sites_own_days(server):
    closed = ["2024-01-08", "2024-01-10..2024-01-12"]
    site = server.new_site({"closed": closed, "hours": "08:00-18:00"})
    assert site.get()["closed"] == closed
    assert open_minutes(site) == [0, 600, 0, 0, 0, 600, 600]
    site = server.new_site({"closed": closed, "timezone": "Asia/Tokyo"})
    buckets = site.stats(open="true", by="day", from_="2024-01-08", to="2024-01-11")
    assert [(each["from"], each["open_minutes"]) for each in buckets] == [("2024-01-09T00:00:00+09:00", 1440)]


def test_toml_takes_a_table_of_hours_and_bare_dates(server):
    site = server.new_site()
    toml = 'hours = { mon-fri = "08:00-18:00" }\nclosed = [2024-01-09]\n'
    reply = site.request("PATCH", "", toml, {"Content-Type": "application/toml"})
    assert reply.status == 200, reply.body
    assert open_minutes(site) == [600, 0, 600, 600, 600, 0, 0]


def test_people_are_counted_while_a_zone_is_closed(site_at):
    site = site_at(on(0, "22:00"), hours="08:00-18:00", closed=["2024-01-08"])
    site.send({"zone_id": "hall", "in": 3})
    assert site.counts() == {"hall": 3}


def test_closed_holds_2000_dates_and_no_more(server):
    dates = [f"{datetime.date(2030, 1, 1) + datetime.timedelta(2 * number)}" for number in range(2001)]
    site = server.new_site({"closed": dates[:-1]})
    assert_problem(site.request("PATCH", "", {"closed": dates}), 400, "2000")


@pytest.mark.parametrize("key, values", [
    ("hours", [
        "", "always", "mon-fri", "mon 8", "funday 08:00-18:00", "08:00-25:00", "08:60-18:00", "08:00-",
        "mon 08:00-12:00 tue 09:00-10:00", "off", "08:00-18:00;" * 100, 8, True, [8], {"mon": 8},
        {"x": "24/7"},
    ]),
    ("closed", [
        ["25 December"], ["2026-02-30"], ["2026-12-25T10:00"], ["2027-01-02..2026-12-24"], ["2026-12-24.."],
        [20261225], [None], {"2026-12-25": True},
    ]),
    ("reset", ["never", "", 1, ["auto"]]),
])
def test_a_bad_setting_of_the_site_is_named_and_changes_nothing(server, key, values):
    site = server.new_site()
    before = site.get()
    for value in values:
        assert_problem(site.request("PATCH", "", {key: value}), 400, key)
    assert site.get() == before


def test_a_bad_setting_of_a_zone_is_named_with_its_zone_and_an_example(server):
    site = server.new_site()
    for key, value in [("hours", "noon"), ("public", "yes"), ("reset", "no"), ("closed", ["2026-12-25"])]:
        reply = site.request("PATCH", "", {"zones": {"lab": {key: value}}})
        assert_problem(reply, 400, key)
        assert "lab" in reply.body["detail"]
    assert_problem(site.request("PATCH", "", {"hours": "24/7; noon"}), 400, '"mon-fri 08:00-18:00')
    assert_problem(site.request("PATCH", "", {"public": "count"}), 400, "public")


def test_a_slip_in_hours_or_dates_is_refused_with_its_cause(server):
    site = server.new_site()
    for key, value, cause in [
        ("hours", "mon-fri 9:00-5:00", "17:00 on the same day, or 05:00 on the next"),
        ("hours", "09:00-12:00; 13:00-17:00", "Put a comma"),
        ("hours", "mon-fri 08:00-22:00, sat-sun 10:00-20:00", "needs a ;"),
        ("hours", "8am-2am", "24-hour clock"),
        ("hours", "sun off", "24/7;"),
        ("closed", ["2026-12-24..2026-01-02"], "ends before it starts"),
        ("closed", ["2026-12-24..2207-01-02"], "five years"),
    ]:
        assert_problem(site.request("PATCH", "", {key: value}), 400, cause)
