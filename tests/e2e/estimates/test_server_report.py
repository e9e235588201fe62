"""`headcount report --url`."""

import json

import pytest

from crowds import on, shifts, unnamed, written
from samples import column, csv_rows, enter, leave
from test_report_html import HOSTILE, Page

SETTINGS = {"hours": "08:00-18:00", "zones": {"hall": {"capacity": 200}, "store": {"name": HOSTILE}}}
EVENTS = [*shifts(range(9)), enter("ann", "lab", on(2, "19:00")), leave("ann", "lab", on(2, "20:00"))]


@pytest.fixture
def site(site_at):
    """On the Wednesday of the second week."""
    return site_at(on(9, "06:00"), EVENTS, **SETTINGS)


@pytest.fixture
def ask(site, headcount, clock):
    def run(*flags, status=0, env=None):
        done = headcount("report", "--url", site.server.url, *flags, env=clock.env | (env or {}))
        assert done.returncode == status, done.stderr
        return done.stderr if status else done.stdout

    return run


def test_the_default_is_a_page_of_the_last_seven_days_that_loads_nothing(ask):
    page = Page(ask())
    assert page.row("hall")[0] == str(6 * 400)
    assert not {tag for tag, _, _ in page.elements} & {"script", "img", "link", "iframe"}
    assert not {name for _, attributes, _ in page.elements for name in attributes} & {"src", "href"}
    assert HOSTILE in page.texts("th")


def test_open_counts_only_opening_hours(ask):
    whole, opened = (Page(ask("--range", "last_week", *flags)) for flags in ([], ["--open"]))
    # 1,000 person-hours a day, in nine and a half of the ten open hours.
    assert {"41.7", "21%", "40%"} <= set(whole.row("hall"))
    assert {"100.0", "50%", "95%"} <= set(opened.row("hall"))
    assert "Only opening hours count" in opened.source and "opening hours" not in whole.source


@pytest.mark.parametrize("kind", ["json", "csv", "table", "html"])
def test_each_format_has_the_figures_that_the_same_events_give_as_a_file(ask, report, kind):
    flags = ["--from", written(2), "--to", written(4), "--by", "day", "--format", kind]
    figures_of = {
        "json": lambda text: json.loads(text)["buckets"],
        "csv": csv_rows,
        "table": lambda text: text[text.index("\n\n"):].splitlines(),
        "html": lambda text: [Page(text).row(name) for name in ("hall", "lab", "Whole site")],
    }[kind]
    served, filed = figures_of(ask(*flags)), figures_of(report(EVENTS, *flags, **SETTINGS))
    assert served and served == filed


def test_json_and_csv_have_the_open_minutes_of_stats(ask, site):
    flags = ["--range", "last_week", "--by", "all", "--open", "--format"]
    buckets = site.stats(range="last_week", by="all", open="true", zones="all")
    assert json.loads(ask(*flags, "json"))["buckets"] == unnamed(buckets)
    assert [float(row["open_minutes"]) for row in csv_rows(ask(*flags, "csv"))] == [4200] * len(buckets)


def test_range_is_for_files_too(headcount, clock):
    clock.set_to(on(9))
    log = json.dumps(EVENTS, default=str)
    flags = ["--range", "last_week", "--by", "all", "--format", "json"]
    done = headcount("report", "-", *flags, stdin=log, env=clock.env)
    bucket = json.loads(done.stdout)["buckets"][0]
    assert column([bucket], "from", "to", "sensor_in") == [(written(0), written(7), 2800)]


def test_site_picks_the_site_and_an_entries_only_sensor_has_no_peak(ask, site):
    site.server.new_site({"name": "The annex"}, "北区/1").send(shifts([8], 50, 0, zone_id="shop"))
    page = Page(ask("--site", "北区/1"))
    assert "The annex" in page.source and "Most inside at once" not in page.source
    assert page.row("shop").count("400") == 1


def test_a_counts_key_is_enough_and_less_is_not(ask, site):
    counts, ingest = site.server.add_key("mail", "counts", "default"), site.server.add_key("door", "ingest")
    page = ask("--key", counts)
    assert Page(page).row("hall")[0] == "2400" and counts not in page
    assert Page(ask(env={"HEADCOUNT_KEY": counts})).row("hall")[0] == "2400"
    assert "key" in ask(status=2)
    assert "ingest" in ask("--key", ingest, status=2)


def test_mistakes_are_named(ask, headcount):
    for flags, naming in [
        (["--range", "fortnight"], "last_week"), (["--range", "7d", "--from", "2024-01-01"], "--range"),
        (["--from", "2030-01-01"], "--from"), (["--from", "2024-01-10", "--to", "2024-01-09"], "--to"),
        (["--site", "nowhere"], "nowhere"), (["--timezone", "UTC"], "--timezone"), (["--by", "x"], "--by"),
        (["--at", "2024-01-10"], "--at"), (["doors.csv"], "not both"), (["--format", "pdf"], "--format"),
    ]:
        assert naming in ask(*flags, status=2), flags
    for flags, naming in [([], "--url"), (["-", "--open"], "--open")]:
        done = headcount("report", *flags)
        assert (done.returncode, done.stdout) == (2, "") and naming in done.stderr


def test_a_server_that_is_down_gives_no_page(site, headcount):
    site.server.terminate()
    done = headcount("report", "--url", site.server.url)
    assert (done.returncode, done.stdout) == (2, "") and str(site.server.port) in done.stderr


def test_the_usual_servers_address_does_not_get_in_the_way_of_a_file(site, headcount):
    done = headcount("report", "-", stdin="zone_id,in,timestamp\nshed,3,2024-01-08 09:00\n",
                     env={"HEADCOUNT_URL": site.server.url})
    assert done.returncode == 0 and "shed" in done.stdout and "hall" not in done.stdout
