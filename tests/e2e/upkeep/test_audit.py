"""The audit log: who corrected a count or changed a setting."""

import json

import pytest

from samples import assert_holds, at, column, csv_rows, enter, event, leave, mid_period, utc

pytestmark = pytest.mark.stores("embedded", "shared")


def entries(site, *keys):
    return column(site.listing("audit")[::-1], *keys)


def test_each_change_is_recorded_once_with_its_keys_name_and_no_persons_id(headcount, server):
    head = server.with_key(server.add_key("head", "admin"))
    site = head.new_site(mid_period(zones={"lab": {"capacity": 10}}))
    teacher = site.on(server.with_key(server.add_key("teacher", "staff", site.id)))
    site.change({"zones": {"lab": {"capacity": 12}}})
    site.post("roster", [{"person_id": "zelda"}, {"person_id": "yusuf"}])
    teacher.send([enter("zelda", "lab"), event("gym", count=3, device_id="camera")])
    teacher.send(event("lab", present=["zelda", "yusuf"]))
    teacher.post("events", leave("zelda", "lab"), correction="true")
    excuse = teacher.post("excuses", {"person_id": "zelda", "from": at("08:00"), "to": at("09:00")})
    teacher.request("DELETE", f"excuses/{excuse['id']}")
    site.post("sketches/wifi", {"ids": ["a"]})
    site.request("DELETE", "sketches/wifi")
    site.post("reconcile")
    site.post("erase", {"person_id": "yusuf"})
    assert headcount("keys", "revoke", "teacher", "--db", server.db).returncode == 0
    server.restart(crash=True)
    assert entries(site, "action", "key") == [
        ("site_created", "head"), ("key_added", None), ("settings_changed", "head"),
        ("roster_changed", "head"), ("correction", "teacher"), ("correction", "teacher"),
        ("excuse_added", "teacher"), ("excuse_removed", "teacher"), ("sketch_removed", "head"),
        ("reconciled", "head"), ("person_erased", "head"), ("key_revoked", None),
    ]
    details = dict(entries(site, "action", "detail"))
    assert details["settings_changed"] == {
        "changes": [{"setting": "zones.lab.capacity", "was": 10, "now": 12}], "more": 0, "from": None,
    }
    assert_holds(details, roster_changed={"put": 2, "removed": 0}, key_revoked={"name": "teacher"})
    assert_holds(details, person_erased={"events": 1}, excuse_removed={"id": excuse["id"]})
    assert not any(person_id in json.dumps(site.listing("audit")) for person_id in ("zelda", "yusuf"))


def test_a_correction_leads_to_its_events_and_what_changed_nothing_is_left_out(site):
    batch = [event("lab", at("08:00"), present=[]), event("gym", at("09:00"), count=4), enter("ann", "gym")]
    trace_id = site.send(batch)["trace_id"]
    site.send(batch[:2])
    site.request("POST", "events", event("gym", count=-1))
    site.request("PATCH", "", {"max_stay": "never"})
    site.change({})
    detail = {"events": 2, "zone_ids": ["gym", "lab"], "trace_id": trace_id}
    assert entries(site, "action", "key", "detail") == [
        ("site_created", None, {}), ("correction", None, detail | {"from": utc("08:00"), "to": utc("09:00")}),
    ]
    assert len(site.listing("events", trace_id=trace_id)) == 3


def test_the_log_outlasts_its_site_and_a_sites_key_sees_only_its_own(server):
    for site_id in ("north", "south"):
        server.new_site(site_id=site_id).change({"name": "=1+1"})
    assert server.site("south").request("DELETE").status == 204
    everywhere = server.with_key(server.add_key("head", "admin"))
    north = server.with_key(server.add_key("deputy", "admin", "north"))
    rows = everywhere.request("GET", "/v1/audit").body["audit"]
    assert [row["action"] for row in rows if row["site_id"] == "south"] == [
        "site_deleted", "settings_changed", "site_created",
    ]
    own = north.request("GET", "/v1/audit").body["audit"]
    assert own == [row for row in rows if row["site_id"] == "north"]
    assert north.site("north").listing("audit", limit=1) == own
    table = csv_rows(north.site("north").get("audit", format="csv"))
    assert column(table, "action") == column(own, "action")
