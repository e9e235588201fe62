"""HTTPS and WSS, the certificate's files, and the commands that call such a server."""

import json
import os
import shutil
import signal
import ssl
import subprocess
import time

import pytest

from harness import eventually, read_reply
from samples import assert_problem, enter, mid_period
from signing_in import cookie_in, link_in, post_session
from wire import EVENTS, MIB, Certificate, Https, announce, ask, documents_until_closed, gauge, padded


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """Certificates, and files that are almost that."""
    folder = tmp_path_factory.mktemp("certificates")
    Certificate(folder, "own")
    Certificate(folder, "other", days=9)
    Certificate(folder, "rsa", key=("-newkey", "rsa:2048"))
    encrypt = ["openssl", "pkey", "-in", "own.key", "-aes128", "-passout", "pass:word", "-out", "locked.key"]
    subprocess.run(encrypt, cwd=folder, check=True)
    (folder / "empty").touch()
    (folder / "cut.pem").write_text((folder / "own.pem").read_text()[:200])
    return folder


@pytest.fixture
def secure(make_server, folder):
    """secure(*flags) is an Https for an admin. Its server has copies of own.pem and own.key."""

    def start(*flags):
        server = make_server("--tls-cert", "own.pem", "--tls-key", "own.key", *flags, start=False)
        for name in ("own.pem", "own.key"):
            shutil.copy(folder / name, server.folder)
        server.key = server.add_key("admin", "admin")
        server.headers = server.with_key(server.key).headers
        https = Https(server.launch(), folder / "own.pem").await_ready()
        https.site().change(mid_period())
        return https

    return start


def hang_up(server, expecting):
    before = server.log.count(expecting)
    os.kill(server.pid, signal.SIGHUP)
    eventually(lambda: server.log.count(expecting) > before)


def test_events_go_in_over_https_and_counts_come_out_over_wss(secure):
    https = secure()
    feed = https.live()
    assert json.loads(feed.recv())["count"] == 0
    https.site().send(enter("ann", "gym"), {"Origin": https.url})
    eventually(lambda: json.loads(feed.recv())["count"] == 1)
    feed.close()
    eventually(lambda: gauge(https, "websocket_clients") == 0)
    eventually(lambda: f"listening on {https.url}" in https.process.log)


def test_the_cookie_is_secure_and_the_link_of_lan_is_https(secure):
    https = secure("--lan")
    place, _, code = link_in(https.process.log).partition("/#signin=")
    assert place == https.url
    assert cookie_in(post_session(https, code))["secure"] is True


def test_bodies_and_replies_of_many_records_arrive_whole(secure):
    site = secure().site()
    people = {f"person-{number}": "gym" for number in range(3000)}
    assert site.send(padded([enter(*each) for each in people.items()], 16 * MIB))["accepted"] == len(people)
    assert site.people(limit=10_000) == people
    assert_problem(site.request("POST", "events", b" " * (16 * MIB + 1)), 413, "16 MiB")


def test_requests_that_share_a_record_are_each_answered(secure):
    https = secure()
    requests = [announce(https, 1000) + padded(enter(f"p{number}", "gym"), 1000) for number in range(9)]
    with https.connect() as connection:
        connection.sendall(b"".join(requests) + announce(https, 0, Connection="close"))
        assert connection.makefile("rb").read().count(b"HTTP/1.1 200 OK") == 9
    assert https.site().counts() == {"gym": 9}


def test_a_chain_is_sent_whole_and_may_share_a_file_with_its_key(make_server, tmp_path):
    root = Certificate(tmp_path, "root")
    middle = Certificate(tmp_path, "middle", root)
    leaf = Certificate(tmp_path, "leaf", middle)
    both = tmp_path / "both.pem"
    both.write_text("".join(path.read_text() for path in (leaf.file, middle.file, leaf.key_file)))
    server = make_server("--tls-cert", both, "--tls-key", both, start=False).launch()
    assert Https(server, root.file).await_ready().site().counts() == {}


def test_plain_http_stores_nothing_and_does_no_harm(secure):
    https = secure()
    with pytest.raises(ConnectionError):
        https.process.request("POST", EVENTS, enter("ann", "gym"))
    assert https.site().counts() == {}


@pytest.mark.filterwarnings("ignore:ssl.TLSVersion")
def test_tls_1_2_is_the_oldest_that_it_speaks(secure):
    https = secure()
    https.context.set_ciphers("DEFAULT:@SECLEVEL=0")
    https.context.minimum_version = ssl.TLSVersion.TLSv1
    https.context.maximum_version = ssl.TLSVersion.TLSv1_2
    assert https.request("GET", "/healthz").status == 200
    https.context.maximum_version = ssl.TLSVersion.TLSv1_1
    with pytest.raises(ssl.SSLError, match="ALERT_PROTOCOL_VERSION"):
        https.connect()


def test_a_stalled_handshake_is_dropped_and_a_stalled_body_is_told(secure):
    https = secure("--request-timeout", "2s")
    with https.process.connect() as shy, https.connect() as slow:
        shy.sendall(b"\x16\x03\x01")
        slow.sendall(announce(https, 100) + b"[")
        assert_problem(read_reply(slow), 408, "too long")
        assert shy.recv(100) == b""


@pytest.mark.parametrize("certificate, key, naming", [
    ("own.pem", None, "together"),
    (None, "own.key", "together"),
    ("missing.pem", "own.key", "missing.pem: No such file"),
    ("own.pem", "missing.key", "missing.key: No such file"),
    ("empty", "own.key", "--tls-cert"),
    ("cut.pem", "own.key", "--tls-cert"),
    (".", "own.key", "--tls-cert"),
    ("own.key", "own.pem", "--tls-cert"),
    ("own.pem", "empty", "--tls-key"),
    ("own.pem", "other.key", "not this certificate's key"),
    ("own.pem", "rsa.key", "not this certificate's key"),
    ("rsa.pem", "own.key", "not this certificate's key"),
    ("own.pem", "locked.key", "password"),
])
def test_a_bad_file_stops_the_start_before_a_database_is_made(serve, folder, certificate, key, naming):
    server = serve(start=False)
    server.flags += ["--tls-cert", folder / certificate] if certificate else []
    server.flags += ["--tls-key", folder / key] if key else []
    assert server.launch().wait() == 2
    assert naming in server.log and not server.db.exists()


def test_sighup_takes_a_new_certificate_once_it_is_whole_and_keeps_the_connections(secure, folder):
    old = secure()
    server, new = old.process, Https(old.process, folder / "other.pem")
    feed = old.live()
    with old.connect() as kept:
        shutil.copy(folder / "other.pem", server.folder / "own.pem")
        hang_up(server, "the old certificate stays in use: --tls-key")
        assert 1 < (gauge(old, "tls_expiry_timestamp_seconds") - time.time()) / 86400 <= 2

        shutil.copy(folder / "other.key", server.folder / "own.key")
        hang_up(server, "read the certificate again")
        assert 8 < (gauge(new, "tls_expiry_timestamp_seconds") - time.time()) / 86400 <= 9
        with pytest.raises(ssl.SSLCertVerificationError):
            old.connect()

        (server.folder / "own.pem").unlink()
        hang_up(server, "own.pem: No such file")
        new.site().send(enter("ann", "gym"))
        assert ask(kept).status == 200
    eventually(lambda: json.loads(feed.recv())["count"] == 1)
    feed.close()


def test_without_tls_sighup_does_nothing(server):
    os.kill(server.pid, signal.SIGHUP)
    assert server.site().send(enter("ann", "gym"))["accepted"] == 1
    assert "stopping" not in server.log and server.terminate() == 0


def test_a_stop_answers_the_request_that_has_begun_and_closes_the_rest(secure):
    https = secure()
    server, feed, body = https.process, https.live(), padded(enter("ann", "gym"), 1000)
    with server.connect() as shy, https.connect() as idle, https.connect() as sending:
        assert ask(idle).status == 200
        sending.sendall(announce(https, len(body), Expect="100-continue"))
        assert b"100 Continue" in sending.recv(100)
        os.kill(server.pid, signal.SIGTERM)
        assert idle.recv(100) == b""
        sending.sendall(body)
        assert read_reply(sending).body["accepted"] == 1
        assert documents_until_closed(feed) and shy.recv(100) == b""
    feed.shutdown()
    assert server.wait() == 0


def test_commands_take_their_key_and_authority_from_a_flag_a_variable_or_a_file(
    secure, headcount, folder, tmp_path
):
    https = secure()
    key, ca_file = https.process.key, str(folder / "own.pem")
    (tmp_path / "key.txt").write_text(f"{key}\r\n")
    (tmp_path / "log.csv").write_text("person_id,zone_id,direction,timestamp\nann,gym,in,2024-03-14T08:00\n")
    for command, flags, env in [
        (["import", "log.csv"], ["--key", key, "--ca-file", ca_file], {"HEADCOUNT_KEY": "hc_overruled"}),
        (["status"], ["--key", "@key.txt"], {"HEADCOUNT_CA_FILE": ca_file}),
        (["who"], ["--ca-file", ca_file], {"HEADCOUNT_KEY": key}),
        (["reconcile"], ["--ca-file", ca_file], {"HEADCOUNT_KEY": "@key.txt"}),
    ]:
        result = headcount(*command, "--url", https.url, *flags, env=env)
        assert result.returncode == 0 and key not in result.stdout + result.stderr, result.stderr
    assert https.site().get("status")["events"] == 1


def test_a_command_says_what_is_wrong_with_its_key_or_its_trust(secure, headcount, folder, tmp_path):
    https = secure()
    key, trust = https.process.key, ["--ca-file", folder / "own.pem"]
    (tmp_path / "two.txt").write_text(f"{key}\n{key}\n")
    for flags, naming in [
        (["--key", key], "--ca-file"),
        (["--key", key, "--ca-file", folder / "other.pem"], "cannot trust"),
        (["--key", key, "--ca-file", "missing.pem"], "--ca-file"),
        (trust, "needs a key"),
        ([*trust, "--key", f"{key}x"], "does not know that key"),
        ([*trust, "--key", "@missing.txt"], "cannot be read"),
        ([*trust, "--key", "@two.txt"], "more than a key"),
        ([*trust, "--key", https.process.add_key("sign", "counts")], "role staff"),
    ]:
        result = headcount("who", "--url", https.url, *flags)
        assert result.returncode == 2 and naming in result.stderr and "hc_" not in result.stderr
    by_name = headcount("who", "--url", https.url.replace("127.0.0.1", "localhost"), "--key", key, *trust)
    assert by_name.returncode == 2 and "cannot trust" in by_name.stderr
