"""The archive on a bare Debian, for a user who is not root."""

import json
import shlex

import confluent_kafka
import pytest

from demo import check_demo
from engines import Kafka, Postgres, Redis, free_port
from package.installing import write_visit
from sources.certificates import Certificates

INSTALL = "apt-get update; DEBIAN_FRONTEND=noninteractive apt-get install --yes --no-install-recommends"
AS_ANN = "runuser -u ann --"
HEADCOUNT = f"{AS_ANN} /home/ann/headcount/bin/headcount"


@pytest.fixture
def unpacked(archive, target):
    target.put(archive, "/home/archive.tar.gz")
    target.run(f"""
        chmod 644 /home/archive.tar.gz
        useradd --create-home ann
        cd /home/ann
        {AS_ANN} sh -c 'tar -xf ../archive.tar.gz && mv headcount-* headcount'
    """)
    return target


def beside_a_server(machine, flags, script):
    """Runs a script while a server runs, in one container. It must wait for the server by itself."""
    return machine.run(f"""
        cd /home/ann
        {HEADCOUNT} serve {flags} >&2 &
        trap 'kill $!; wait' EXIT
        {script}
    """)


def until(command):
    return f"timeout 60 bash -c {shlex.quote(f'until {command}; do sleep 0.2; done')}"


def test_it_runs_the_demo_with_nothing_installed(unpacked):
    assert unpacked.run("type -p cc g++ || true; ldconfig -p | grep -E 'libicu|libcurl|libpq' || true") == ""
    check_demo(unpacked, HEADCOUNT)


@pytest.mark.parametrize("change", ["true", "rm -rf /usr/share/zoneinfo"])
def test_it_reads_an_old_workbook_in_a_time_zone_with_an_old_name(unpacked, change):
    write_visit(unpacked.path("/home/visit.xls"))
    report = unpacked.run(f"""{change}; chmod 644 /home/visit.xls
        {HEADCOUNT} report /home/visit.xls --timezone Asia/Calcutta --format json""")
    assert json.loads(report)["buckets"][0]["peak_at"] == "2024-03-14T08:00:00+05:30"


def test_it_trusts_a_named_authority_or_the_systems_and_no_other(unpacked):
    Certificates(unpacked.path("/home/ann"))
    unpacked.run("chown ann /home/ann/*; test ! -e /etc/ssl/certs/ca-certificates.crt")
    port = free_port()
    status = f"{HEADCOUNT} status --url https://localhost:{port}"

    def trusted(flags):
        return beside_a_server(
            unpacked, f"--listen {port} --tls-cert localhost.pem --tls-key localhost.key",
            f"{until(f'{status} --ca-file ca.pem')} >&2; if {status} {flags} >&2; then echo yes; fi")

    assert not trusted("--ca-file other-ca.pem") and not trusted("")
    unpacked.run(f"{INSTALL} ca-certificates")
    assert not trusted("")
    unpacked.run("cp /home/ann/ca.pem /usr/local/share/ca-certificates/ca.crt; update-ca-certificates")
    assert trusted("")


@pytest.mark.parametrize("change", ["true", f"{INSTALL} libsasl2-modules libsasl2-modules-gssapi-mit"],
                         ids=["bare", "with the system's SASL plugins"])
def test_it_works_with_postgresql_redis_and_kafka(unpacked, change):
    unpacked.run(change)
    with Postgres(fsync="off") as postgres, Redis() as redis, Kafka() as kafka:
        kafka.create_topic("doors", 1)
        producer = confluent_kafka.Producer({"bootstrap.servers": kafka.address})
        producer.produce("doors", json.dumps({"person_id": "bob", "zone_id": "lab", "direction": "in"}))
        assert producer.flush(30) == 0
        port = free_port()
        flags = f"--db {postgres.new_database()} --redis {redis.url} --source kafka://{kafka.address}/doors"
        who = f"{HEADCOUNT} who --url http://127.0.0.1:{port}"
        # By name, which takes the system's resolver.
        flags = f"--listen {port} {flags.replace('127.0.0.1', 'localhost')}"
        assert "bob" in beside_a_server(unpacked, flags, until(f"{who} | grep bob"))
