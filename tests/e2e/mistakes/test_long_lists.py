"""More zones than a site may have in use, and more rows than a page holds."""

import datetime

import pytest

from samples import ago, column, csv_rows, enter, event, leave, mid_period

pytestmark = pytest.mark.stores("embedded", "shared")

MOST_ZONES = 100_000


def send_all(site, events):
    for start in range(0, len(events), 5000):
        site.send(events[start:start + 5000])


def meetings(number, start):
    step = datetime.timedelta(seconds=0.1)
    return [
        each for room in range(number) for each in (
            enter("ann", f"room-{room}", start + room * step),
            leave("ann", f"room-{room}", start + (room + 0.5) * step),
        )
    ]


def test_finished_rooms_leave_room_for_new_ones_and_are_not_all_listed(server):
    site = server.new_site(mid_period(zones={"lobby": {}}))
    send_all(site, meetings(MOST_ZONES + 500, ago(hours=4)))
    site.send(enter("bob", "new"))
    listed = column(site.get("occupancy")["zones"], "zone_id")
    assert {"lobby", "new"} <= set(listed) and len(listed) <= 102
    server.restart(crash=True)
    site.send(enter("cat", "newer"))
    assert site.counts() == {"new": 1, "newer": 1}


def test_a_devices_junk_zone_ids_do_not_keep_out_a_real_zone(site):
    send_all(site, [leave("x", f"junk-{number}", device_id="bad") for number in range(MOST_ZONES + 500)])
    site.send(enter("ann", "real"))
    assert site.counts() == {"real": 1}


def test_zones_that_are_in_use_are_still_limited(server):
    site = server.new_site(mid_period())
    send_all(site, [enter(f"p{number}", f"room-{number}") for number in range(MOST_ZONES)])
    reply = site.request("POST", "events", enter("ann", "one-more"))
    assert column(reply.body["rejected"], "code") == ["too_many_zones"]


def test_a_long_log_may_name_more_zones_than_are_ever_in_use(headcount, run, server, tmp_path):
    start = datetime.datetime(2024, 3, 14)
    rows = [",".join(map(str, each.values())) for each in meetings(MOST_ZONES + 500, start)]
    (tmp_path / "year.csv").write_text("\n".join(["zone_id,timestamp,person_id,direction", *rows]))
    site = server.new_site()
    run(site, "import", "year.csv")
    assert site.figures(from_="2024-03-14", to="2024-03-15", zone_id="room-10499")["entries"] == 1
    done = headcount("report", "year.csv", "--format", "csv")
    assert done.returncode == 0, done.stderr


def test_a_csv_without_a_limit_is_whole(site):
    site.send([enter(f"p{number}", "lab") for number in range(2500)])
    site.request("POST", "events", [event("lab", person_id=f"p{number}") for number in range(150)])
    site.post("roster", [{"person_id": f"p{number}"} for number in range(1500)])
    whole = {"events": 2500, "people": 2500, "rankings/people": 2500, "rejected": 150, "roster": 1500}
    for route, rows in whole.items():
        reply = site.request("GET", route, format="csv")
        assert (len(csv_rows(reply.body)), reply.headers["Headcount-Next-Cursor"]) == (rows, None), route
    page = site.request("GET", "events", format="csv", limit=10)
    assert len(csv_rows(page.body)) == 10 and page.headers["Headcount-Next-Cursor"]
