"""Timetables from spreadsheets and calendars."""

import datetime
import io
import random
import time

import openpyxl
import pytest

from samples import assert_holds, assert_problem, column
from small_school import come, date, lessons, rows

FILE = {"Content-Type": "application/octet-stream"}
HEADER = "Subject,Group,Room,Day,Start,End\n"
ART = {
    "name": "Art", "group": "3b", "zone_id": "lab", "days": ["tue", "thu"], "start": "13:00", "end": "13:45",
    "grace": "5m",
}
BERLIN = "TZID=Europe/Berlin"


@pytest.fixture
def berlin(server):
    """A site with pupils and rooms, and no classes."""
    zones = {"lab": {"name": "Science Lab"}, "gym": {}}
    site = server.new_site({"timezone": "Europe/Berlin", "zones": zones})
    site.post("roster", [{"person_id": group, "groups": [group]} for group in ("3b", "3c", "Year 7", "7")])
    return site


def upload(site, file, method="POST", **query):
    reply = site.request(method, "timetable", file, FILE, **query)
    assert reply.status == 200, reply.body
    return reply.body


def sums(change):
    return tuple(change[key] for key in ("added", "changed", "removed", "lesson_changes"))


def held(site, **query):
    """Each lesson that takes place, as "03-05 09:00-09:45 lab"."""
    found = lessons(site, "from", "to", "zone_id", "status", **{"to": "2024-06-01"} | query)
    return sorted(
        f"{start[5:10]} {start[11:16]}-{end[11:16]} {zone}"
        for start, end, zone, status in found
        if status != "cancelled"
    )


def days_held(site):
    return " ".join(lesson[:5] for lesson in held(site))


def entry(*lines, start="20240305T090000", zone=BERLIN, summary="Art 3b", room="lab", uid="art"):
    first = f"DTSTART;{zone}:{start}" if zone else f"DTSTART:{start}"
    fields = [f"UID:{uid}", f"SUMMARY:{summary}", f"LOCATION:{room}", first, "DURATION:PT45M", *lines]
    return "\r\n".join(["BEGIN:VEVENT", *fields, "END:VEVENT\r\n"])


def calendar(*entries):
    return f"BEGIN:VCALENDAR\r\nVERSION:2.0\r\n{''.join(entries)}END:VCALENDAR\r\n"


@pytest.mark.parametrize("file, query", [
    (HEADER + "Art,3b,lab,Tue Thu,13:00,13:45\n", {}),
    ("\ufeffSpring term\r\n\r\nLESSON;CLASS;LOCATION;WEEKDAY;FROM;TO\r\n;;;;;\r\n"
     "Art;3B;science lab;Thursday, Tuesday;1.00 pm;1.45 pm\r\n", {}),
    ("Class\tGroup\tRoom\tDays\tTime\nArt\t3b\tLAB\tTTh\t13:00 – 13:45\n", {}),
    ("课程,班级,教室,星期,时间\nArt,3b,lab,2、4,下午1:00-1:45\n".encode("gbk"), {"encoding": "gbk"}),
    ("Subject,Room,Day,Start,End\nArt,lab,Tue Thu,13:00,13:45\n", {"group": "3B"}),
    ("Subject,Group,Room,Tag,Start,End\nArt,3b,lab,Tue Thu,13:00,13:45\n", {"map": "days=Tag"}),
    (HEADER + "Art,3b,lab,Tue Thu,13:00,13:45\nART,3B,Lab,Thu Tue,13:00,13:45\n", {}),
], ids=["plain", "as typed", "one cell of times", "chinese", "given group", "mapped", "repeated row"])
def test_ordinary_files_give_the_same_class(berlin, file, query):
    assert_holds(upload(berlin, file, **query), classes=1, added=1, warnings=[])
    assert berlin.get()["classes"] == {"3b-art-tue-thu": ART}
    assert sums(upload(berlin, file, "PUT", **query)) == (0, 0, 0, 0)


def test_a_workbook_has_cells_of_times_and_dates(berlin):
    book, file = openpyxl.Workbook(), io.BytesIO()
    book.active.append([*HEADER.strip().split(","), "Start date", "End date", "Grace", "Evidence"])
    times = [datetime.time(13), datetime.time(13, 45), datetime.date(2024, 3, 4), datetime.date(2024, 3, 21)]
    book.active.append(["Art", "3b", "lab", "Tue Thu", *times, 10, "Swipe"])
    book.create_sheet("Notes").append(["Ask the office"])
    book.save(file)
    assert column(upload(berlin, file.getvalue())["warnings"], "code", "subject") == [("skipped", "Notes")]
    more = {"from": "2024-03-04", "until": "2024-03-22", "grace": "10m", "evidence": "swipe"}
    assert berlin.get()["classes"] == {"3b-art-tue-thu": ART | more}


@pytest.mark.parametrize("heading, days", [("Last day", "03-05 03-12"), ("until", "03-05")])
def test_the_last_day_has_a_lesson_and_until_has_none(berlin, heading, days):
    upload(berlin, f"Group,Room,Day,Time,From,{heading}\n3b,lab,Tue,9:00-9:45,2024-03-01,2024-03-12\n")
    assert days_held(berlin) == days


def test_weeks_a_and_b_alternate_from_the_first_day(berlin):
    header = "Subject,Group,Room,Day,Time,Week,First day,Last day\n"
    file = header + "Art,3b,lab,Mon,9:00-9:45,A,06/03/2024,25/03/2024\n"
    upload(berlin, file + "PE,3b,gym,Mon,9:00-9:45,Week B,06/03/2024,25/03/2024\n")
    assert held(berlin) == ["03-11 09:00-09:45 gym", "03-18 09:00-09:45 lab", "03-25 09:00-09:45 gym"]
    shifted = file + "PE,3b,gym,Mon,9:00-9:45,B,11/03/2024,25/03/2024\n"
    assert_problem(berlin.request("POST", "timetable", shifted, FILE), 400, "line 3: give week B the same")


def test_a_row_for_several_groups_is_a_class_for_each(berlin):
    upload(berlin, HEADER + 'PE,"3b, 3c",gym,Fri,09:00,09:45\nPE,3b,lab,Fri,09:00,09:45\n')
    assert {name: weekly["zone_id"] for name, weekly in berlin.get()["classes"].items()} == {
        "3b-pe-fri": "gym", "3c-pe-fri": "gym", "3b-pe-fri-2": "lab",
    }


@pytest.mark.parametrize("file, naming", [
    (HEADER + "Art,3b,lab,Tue,09:00,09:45\nPE,3b,gym,,09:00,09:45\n", "line 3: the lesson has no weekday"),
    (HEADER + "Art,3b,lab,2,09:00,09:45\n", "line 2: the day \"2\" may be counted"),
    (HEADER + "Art,,lab,Tue,09:00,09:45\n", "line 2: the group is empty"),
    (HEADER + "Art,3b,,Tue,09:00,09:45\n", "line 2: the room is empty"),
    (HEADER + "Art,3b,lab,Tue,12:30,1:15\n", "line 2: the end 01:15 is not after"),
    (HEADER, "lists no lessons"),
    ("ID," + HEADER + "a,Art,3b,lab,Tue,09:00,09:45\na,Art,3b,lab,Thu,10:00,10:45\n", "is also on line 2"),
    ("First day," + HEADER + "03/04/2024,Art,3b,lab,Tue,09:00,09:45\n", "--date-order"),
    ("Date," + HEADER + "2024-03-04,Art,3b,lab,Tue,09:00,09:45\n", "line 2: 2024-03-04 is no \"Tue\""),
    ("Early," + HEADER + "2d,Art,3b,lab,Tue,09:00,09:45\n", "at most 1d"),
    ("Every,From," + HEADER + "2,,Art,3b,lab,Tue,09:00,09:45\n", "needs a first day"),
    (calendar(entry())[:-20], "calendar is"),
    (calendar(entry(summary="Art")), "names no group of the roster"),
    (calendar(entry(summary="Art 3b 3c")), 'may be "3b" or "3c"'),
])
def test_a_bad_file_is_refused_and_changes_nothing(berlin, file, naming):
    berlin.change({"classes": {"art": ART}})
    assert_problem(berlin.request("PUT", "timetable", file, FILE), 400, naming)
    assert berlin.get()["classes"] == {"art": ART}


@pytest.mark.parametrize("header, row, query, missing", [
    ("Subject,Wer,Room,Tag,Time", "Art,3b,lab,Tue,9:00-9:45", {}, ["group", "days"]),
    ("Subject,Group,Raum,Day,Time", "Art,3b,lab,Tue,9:00-9:45", {}, ["zone_id"]),
    ("Subject,Room,Day,Start,Bis", "Art,lab,Tue,9:00,9:45", {"group": "3b"}, ["end"]),
    ("Group,Room,Day,Time,Week", "3b,lab,Tue,9:00-9:45,A", {}, ["from"]),
    ("Group,Room,Day,Time", "3b,lab,Tue,9:00-9:45", {"map": "teacher=Lehrer"}, ["teacher"]),
])
def test_a_missing_column_can_be_asked_for(berlin, header, row, query, missing):
    reply = berlin.request("POST", "timetable", f"Term 2\n{header}\n{row}\n", FILE, **query)
    assert_holds(reply.body, status=400, code="no_header", missing=missing, columns=header.split(","))


def test_unknown_names_are_pointed_out(server, berlin):
    site = berlin.on(server.with_key(server.add_key("weber", "admin")))
    file = f"Woche,Teacher,{HEADER}A,WEBER,Art,3b,lab,Tue,09:00,09:45\nB,Lee,PE,9z,Pool,Tue,09:00,09:45\n"
    assert column(upload(site, file)["warnings"], "code", "subject") == [
        ("unknown_zone", "Pool"), ("empty_group", "9z"), ("no_teacher_key", "Lee"), ("skipped", "Woche"),
    ]
    assert site.get()["classes"]["3b-art-tue"]["teacher"] == "weber"


def test_a_new_room_or_time_edits_the_class_and_keeps_its_past(today):
    kept = {"teacher": "weber", "grace": "10m", "substitute": {"teacher": "okafor"}}
    today.change({"classes": {"maths": kept}})
    come(today, "ann", day=13)
    file = HEADER + "Maths,3b,lab,Mon-Fri,10:00,10:45\n"
    preview = upload(today, file, preview="true")
    assert today.get()["classes"]["maths"]["zone_id"] == "room"
    assert upload(today, file) == preview
    assert sums(preview) == (0, 1, 0, 0)
    assert_holds(today.get()["classes"]["maths"], **kept)
    assert held(today, from_=date(13), to=date(15)) == ["03-13 09:00-09:45 room", "03-14 10:00-10:45 lab"]
    assert rows(today, day=13)["ann"] == "present"
    upload(today, file, from_=date(13))
    assert held(today, from_=date(12), to=date(14)) == ["03-12 09:00-09:45 room", "03-13 10:00-10:45 lab"]


def test_a_row_keeps_the_class_of_its_own_slot(berlin):
    upload(berlin, HEADER + "Art,3b,lab,Tue,09:00,09:45\nArt,3b,lab,Thu,09:00,09:45\n")
    change = upload(berlin, HEADER + "Art,3b,lab,Mon,11:00,11:45\nArt,3b,lab,Tue,09:00,09:45\n", "PUT")
    assert [(row["class"], row["after"]["days"]) for row in change["differences"]] == [
        ("3b-art-thu", ["mon"]),
    ]


def test_a_file_of_ids_changes_only_its_columns(berlin):
    berlin.change({"classes": {"art": ART}})
    upload(berlin, "ID,Teacher\nart,weber\n")
    assert berlin.get()["classes"] == {"art": ART | {"teacher": "weber"}}


def test_put_ends_the_other_classes_and_the_right_file_brings_them_back(today):
    come(today, "ann", day=13)
    assert sums(upload(today, HEADER + "Art,3c,lab,Fri,09:00,09:45\n", "PUT")) == (1, 0, 1, 0)
    assert lessons(today, "class", from_=date(13), to=date(16)) == ["maths", "3c-art-fri"]
    upload(today, HEADER + "Maths,3b,room,Mon-Fri,09:00,09:45\n", "PUT")
    assert lessons(today, "class", from_=date(13), to=date(16)) == ["maths"] * 3


@pytest.mark.parametrize("rule, days", [
    ("FREQ=WEEKLY;COUNT=3", "03-05 03-12 03-19"),
    ("FREQ=WEEKLY;BYDAY=TU,TH;UNTIL=20240312T080000Z", "03-05 03-07 03-12"),
    ("FREQ=WEEKLY;BYDAY=TU,TH;UNTIL=20240312T075959Z", "03-05 03-07"),
    ("FREQ=WEEKLY;UNTIL=20240312", "03-05 03-12"),
    ("FREQ=WEEKLY;INTERVAL=2;COUNT=4;BYDAY=TU,SU;WKST=MO", "03-05 03-10 03-19 03-24"),
    ("FREQ=WEEKLY;INTERVAL=2;COUNT=4;BYDAY=TU,SU;WKST=SU", "03-05 03-17 03-19 03-31"),
    ("FREQ=DAILY;BYDAY=MO,TU,WE,TH,FR;COUNT=5", "03-05 03-06 03-07 03-08 03-11"),
    ("FREQ=WEEKLY;INTERVAL=4", "03-05 04-02 04-30 05-28"),
    ("FREQ=WEEKLY;INTERVAL=4;COUNT=2000000000", "03-05 04-02 04-30 05-28"),
])
def test_a_weekly_rule_gives_its_lessons(berlin, rule, days):
    assert upload(berlin, calendar(entry(f"RRULE:{rule}")))["warnings"] == []
    assert days_held(berlin) == days


def test_exceptions_cancel_move_and_add_lessons(berlin):
    file = calendar(
        entry(f"RECURRENCE-ID;{BERLIN}:20240319T090000", start="20240320T140000", room="Gym"),
        entry("RRULE:FREQ=WEEKLY;COUNT=6", "EXDATE:20240312T080000Z", "EXDATE;VALUE=DATE:20240409",
              f"RDATE;{BERLIN}:20240315T090000"),
        entry("RECURRENCE-ID:20240326T080000Z", "STATUS:CANCELLED", start="20240326T090000"),
    )
    assert sums(upload(berlin, file)) == (2, 0, 0, 4)
    assert held(berlin) == [
        "03-05 09:00-09:45 lab", "03-15 09:00-09:45 lab", "03-20 14:00-14:45 gym", "04-02 09:00-09:45 lab",
    ]
    assert sums(upload(berlin, file)) == (0, 0, 0, 0)


OWN_ZONE = "\r\n".join([
    "BEGIN:VTIMEZONE", "TZID:Customized Time Zone",
    "BEGIN:STANDARD", "DTSTART:16010101T020000", "TZOFFSETFROM:+0100", "TZOFFSETTO:+0000",
    "RRULE:FREQ=YEARLY;INTERVAL=1;BYDAY=-1SU;BYMONTH=10", "END:STANDARD",
    "BEGIN:DAYLIGHT", "DTSTART:16010101T010000", "TZOFFSETFROM:+0000", "TZOFFSETTO:+0100",
    "RRULE:FREQ=YEARLY;INTERVAL=1;BYDAY=-1SU;BYMONTH=3", "END:DAYLIGHT", "END:VTIMEZONE\r\n",
])


@pytest.mark.parametrize("zone, start, expected", [
    ("", "20240326T090000", ["03-26 09:00", "04-02 09:00"]),
    ("", "20240326T080000Z", ["03-26 09:00", "04-02 10:00"]),
    ('TZID="W. Europe Standard Time"', "20240326T090000", ["03-26 09:00", "04-02 09:00"]),
    ("TZID=Customized Time Zone", "20240326T080000", ["03-26 09:00", "04-02 09:00"]),
    ("TZID=/mozilla.org/20070129_1/Asia/Shanghai", "20240326T050000", ["03-25 22:00", "04-01 23:00"]),
])
def test_times_are_converted_to_the_sites_zone(berlin, zone, start, expected):
    upload(berlin, calendar(OWN_ZONE, entry("RRULE:FREQ=WEEKLY;BYDAY=TU;COUNT=2", zone=zone, start=start)))
    assert [lesson[:11] for lesson in held(berlin)] == expected


@pytest.mark.parametrize("lines, summary, query, groups", [
    ([], "Art (3B)", {}, ["3b"]),
    ([], "Art, year 7", {}, ["Year 7"]),
    (["DESCRIPTION:3c WEB"], "Art", {}, ["3c"]),
    (["CATEGORIES:Lesson,3B,3c"], "Art", {}, ["3b", "3c"]),
    ([], "Art 3b", {"group": "3c"}, ["3c"]),
])
def test_the_group_of_an_entry_is_found(berlin, lines, summary, query, groups):
    upload(berlin, calendar(entry(*lines, summary=summary)), **query)
    assert sorted(lessons(berlin, "group")) == groups


def test_entries_that_are_no_lessons_are_skipped_with_their_cause(berlin):
    skipped = {
        "lasts all day": entry(zone="VALUE=DATE", start="20240306", uid="1"),
        "does not repeat by weeks": entry("RRULE:FREQ=SECONDLY", uid="2"),
        '"Mars" is not known': entry(zone="TZID=Mars", uid="3"),
        "names no group": entry(summary="Staff meeting", uid="4"),
        "cannot be read": entry("RRULE:FREQ=WEEKLY", "EXDATE:soon", uid="5"),
    }
    warnings = upload(berlin, calendar(entry(), *skipped.values()))["warnings"]
    assert column(warnings, "code") == ["skipped"] * len(skipped)
    assert [cause for cause, warning in zip(skipped, warnings) if cause not in warning["message"]] == []
    assert days_held(berlin) == "03-05"


@pytest.mark.parametrize("kind", ["calendar", "spreadsheet"])
def test_single_lessons_are_folded_into_classes_that_give_exactly_them(berlin, kind):
    chance = random.Random(7)
    listed = [
        (datetime.date(2024, 3, 4) + datetime.timedelta(7 * week + day), hour,
         "gym" if chance.random() < 0.2 else "lab")
        for week in range(12) for day in range(5) for hour in (9, 11)
        if week != 4 and chance.random() < 0.8 and (hour == 9 or week % 2)
    ]
    file = "Subject,Group,Room,Date,Time\n" + "".join(
        f"Art,3b,{room},{day:%d.%m.%Y},{hour}:00-{hour}:45\n" for day, hour, room in listed
    )
    if kind == "calendar":
        file = calendar(*(
            entry(start=f"{day:%Y%m%d}T{hour:02}0000", room=room, uid=f"{day}-{hour}")
            for day, hour, room in listed
        ))
    assert upload(berlin, file)["added"] == 10
    assert held(berlin) == [f"{day:%m-%d} {hour:02}:00-{hour:02}:45 {room}" for day, hour, room in listed]
    assert sums(upload(berlin, file)) == (0, 0, 0, 0)


def test_a_few_dated_lessons_leave_the_rest_of_the_term_alone(berlin):
    upload(berlin, "From,To," + HEADER + "2024-03-05,2024-04-02,Art,3b,lab,Tue,09:00,09:45\n")
    header = "Subject,Group,Room,Start Date,Start Time,End Date,End Time\n"
    some = header + "".join(
        f"Art,3b,{room},{date(day)},{hour}:00,{date(day)},{hour}:45\n"
        for room, day, hour in [("gym", 12, 9), ("lab", 20, 14)]
    )
    assert sums(upload(berlin, some)) == (1, 0, 0, 2)
    assert held(berlin) == [
        "03-05 09:00-09:45 lab", "03-12 09:00-09:45 gym", "03-20 14:00-14:45 lab", "03-26 09:00-09:45 lab",
        "04-02 09:00-09:45 lab",
    ]
    again = upload(berlin, some)
    assert (sums(again), again["warnings"]) == ((0, 0, 0, 0), [])
    upload(berlin, some, "PUT")
    assert held(berlin) == ["03-12 09:00-09:45 gym", "03-20 14:00-14:45 lab"]


def test_a_later_calendar_leaves_past_lessons_and_only_put_undoes_a_cancellation(today):
    def cancelling(*days):
        dates = [f"EXDATE:202403{day}T090000" for day in days]
        return calendar(entry("RRULE:FREQ=WEEKLY;COUNT=4", *dates, zone="", summary="Art 3c"))

    def cancelled():
        return [day for day, status in lessons(today, "date", "status") if status == "cancelled"]

    come(today, "ann", day=13)
    upload(today, cancelling(19))
    assert "--from 2024-03-12" in upload(today, cancelling(12, 19))["warnings"][0]["message"]
    assert "stays cancelled" in upload(today, cancelling(26))["warnings"][0]["message"]
    assert cancelled() == [date(19), date(26)]
    upload(today, cancelling(12, 26), "PUT", from_=date(12))
    assert cancelled() == [date(12), date(26)]
    latest = today.get("audit")["audit"][0]
    assert_holds(latest, action="lessons_changed", detail={"changed": 1, "restored": 1})


@pytest.mark.parametrize("file", [
    HEADER + "".join(f"S{number},3b,lab,Mon,09:00,09:45\n" for number in range(10_001)),
    "Group,Room,Date,Time\n" + "".join(f"3b,lab,{day},9:00-9:45\n" for day in (
        "2024-03-04", "2024-03-11", "8000-01-03")),
    calendar(entry() * 100_001),
], ids=["classes", "cancelled lessons", "entries"])
def test_too_large_a_timetable_is_refused_quickly(berlin, file):
    began = time.monotonic()
    assert_problem(berlin.request("POST", "timetable", file, FILE), 413, "more than")
    assert time.monotonic() - began < 20


def test_the_command_shows_what_changes(headcount, server, berlin):
    def run(file, *flags):
        return headcount("timetable", "-", "--url", server.url, "--site", berlin.id, *flags, stdin=file)

    berlin.change({"classes": {"art": ART}})
    file = "Subject,Room,Day,Time\nArt,Pool,Tue Thu,13:00-13:45\n"
    refused = run(file)
    assert (refused.returncode, "--group" in refused.stderr) == (2, True)
    tried = run(file, "--group", "3b", "--dry-run")
    assert tried.stdout.splitlines()[1].split() == "art changed room lab room Pool".split()
    assert 'the room "Pool" is no zone' in tried.stderr
    assert berlin.get()["classes"] == {"art": ART}
    assert run(file, "--group", "3c", "--replace").stdout.endswith("Added: 1. Changed: 0. Removed: 1.\n")


@pytest.mark.parametrize("method", ["POST", "PUT"])
def test_a_renamed_subject_keeps_its_class_its_rates_and_its_cancellations(berlin, method):
    upload(berlin, HEADER + "Art,3b,lab,Tue,09:00,09:45\nArt,3b,lab,Thu,09:00,09:45")
    come(berlin, "3b", zone_id="lab")
    berlin.request("PUT", "lessons/3b-art-thu/2099-01-01", {"cancelled": True})
    renamed = upload(berlin, HEADER + "Art,3b,lab,Tue,09:00,09:45\nDrawing,3b,lab,Thu,09:00,09:45", method)
    assert sums(renamed) == (0, 1, 0, 0)
    assert lessons(berlin, "name", from_=date(14), to=date(15)) == ["Drawing"]
    assert lessons(berlin, "status", from_="2099-01-01", to="2099-01-02") == ["cancelled"]


def test_a_wrong_class_that_was_removed_can_then_be_taken_out_of_the_past(berlin):
    right = HEADER + "Art,3b,lab,Thu,09:00,09:45\n"
    upload(berlin, right + "Latin,3b,lab,Thu,09:30,10:15")
    come(berlin, "3b", zone_id="lab")
    upload(berlin, right, "PUT")
    assert set(lessons(berlin, "name")) == {"Art", "Latin"}
    upload(berlin, right, "PUT", from_=date(1))
    assert set(lessons(berlin, "name")) == {"Art"}


def test_a_calendar_sent_as_a_roster_is_called_one(berlin):
    calendar = "BEGIN:VCALENDAR\nBEGIN:VEVENT\nRRULE:FREQ=WEEKLY;COUNT=2\nEND:VEVENT\nEND:VCALENDAR\n"
    assert_problem(berlin.request("POST", "roster", calendar, FILE), 400, "calendar")
