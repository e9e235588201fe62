"""The busiest zones, and the people who stayed longest."""

import pytest

from samples import CAMPUS, DAY, ago, at, column, enter, mid_period, visit

pytestmark = pytest.mark.stores("embedded", "shared")


@pytest.fixture
def site(server):
    """The gym has the most visits, the lab the most people at once, and the office the longest stay."""
    site = server.new_site({"zones": CAMPUS})
    for hour in range(10, 15):
        site.send(visit("ann", "gym", f"{hour}:00", f"{hour}:06"))
    site.send(visit("bob", "lab", "08:00", "09:00") + visit("cat", "lab", "08:30", "09:30"))
    site.send(enter("dan", "office", at("20:00")))
    return site


@pytest.mark.parametrize("by, ranking", [
    ("footfall", [("gym", 5), ("building", 3), ("floor", 3), ("lab", 2), ("office", 1)]),
    ("unique", [("building", 3), ("floor", 3), ("lab", 2), ("gym", 1), ("office", 1)]),
    ("peak", [("building", 2), ("floor", 2), ("lab", 2), ("gym", 1), ("office", 1)]),
    ("average", [("building", 0.25), ("floor", 0.25), ("office", 0.167), ("lab", 0.083), ("gym", 0.021)]),
])
def test_zones_are_ranked_by_each_measure_and_equals_by_id(site, by, ranking):
    assert column(site.get("rankings/zones", by=by, at=at("12:00"))["zones"], "zone_id", by) == ranking


def test_a_ranking_may_be_of_the_zones_below_one_and_cut_short(site):
    assert column(site.get("rankings/zones", zone_id="floor", **DAY)["zones"], "zone_id") == ["lab", "office"]
    assert column(site.get("rankings/zones", limit=1, **DAY)["zones"], "zone_id") == ["gym"]


def test_people_are_ranked_by_their_time_within_the_period(site):
    def ranking(**query):
        return column(site.get("rankings/people", **query)["people"], "person_id", "minutes")

    assert ranking(at=at("12:00")) == [("dan", 240), ("bob", 60), ("cat", 60), ("ann", 30)]
    assert ranking(at=at("12:00", 15)) == [("dan", 14 * 60)]
    assert ranking(zone_id="lab", from_=at("08:45"), to=at("12:00"), limit=1) == [("cat", 45)]


def test_the_current_period_is_ranked_up_to_now(server):
    site = server.new_site(mid_period())
    site.send([enter("ann", "gym", ago(minutes=1)), enter("bob", "gym", ago(hours=1))])
    ranking = site.get("rankings/people")["people"]
    assert column(ranking, "person_id") == ["bob", "ann"]
    assert 60 <= ranking[0]["minutes"] < 120
