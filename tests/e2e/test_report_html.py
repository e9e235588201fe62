"""`headcount report --format html`: one page, with charts, that needs nothing else."""

import html.parser
import json
import re

import pytest

HEAD = "person_id,zone_id,direction,timestamp\n"
LOG = HEAD + """\
a,lab,in,2024-03-14 08:00
b,lab,in,2024-03-14 08:30
a,lab,out,2024-03-14 09:00
b,lab,out,2024-03-14 09:30
a,gym,in,2024-03-15 10:00
a,gym,out,2024-03-15 10:20
"""
HOSTILE = "</title><img src=x onerror=alert(1)>\"'&amp;"


class Page(html.parser.HTMLParser):
    """`elements` are (tag, attributes, the text up to the next tag), in order."""

    def __init__(self, source):
        super().__init__()
        self.source, self.elements, self._open = source, [], False
        self.feed(source)

    def handle_starttag(self, tag, attributes):
        self.elements.append([tag, dict(attributes), ""])
        self._open = True

    def handle_endtag(self, tag):
        self._open = False

    def handle_data(self, data):
        if self._open:
            self.elements[-1][2] += data

    def texts(self, *tags):
        return [text for tag, _, text in self.elements if tag in tags]

    def row(self, name):
        """The cells that follow the last heading of that name."""
        rest = self.elements[max(n for n, each in enumerate(self.elements) if each[::2] == ["th", name]) + 1:]
        return [text for _, _, text in rest[: [tag == "td" for tag, _, _ in rest].index(False)]]

    def paths(self, kind):
        """The numbers of each of the charts' shapes of that class."""
        drawn = [attributes["d"] for _, attributes, _ in self.elements if attributes.get("class") == kind]
        return [[float(number) for number in re.findall(r"[\d.]+", path)] for path in drawn]


@pytest.fixture
def page_of(headcount, tmp_path):
    def run(log, *flags, settings=None, status=0):
        (tmp_path / "site.json").write_text(json.dumps(settings or {}))
        done = headcount("report", "-", "--format", "html", "--settings", "site.json", *flags, stdin=log)
        assert done.returncode == status, done.stderr
        return Page(done.stdout)

    return run


def test_the_figures_are_those_of_the_whole_window_and_not_sums_of_its_days(page_of):
    page = page_of(LOG, "--by", "day", settings={"zones": {"lab": {"name": "实验室"}}})
    assert dict(zip(page.texts("dt"), page.texts("dd"))) == {
        "Footfall": "3",
        "Different people": "2",
        "Most inside at once": "2",
        "Average inside": "0.0",
    }
    assert page.row("实验室") == ["2", "2", "2", "2024-03-14 08:30", "0.0", "", "3%", "100%", "60 min", "0", "0"]
    assert page.texts("h3") == ["Inside the whole site", "Footfall of the whole site", "实验室", "gym"]
    assert "2024-03-15: footfall 1, peak 1, average 0.0" in page.texts("title")


def test_bars_and_the_capacity_are_drawn_to_one_scale(page_of):
    page = page_of(LOG, "--by", "day", settings={"zones": {"lab": {"capacity": 4}}})
    heights = [floor - top for _, top, _, floor, _ in page.paths("high")]
    assert [height / heights[1] for height in heights] == [2, 1, 2, 1, 2, 1]
    ((_, limit, _),) = page.paths("limit")
    assert page.paths("high")[0][3] - limit == 4 * heights[1]


@pytest.mark.parametrize(
    "end, first_bar",
    [
        ("2024-03-15", "2024-03-14 08:00 to 08:15"),
        ("2024-03-20", "2024-03-14 08:00 to 09:00"),
        ("2024-06-01", "2024-03-14"),
        ("2025-06-01", "2024-03-14 to 2024-03-17"),
    ],
)
def test_without_by_the_bars_suit_the_length_of_the_window(page_of, end, first_bar):
    assert page_of(LOG, "--to", end).texts("title")[1].startswith(first_bar + ": ")


def test_hostile_names_stay_text_and_the_page_loads_and_runs_nothing(page_of):
    quoted = '"' + HOSTILE.replace('"', '""') + '"'
    log = LOG.replace("gym", quoted) + f"c,lab,{quoted},2024-03-14 08:00\n"
    settings = {"name": HOSTILE, "zones": {"lab": {"name": HOSTILE}}}
    page = page_of(log, "--at", "2024-03-14 08:45", settings=settings, status=1)
    assert page.texts("h1") == page.texts("title")[:1] == [HOSTILE]
    assert page.texts("h3").count(HOSTILE) == 2 and page.texts("th").count(HOSTILE) >= 3
    assert "line 8" in page.texts("li")[-1] and "<img src=x" in page.texts("li")[-1]
    assert not {tag for tag, _, _ in page.elements} & {"img", "script", "link", "a", "iframe", "use"}
    names = {name for _, attributes, _ in page.elements for name in attributes}
    assert not [name for name in names if name.startswith("on") or name in ("src", "href")]
    assert not re.search(r"url\(|@import|https?:", page.source)


def test_each_moment_gets_a_table(page_of):
    page = page_of(LOG, "--at", "2024-03-14 08:45")
    assert "At 2024-03-14 08:45" in page.texts("h2") and page.row("lab") == ["2"] * 5


def test_a_window_with_no_time_in_it_says_so(page_of):
    assert page_of(LOG, "--from", "2024-04-01").texts("p") == ["Nobody was counted in this window."]
