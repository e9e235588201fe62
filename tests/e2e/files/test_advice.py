"""A refusal gives whole commands, and each of them works."""

import json
import urllib.parse

from samples import assert_holds
from workbooks import xlsx

DAY = "2024-03-14"
STRANGE = "Chip,Gesehen,Weg\nA,03/04/2024 08:01,0\nB,03/04/2024 08:07,0\nA,03/04/2024 09:13,1\n"


def test_one_refusal_covers_the_time_the_person_the_direction_and_the_order_of_dates(read):
    outcomes = read.advice(STRANGE)
    [right] = [
        one for when, one in outcomes.items() if '"0" in "Weg" is an entry' in when and "day comes" in when
    ]
    assert_holds(right, unique=2, exits=1, peak_at="2024-04-03T08:07:00Z")


def test_what_the_cells_settle_is_not_asked(read):
    log = f"Name,Seen (UTC+2),Reader\nA,{DAY} 08:00,Door 1 In\nA,{DAY} 09:00,Door 1 Out\n"
    assert list(outcomes := read.advice(log)) == ["This reads it:"]
    assert_holds(outcomes["This reads it:"], exits=1, peak_at=f"{DAY}T06:00:00Z")


def test_a_file_with_no_header_gets_column_numbers(read):
    outcomes = read.advice(
        f"ann,{DAY} 08:01,{DAY} 09:00\nbob,{DAY} 08:32,{DAY} 09:00\ncy,{DAY} 08:40,{DAY} 08:50\n"
    )
    assert_holds(next(iter(outcomes.values())), unique=3, exits=3)


def test_sensors_rows_are_never_offered_as_one_crossing_each(read):
    rows = [
        f"{DAY} {hour}:00,{gate},{number}\n" for hour in (9, 10) for gate, number in [("N", 40), ("S", 5)]
    ]
    passed, inside = read.advice("Time,Sensor,Count\n" + "".join(rows)).values()
    assert (passed["sensor_in"], inside["peak"]) == (90, 45)
    entries, level = read.advice(f"Time,Visitors\n{DAY} 09:00,4\n{DAY} 10:00,6\n").values()
    assert (entries["sensor_in"], level["peak"]) == (10, 6)


def test_one_persons_timesheet_is_offered_a_name(read):
    [outcome] = read.advice(f"Date,Clock In,Clock Out\n{DAY},09:00,17:00\n").values()
    assert_holds(outcome, unique=1, dwell_mean=8 * 3600)


def test_a_workbooks_sheets_are_listed(read):
    book = xlsx(Notes=[["hello"]], Doors=[["Badge", "Time"], [1, f"{DAY} 08:00"]])
    for flags in ([], ["--sheet", "Gates"]):
        assert '"Notes", "Doors"' in read.refusal(book, *flags)
    assert len(read.advice(book)) == 2


def test_the_items_of_a_json_array_are_numbered(read):
    rows = [{"user": "a", "time": DAY, "direction": way} for way in ("in", "up", "out")]
    done = read.run(json.dumps({"rows": [*rows, 4]}))
    assert "log: item 2, line 1: direction" in done.stderr
    assert [(row["item"], row["line"]) for row in json.loads(done.stdout)["rejected"]] == [(2, 1), (4, 1)]


def test_a_web_page_that_is_named_as_a_workbook_is_called_that(read):
    assert "a web page" in read.refusal("<html><table><tr><td>Name</td></tr></table></html>")


def test_a_key_is_not_repeated_in_a_command(headcount, site, server):
    done = headcount("import", "-", "--url", server.url, "--site", site.id, "--key", "k-1", stdin=STRANGE)
    assert done.returncode == 2 and "--key KEY" in done.stderr and "k-1" not in done.stderr


def test_an_upload_gets_the_same_choices_as_parameters(site):
    reply = site.request("POST", "import", STRANGE, {"Content-Type": "text/csv"})
    assert reply.status == 400 and len(reply.body["choices"]) > 1
    for choice in reply.body["choices"]:
        query = urllib.parse.urlencode([(one["name"], one["value"]) for one in choice["parameters"]])
        preview = site.request("POST", f"import?preview&{query}", STRANGE, {"Content-Type": "text/csv"})
        assert_holds(preview.body, rows=3, rejected=[], layout=None, columns=["Chip", "Gesehen", "Weg"])
