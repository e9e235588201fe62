"""Figures that nobody can know: the length of an unseen visit, and the peak behind an entries-only sensor."""

import json

import pytest

from crowds import basis, crossing, inside, on, shifts, until
from samples import assert_holds, column, enter, leave
from test_report_html import Page

WEEK = {"from_": on(0), "to": on(7)}
ZONES = {"house": {}, "shop": {"parent_id": "house"}, "hall": {}}
FOOTFALL = shifts([0], 50, 0, zone_id="shop") + shifts([0], 7)


def overnight(**first):
    return [
        enter("ann", "lab", on(0, "16:00"), **first), enter("ann", "lab", on(1, "09:00")),
        leave("ann", "lab", on(1, "17:00")),
    ]


def test_a_visit_with_a_forgotten_exit_stays_out_of_dwell(site_at, report):
    events = [*overnight(), enter("bob", "lab", on(1, "09:00")), leave("bob", "lab", on(1, "10:00"))]
    reported = json.loads(report(events, "--by", "all", "--format", "json"))["buckets"]
    site = site_at(on(7), events)
    for figures in (*reported, site.figures(**WEEK), site.figures(zone_id="lab", **WEEK)):
        assert_holds(figures, entries=2, exits=2, dwell_mean=3600, dwell_median=3600, dwell_p90=3600)


@pytest.mark.parametrize("events, settings, hours", [
    (overnight(), {}, None),
    (overnight(expires_at=on(1, "12:00")), {}, 25),
    (overnight(), {"max_stay": "17h"}, 25),
    ([*overnight(), enter("ann", "lab", on(1, "01:00"))], {}, 25),
    ([enter("ann", "lab", on(0, "08:00")), leave("ann", "lab", on(0, "20:00"))], {}, 12),
    ([enter("ann", "lab", on(0, "08:00")), leave("ann", "lab", on(0, "20:01"))], {}, None),
], ids=["unseen", "expires_at", "max_stay", "seen at night", "just max_stay", "just over"])
def test_a_long_visit_has_a_length_unless_it_went_unseen_beyond_max_stay(site_at, events, settings, hours):
    assert site_at(on(7), events, **settings).figures(**WEEK)["dwell_mean"] == (hours and hours * 3600)


def test_the_longest_max_stay_of_a_zone_and_the_stays_within_it_applies(site_at):
    zones = {"house": {}, "ward": {"parent_id": "house", "max_stay": "3d"}}
    site = site_at(on(7), [enter("ann", "ward", on(0)), leave("ann", "ward", on(2))], zones=zones)
    assert column(site.stats(zones="all", by="all", **WEEK), "dwell_mean") == [2 * 86400] * 3


def peaks_in(table):
    """{zone: peak} of a table with one period."""
    lines = map(str.split, table.replace("Whole site", "site").replace("2024-01-08", "").splitlines())
    return {line[0]: line[1] for line in lines if line and line[0] in ("site", *ZONES)}


def test_the_table_has_no_peak_for_an_entries_only_sensor_or_the_zones_above_it(report):
    table = report(FOOTFALL, zones=ZONES)
    assert peaks_in(table) == {"site": "-", "house": "-", "shop": "-", "hall": "21"}
    assert "counts only entries" in table and "400" in table


def test_a_zone_above_with_a_sensor_of_its_own_keeps_its_peak(report):
    events = [crossing(on(0, "07:00"), 500, zone_id="house"), crossing(on(0, "19:00"), 0, 500, "house")]
    peaks = peaks_in(report(FOOTFALL + events, zones=ZONES))
    assert (peaks["house"], peaks["shop"]) == ("500", "-")


def test_the_page_has_no_peak_for_an_entries_only_sensor(report):
    page = Page(report(FOOTFALL, "--format", "html", zones=ZONES))
    assert "Most inside at once" not in page.source and "counts only entries" in page.source
    cells = {label.strip(): page.row(label) for label in page.texts("th") if label.strip() in ZONES}
    assert cells["shop"].count("400") == 1 and "–" in cells["shop"]
    assert "21" in cells["hall"] and "–" not in cells["hall"]
    assert "peak 400" not in page.source


def test_a_moment_in_the_table_has_no_count_for_an_entries_only_sensor(report):
    table = report(FOOTFALL, "--at", "2024-01-08T12:15", zones=ZONES)
    shop = [line.split() for line in table.splitlines() if line.strip().startswith("shop")][-1]
    assert shop == ["shop", "-", "0", "-", "-", "250"]


def test_an_entries_only_room_has_no_utilisation_and_no_public_level_until_it_sees_an_exit(site_at):
    now = on(3, "12:15")
    zones = {"hall": {"capacity": 100, "public": "count"}}
    site = site_at(now, until(now, shifts(range(4), went=0)), zones=zones)
    assert basis(site)["entries_only"]
    assert_holds(inside(site), count=250, low=0)
    assert_holds(site.figures(zone_id="hall", **WEEK), footfall=1450, utilisation=None, in_use=None)
    public = site.server.request("GET", "/v1/public/default/hall").body
    assert_holds(public, level="unknown", count=None, next=None)
    assert set(column(public["forecast"], "level", "expected")) == {("unknown", None)}

    site.send(crossing(None, went=200))
    assert not basis(site)["entries_only"]
    assert site.server.request("GET", "/v1/public/default/hall").body["level"] == "busy"
