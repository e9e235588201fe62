"""The routes under /v1/public."""

import re
import urllib.parse
import xml.etree.ElementTree

import pytest

from crowds import catch_up, crossing, on, shifts, until, written
from harness import eventually
from samples import assert_holds, column, enter, event
from test_report_html import HOSTILE, Page

ROUTES = {"": "application/json", "/page": "text/html", "/badge.svg": "image/svg+xml"}
ELSEWHERE = {"Origin": "https://news.example"}
ZONES = {
    "hall": {"name": "Hall", "capacity": 40, "public": "count"},
    "nook": {"parent_id": "hall"},
    "gym": {"capacity": 977, "public": "level"},
    "vault": {"public": "none"},
}
NOW = on(28, "12:15")


@pytest.fixture
def site(site_at):
    return site_at(NOW, zones=ZONES)


def ask(site, zone_id="hall", route="", headers=None):
    path = f"/v1/public/{site.id}/{urllib.parse.quote(zone_id, safe='')}{route}"
    return site.server.request("GET", path, headers=headers)


def shown(site, zone_id="hall", route=""):
    reply = ask(site, zone_id, route)
    assert reply.status == 200, reply.body
    return reply.body


def with_a_month(site_at, zone_id, came=50, **settings):
    return site_at(NOW, until(NOW, shifts(range(29), came, zone_id=zone_id)), **settings)


def test_a_public_count_has_its_range_its_forecast_and_its_next_change(site_at):
    zones = {"hall": ZONES["hall"] | {"capacity": 200}}
    site = with_a_month(site_at, "hall", zones=zones, hours="08:00-18:00")
    document, own = shown(site), site.get("occupancy", zone_id="hall")
    assert set(document) == {
        "site_id", "zone_id", "name", "timestamp", "level", "open", "next", "forecast", "count", "low",
        "high", "capacity",
    }
    assert_holds(document, site_id="default", zone_id="hall", name="Hall", level="busy", open=True)
    assert_holds(document, count=150, low=own["low"], high=own["high"], capacity=200)
    assert document["next"] == {"trend": "quieter", "from": written(28, "16:00")}
    hours = document["forecast"]
    assert len(hours) in (24, 25)
    assert set(hours[1]) == {"from", "to", "level", "open", "expected", "low", "high"}
    assert column(hours[5:7], "open") == [True, False]
    assert column(hours[1:7], "level") == ["busy"] * 3 + ["quiet"] * 3
    forecast = site.get("forecast", zone_id="hall")["buckets"]
    assert column(hours, "expected") == pytest.approx(column(forecast, "expected"), abs=1)
    assert all(words in shown(site, route="/page") for words in ("150 of 200", "busy", "Quieter after 16:00"))
    assert "150 of 200" in shown(site, route="/badge.svg")


def test_the_level_goes_by_half_and_all_of_the_capacity(site):
    for count, level in [(0, "quiet"), (19, "quiet"), (20, "busy"), (39, "busy"), (40, "full"), (55, "full")]:
        site.send(event("hall", count=count))
        assert_holds(shown(site), count=count, level=level, open=None)


@pytest.mark.parametrize("came, busy", [(40, 50), (1, 5)])
def test_with_no_capacity_busy_is_half_of_the_busiest_hour_and_at_least_five(site_at, came, busy):
    site = site_at(on(28, "06:00"), shifts(range(28), came), zones={"hall": {"public": "level"}})
    for count, level in [(busy - 1, "quiet"), (busy, "busy"), (9999, "busy")]:
        site.send(event("hall", count=count, device_id="camera"))
        assert shown(site)["level"] == level


def test_open_follows_the_hours_and_the_closed_dates(site):
    for patch, is_open in [
        ({"hours": "12:00-13:00"}, True), ({"hours": "13:00-12:00"}, False),
        ({"hours": "24/7", "closed": ["2024-02-05"]}, False),
    ]:
        site.change(patch)
        assert shown(site)["open"] is is_open
        assert ("closed" in shown(site, route="/badge.svg")) is not is_open


def test_level_mode_shows_no_number_of_people(site_at):
    site = with_a_month(site_at, "gym", 211, zones=ZONES)
    assert site.counts() == {"gym": 633}
    document = shown(site, "gym")
    assert set(document) == {"site_id", "zone_id", "name", "timestamp", "level", "open", "next", "forecast"}
    assert {key for hour in document["forecast"] for key in hour} == {"from", "to", "level", "open"}
    assert document["level"] == "busy"
    for route in ("/page", "/badge.svg"):
        assert not re.search(r"\b(633|977|52[78])\b", shown(site, "gym", route))
    # Nor do the bars betray more than a level.
    bars = set(re.findall(r'title="\d\d:\d\d (\w+)" style="height:(\d+)px', shown(site, "gym", "/page")))
    assert sorted(level for level, _ in bars) == ["busy", "quiet"]


def test_no_reply_shows_a_person_or_a_zone_below(site):
    site.post("roster", [{"person_id": "pupil-7", "name": "Zelda"}])
    site.send(enter("pupil-7", "nook", device_id="turnstile"))
    assert shown(site)["count"] == 1
    for route in ROUTES:
        assert not re.search("pupil|Zelda|nook|turnstile|identified", str(shown(site, route=route)))


def test_a_count_that_rests_on_a_silent_device_is_unknown(site):
    site.change({"devices": {"door": {"zone_id": "hall", "silent_after": "1s"}}})
    site.send(crossing(None, 7, device_id="door"))
    eventually(lambda: assert_holds(shown(site), level="unknown", count=None, low=None, high=None))


def test_any_page_at_any_host_may_read_frame_and_cache_them_with_no_key(site):
    for locked in (False, True):
        if locked:
            site.server.add_key("head", "admin")
            assert site.request("GET", "occupancy").status == 401
        for route, kind in ROUTES.items():
            stale_key = {"Authorization": "Bearer lost"}
            for headers in ({}, ELSEWHERE, {"Origin": "null"}, {"Host": "count.example.org"}, stale_key):
                reply = ask(site, "hall", f"{route}?utm_source=mail", headers)
                assert (reply.status, reply.headers.get_content_type()) == (200, kind), (route, headers)
                assert reply.headers.get_all("Access-Control-Allow-Origin") == ["*"]
                assert reply.headers.get_all("Cache-Control") == ["public, max-age=10"]
                assert not {"Set-Cookie", "X-Frame-Options", "Access-Control-Allow-Credentials"} & set(
                    reply.headers
                )
                assert "frame-ancestors" not in reply.headers.get("Content-Security-Policy", "")


def test_other_routes_still_refuse_foreign_origins_and_hosts(site):
    for path in (f"{site.path}/occupancy", f"{site.path}/forecast", f"{site.path}/estimates", "/v1/sites"):
        for headers, code in [(ELSEWHERE, "foreign_origin"), ({"Host": "count.example.org"}, "foreign_host")]:
            reply = site.server.request("GET", path, headers=headers)
            assert (reply.status, reply.body["code"]) == (403, code)
            assert "Access-Control-Allow-Origin" not in reply.headers
    assert site.server.request("POST", "/v1/public/default/hall", {"count": 9}).status == 405
    assert site.request("GET", "occupancy").headers["Cache-Control"] == "no-store"


def test_every_other_zone_gets_the_same_404(site):
    site.send(crossing(None, 1, zone_id="undeclared"))
    site.server.add_key("head", "admin")
    others = [(site, each) for each in ("nook", "vault", "undeclared", "nowhere", "HALL")]
    others.append((site.server.site("nowhere"), "hall"))
    replies = [ask(each, zone_id, route, ELSEWHERE) for each, zone_id in others for route in ROUTES]
    seen = {(reply.status, str(reply.body), *sorted(set(reply.headers) - {"Date"})) for reply in replies}
    assert len(seen) == 1 and replies[0].status == 404
    assert replies[0].headers["Access-Control-Allow-Origin"] == "*"


def test_a_change_of_the_setting_holds_at_once(site):
    assert "count" in shown(site)
    site.change({"zones": {"hall": {"public": "level"}}})
    assert "count" not in shown(site) and "expected" not in str(shown(site))
    site.change({"zones": {"hall": {"public": None}}})
    assert {ask(site, route=route).status for route in ROUTES} == {404}


def test_a_hostile_name_or_id_stays_text_in_the_page_and_the_badge(site):
    zone_id = "北/<b>&\"x\" ?#%"
    site.change({"zones": {"hall": {"name": HOSTILE}, zone_id: {"public": "count"}}})
    for each, name in [("hall", HOSTILE), (zone_id, zone_id)]:
        page = Page(shown(site, each, "/page"))
        assert page.texts("h1") == [name]
        assert not {tag for tag, _, _ in page.elements} & {"script", "img", "b", "link"}
        badge = xml.etree.ElementTree.fromstring(shown(site, each, "/badge.svg"))
        assert {node.tag.partition("}")[2] for node in badge.iter()} == {"svg", "title", "rect", "g", "text"}
        assert name in [node.text for node in badge.iter()] and badge.get("aria-label").startswith(name)


def test_the_page_reloads_itself_and_both_speak_chinese(site):
    assert ask(site, route="/page").headers["Refresh"] == "30"
    assert "Refresh" not in ask(site, route="/page?refresh=off").headers
    for route in ("/page", "/badge.svg"):
        assert "空闲" in shown(site, route=f"{route}?lang=zh")
        assert "quiet" in shown(site, route=f"{route}?lang=tlh")


def test_an_address_gets_600_requests_a_minute_even_from_loopback(site):
    statuses = [ask(site, route="/badge.svg").status for _ in range(600)]
    assert set(statuses) == {200}
    eventually(lambda: 429 in [ask(site).status for _ in range(50)])


def test_the_allowance_is_shared_by_all_public_routes_and_by_no_other(site_at):
    site = site_at(NOW, [], "--public-rate-limit", "3/1h", zones=ZONES)
    assert [ask(site).status, ask(site, "gym", "/page").status, ask(site, "vault").status] == [200, 200, 404]
    refused = ask(site, route="/badge.svg", headers=ELSEWHERE | {"X-Forwarded-For": "192.0.2.9"})
    assert (refused.status, refused.body["code"]) == (429, "rate_limited")
    assert int(refused.headers["Retry-After"]) > 0 and refused.headers["Cache-Control"] == "no-store"
    assert refused.headers["Access-Control-Allow-Origin"] == "*"
    catch_up(site)


def test_behind_a_trusted_proxy_each_visitor_has_an_allowance_in_place_of_the_usual_one(serve):
    flags = ["--public-rate-limit", "3/1h", "--rate-limit", "2/1h", "--trusted-proxy", "127.0.0.1"]
    site = serve(*flags).new_site({"zones": ZONES})
    for visitor in ("192.0.2.1", "192.0.2.2"):
        statuses = [ask(site, headers={"X-Forwarded-For": visitor}).status for _ in range(4)]
        assert statuses == [200, 200, 200, 429]
