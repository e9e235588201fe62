"""Taking events back."""

import json
import random

import pytest

from samples import (
    CAMPUS, DAY, ago, assert_holds, assert_problem, at, column, csv_rows, enter, event, leave, mid_period,
    visit,
)

pytestmark = pytest.mark.stores("embedded", "shared")

MARCH = {"from_": "2024-03-01", "to": "2024-04-01"}
LOG = f"person_id,zone_id,direction,timestamp\nann,lab,in,{at('08:00')}\nann,lab,out,{at('09:00')}\n"


def beam(clock, number, **fields):
    return event("gym", at(clock), device_id="beam", **{"in": number}, **fields)


def all_figures(site):
    windows = [MARCH | {"by": by} for by in ("hour", "day", "all")] + [DAY | {"by": "15m"}]
    subjects = [{}, {"zone_id": "building"}, {"zone_id": "gym"}, {"device_id": "beam"}]
    return (
        [site.stats(**window, **subject) for window in windows for subject in subjects],
        site.counts(), site.counts(at=at("12:00")), site.people(), site.people(at=at("12:00")),
        site.unique()["unique"], site.get("rankings/zones", **DAY)["zones"],
    )


def test_a_false_crossing_is_voided_and_the_void_undone(server):
    # Not mid-period, where the hour at which the count settles follows the time of the run.
    site = server.new_site({"zones": CAMPUS, "reconcile_at": []})
    site.send([beam("08:00", 5), beam("09:00", 300, event_id="false"), beam("10:00", 2)])
    site.archived(**MARCH)
    assert_holds(site.figures(**DAY), sensor_in=307, peak=307)

    made = site.post("voids", {"event_id": "false"})
    assert made["events"] == 1
    assert_holds(site.figures(**DAY), sensor_in=7, peak=7)
    rows = site.listing("events")
    assert column(rows, "in", "voided", "count_after") == [(5, False, 5), (300, True, None), (2, False, 7)]
    assert column(csv_rows(site.get("events", format="csv")), "voided") == ["false", "true", "false"]
    assert site.listing("voids") == [made] == [site.post("voids", {"event_id": "false"})]

    server.restart(crash=True)
    assert_holds(site.send(beam("09:00", 300, event_id="false")), accepted=0, duplicates=1)
    assert_holds(site.figures(**DAY), sensor_in=7, peak=7)

    assert site.request("DELETE", f"voids/{made['id']}").status == 204
    assert_holds(site.figures(**DAY), sensor_in=307, peak=307)
    assert site.listing("voids") == []
    assert site.request("DELETE", f"voids/{made['id']}").status == 404
    assert column(site.listing("audit"), "action")[:2] == ["void_undone", "events_voided"]
    assert site.post("reconcile", full="true")["difference"] == 0


@pytest.mark.parametrize("seed", range(3))
def test_every_figure_is_that_of_a_site_which_never_got_the_events(server, seed):
    dice = random.Random(seed)

    def any_event(number):
        past = at(f"{dice.randrange(24):02}:{number % 60:02}", dice.choice([13, 14, 15]))
        time = dice.choice([past, past, ago(minutes=number)])
        person, zone_id = dice.choice("abcd"), dice.choice(list(CAMPUS))
        return dice.choice([
            enter(person, zone_id, time), enter(person, zone_id, time), leave(person, zone_id, time),
            event(zone_id, time, present=[person]), event("gym", time, count=number),
            event("gym", past, device_id="beam", in_total=number * 3),
            event("gym", past, device_id="beam", **{"in": number}),
        ]) | {"event_id": f"e{number}"}

    events = [any_event(number) for number in range(1, 120)]
    good, bad = events[::2], [each | {"trace_id": "bad"} for each in events[1::2]]
    settings = mid_period(zones=CAMPUS)
    voided, clean, whole = (server.new_site(settings) for _ in range(3))
    for site, sent in [(voided, good + bad), (clean, good), (whole, good + bad)]:
        site.send(sent)
        site.archived(**MARCH)
    made = voided.post("voids", {"trace_id": "bad"})
    assert made["events"] == len(bad)
    assert all_figures(voided) == all_figures(clean) != all_figures(whole)
    assert voided.send(bad)["accepted"] == 0
    voided.archived(**MARCH)
    assert all_figures(voided) == all_figures(clean)
    voided.request("DELETE", f"voids/{made['id']}")
    assert all_figures(voided) == all_figures(whole)


def test_a_device_is_voided_over_a_window_only(site):
    site.send([beam(clock, 1) for clock in ("07:59", "08:00", "08:30", "09:00")])
    site.send(beam("08:30", 10) | {"device_id": "other"})
    assert_problem(site.request("POST", "voids", {"device_id": "beam"}), 400, "from")
    assert site.post("voids", {"device_id": "beam", "from": at("08:00"), "to": at("09:00")})["events"] == 2
    assert site.figures(**DAY)["sensor_in"] == 12


def test_an_event_with_no_id_is_voided_by_its_ref_and_frees_its_place(site):
    site.change({"zones": {"lab": {"capacity": 2}}})
    site.send([enter("ann", "lab"), enter("ghost", "lab")])
    assert site.request("POST", "admit", enter("bob", "lab")).status == 409
    (row,) = site.listing("events", person_id="ghost")
    site.post("voids", {"ref": row["ref"]})
    site.post("admit", enter("bob", "lab"))
    assert site.people() == {"ann": "lab", "bob": "lab"}


def test_an_event_under_two_voids_counts_only_when_both_are_undone(site):
    site.send([beam("08:00", 1, event_id="one", trace_id="t"), beam("09:00", 10, trace_id="t")])
    both, one = site.post("voids", {"trace_id": "t"}), site.post("voids", {"event_id": "one"})
    site.request("DELETE", f"voids/{both['id']}")
    assert site.figures(**DAY)["sensor_in"] == 10
    site.request("DELETE", f"voids/{one['id']}")
    assert site.figures(**DAY)["sensor_in"] == 11


@pytest.mark.parametrize("body, status, naming", [
    ({}, 400, "which events"), ({"trace": "t"}, 400, "trace"), ({"trace_id": "none"}, 404, "no event"),
    ({"from": at("00:00")}, 400, "which events"), ({"event_id": "1"}, 409, "2 events"),
])
def test_a_void_that_does_not_say_which_events_changes_nothing(site, body, status, naming):
    site.send([beam("08:00", 1, event_id="1"), beam("09:00", 1, event_id="1") | {"device_id": "other"}])
    assert_problem(site.request("POST", "voids", body), status, naming)
    assert (site.figures(**DAY)["sensor_in"], site.listing("voids")) == (2, [])


def test_a_whole_import_is_listed_voided_and_restored_on_the_command_line(run, site, tmp_path):
    (tmp_path / "doors.csv").write_text(LOG)
    site.send(visit("bob", "lab", "10:00", "11:00"))
    run(site, "import", "doors.csv")
    (upload,) = site.listing("uploads")
    assert_holds(upload, name="doors.csv", events=2, void_id=None)
    assert upload["trace_id"] in run(site, "uploads")

    made = json.loads(run(site, "void", "--trace", upload["trace_id"], "--format", "json"))
    run(site, "import", "doors.csv")
    assert site.figures(**DAY)["entries"] == 1
    assert column(site.listing("uploads"), "void_id") == [made["id"]]
    assert upload["trace_id"] in run(site, "void", "--list")
    run(site, "void", "--undo", str(made["id"]))
    assert site.figures(**DAY)["entries"] == 2


def test_a_voided_import_that_is_read_again_with_better_flags_counts_once(run, site):
    log = LOG.replace("zone_id,", "").replace("lab,", "")
    run(site, "import", "-", "--set", "zone_id=gym", stdin=log)
    (wrong,) = site.listing("uploads")
    assert wrong["trace_id"] in run(site, "import", "-", "--set", "zone_id=lab", stdin=log, status=2)
    made = site.post("voids", {"trace_id": wrong["trace_id"]})
    run(site, "import", "-", "--set", "zone_id=lab", stdin=log)
    assert [site.figures(**DAY, zone_id=zone_id)["entries"] for zone_id in ("gym", "lab")] == [0, 1]
    assert_problem(site.request("DELETE", f"voids/{made['id']}"), 409, "twice")


@pytest.mark.stores("shared")
def test_a_void_on_one_node_holds_on_another(serve, server, site):
    other = site.on(serve(db=server.db, redis=server.redis))
    sent = enter("ghost", "lab", ago(minutes=1), event_id="ghost")
    other.send([sent, enter("ann", "lab")])
    site.post("voids", {"event_id": "ghost"})
    assert other.send(sent)["accepted"] == 0
    assert other.people() == {"ann": "lab"}
    assert other.unique()["unique"] == 1


def test_a_corrected_file_says_that_its_other_rows_stay_voided_until_they_are_asked_for(run, site):
    run(site, "import", "-", stdin=LOG)
    made = site.post("voids", {"trace_id": site.listing("uploads")[0]["trace_id"]})
    corrected = LOG.replace("09:00", "10:00")
    assert "1 had been voided" in run(site, "import", "-", stdin=corrected)
    run(site, "import", "-", "--again", stdin=corrected)
    assert_holds(site.figures(**DAY), entries=1, exits=1, dwell_median=7200)
    assert_problem(site.request("DELETE", f"voids/{made['id']}"), 409, "twice")
