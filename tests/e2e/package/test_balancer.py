"""The load balancer of deploy/, in front of a real node."""

import contextlib
import http.client
import re
import shutil
import subprocess

import pytest

from engines import free_port
from harness import PATIENCE_SECONDS, eventually
from installing import ROOT

# Loopback has addresses enough to tell the balancer from its clients.
BALANCER = "127.0.0.2"


@pytest.fixture
def node(serve):
    return serve("--rate-limit", "3/1h", env={"HEADCOUNT_TRUSTED_PROXY": BALANCER})


@pytest.fixture
def balancer(node, tmp_path):
    """The port of HAProxy with deploy's configuration, in which only the addresses are changed."""
    port = free_port()
    text = (ROOT / "deploy/haproxy.cfg").read_text().replace("bind :8080", f"bind 127.0.0.1:{port}")
    text = re.sub(r"resolvers docker\n.*\n", "", text).replace("maxconn 10000", "maxconn 100")
    text = re.sub(r"server-template .*", f"server node 127.0.0.1:{node.port} check source {BALANCER}", text)
    (tmp_path / "haproxy.cfg").write_text(text)
    program = shutil.which("haproxy") or "/usr/sbin/haproxy"
    with subprocess.Popen([program, "-db", "-f", tmp_path / "haproxy.cfg"]) as process:
        yield port
        process.kill()


def status_of(port, path, client, headers=None):
    connection = http.client.HTTPConnection("127.0.0.1", port, PATIENCE_SECONDS, (client, 0))
    with contextlib.closing(connection), contextlib.suppress(ConnectionError):
        connection.request("GET", path, headers=headers or {})
        return connection.getresponse().status


def test_behind_the_balancer_each_client_has_its_own_limit_whatever_it_claims(headcount, node, balancer):
    key = headcount("keys", "add", "sign", "--role", "counts", "--db", node.db).stdout.strip()
    eventually(lambda: status_of(balancer, "/healthz", "127.0.0.1") == 200)

    def ask(client, claimed):
        headers = {"Authorization": f"Bearer {key}", "Host": "count.example", "X-Forwarded-For": claimed}
        return status_of(balancer, "/v1/sites", client, headers)

    assert [ask("127.0.0.3", f"127.0.1.{number}") for number in range(4)] == [200, 200, 200, 429]
    assert ask("127.0.0.4", "127.0.0.3") == 200
