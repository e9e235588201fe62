"""Periods and their archives."""

import datetime

import pytest

from samples import DAY, ago, assert_holds, at, column, enter, event, leave, mid_period, visit

pytestmark = pytest.mark.stores("embedded", "shared")

THREE_DAYS = {"from_": "2024-03-14", "to": "2024-03-17"}


def test_the_list_runs_from_the_first_events_period_to_the_open_one(server):
    site = server.new_site(mid_period())
    site.send([enter("ann", "lab", ago(days=2)), enter("bob", "lab")])
    site.archived(from_=ago(days=2), to=ago(days=1))
    periods = site.get("periods")["periods"]
    assert column(periods, "state", "entries") == [("archived", 1), ("archived", 0), ("open", 1)]
    assert datetime.datetime.fromisoformat(periods[-1]["to"]) > ago()
    assert column(site.get("periods", limit=1)["periods"], "state") == ["open"]


def test_the_days_of_a_clock_change_have_23_and_25_hours(server):
    site = server.new_site({"timezone": "Europe/Berlin"})
    for day, after, hours in (("2024-03-31", "2024-04-01", 23), ("2024-10-27", "2024-10-28", 25)):
        site.send([enter("ann", "lab", f"{day} 12:00"), leave("ann", "lab", f"{day} 22:00")])
        (period,) = site.archived(from_=day, to=after)
        start, end = (datetime.datetime.fromisoformat(period[key]) for key in ("from", "to"))
        assert end - start == datetime.timedelta(hours=hours)
        assert period["average"] == round(10 / hours, 3)
        assert len(site.stats(from_=day, to=after, by="hour")) == hours


def test_a_period_starts_once_where_the_clock_skips_its_time(server):
    site = server.new_site({"timezone": "Europe/Berlin", "periods": ["02:30"]})
    periods = site.archived(from_="2024-03-30 12:00", to="2024-04-01 12:00")
    assert column(periods, "from") == [
        "2024-03-30T02:30:00+01:00", "2024-03-31T03:30:00+02:00", "2024-04-01T02:30:00+02:00",
    ]


@pytest.mark.sqlite_file
def test_periods_that_ended_while_the_server_was_down_are_archived_after_its_start(server):
    site = server.new_site()
    site.send([*visit("ann", "lab", "08:00", "09:00"), enter("bob", "lab", at("20:00"))])
    server.kill()
    # The file as it would be had the server gone down before that day's end.
    server.sql("DELETE FROM slices")
    server.sql("DELETE FROM archives")
    server.start()
    assert column(site.archived(**THREE_DAYS), "unique", "expired") == [(2, 0), (1, 1), (0, 0)]
    server.terminate()
    assert server.sql("SELECT count(*) FROM archives") == [(2,)]


def test_a_period_start_resets_sensors_and_ends_the_stays_that_do_not_carry_over(server):
    site = server.new_site({"periods": ["06:00", "22:00"], "reset": True, "zones": {
        "class": {"carry_over": False}, "dorm": {}, "hall": {}, "car-park": {"reset": False},
    }})
    site.send([enter("ann", "class", at("21:00")), enter("bob", "dorm", at("21:00"))])
    site.send([event("hall", at("21:00"), count=7), event("car-park", at("21:00"), count=9)])
    assert site.counts(at=at("21:59")) == {"class": 1, "dorm": 1, "hall": 7, "car-park": 9}
    assert site.counts(at=at("22:00")) == {"dorm": 1, "car-park": 9}


def test_a_late_event_corrects_every_archived_period_that_it_touches(server):
    site = server.new_site({"max_stay": "2d"})
    site.send(enter("ann", "lab", at("12:00")))
    assert column(site.archived(**THREE_DAYS), "average") == [0.5, 1, 1]
    site.send(leave("ann", "lab", at("18:00")))
    assert column(site.stats(**THREE_DAYS), "average") == [0.25, 0, 0]
    assert column(site.archived(**THREE_DAYS), "average") == [0.25, 0, 0]
    assert site.counts(at=at("12:00", 16)) == {}


def test_an_event_older_than_all_others_gets_its_period(server):
    site = server.new_site()
    site.send(visit("ann", "lab", "08:00", "09:00"))
    site.archived(**DAY)
    site.send(enter("bob", "lab", "1969-12-31 23:00"))
    assert column(site.archived(from_="1969-12-31", to="1970-01-03"), "unique") == [1, 1, 0]
    assert_holds(site.figures(from_="1960-01-01", to="2025-01-01"), unique=2, entries=2)
