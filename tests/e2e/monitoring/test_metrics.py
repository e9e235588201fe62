"""What /metrics says after known traffic, and how large it can get."""

import re
import time

import pytest

from engines import free_port
from harness import eventually
from samples import CAMPUS, ago, enter, event, mid_period
from scraping import Metrics, promtool

AWKWARD = 'a "quoted" \\ 图书馆 {x="1"}'


@pytest.mark.stores("embedded", "shared")
def test_promtool_accepts_the_metrics_whatever_a_site_or_a_zone_is_called(server):
    site = server.new_site(mid_period(zones={AWKWARD: {"capacity": 1}}), AWKWARD)
    site.send([enter("ann", AWKWARD), enter("bob", AWKWARD)])
    site.post("reconcile")
    eventually(lambda: bool(site.listing("alerts", open="true")))
    metrics = Metrics(server)
    assert promtool("check", "metrics", stdin=metrics.text) == ""
    assert metrics.value("headcount_zone_occupancy", site=AWKWARD, zone=AWKWARD) == 2
    series = [(name, *sorted(labels.items())) for name, labels, _ in metrics.samples]
    assert len(set(series)) == len(series)


@pytest.mark.stores("embedded", "shared")
def test_the_gauges_and_counters_follow_the_events(server, stores):
    site = server.new_site(mid_period(zones=CAMPUS | {"gym": {"capacity": 4}}))
    ann = enter("ann", "lab", ago(minutes=1))
    site.send([ann, enter("bob", "office"), event("gym", **{"in": 5})])
    site.request("POST", "events", [ann, ann, event("lab")])
    eventually(lambda: Metrics(server).by("kind", "headcount_alerts_open").get("over_capacity") == 1)
    metrics = Metrics(server)
    assert metrics.by("outcome", "headcount_events_total", site=site.id) == {
        "accepted": 3, "duplicate": 2, "rejected": 1,
    }
    assert metrics.by("site", "headcount_occupancy") == {site.id: 7, "default": 0}
    assert metrics.by("zone", "headcount_zone_occupancy", site=site.id) == {
        "building": 2, "floor": 2, "lab": 1, "office": 1, "gym": 5,
    }
    assert metrics.by("zone", "headcount_zone_capacity", site=site.id) == {"gym": 4}
    assert metrics.value("headcount_people_tracked", site=site.id) == 2
    assert metrics.value("headcount_version", site=site.id) == site.get("status")["version"]
    assert metrics.value("headcount_stale", site=site.id) == 0
    assert metrics.value("headcount_journal_writable") == metrics.value("headcount_leader") == 1
    assert metrics.value("headcount_omitted_zones") == 0
    commits = metrics.value("headcount_commit_duration_seconds_count")
    assert metrics.value("headcount_commit_duration_seconds_bucket", le="+Inf") == commits >= 1
    scripts = metrics.by("script", "headcount_script_duration_seconds_count")
    assert (scripts.get("commit", 0) >= 1) == (stores in ("shared", "redis"))


def test_the_process_tells_its_version_its_replies_and_its_clients(make_server, headcount):
    began = time.time()
    server = make_server()
    before = Metrics(server).by("code", "headcount_http_responses_total")
    for _ in range(3):
        assert server.request("GET", "/nothing").status == 404
    with server.site().live() as first, server.site().live() as second:
        assert first.receive()["count"] == second.receive()["count"] == 0
        metrics = Metrics(server)
    assert metrics.value("headcount_websocket_clients") == 2
    assert metrics.value("headcount_http_connections") >= 1
    assert metrics.value("headcount_http_responses_total", code="404") == before.get("404", 0) + 3
    (version,) = metrics.by("version", "headcount_build_info")
    assert version in headcount("--version").stdout.split()
    assert int(began) - 1 <= metrics.value("process_start_time_seconds") <= time.time()
    assert metrics.value("process_resident_memory_bytes") > 2**20
    assert metrics.value("process_open_fds") > 3
    eventually(lambda: Metrics(server).value("headcount_websocket_clients") == 0)


@pytest.mark.sqlite_file
def test_the_last_reconciliation_is_reported_also_after_a_restart(server):
    site, other = server.new_site(mid_period()), server.new_site(mid_period())
    earlier = ago(minutes=1)
    site.send(event("hall", earlier, count=5))
    other.send(event("hall", earlier, count=2))
    server.terminate()
    key = "(SELECT site FROM sites WHERE site_id = ?)"
    theirs = f"(SELECT bytes FROM checkpoints WHERE site = {key})"
    server.sql(f"UPDATE checkpoints SET bytes = {theirs} WHERE site = {key}", other.id, site.id)
    server.start()
    assert Metrics(server).select("headcount_reconciliation_difference", site=site.id) == []
    began = time.time()
    assert site.post("reconcile")["difference"] == 3
    assert Metrics(server).value("headcount_rebuilds_total", cause="reconciliation") == 1
    server.restart()
    metrics = Metrics(server)
    assert metrics.value("headcount_reconciliation_difference", site=site.id) == 3
    ran = metrics.value("headcount_reconciliation_timestamp_seconds", site=site.id)
    assert int(began) <= ran <= time.time()


def test_a_source_reports_its_lag_and_its_broker_going_down(make_server, redis):
    for _ in range(3):
        redis.call("XADD", "doors", "*", "event", '{"zone_id": "lab", "in": 1}')
    server = make_server("--source", f"{redis.url}?stream=doors&name=doors")

    def value(name, **labels):
        return Metrics(server).value(name, **labels)

    eventually(lambda: value("headcount_events_total", site="default", outcome="accepted") == 3)
    eventually(lambda: value("headcount_source_lag_messages", source="doors") == 0)
    assert value("headcount_source_up", source="doors") == 1
    redis.kill()
    eventually(lambda: value("headcount_source_up", source="doors") == 0)


def test_tries_to_reach_a_webhook_are_counted(make_server):
    server = make_server("--webhook", f"http://127.0.0.1:{free_port()}", "--webhook-secret", "s")

    def deliveries():
        return Metrics(server).by("outcome", "headcount_webhook_deliveries_total")

    assert deliveries() == {"delivered": 0, "failed": 0, "abandoned": 0}
    server.new_site({"zones": {"lab": {"capacity": 0}}}).send(enter("ann", "lab"))
    eventually(lambda: deliveries()["failed"] >= 1)
    assert deliveries()["delivered"] == 0


@pytest.mark.stores("shared")
def test_an_outage_of_redis_shows_as_stale_counts_and_then_as_a_repair(server, site, redis):
    site.send(enter("ann", "lab"))
    repairs = Metrics(server).value("headcount_rebuilds_total", cause="repair")
    redis.kill()
    eventually(lambda: Metrics(server).value("headcount_stale", site=site.id) == 1)
    redis.start()
    eventually(lambda: Metrics(server).value("headcount_rebuilds_total", cause="repair") > repairs)
    eventually(lambda: Metrics(server).value("headcount_stale", site=site.id) == 0)
    assert Metrics(server).value("headcount_occupancy", site=site.id) == 1


@pytest.mark.stores("shared")
def test_metrics_are_served_to_a_key_while_the_database_is_down_and_say_so(server, postgres):
    scraper = server.with_key(server.add_key("prometheus", "counts"))
    assert Metrics(scraper).value("headcount_journal_writable") == 1
    postgres.stop()
    eventually(lambda: Metrics(scraper).value("headcount_journal_writable") == 0)


def test_sites_past_the_first_200_are_summed_under_one_label(server):
    sites = [server.new_site(mid_period()) for _ in range(209)]
    for site in sites[195:]:
        site.send(enter("ann", "lab"))
    metrics = Metrics(server)
    labels = {labels["site"] for _, labels, _ in metrics.samples if "site" in labels}
    assert labels == {"default", "(other)", *(site.id for site in sites[:199])}
    assert metrics.value("headcount_occupancy", site="(other)") == 10
    assert metrics.value("headcount_events_total", site="(other)", outcome="accepted") == 10
    assert promtool("check", "metrics", stdin=metrics.text) == ""


def test_at_most_2000_zones_have_series_and_declared_ones_come_first(server):
    server.site().send([event(f"a{number}", count=1) for number in range(2500)])
    declared = server.new_site(mid_period(zones={f"z{number}": {"capacity": 9} for number in range(300)}))
    metrics = Metrics(server)
    assert len(metrics.select("headcount_zone_occupancy")) == 2000
    assert len(metrics.select("headcount_zone_occupancy", site=declared.id)) == 300
    assert metrics.value("headcount_omitted_zones") == 800
    assert metrics.value("headcount_occupancy", site="default") == 2500


def test_people_devices_and_paths_make_no_series(server, site):
    def series_after(numbers):
        for number in numbers:
            site.send(enter(f"person-{number}", "lab", device_id=f"device-{number}"))
            assert server.request("GET", f"/v1/sites/missing-{number}/occupancy").status == 404
        return re.sub(r" \S+$", "", Metrics(server).text, flags=re.MULTILINE)

    assert series_after(range(1)) == series_after(range(1, 50))
