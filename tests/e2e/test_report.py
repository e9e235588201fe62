"""`headcount report` as its users run it: flags in, figures and messages out."""

import csv
import datetime
import io
import json
import unicodedata

import pytest

LOG = """\
person_id,zone_id,direction,timestamp
a,lab,in,2024-03-14 08:00
b,lab,in,2024-03-14 08:30
a,lab,out,2024-03-14 09:00
c,gym,out,2024-03-14 10:00
"""


@pytest.fixture
def report(headcount):
    """report(text, *flags) gives the JSON of a run that read every row."""

    def run(text, *flags):
        done = headcount("report", "-", "--format", "json", *flags, stdin=text)
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout)

    return run


def figures(document, *names):
    return {bucket["zone_id"]: tuple(bucket[name] for name in names) for bucket in document["buckets"]}


def test_it_counts_the_site_and_each_zone_over_the_periods_that_the_log_touches(report):
    document = report(LOG)
    assert figures(document, "peak", "entries", "unique", "unmatched_exits") == {
        None: (2, 2, 2, 1),
        "lab": (2, 2, 2, 0),
        "gym": (0, 0, 0, 1),
    }
    assert set(figures(document, "from", "to").values()) == {("2024-03-14T00:00:00Z", "2024-03-15T00:00:00Z")}
    assert (document["rows"], document["skipped"], document["rejected"]) == (4, 0, [])


def test_flags_choose_the_window_its_steps_and_moments(report):
    window = ["--from", "2024-03-14 08:00", "--to", "2024-03-14 10:00", "--by", "hour"]
    document = report(LOG, *window, "--at", "2024-03-14 09:00", "--at", "2024-03-14 08:45")
    assert [bucket["average"] for bucket in document["buckets"] if bucket["zone_id"] == "lab"] == [1.5, 1]
    assert [moment["count"] for moment in document["occupancy"]] == [1, 2]


def test_the_time_zone_is_the_flags_then_the_settings_then_utc_and_never_the_machines(headcount, tmp_path):
    (tmp_path / "site.toml").write_text('timezone = "Asia/Shanghai"\n')
    for flags, said, start in [
        ([], "UTC", "00:00:00Z"),
        (["--settings", "site.toml"], "Asia/Shanghai", "00:00:00+08:00"),
        (["--settings", "site.toml", "--timezone", "Europe/Berlin"], "Europe/Berlin", "00:00:00+01:00"),
    ]:
        done = headcount("report", "-", "--format", "csv", *flags, stdin=LOG, env={"TZ": "America/Lima"})
        assert f"Times are in {said}" in done.stderr
        assert f"2024-03-14T{start}" in done.stdout


def test_settings_nest_the_zones_and_expire_a_lost_exit(report, tmp_path):
    (tmp_path / "site.toml").write_text('max_stay = "1h"\n[zones.hall]\n[zones.lab]\nparent_id = "hall"\n')
    assert figures(report(LOG, "--settings", "site.toml"), "peak", "expired")["hall"] == (2, 1)


def test_exports_that_overlap_count_each_row_once(report, tmp_path):
    header, *rows = LOG.splitlines(keepends=True)
    (tmp_path / "earlier.csv").write_text("".join([header, *rows[:3]]))
    document = report("".join([header, *rows[1:]]), "earlier.csv")
    assert document["buckets"] == report(LOG)["buckets"]
    assert (document["rows"], document["duplicates"]) == (6, 2)


def test_a_bad_row_is_named_by_its_line_and_the_figures_still_come(headcount, report):
    too_soon = datetime.datetime.now(datetime.timezone.utc) + datetime.timedelta(hours=25)
    log = f"{LOG}\nd,lab,in,noonish\nd,lab,in,{too_soon.isoformat()}\n"
    done = headcount("report", "-", "--format", "json", stdin=log)
    document = json.loads(done.stdout)
    assert done.returncode == 1
    assert [row["line"] for row in document["rejected"]] == [7, 8]
    assert 'line 7: timestamp "noonish"' in done.stderr and "ahead of the clock" in done.stderr
    assert document["buckets"] == report(LOG)["buckets"]


@pytest.mark.parametrize(
    "arguments, message",
    [
        (["absent.csv"], "absent.csv: No such file"),
        (["-", "--timezone", "Mars/Olympus"], "--timezone"),
        (["-", "--settings", "absent.toml"], "absent.toml"),
        (["-", "--by", "fortnight"], "--by"),
        (["-", "--from", "2024-03-15", "--to", "2024-03-14"], "--to must be after --from"),
        (["-", "--format", "pdf"], "--format"),
        (["-", "--map", "zone_id=Floor"], '"Floor"'),
        (["-", "--from", "1990-01-01", "--by", "1s"], "--by"),
        ([], "FILE"),
    ],
)
def test_what_cannot_be_done_exits_2_with_the_cause_and_no_figures(headcount, arguments, message):
    done = headcount("report", *arguments, stdin=LOG)
    assert (done.returncode, done.stdout) == (2, "")
    assert message in done.stderr


def test_a_repeatable_flag_leaves_the_file_after_it_alone(headcount):
    done = headcount("report", "--where", "zone_id=lab", "--where", "person_id=a", "-", stdin=LOG)
    assert "Read 4 rows: 0 rejected, 2 skipped" in done.stdout


def test_a_header_with_no_rows_counts_nobody(report):
    assert report(LOG.splitlines()[0])["buckets"] == []


def test_the_table_lines_up_in_chinese_and_cannot_drive_the_terminal(headcount):
    table = headcount("report", "-", stdin=LOG.replace("lab", "实验室").replace("gym", "g\x1b[2Jm")).stdout
    lines = [line for line in table.splitlines() if "Unmatched" in line or "实验室" in line or "2Jm" in line]
    widths = {sum(1 + (unicodedata.east_asian_width(c) == "W") for c in line) for line in lines[:3]}
    assert len(lines) == 4 and len(widths) == 1
    assert "\x1b" not in table


def test_the_table_says_when_the_zone_is_main(headcount):
    table = headcount("report", "-", "--alternate", stdin="Name,Time\nAnn,2024-03-14 08:00\n").stdout
    assert 'the zone is "main"' in table


def test_csv_has_the_figures_of_the_json_and_no_formulas(headcount, report):
    log = LOG.replace("gym", "=1+1")
    text = headcount("report", "-", "--format", "csv", stdin=log).stdout.removeprefix("\ufeff")
    rows = list(csv.DictReader(io.StringIO(text)))
    assert [int(row["peak"]) for row in rows] == [bucket["peak"] for bucket in report(log)["buckets"]]
    assert {row["zone_id"] for row in rows} == {"", "'=1+1", "lab"}
