"""`headcount report` on workbooks that a spreadsheet library wrote."""

import json
import zipfile
from datetime import date, datetime, time

import pytest
from openpyxl.utils.datetime import CALENDAR_MAC_1904, CALENDAR_WINDOWS_1900

from workbooks import workbook

HEADER = ["Card No", "Room", "Direction", "Time"]
EIGHT = datetime(2024, 3, 14, 8)
NINE = datetime(2024, 3, 14, 9)


def rewrite(path, change):
    """Changes the XML of the first sheet, to get what other programs write."""
    member = "xl/worksheets/sheet1.xml"
    with zipfile.ZipFile(path) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    changed = change(members[member])
    assert changed != members[member]
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in (members | {member: changed}).items():
            archive.writestr(name, content)


@pytest.fixture
def path(tmp_path):
    return tmp_path / "log.xlsx"


@pytest.fixture
def report(headcount, path):
    """report(book, *flags) gives the JSON, with its buckets by zone. Without a book, it reads `path`."""

    def run(book=None, *flags):
        if book:
            book.save(path)
        done = headcount("report", path.name, "--format", "json", "--by", "all", *flags)
        assert done.returncode < 2, done.stderr
        document = json.loads(done.stdout)
        return document | {"zones": {bucket["zone_id"]: bucket for bucket in document["buckets"]}}

    return run


@pytest.mark.parametrize("epoch", [CALENDAR_WINDOWS_1900, CALENDAR_MAC_1904])
def test_date_cells_are_exact_in_both_date_systems(report, epoch):
    book = workbook(log=[["Door log"], [], HEADER, [7, "lab", "in", EIGHT], [7, "lab", "out", NINE]])
    book.epoch = epoch
    lab = report(book)["zones"]["lab"]
    assert (lab["peak_at"], lab["dwell_mean"]) == ("2024-03-14T08:00:00Z", 3600)


def test_a_date_cell_and_a_time_cell_make_one_time_past_an_empty_column(report):
    rows = [["学号", None, "进出", "日期", "时间"], [7, None, "进", date(2024, 3, 14), time(8, 0, 1)]]
    assert report(workbook(log=rows))["zones"]["main"]["peak_at"] == "2024-03-14T08:00:01Z"


def test_a_numeric_id_is_the_same_as_the_text_that_it_shows(report, path):
    rows = [[202403140001, "lab", "in", EIGHT], [42, "lab", "in", EIGHT]]
    rows += [["202403140001", "lab", "out", NINE], ["00042", "lab", "out", NINE]]
    book = workbook(log=[HEADER, *rows])
    book["log"]["A3"].number_format = "00000"
    book.save(path)
    rewrite(path, lambda xml: xml.replace(b"<v>202403140001<", b"<v>2.02403140001E+11<"))
    lab = report()["zones"]["lab"]
    assert (lab["exits"], lab["unmatched_exits"]) == (2, 0)


def test_an_id_that_has_lost_digits_is_rejected_with_its_row(report):
    rows = [HEADER, [7, "lab", "in", EIGHT], [], [1.101011990030712e17, "lab", "in", EIGHT]]
    document = report(workbook(log=rows))
    assert [(row["line"], "rounded" in row["message"]) for row in document["rejected"]] == [(4, True)]


def test_inline_strings_in_runs_are_joined(report, path):
    workbook(log=[HEADER, [7, 555, "in", EIGHT]]).save(path)
    inline = b't="inlineStr"><is><r><t>big</t></r><r><t> </t></r><r><t>lab</t></r><rPh><t>x</t></rPh></is>'
    rewrite(path, lambda xml: xml.replace(b't="n"><v>555</v>', inline))
    assert report()["zones"]["big lab"]["peak"] == 1


def test_every_visible_sheet_with_the_columns_is_read_unless_one_is_named(report):
    logs = {room: [HEADER, [room, room, "in", EIGHT]] for room in ("lab", "gym", "attic")}
    book = workbook(cover=[["Door logs"]], **logs)
    book["attic"].sheet_state = "hidden"
    document = report(book)
    assert set(document["zones"]) == {None, "lab", "gym"}
    assert any("[cover]: left out" in note for note in document["notes"])
    assert set(report(book, "--sheet", "gym")["zones"]) == {None, "gym"}


def test_a_workbook_that_is_cut_short_is_refused(headcount, path):
    workbook(log=[HEADER, [7, "lab", "in", EIGHT]]).save(path)
    path.write_bytes(path.read_bytes()[:-200])
    done = headcount("report", path.name)
    assert done.returncode == 2 and "not a readable xlsx" in done.stderr
