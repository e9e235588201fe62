"""Reading /metrics, by hand and with a real Prometheus that runs on the files in deploy/."""

import json
import pathlib
import re
import shutil
import signal
import subprocess
import urllib.error
import urllib.parse
import urllib.request

import yaml

from engines.processes import Daemon

ROOT = pathlib.Path(__file__).resolve().parents[3]
PROMETHEUS = ROOT / "deploy/prometheus"
SAMPLE = re.compile(r"(\w+)(?:\{(.*)\})? (\S+)")
LABEL = re.compile(r'(\w+)=("(?:[^"\\]|\\.)*")')
NO_PROXY = urllib.request.build_opener(urllib.request.ProxyHandler({}))


def promtool(*arguments, stdin=""):
    done = subprocess.run(["promtool", *arguments], input=stdin, capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout + done.stderr


def rules():
    """{alert: expression}"""
    groups = yaml.safe_load((PROMETHEUS / "alerts.yml").read_text())["groups"]
    return {rule["alert"]: rule["expr"] for group in groups for rule in group["rules"]}


class Metrics:
    """One reading of a server's."""

    def __init__(self, server):
        reply = server.request("GET", "/metrics")
        assert reply.status == 200, reply.body
        self.text = reply.body
        lines = [SAMPLE.fullmatch(line) for line in self.text.split("\n") if line and line[0] != "#"]
        self.samples = [
            (line[1], {key: json.loads(value) for key, value in LABEL.findall(line[2] or "")}, float(line[3]))
            for line in lines
        ]

    def select(self, name, **wanted):
        return [(labels, value) for each, labels, value in self.samples
                if each == name and wanted.items() <= labels.items()]

    def by(self, label, name, **wanted):
        return {labels[label]: value for labels, value in self.select(name, **wanted)}

    def value(self, name, **wanted):
        found = self.select(name, **wanted)
        assert len(found) == 1, f"{name} {wanted}"
        return found[0][1]


class Prometheus(Daemon):
    """The example configuration, but quicker, for these ports and with this key."""

    def __init__(self, ports, key, ca_file=None):
        super().__init__()
        configuration = yaml.safe_load((PROMETHEUS / "prometheus.yml").read_text())
        configuration["global"] = {"scrape_interval": "500ms", "evaluation_interval": "500ms"}
        (job,) = configuration["scrape_configs"]
        job["static_configs"] = [{"targets": [f"127.0.0.1:{port}" for port in ports]}]
        if ca_file:
            job |= {"scheme": "https", "tls_config": {"ca_file": str(ca_file)}}
        (self.folder / "prometheus.yml").write_text(yaml.safe_dump(configuration))
        (self.folder / "headcount.key").write_text(f"{key}\n")
        shutil.copy(PROMETHEUS / "alerts.yml", self.folder)
        self._cleanup.callback(self._end, signal.SIGKILL)
        flags = ["--config.file=prometheus.yml", "--storage.tsdb.path=data"]
        with self._starting():
            self._launch(
                ["prometheus", *flags, f"--web.listen-address=127.0.0.1:{self.port}"],
                lambda: "Server is ready" in self.log,
            )

    def get(self, route, **query):
        url = f"http://127.0.0.1:{self.port}/api/v1/{route}?{urllib.parse.urlencode(query)}"
        try:
            with NO_PROXY.open(url, timeout=30) as response:
                return json.load(response)["data"]
        except urllib.error.HTTPError as error:
            raise RuntimeError(f"{query}: {error.read().decode()}") from None

    def values(self, expression):
        return [float(series["value"][1]) for series in self.get("query", query=expression)["result"]]
