"""Sites and their settings."""

import pytest

from harness import eventually
from samples import (
    DAY, ago, ahead, assert_holds, assert_problem, at, column, enter, event, leave, mid_period,
)

pytestmark = pytest.mark.stores("embedded", "shared")


def chain(depth):
    return {"z1": {}} | {f"z{n + 1}": {"parent_id": f"z{n}"} for n in range(1, depth)}


def test_put_creates_a_site_with_the_defaults(server):
    site = server.site("school")
    assert site.request("PUT", "", {}).status == 201
    assert_holds(
        site.get(), timezone="UTC", periods=["00:00"], max_stay="12h", safety_factor=1.5, carry_over=True,
        reset="auto", distinct="exact", reconcile_at=["03:00"], zones={},
    )


def test_put_replaces_all_the_settings_and_keeps_the_events(site):
    site.send(enter("ann", "lab"))
    assert site.request("PUT", "", mid_period(max_stay="3h")).status == 200
    assert_holds(site.get(), max_stay="3h", zones={})
    assert site.counts() == {"lab": 1}


def test_patch_merges_and_null_removes(server):
    site = server.new_site({"max_stay": "2h", "zones": {"a": {"name": "A", "capacity": 3}, "b": {}}})
    site.change({"max_stay": None, "zones": {"a": {"capacity": 5}, "b": None}})
    assert_holds(site.get(), max_stay="12h", zones={"a": {"name": "A", "capacity": 5}})


def test_settings_that_were_read_can_be_put_back_and_survive_a_crash(server):
    lesson = {"group": "3b", "zone_id": "a", "days": ["mon"], "start": "09:00", "end": "10:00"}
    site = server.new_site({
        "name": "学校", "timezone": "Asia/Kathmandu", "periods": ["22:00", "06:00"], "max_stay": "2h30m",
        "zones": {"a": {"reset": False, "count_from": "sensors"}, "b": {"parent_id": "a", "capacity": 0}},
        "devices": {"d": {"zone_id": "a", "direction": "out", "clock": "server"}},
        "classes": {"maths": lesson},
    })
    settings = site.get()
    copy = server.new_site(settings)
    server.restart(crash=True)
    assert site.get() == copy.get() == settings
    assert_holds(settings, name="学校", periods=["06:00", "22:00"], max_stay="2h30m")


def test_settings_may_be_toml(server):
    toml = 'timezone = "Asia/Shanghai"\nperiods = ["04:00"]\n[zones.library]\ncapacity = 400\n'
    site = server.site("school")
    headers = {"Content-Type": "application/toml"}
    assert site.request("PUT", "", toml, headers).status == 201
    assert_holds(site.get(), timezone="Asia/Shanghai", zones={"library": {"capacity": 400}})
    assert_problem(site.request("PUT", "", "\n\nperiods = [", headers), 400, "line 3")


@pytest.mark.parametrize("settings, naming", [
    ({"timezon": "UTC"}, "timezon"),
    ({"zones": {"lab": {"capcity": 3}}}, "zones.lab.capcity"),
    ({"devices": {"gate": {"clock": "atomic"}}}, "devices.gate.clock"),
    ({"timezone": "Mars/Olympus"}, "Mars/Olympus"),
    ({"periods": []}, "periods"),
    ({"periods": ["25:00"]}, "25:00"),
    ({"periods": [f"{n // 60:02}:{n % 60:02}" for n in range(49)]}, "48"),
    ({"max_stay": 12}, "max_stay"),
    ({"max_stay": "0s"}, "max_stay"),
    ({"max_stay": "300d"}, "400 days"),
    ({"safety_factor": 0.5}, "safety_factor"),
    ({"distinct": "roughly"}, "hll"),
    ({"zones": {"lab": {"capacity": -1}}}, "capacity"),
    ({"zones": {"lab": {"parent_id": "nowhere"}}}, "nowhere"),
    ({"zones": {"lab": {"parent_id": "gym"}, "gym": {"parent_id": "lab"}}}, "loop"),
    ({"zones": chain(33)}, "32"),
    ({"zones": {f"z{n}": {} for n in range(100_001)}}, "100000"),
    ({"classes": {"maths": {"group": "3b"}}}, "zone_id"),
    ([], "object"),
], ids=lambda value: value if isinstance(value, str) else "")
def test_bad_settings_are_refused_by_name_and_change_nothing(server, site, settings, naming):
    before = site.get()
    assert_problem(site.request("PATCH", "", settings), 400, naming)
    assert site.get() == before
    assert_problem(server.site("new").request("PUT", "", settings), 400, naming)
    assert server.site("new").request("GET").status == 404


def test_zones_may_nest_as_deep_as_the_limit(server):
    site = server.new_site({"zones": chain(32)})
    site.send(enter("ann", "z32"))
    assert site.counts() == {zone_id: 1 for zone_id in chain(32)}


def test_the_default_site_takes_the_machines_time_zone(make_server):
    assert make_server(env={"TZ": "America/Lima"}).site().get()["timezone"] == "America/Lima"


def test_the_flag_sets_the_default_sites_time_zone_on_the_first_start_only(make_server):
    server = make_server("--timezone", "Asia/Shanghai", env={"TZ": "America/Lima"})
    server.flags = ["--timezone", "Europe/Berlin"]
    assert server.restart().site().get()["timezone"] == "Asia/Shanghai"
    server.terminate()
    eventually(lambda: "keeps its time zone Asia/Shanghai" in server.log)


def test_an_unknown_time_zone_stops_the_start(make_server):
    server = make_server("--timezone", "Mars/Olympus", start=False)
    assert server.launch().wait() == 2
    assert "Mars/Olympus" in server.log


def test_the_default_site_cannot_be_deleted(server):
    assert_problem(server.site().request("DELETE"), 409, "default")


def test_sites_are_counted_apart_and_listed_with_their_sum(server):
    server.new_site(site_id="北区/1").send([enter("ann", "lab"), enter("bob", "lab")])
    server.site().send(enter("ann", "lab"))
    listing = server.request("GET", "/v1/sites").body
    assert dict(column(listing["sites"], "site_id", "count")) == {"北区/1": 2, "default": 1}
    assert listing["count"] == 3


def test_a_site_made_again_is_empty_and_its_version_does_not_go_back(server, site):
    entry = enter("ann", "lab", ago(minutes=1))
    site.post("roster", [{"person_id": "ann"}])
    version = site.send(entry)["version"]
    assert site.request("DELETE").status == 204
    assert_problem(site.request("POST", "events", entry), 404, site.id)
    server.restart(crash=True).new_site(site_id=site.id)
    assert site.get("occupancy")["version"] > version
    assert site.counts() == {} and site.listing("events") == [] and site.get("roster")["people"] == []
    assert site.send(entry)["accepted"] == 1


def test_every_change_raises_the_version(site):
    versions = [site.get("occupancy")["version"], site.send(enter("ann", "lab"))["version"]]
    site.change({"zones": {"lab": {"capacity": 9}}})
    versions += [site.get("occupancy")["version"], site.post("roster", [{"person_id": "ann"}])["version"]]
    assert versions == sorted(set(versions))


def test_a_device_fills_in_and_corrects_what_it_sends(site):
    site.change({"devices": {"gate": {"zone_id": "gym", "direction": "in"}}})
    site.send([{"device_id": "gate", "person_id": "ann"}, leave("bob", "lab", device_id="gate")])
    assert site.people() == {"ann": "gym", "bob": "gym"}


def test_a_device_on_the_servers_clock_uses_its_own_only_to_tell_duplicates_apart(server, site):
    site.change({"devices": {"old": {"clock": "server"}}})
    crossings = [event("gym", time, device_id="old", **{"in": 1}) for time in ("2001-01-01", "2090-01-01")]
    assert_holds(site.send(crossings * 2), accepted=2, duplicates=2)
    server.restart(crash=True)
    assert_holds(site.send(crossings), accepted=0, duplicates=2)
    assert site.counts() == {"gym": 2}


def test_a_change_applies_from_the_start_of_the_current_period(site):
    site.send([enter("ann", "lab", at("08:00")), enter("bob", "lab", ago(hours=2)), enter("cat", "lab")])
    site.change({"max_stay": "1h"})
    assert site.people() == {"cat": "lab"}
    assert site.figures()["expired"] == 1
    assert site.people(at=at("20:00")) == {"ann": "lab"}


def test_a_back_dated_change_recounts_from_the_period_that_it_names(server):
    site = server.new_site({"max_stay": "2h"})
    site.send([enter("ann", "lab", at("08:00", day)) for day in (13, 14, 15)])
    days = {"from_": "2024-03-13", "to": "2024-03-16"}
    assert column(site.archived(**days), "average") == [0.125] * 3
    site.change({"max_stay": "4h"}, from_=at("23:00"))
    assert column(site.stats(**days), "average") == [0.125, 0.25, 0.25]
    server.restart(crash=True)
    assert column(site.archived(**days), "average") == [0.125, 0.25, 0.25]


def test_moving_a_zone_moves_its_people_at_once(site):
    site.send(enter("ann", "lab"))
    site.change({"zones": {"lab": {"parent_id": "gym"}}})
    assert site.counts() == {"gym": 1, "lab": 1}


def test_while_a_site_has_no_events_its_settings_apply_to_all_time(site):
    site.change({"max_stay": "1h"})
    site.send(enter("ann", "lab", at("08:00")))
    assert site.figures(**DAY)["expired"] == 1


def test_a_change_cannot_be_dated_ahead(site):
    assert_problem(site.request("PATCH", "", {"max_stay": "1h"}, from_=ahead(days=2)), 400, "future")


def test_a_forgotten_body_does_not_clear_the_settings(server):
    site = server.new_site({"max_stay": "2h"})
    assert_problem(site.request("PUT"), 400, "empty")
    assert site.get()["max_stay"] == "2h"
