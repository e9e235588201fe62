"""Retention: old events go for good, and the figures that name nobody stay."""

import datetime
import random

import pytest

from harness import eventually
from remains import await_gone, left_of
from samples import CAMPUS, DAY, ago, assert_holds, at, column, enter, event, leave, mid_period, swipe, visit

pytestmark = pytest.mark.stores("embedded", "shared")

# It ends with a week and a month, and well after the four weeks for which an idle counter is remembered.
SPRING = {"from_": "2024-02-01", "to": "2024-07-01"}
JOINED = ("unique", "seen", "dwell_median", "dwell_p90")
DAY_IN_MICROSECONDS = 86_400_000_000


def await_dropped(site, before):
    """Until the events before that time are given up, and history has nothing left to do."""

    def dropped():
        status = site.get("status")
        assert status["kept_from"] and datetime.datetime.fromisoformat(status["kept_from"]) >= before
        assert not status["pending"]
        return status["kept_from"]

    return eventually(dropped)


def day(month, number):
    return datetime.datetime(2024, month, number, tzinfo=datetime.timezone.utc)


def spring_term(site):
    """Seeded visits on days either side of a week's and a month's end, and of Europe's clock change."""
    chance, events = random.Random(1), []
    for date in (day(2, 28), day(2, 29), day(3, 1), day(3, 4), day(3, 30), day(3, 31), day(4, 1)):
        for number in chance.sample(range(60), 25):
            start = date + datetime.timedelta(minutes=chance.uniform(0, 1400))
            zone_id, person_id = chance.choice(["lab", "office", "gym"]), f"pupil-{number}"
            events += [enter(person_id, zone_id, start, device_id="door"), event("hall", start, **{"in": 2})]
            if chance.random() < 0.8:
                end = start + datetime.timedelta(minutes=chance.uniform(1, 200))
                events.append(leave(person_id, zone_id, end, device_id="door"))
    site.send(events)
    site.archived(**SPRING)


def all_figures(site):
    subjects = [{}, {"zone_id": "building"}, {"zone_id": "hall"}, {"device_id": "door"}]
    return {
        (by, *subject.values()): site.stats(by=by, **subject, **SPRING)
        for by in ("hour", "period", "day", "week", "month")
        for subject in subjects
    }


def assert_same_figures(now, before, recounted_from=None):
    """Only a door's buckets, and those that were recounted in part, may lack what takes ids to join."""
    for name, buckets in before.items():
        for bucket, was in zip(now[name], buckets, strict=True):
            if "door" in name or recounted_from and was["from"] < recounted_from < was["to"]:
                was = was | {figure: None for figure in JOINED if bucket.get(figure, 0) is None}
            assert bucket == was, name


@pytest.mark.stores("embedded")
def test_nothing_is_deleted_until_a_retention_is_set_and_only_at_that_site(server):
    unasked, forever, brief = (server.new_site(mid_period()) for _ in range(3))
    forever.change({"retention": "forever"})
    for site in (unasked, forever, brief):
        site.send([*visit("ann", "lab", "08:00", "09:00"), enter("bob", "gym", ago(hours=23))])
    assert "retention" not in unasked.get()
    brief.change({"retention": "1d"}, confirm="true")
    await_dropped(brief, day(3, 14))
    server.restart()
    assert column(brief.listing("events"), "person_id") == ["bob"]
    for site in (unasked, forever):
        assert site.get("status")["kept_from"] is None and len(site.listing("events")) == 3


def test_the_figures_hold_and_no_store_keeps_an_id(server):
    site = server.new_site({"zones": CAMPUS, "timezone": "Europe/Berlin", "periods": ["04:30", "13:00"]})
    spring_term(site)
    before, whole = all_figures(site), site.figures(**SPRING)
    ranking = site.get("rankings/zones", **SPRING)["zones"]
    assert left_of(["pupil-"], server)
    site.change({"retention": "1d"}, confirm="true")
    await_dropped(site, day(4, 2))
    await_gone(["pupil-"], server)
    assert_same_figures(all_figures(site), before)
    assert site.figures(**SPRING) == whole | dict.fromkeys(JOINED)
    assert column(site.get("rankings/zones", **SPRING)["zones"], "zone_id", "footfall") == column(
        ranking, "zone_id", "footfall"
    )
    assert site.post("reconcile", full="true")["difference"] == 0
    server.restart(crash=True)
    assert_same_figures(all_figures(site), before, site.get("status")["kept_from"])
    assert left_of(["pupil-"], server) == {}


def test_what_is_gone_is_said_to_be_gone_and_cannot_come_back(server):
    site = server.new_site({"zones": CAMPUS})
    site.post("roster", [{"person_id": "ann", "groups": ["3b"]}])
    site.send([*visit("ann", "lab", "08:00", "09:00"), event("lab", at("10:00"), present=[])])
    assert site.request("PATCH", "", {"retention": "23h"}).status == 400
    site.change({"retention": "1d"}, confirm="true")
    kept_from = await_dropped(site, day(3, 15))
    for route, query in [
        ("people", {"at": at("08:30")}), ("occupancy", {"at": at("08:30")}), ("rankings/people", DAY),
        ("attendance", DAY | {"zone_id": "lab"}), ("attendance/totals", DAY | {"zone_id": "lab"}),
        ("stats", DAY | {"by": "15m"}), ("stats", {"from_": at("08:30"), "to": at("12:00"), "by": "all"}),
    ]:
        reply = site.request("GET", route, **query)
        assert (reply.status, reply.body.get("code")) == (410, "beyond_retention"), (route, query)
    assert site.listing("events") == site.listing("corrections", **DAY) == []
    assert site.people(at=kept_from) == {}
    reply = site.post("events", [enter("bob", "lab", ago(days=3)), enter("bob", "lab", ago(hours=23))])
    assert (reply["accepted"], column(reply["rejected"], "index", "code")) == (1, [(0, "too_old")])

    site.change({"retention": "forever"})
    reply = site.request("POST", "events", enter("cat", "lab", at("08:00")))
    assert column(reply.body["rejected"], "code") == ["too_old"]
    site.request("PATCH", "", {"timezone": "Asia/Tokyo", "max_stay": "10m"}, from_="2024-01-01")
    site.post("roster", [{"person_id": "ann", "cards": ["7001"]}])
    assert_holds(site.figures(from_=day(3, 14), to=day(3, 15)), entries=1, exits=1, unique=1)
    dropped = [entry for entry in site.listing("audit") if entry["action"] == "events_dropped"]
    assert column(dropped, "key", "detail") == [(None, {"before": kept_from})]


def test_stays_and_totals_that_began_before_the_limit_still_count(request, server):
    site = server.new_site(mid_period(max_stay="30d", reset=False))
    site.post("roster", [{"person_id": "ann", "cards": ["7001"]}])
    site.send([
        swipe("7001", "ward", ago(days=9)), enter("bob", "ward", ago(days=8)),
        event("hall", ago(days=9), device_id="beam", in_total=500, out_total=400),
        event("hall", ago(days=8), device_id="beam", in_total=520, out_total=405),
    ])
    site.change({"retention": "1d"}, confirm="true")
    await_dropped(site, ago(days=8))
    assert site.listing("events") == [] and site.counts() == {"ward": 2, "hall": 15}
    site.send([
        leave("bob", "ward", ago(hours=30)),
        event("hall", ago(hours=30), device_id="beam", in_total=523, out_total=406),
    ])

    def right():
        assert (site.people(), site.counts()) == ({"ann": "ward"}, {"ward": 1, "hall": 17})
        assert not site.get("occupancy")["stale"]

    eventually(right)
    assert [site.post("reconcile", full=full)["difference"] for full in ("false", "true")] == [0, 0]
    site.change({"max_stay": "40d"}, from_=ago(hours=30))
    server.restart(crash=True)
    eventually(right)
    if server.redis:
        request.getfixturevalue("redis").flush()
        eventually(right)
    figures = site.figures(zone_id="ward", from_=ago(hours=31))
    assert_holds(figures, exits=1, unmatched_exits=0, unique=2, peak=2)
    assert figures["dwell_mean"] == pytest.approx((8 * 24 - 30) * 3600, abs=600)


def test_someone_who_left_long_before_their_stay_would_have_run_out_is_forgotten(server):
    site = server.new_site(mid_period(max_stay="30d"))
    site.send([enter("pupil-gone", "ward", ago(days=9)), leave("pupil-gone", "ward", ago(days=7))])
    site.change({"retention": "1d"}, confirm="true")
    await_dropped(site, ago(days=7))
    await_gone(["pupil-gone"], server)


def test_a_crash_in_the_middle_loses_no_figure_and_the_rest_goes_after_it(server):
    site = server.new_site()
    months = [datetime.datetime(2021 + n // 6, 1 + 2 * (n % 6), 10, 8) for n in range(18)]
    site.send([enter(f"pupil-{n}", "lab", time) for time in months for n in range(50)])
    years = {"from_": "2021-01-01", "to": "2024-01-01", "by": "month"}
    before = site.stats(**years)
    site.change({"retention": "1d"}, confirm="true")
    for _ in range(3):
        eventually(lambda: site.get("status")["kept_from"] is not None)
        server.restart(crash=True)
    await_dropped(site, months[-1].replace(tzinfo=datetime.timezone.utc))
    await_gone(["pupil-"], server)
    assert site.stats(**years) == before


@pytest.mark.sqlite_file
def test_old_musters_excuses_rejects_and_cards_go_with_the_events(server, site):
    site.post("roster", [{"person_id": "ann"}])
    site.post("excuses", {"person_id": "ann", "from": at("08:00"), "to": at("09:00"), "reason": "Dentist"})
    muster = site.post("musters")
    site.request("PUT", f"musters/{muster['id']}/people/pupil-visitor", {"safe": True})
    site.post("events", [swipe("card-stranger", "lab", at("08:00")), {"person_id": "pupil-rejected"}])
    server.terminate()
    server.sql("UPDATE musters SET started = started - ?", 3 * DAY_IN_MICROSECONDS)
    server.sql("UPDATE rejections SET time = time - ?", 3 * DAY_IN_MICROSECONDS)
    server.start()
    words = ["Dentist", "pupil-visitor", "pupil-rejected", "card-stranger"]
    assert list(left_of(words, server)) == words
    site.change({"retention": "1d"}, confirm="true")
    await_gone(words, server)
    assert site.get("roster/ann")["person_id"] == "ann"


@pytest.mark.sqlite_file
def test_the_file_stops_growing_as_days_of_heartbeats_come_and_go(server):
    site = server.new_site(mid_period(max_stay="1h"))
    sizes = []
    for age in range(6, 2, -1):
        start = ago(days=age)
        site.send([
            enter(f"sensor-{age}-{number:04}", "fleet", start + datetime.timedelta(minutes=minute))
            for number in range(500)
            for minute in range(0, 400, 20)
        ])
        site.change({"retention": f"{age - 1}d"}, confirm="true")
        await_dropped(site, start)
        await_gone([f"sensor-{age}-"], server)
        sizes.append(server.db.stat().st_size)
    assert sizes[-1] < 1.3 * sizes[0], sizes
    assert site.figures(from_="2024-01-01")["entries"] == 4 * 500


@pytest.mark.stores("shared")
def test_every_node_learns_of_the_limit(start_nodes):
    servers = start_nodes(2)
    site = servers[0].new_site(mid_period(max_stay="30d"))
    site.send([enter("ann", "ward", ago(days=9)), *visit("bob", "lab", "08:00", "09:00")])
    site.change({"retention": "1d"}, confirm="true")
    for each in (site.on(node) for node in servers):
        await_dropped(each, ago(days=9))
        assert each.request("GET", "people", at=at("08:30")).status == 410
        assert each.people() == {"ann": "ward"} and each.listing("alerts") == []
