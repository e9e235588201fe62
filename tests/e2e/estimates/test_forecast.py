"""GET forecast."""

import pytest

from crowds import HOUR, AllNight, catch_up, crossing, on, shifts, until, written
from samples import assert_problem, column, csv_rows, enter, leave

# The mean count of each hour of a day of shifts().
USUAL = [0] * 8 + [50, 100] + [125] * 6 + [75, 25] + [0] * 6
MONTH = shifts(range(28))


def forecast(site, **query):
    document = catch_up(site).get("forecast", **query)
    assert document["pending"] is False
    return document


def expected(site, **query):
    return column(forecast(site, **query)["buckets"], "expected")


def test_a_zone_whose_days_are_all_alike_is_forecast_as_they_were(site_at):
    site = site_at(on(28, "00:30"), MONTH)
    document = forecast(site, zone_id="hall", by="hour", to=on(29))
    assert set(document) == {"zone_id", "pending", "version", "next", "buckets"}
    assert (document["zone_id"], document["version"]) == ("hall", site.get("status")["version"])
    buckets = document["buckets"]
    assert column(buckets, "expected") == pytest.approx(USUAL, abs=1)
    assert all(0 <= bucket["low"] <= bucket["expected"] <= bucket["high"] for bucket in buckets)
    assert buckets[0]["from"].startswith("2024-02-05T00:30:")
    assert column(buckets, "to") == [written(28, f"{hour}:00") for hour in range(1, 25)]
    assert column(buckets[1:], "from") == column(buckets[:-1], "to")
    assert forecast(site)["zone_id"] is None
    assert expected(site, to=on(29)) == column(buckets, "expected")


@pytest.mark.parametrize("time", ["08:20", "12:00", "12:15", "12:45", "17:15"])
def test_a_day_that_is_going_exactly_as_usual_is_forecast_as_usual(site_at, time):
    site = site_at(on(29), shifts(range(29)))
    later = USUAL[int(time[:2]) + 1:]
    assert expected(site, at=on(28, time), to=on(29))[1:] == pytest.approx(later, rel=0.03, abs=1)


def test_weekends_are_forecast_as_weekends(site_at):
    site = site_at(on(28, "00:30"), shifts(day for day in range(28) if day % 7 < 5))
    assert expected(site, to=on(35)) == pytest.approx(USUAL * 5 + [0] * 48, abs=1)


def test_known_people_are_forecast_too(site_at):
    events = [enter(name, "lab", on(day, "09:00")) for day in range(14) for name in "abcdef"]
    events += [leave(name, "lab", on(day, "11:00")) for day in range(14) for name in "abcdef"]
    site = site_at(on(14, "08:30"), events, reset=True)
    assert expected(site, zone_id="lab", to=on(14, "12:00")) == pytest.approx([0, 6, 6, 0], abs=0.5)


def test_a_busy_morning_raises_the_afternoon_where_it_always_has(site_at):
    sizes = [30, 50, 70, 40, 60, 45, 65, 35, 55]
    past = [each for day in range(42) for each in shifts([day], sizes[day % len(sizes)])]
    site = site_at(on(42, "12:01"), past + until(on(42, "12:00"), shifts([42], 80)))
    assert expected(site, to=on(42, "15:00"))[1:] == pytest.approx([200, 200], rel=0.15)


def test_a_forecast_from_a_past_moment_uses_nothing_later(site_at):
    moment, events = on(20, "13:20"), AllNight(24, missed_in=0.02, missed_out=0.07).events
    site = site_at(on(24), until(moment, events))
    before = forecast(site, at=moment)
    site.send([*events, {"zone_id": "hall", "count": 5000, "timestamp": moment + HOUR}])
    after = forecast(site, at=moment)
    assert (after["buckets"], after["next"]) == (before["buckets"], before["next"])
    assert before["buckets"][0]["from"] == written(20, "13:20")


def test_a_forecast_from_a_past_moment_is_the_one_that_was_given_then(site_at):
    moment, events = on(20, "13:20"), AllNight(24, missed_in=0.02, missed_out=0.07).events
    then = expected(site_at(moment, until(moment, events)))
    assert expected(site_at(on(24), events), at=moment) == pytest.approx(then, rel=0.01)


def test_the_numbers_are_null_until_the_zone_has_had_that_time_of_day(site_at):
    site = site_at(on(0, "20:30"), shifts([0]))
    assert expected(site, to=on(1, "10:00"))[1:] == [None] * 11 + [50, 100]
    for zone_id in ("nowhere", "lab"):
        document = forecast(site, zone_id=zone_id)
        assert set(column(document["buckets"], "expected", "low", "high")) == {(None, None, None)}
        assert document["next"] is None


def test_a_closed_date_is_forecast_as_empty_and_is_not_learned_from(site_at):
    open_days = shifts(day for day in range(28) if day != 22)
    site = site_at(on(28, "00:30"), open_days, closed=["2024-01-30", "2024-02-05"])
    assert expected(site, to=on(30)) == pytest.approx([0] * 24 + USUAL, abs=1)


def test_an_outage_is_left_out(site_at):
    site = site_at(on(28, "00:30"), shifts(day for day in range(28) if day != 21))
    assert expected(site, to=on(29)) == pytest.approx(USUAL, abs=1)


@pytest.mark.parametrize("time, came, change", [
    ("06:00", 50, ("busier", "08:00")), ("12:00", 50, ("quieter", "16:00")), ("19:00", 50, None),
    ("06:00", 1, None),
])
def test_next_is_the_first_clear_change_within_12_hours(site_at, time, came, change):
    site = site_at(on(29), shifts(range(29), came))
    found = forecast(site, at=on(28, time))["next"]
    assert found == (change and {"trend": change[0], "from": written(28, change[1])})


def test_next_does_not_depend_on_how_far_the_buckets_go(site_at):
    site = site_at(on(28, "06:30"), MONTH)
    assert forecast(site, to=on(28, "07:00"))["next"] == {"trend": "busier", "from": written(28, "08:00")}


def test_a_week_over_a_clock_change_follows_the_wall_clock(site_at):
    local = [each | {"timestamp": each["timestamp"].replace(tzinfo=None)} for each in shifts(range(56, 82))]
    site = site_at(on(82, "01:00"), local, timezone="Europe/Berlin")
    buckets = forecast(site, at="2024-03-30", to="2024-04-06")["buckets"]
    assert len(buckets) == 7 * 24 - 1
    usual = [USUAL[int(bucket["from"][11:13])] for bucket in buckets]
    assert column(buckets, "expected") == pytest.approx(usual, abs=1)


def test_it_reaches_a_day_by_default_and_a_week_at_most_also_as_csv(site_at):
    site = site_at(on(28, "00:30"), MONTH)
    assert len(expected(site)) == 25 and len(expected(site, to=on(35, "00:30"))) == 7 * 24 + 1
    rows = csv_rows(site.get("forecast", format="csv", at=on(27), to=on(28)))
    assert list(rows[0]) == ["from", "to", "expected", "low", "high"]
    assert [float(row["expected"]) for row in rows] == expected(site, at=on(27), to=on(28))


def test_bad_parameters_are_named(site_at):
    site = site_at(on(1), [crossing(on(0, "09:00"), 1)])
    for query, naming in [
        ({"by": "day"}, "by"), ({"to": on(9)}, "week"), ({"to": on(0)}, "to"), ({"to": "soon"}, "to"),
        ({"at": on(2)}, "future"), ({"at": "then"}, "at"), ({"at": on(0), "to": on(0)}, "to"),
        ({"at": on(-9), "to": on(0)}, "week"), ({"from": on(0)}, "from"), ({"format": "xml"}, "format"),
    ]:
        assert_problem(site.request("GET", "forecast", **query), 400, naming)
    assert set(expected(site, at="1900-01-02")) == {None}
