"""The package on a bare Debian, and its service under a real systemd."""

import http.client
import http.server
import json
import queue
import ssl
import threading

import paho.mqtt.publish
import pytest

from demo import check_demo
from engines import Mosquitto
from harness import PATIENCE_SECONDS, eventually
from machine import output_of

INSTALL = "DEBIAN_FRONTEND=noninteractive apt-get install --yes --no-install-recommends"
CONFIG = "/etc/headcount/headcount.toml"
DATABASE = "/var/lib/headcount/headcount.db"
AS_SERVICE = "runuser -u headcount --"


@pytest.fixture
def system(machine):
    """Booted, with the package installed after that. The test is on its loopback."""
    machine.run(f"{INSTALL} systemd-sysv; {INSTALL} --download-only /root/headcount.deb")
    with machine.booted() as system, system.network():
        system.run(f"{INSTALL} /root/headcount.deb")
        eventually(lambda: system.run("headcount status"))
        yield system
        print(system.run("journalctl --unit headcount --lines 40"))


@pytest.fixture
def webhook(system):
    """Its URL, and a queue of the bodies that it gets."""
    bodies = queue.Queue()

    class Receiver(http.server.BaseHTTPRequestHandler):
        def do_POST(self):
            bodies.put(self.rfile.read(int(self.headers["Content-Length"])).decode())
            self.send_response(204)
            self.end_headers()

    with http.server.HTTPServer(("127.0.0.1", 0), Receiver) as server:
        threading.Thread(target=server.serve_forever).start()
        yield f"http://localhost:{server.server_port}/", bodies
        server.shutdown()


def service(system, name):
    return system.run(f"systemctl show headcount --value --property {name}")


def who(system, flags=""):
    return eventually(lambda: system.run(f"headcount who {flags}"))


def renew_certificate(machine, system):
    """Makes another, and returns a client's context that trusts only that."""
    output_of("openssl", "req", "-x509", "-newkey", "ed25519", "-nodes", "-subj", "/CN=localhost", "-addext",
              "subjectAltName=IP:127.0.0.1", "-out", "cert.pem", "-keyout", "key.pem",
              cwd=machine.path("/root"))
    system.run("install -m 640 -g headcount /root/cert.pem /root/key.pem /etc/headcount")
    return ssl.create_default_context(cafile=machine.path("/root/cert.pem"))


def https_status(trust, path):
    connection = http.client.HTTPSConnection("127.0.0.1", 443, context=trust, timeout=PATIENCE_SECONDS)
    try:
        connection.request("GET", path)
        return connection.getresponse().status
    except OSError as error:
        return error
    finally:
        connection.close()


def test_apt_installs_it_and_it_runs_the_demo(machine):
    machine.run(f"{INSTALL} /root/headcount.deb")
    check_demo(machine, "runuser -u nobody -- headcount")


def test_a_key_that_root_adds_before_the_first_start_leaves_the_database_to_the_service(machine):
    machine.run(f"{INSTALL} /root/headcount.deb; headcount keys add first --role admin --config {CONFIG}")
    assert machine.run("find /var/lib/headcount ! -user headcount -o -perm /077") == ""
    assert "first" in machine.run(f"{AS_SERVICE} headcount keys list --config {CONFIG}")
    assert machine.run(f"stat -c '%U:%G %a' /etc/headcount {CONFIG}").split("\n") == [
        "root:headcount 750", "root:headcount 640"
    ]


def test_the_service_is_confined_and_outlives_a_crash_and_an_upgrade(system):
    assert service(system, "UnitFileState") == "enabled"
    process = f"/proc/{service(system, 'MainPID')}"
    status = dict(line.split(":") for line in system.run(f"cat {process}/status").splitlines())
    assert status["Uid"].split()[0] == system.run("id -u headcount")
    assert (int(status["NoNewPrivs"]), int(status["CapBnd"], 16)) == (1, 1 << 10)
    assert system.run(f"findmnt --task {service(system, 'MainPID')} -no OPTIONS /").startswith("ro,")

    system.run("headcount send in ann --zone lab; systemctl reload headcount")
    assert "ann" in who(system) and service(system, "NRestarts") == "0"
    system.run("systemctl kill --signal KILL headcount")
    assert "ann" in who(system) and service(system, "NRestarts") == "1"

    before = service(system, "MainPID")
    system.run(f"echo 'listen = \"127.0.0.1:81\"' >>{CONFIG}; dpkg --install /root/headcount.deb")
    assert "ann" in who(system, "--url http://127.0.0.1:81") and service(system, "MainPID") != before
    assert system.run(f"stat -c '%G %a' {CONFIG}") == "headcount 640"


def test_the_sandbox_lets_through_tls_on_port_443_a_source_and_a_webhook(machine, system, webhook):
    url, bodies = webhook
    key = system.run(f"cd /root; {AS_SERVICE} headcount keys add operator --role admin --config {CONFIG}")
    client = f"--url https://127.0.0.1:443 --key {key} --ca-file /root/cert.pem"
    trust = renew_certificate(machine, system)
    with Mosquitto() as broker:
        with machine.path(CONFIG).open("a") as config:
            config.write(f"""
                listen = "0.0.0.0:443"
                tls_cert = "cert.pem"
                tls_key = "key.pem"
                [[sources]]
                url = "mqtt://localhost:{broker.port}/doors"
                [[webhooks]]
                url = "{url}"
                secret = "a secret of some length"
            """)
        system.run("systemctl restart headcount")
        eventually(lambda: https_status(trust, "/v1/sites") == 401)
        settings = json.dumps({"zones": {"lab": {"capacity": 1}}})
        system.run(f"echo '{settings}' >/root/site.json; headcount apply /root/site.json --merge {client}")

        def read_from_the_broker():
            events = [{"person_id": name, "zone_id": "lab", "direction": "in"} for name in ("ann", "bob")]
            paho.mqtt.publish.single("doors", json.dumps(events), 1, hostname="127.0.0.1", port=broker.port)
            return "bob" in who(system, client)

        eventually(read_from_the_broker)
        assert "over_capacity" in bodies.get(timeout=PATIENCE_SECONDS)
        system.run(f"{AS_SERVICE} headcount doctor --config {CONFIG}")

    before = service(system, "MainPID")
    trust = renew_certificate(machine, system)
    system.run("systemctl reload headcount")
    eventually(lambda: https_status(trust, "/healthz") == 200)
    assert service(system, "MainPID") == before
    assert key not in system.run("journalctl --unit headcount")


def test_a_backup_is_taken_and_restored_as_the_manual_says(system):
    system.run(f"""
        cd /root
        headcount send in ann --zone lab
        install -d -m 700 -o headcount /var/backups/headcount
        {AS_SERVICE} headcount backup /var/backups/headcount/ --config {CONFIG}
        headcount send in bob --zone lab
        systemctl stop headcount
        {AS_SERVICE} headcount restore /var/backups/headcount/* --config {CONFIG}
        systemctl start headcount
    """)
    assert "ann" in who(system) and "bob" not in who(system)


def test_removing_and_purging_stop_the_service_and_keep_the_database(machine, system):
    system.run("headcount send in ann --zone lab; apt-get remove --yes headcount")
    assert service(system, "MainPID") == "0" and machine.path(CONFIG).exists()
    system.run("apt-get purge --yes headcount")
    assert machine.path(DATABASE).exists() and not machine.path("/etc/headcount").exists()
    assert system.run("find /etc/systemd -name 'headcount*'") == ""
    assert "headcount" not in system.run("dpkg-statoverride --list || true")
    system.run(f"{INSTALL} /root/headcount.deb")
    assert "ann" in who(system)
