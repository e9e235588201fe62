"""What each release stored opens whole. record.py made the databases with that release's binary."""

import contextlib
import datetime
import gzip
import json
import pathlib
import sqlite3

import pytest

from harness import eventually
from record import EVENTS, LOG
from samples import DAY, ago, assert_holds, at, column, enter, event, leave
from store_choice import WITH_POSTGRES

RELEASES = sorted(pathlib.Path(__file__).parent.glob("format-*"))
pytestmark = [
    pytest.mark.stores("embedded", "shared"),
    pytest.mark.parametrize("release", RELEASES, ids=[each.name for each in RELEASES]),
]


@pytest.fixture
def saved(release, stores):
    """saved(name, ending) gives the bytes of one of the release's files."""
    store = "postgres" if stores in WITH_POSTGRES else "sqlite"
    return lambda name, ending="": gzip.decompress((release / f"{name}.{store}{ending}.gz").read_bytes())


@pytest.fixture
def upgraded(request, make_server, saved, stores):
    """upgraded(name, sql) starts a server on a copy of that database, which the SQL has changed."""

    def start(name, sql=""):
        server = make_server(start=False)
        if stores in WITH_POSTGRES:
            dump = f"{saved(name).decode()}\nSET search_path = headcount;\n{sql}"
            request.getfixturevalue("postgres").sql(dump, server.db)
        else:
            server.db.write_bytes(saved(name))
            with contextlib.closing(sqlite3.connect(server.db)) as database:
                database.executescript(sql)
        return server.start()

    return start


@pytest.fixture
def facts(saved):
    return json.loads(saved("school", ".json"))


@pytest.fixture
def server(upgraded):
    return upgraded("school")


@pytest.fixture
def school(server, facts):
    return server.with_key(facts["key"]).site("school")


MARCH_REGISTER = "/attendance?class=maths&from=2024-03-01&to=2024-04-01"


def cut_to(new, old):
    """`new` without the fields that later versions have added, and with the old `version`."""
    if isinstance(new, dict) and isinstance(old, dict):
        return {key: old[key] if key == "version" else cut_to(new.get(key), old[key]) for key in old}
    if isinstance(new, list) and isinstance(old, list) and len(new) == len(old):
        return list(map(cut_to, new, old))
    return new


def leave_out_absences_from_empty_lessons(register):
    """Format 1 called everyone absent from a lesson that nobody came to."""
    for lesson in register["lessons"]:
        if lesson["minutes"] == 0:
            lesson.update(absent=0, excused=0)
            for row in register["attendance"]:
                row["status"] = "not_taken" if row["from"] == lesson["from"] else row["status"]


def assert_same_answers(site, facts):
    leave_out_absences_from_empty_lessons(facts["answers"][MARCH_REGISTER])

    def agree():
        for question, answer in facts["answers"].items():
            assert cut_to(site.server.request("GET", site.path + question).body, answer) == answer, question

    eventually(agree)


def test_every_answer_is_as_it_was_also_after_a_restart_and_a_full_recount(facts, school, server):
    assert server.site("school").request("GET").status == 401
    # The one change that an upgrade makes, which the audit log tells of.
    adopted = school.listing("audit")[0]
    assert_holds(adopted, action="settings_changed", key=None)
    assert adopted["detail"]["changes"] == [{"setting": "reset", "was": True, "now": "auto"}]
    facts["answers"][""]["reset"] = "auto"
    facts["answers"]["/audit"]["audit"].insert(0, adopted)
    assert_same_answers(school, facts)
    server.restart(crash=True)
    assert_same_answers(school, facts)
    assert school.post("reconcile", full="true")["difference"] == 0
    del facts["answers"]["/audit"]
    assert_same_answers(school, facts)


def test_old_events_are_duplicates_and_can_be_voided_and_erased(school):
    assert_holds(school.send(EVENTS), accepted=0, duplicates=len(EVENTS))
    assert school.post("voids", {"event_id": "e1"})["events"] == 1
    assert "dan" not in school.people(at=at("11:10"))
    assert school.post("erase", {"person_id": "ann"})["events"] == 1
    assert school.send(EVENTS)["accepted"] == 0
    held = school.request("POST", "events", EVENTS[-2] | {"timestamp": "2000-01-01T00:00:00Z"})
    assert column(held.body["rejected"], "code") == ["clock_fell_back"]


def test_an_old_log_counts_once_in_another_time_zone_and_can_be_moved(school):
    def times():
        return column(school.listing("events", person_id="eve"), "timestamp")

    school.change({"timezone": "Asia/Tokyo"})
    again = school.request("POST", "import", LOG, {"Content-Type": "text/csv"})
    assert_holds(again.body, accepted=0, misread=2)
    assert school.post("moves", {"trace_id": "log"})["events"] == 2
    assert times() == [f"{at(clock, 18)}:00+09:00" for clock in ("12:00", "13:00")]


def test_an_old_log_can_be_moved_from_a_zone_that_the_site_no_longer_knows(school):
    moved = [school.post("moves", {"trace_id": "log", "read_in": "Asia/Tokyo"})["events"] for _ in range(2)]
    assert moved == [2, 0]
    assert school.listing("events", person_id="eve")[0]["timestamp"] == f"{at('21:00', 18)}:00Z"


def test_a_site_that_was_stuck_in_the_future_recovers(upgraded):
    server = upgraded("stranded")
    for site in (server.site("kept"), server.site("emptied")):
        eventually(lambda: datetime.datetime.fromisoformat(site.get("occupancy")["timestamp"]) <= ago())
        site.change({"zones": {"gym": {"capacity": 1}}})
        site.send([enter("dan", "gym", ago(minutes=1)), leave("bob", "lab"), leave("cat", "lab")])
        assert site.people() == {"dan": "gym"}
        assert site.request("POST", "admit", enter("eve", "gym")).status == 409
        assert "clock_stepped" in column(site.listing("alerts"), "kind")
        assert site.post("reconcile", full="true")["difference"] == 0
    assert server.site("kept").figures(**DAY)["entries"] == 1
    assert len(server.site("kept").listing("events", to=ago())) == 7


def overnight(site):
    """The count at 01:00 of five who came at 23:00, on a night long before the upgrade."""
    site.send(event("shed", at("23:00", 20), **{"in": 5}))
    return site.counts(at=at("01:00", 21)).get("shed", 0)


def test_a_site_with_the_old_defaults_is_estimated_from_the_upgrade_on(school, server):
    assert school.get()["reset"] == "auto"
    assert overnight(school) == 0
    school.send(event("shed", **{"in": 5}))
    assert column(school.get("estimates")["estimates"], "zone_id") == ["shed"]
    school.change({}, from_="2024-03-01")
    eventually(lambda: overnight(school) == 5)


def test_a_site_that_is_set_back_to_plain_arithmetic_stays_so(school, server):
    school.change({"reset": True})
    for crash in (True, False):
        server.restart(crash)
        assert school.get()["reset"] is True


def changed(old, new):
    """The school's settings as the release would have stored them with that change."""
    return f"UPDATE epochs SET settings = replace(settings, '{old}', '{new}') WHERE site = 2;"


# The same settings again, from 1 April 2024.
CHANGED_BACK = "INSERT INTO epochs SELECT site, 1711929600000000, settings FROM epochs WHERE site = 2;"


@pytest.mark.parametrize("sql, reset", [
    (changed('"reset":true', '"reset":false'), False),
    (changed('["00:00"]', '["00:00","12:00"]'), True),
    (CHANGED_BACK + changed('"reset":true', '"reset":false').replace(";", " AND starts < 0;"), True),
], ids=["reset", "periods", "reset and back"])
def test_a_site_that_changed_reset_or_periods_keeps_its_own_until_a_put(upgraded, facts, sql, reset):
    server = upgraded("school", sql).with_key(facts["key"])
    assert (server.site("school").get()["reset"], server.site().get()["reset"]) == (reset, "auto")
    assert server.new_site({}, "school").get()["reset"] == "auto"
