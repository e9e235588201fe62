"""A real Prometheus scrapes locked servers, and answers the rules' and the dashboard's queries."""

import json
import re
import subprocess

import pytest

from harness import eventually
from samples import enter, event, mid_period
from scraping import ROOT, Metrics, Prometheus, rules

DASHBOARD = json.loads((ROOT / "deploy/grafana/headcount.json").read_text())
VARIABLES = {"$job": "headcount", "$site": ".*", "$__rate_interval": "1m"}
SELECTOR = re.compile(r"\b(?:headcount|process)_\w+(?:\{.*?\})?")
EXPIRY = "headcount_tls_expiry_timestamp_seconds"


def filled(expression):
    return re.sub(r"\$\w+", lambda variable: VARIABLES[variable[0]], expression)


PANELS = [
    (panel["title"], filled(target["expr"]))
    for panel in DASHBOARD["panels"]
    for target in panel.get("targets", [])
]


def panel(title):
    return next(expression for each, expression in PANELS if each == title)


def firing(prometheus):
    alerts = prometheus.get("alerts")["alerts"]
    return [alert["labels"]["alertname"] for alert in alerts if alert["state"] == "firing"]


def self_signed(folder):
    cert, key = folder / "cert.pem", folder / "key.pem"
    command = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2 -subj /CN=node"
    flags = ["-addext", "subjectAltName=IP:127.0.0.1", "-out", cert, "-keyout", key]
    subprocess.run([*command.split(), *flags], check=True, capture_output=True)
    return cert, key


def assert_every_query_has_data(prometheus):
    """But for those on a certificate, which these nodes lack."""
    variables = [filled(each["query"]) for each in DASHBOARD["templating"]["list"] if each["type"] == "query"]
    expressions = [*rules().values(), *variables, *(expression for _, expression in PANELS)]
    for selector in {selector for each in expressions for selector in SELECTOR.findall(each)}:
        assert prometheus.values(selector) or EXPIRY in selector, selector
    for title, expression in PANELS:
        assert prometheus.values(expression) or EXPIRY in expression, title
    groups = prometheus.get("rules")["groups"]
    health = {rule["name"]: rule["health"] for group in groups for rule in group["rules"]}
    assert health == dict.fromkeys(rules(), "ok")


@pytest.mark.stores("shared")
def test_two_nodes_feed_every_rule_and_panel_and_count_a_site_once(make_server, redis):
    source = ["--source", f"{redis.url}?stream=doors&name=doors"]
    first = make_server(*source)
    second = make_server(*source, db=first.db)
    site = first.new_site(mid_period(zones={"lab": {"capacity": 2}}), "school")
    site.send([enter("ann", "lab"), enter("bob", "lab")])
    site.on(second).send(enter("cat", "lab"))
    assert site.request("POST", "events", event("lab")).status == 422
    site.post("reconcile")
    with Prometheus([first.port, second.port], first.add_key("prometheus", "counts")) as prometheus:
        eventually(lambda: prometheus.values("up") == [1, 1])
        eventually(lambda: assert_every_query_has_data(prometheus))
        assert prometheus.values('headcount_occupancy{site="school"}') == [3, 3]
        assert prometheus.values(panel("People inside")) == [3]
        assert prometheus.values(panel("Share of capacity")) == [1.5]
        assert prometheus.values('sum(headcount_events_total{outcome="accepted"})') == [3]
        assert prometheus.values("sum(headcount_leader)") == [1]
        eventually(lambda: prometheus.values(panel("Open alerts")) == [1])
        eventually(lambda: firing(prometheus) == ["HeadcountAlertOpen"])


def test_a_server_with_tls_is_scraped_until_its_key_is_revoked(make_server, headcount, tmp_path):
    cert, secret = self_signed(tmp_path)
    server = make_server("--tls-cert", cert, "--tls-key", secret, start=False)
    key = server.add_key("prometheus", "counts")
    with Prometheus([server.launch().port], key, cert) as prometheus:
        eventually(lambda: firing(prometheus) == ["HeadcountCertificateExpiring"])
        (seconds,) = prometheus.values(panel("Certificate ends in"))
        assert round(seconds / 86400) == 2
        assert headcount("keys", "revoke", "prometheus", "--db", server.db).returncode == 0
        eventually(lambda: prometheus.values("up") == [0])
        (target,) = prometheus.get("targets")["activeTargets"]
        assert "401" in target["lastError"]


def test_the_manual_names_every_metric_and_every_rule(server):
    server.new_site({"zones": {"lab": {"capacity": 2}}}).post("reconcile")
    manual = (ROOT / "docs/reference/monitoring.md").read_text()
    metrics = re.findall(r"^# TYPE (?:headcount_)?(\w+)", Metrics(server).text, re.MULTILINE)
    names = [*metrics, *(alert.removeprefix("Headcount") for alert in rules())]
    assert [name for name in names if f"`{name}`" not in manual] == []
