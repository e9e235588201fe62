"""Cookies, sign-in codes, `keys invite` and `serve --lan`."""

import concurrent.futures
import os
import re
import subprocess

import pytest

from engines import free_port
from harness import environment, eventually
from samples import assert_problem, enter
from signing_in import (
    COOKIE, KEY, code_in, cookie_in, link_in, name_of, post_session, scanned, signed_in, stored_bytes,
    with_cookie, with_headers,
)
from wire import EVENTS, documents_until_closed

MINUTE = 60 * 1_000_000
DAY = 24 * 60 * MINUTE


def let_pass(server, microseconds):
    """Brings the end of every session and code so much nearer."""
    assert server.terminate() == 0
    server.sql("UPDATE tickets SET expires = expires - ?", microseconds)
    server.start()


def race_for(code, nodes):
    with concurrent.futures.ThreadPoolExecutor(8) as pool:
        replies = list(pool.map(post_session, nodes, [code] * len(nodes)))
    assert sorted(reply.status for reply in replies) == [201] + [401] * (len(nodes) - 1)
    (winner,) = [reply for reply in replies if "Set-Cookie" in reply.headers]
    return cookie_in(winner).value


def test_with_no_key_everyone_is_an_admin_and_needs_no_cookie(server):
    for reply in (server.request("GET", "/v1/session"), post_session(server, "anything")):
        assert reply.status == 200 and "Set-Cookie" not in reply.headers
        assert reply.body == {"locked": False, "name": None, "role": "admin", "site_id": None}
    assert server.request("DELETE", "/v1/session").status == 204


def test_signing_in_gives_a_cookie_that_scripts_and_other_sites_cannot_use(make_server):
    server = make_server(start=False)
    key = server.add_key("desk", "staff", "default")
    reply = post_session(server.start(), key)
    assert reply.status == 201 and reply.headers["Cache-Control"] == "no-store"
    assert reply.body == {"locked": True, "name": "desk", "role": "staff", "site_id": "default"}
    cookie = cookie_in(reply)
    assert {name: value for name, value in cookie.items() if value} == {
        "path": "/", "max-age": str(30 * 24 * 3600), "httponly": True, "samesite": "Strict",
    }
    browser = with_headers(server, {"Cookie": f"theme=dark; x{COOKIE}=1; {COOKIE}={cookie.value}; z"})
    assert browser.request("GET", "/v1/session").body == reply.body
    another_port = {"Origin": "http://127.0.0.1:1"}
    assert browser.request("POST", EVENTS, enter("ann", "gym"), another_port).status == 403
    assert browser.site().send(enter("bob", "gym"), {"Origin": server.url})["accepted"] == 1
    assert browser.site().people() == {"bob": "gym"}


def test_each_kind_of_secret_is_good_only_in_its_own_place(locked, keys):
    server = locked()
    session, code = signed_in(server, server.key).secret, code_in(keys(server, "invite", "admin"))
    misplaced = [with_cookie(server, secret) for secret in (server.key, code, "")]
    for caller in [*misplaced, server.with_key(session)]:
        assert name_of(caller) is None and caller.request("POST", "/v1/session").status == 401
    for method, path in (("GET", "/v1/session"), ("DELETE", "/v1/session"), ("GET", "/v1/sites")):
        assert server.with_key(code).request(method, path).status == 401
    assert name_of(signed_in(server, code)) == "admin"


@pytest.mark.sqlite_file
def test_sessions_and_codes_outlast_a_crash_and_are_stored_only_as_hashes(locked, keys):
    server = locked()
    used, unused = (code_in(keys(server, "invite", "admin")) for _ in range(2))
    browser, ended = signed_in(server, used), signed_in(server, server.key)
    ended.request("DELETE", "/v1/session")
    server.kill()
    for secret in (used, unused, browser.secret, ended.secret):
        assert secret.encode() not in stored_bytes(server) and secret not in server.log
    server.start()
    assert [name_of(browser), name_of(ended)] == ["admin", None]
    assert [post_session(server, code).status for code in (used, unused)] == [401, 201]


def test_signing_out_ends_that_session_and_its_websockets_and_no_other(locked):
    server = locked()
    leaving, staying = signed_in(server, server.key), signed_in(server, server.key)
    with leaving.site().live() as closing, staying.site().live() as lasting:
        reply = leaving.request("DELETE", "/v1/session")
        assert (reply.status, cookie_in(reply).value, cookie_in(reply)["max-age"]) == (204, "", "0")
        assert documents_until_closed(closing.socket)
        server.site().send(enter("ann", "gym"))
        lasting.receive_until(lambda document: document["count"] == 1)
    assert [name_of(leaving), name_of(staying), name_of(server)] == [None, "admin", "admin"]


def test_signing_in_again_ends_the_old_session_unless_the_key_is_wrong(locked):
    server = locked()
    old = signed_in(server, server.key)
    refused = post_session(old, "hc_mistyped")
    assert_problem(refused, 401, "not known")
    assert "Set-Cookie" not in refused.headers and name_of(old) == "admin"
    new = signed_in(old, server.add_key("sign", "counts"))
    assert [name_of(old), name_of(new)] == [None, "sign"]


def test_a_revoked_key_takes_its_sessions_and_codes_along_even_if_its_name_returns(locked, keys):
    server = locked()
    browser, code = signed_in(server, server.key), code_in(keys(server, "invite", "admin"))
    keys(server, "revoke", "admin")
    server.add_key("admin", "admin")
    assert name_of(browser) is None and post_session(server, code).status == 401


@pytest.mark.sqlite_file
def test_a_session_lasts_thirty_days_from_when_it_was_last_renewed(locked):
    server = locked()
    used, unused = signed_in(server, server.key), signed_in(server, server.key)
    let_pass(server, 29 * DAY)
    renewed = cookie_in(used.request("GET", "/v1/session"))
    assert (renewed.value, renewed["max-age"]) == (used.secret, str(30 * 24 * 3600))
    let_pass(server, 2 * DAY)
    assert [name_of(used), name_of(unused)] == ["admin", None]


@pytest.mark.sqlite_file
def test_a_code_lasts_fifteen_minutes(make_server, keys):
    server = make_server(start=False)
    server.add_key("sign", "counts")
    early, late = (code_in(keys(server, "invite", "sign")) for _ in range(2))
    let_pass(server.start(), 12 * MINUTE)
    assert name_of(signed_in(server, early)) == "sign"
    let_pass(server, 3 * MINUTE)
    assert_problem(post_session(server, late), 401, "15 minutes")


def test_of_those_who_race_with_one_code_one_signs_in(locked, keys):
    server = locked()
    session = race_for(code_in(keys(server, "invite", "admin")), [server] * 16)
    assert name_of(with_cookie(server, session)) == "admin"


def test_a_code_is_good_once_and_its_session_starts_and_ends_on_every_node(start_nodes, keys):
    nodes = start_nodes(2)
    nodes[0].add_key("sign", "counts")
    session = race_for(code_in(keys(nodes[0], "invite", "sign")), nodes * 4)
    east, west = browsers = [with_cookie(node, session) for node in nodes]
    assert list(map(name_of, browsers)) == ["sign", "sign"]
    with west.site().live() as feed:
        assert east.request("DELETE", "/v1/session").status == 204
        assert list(map(name_of, browsers)) == [None, None]
        assert documents_until_closed(feed.socket)


@pytest.mark.parametrize("flags, settings, start", [
    (["--url", "https://count.example.org/"], "", "https://count.example.org"),
    ([], 'listen = "127.0.0.1:9000"', "http://127.0.0.1:9000"),
    ([], 'listen = "[::1]:9000"\ntls_cert = "a.pem"\ntls_key = "a.key"', "https://[::1]:9000"),
])
def test_an_invitation_is_a_link_and_its_qr_code(headcount, tmp_path, flags, settings, start):
    (tmp_path / "serve.toml").write_text(settings)
    headcount("keys", "add", "sign", "--role", "counts")
    printed = headcount("keys", "invite", "sign", "--config", "serve.toml", *flags).stdout
    assert scanned(printed, tmp_path) == link_in(printed) == f"{start}/#signin={code_in(printed)}"
    assert '"sign" (counts)' in printed and "hc_" not in printed


def test_lan_makes_the_first_key_and_a_code_that_signs_a_phone_in_once(make_server, tmp_path):
    server = make_server("--lan")
    printed = server.log
    assert scanned(printed, tmp_path) == f"{server.url}/#signin={code_in(printed)}"
    (key,) = re.findall(KEY, printed)
    assert [name_of(server), name_of(server.with_key(key))] == [None, "admin"]
    phone = signed_in(server, code_in(printed))
    assert phone.request("GET", "/v1/session").body["role"] == "admin"
    assert post_session(server, code_in(printed)).status == 401

    server.restart()
    assert re.findall(KEY, server.log) == [key]
    assert [name_of(phone), name_of(signed_in(server, code_in(server.log)))] == ["admin", "admin"]


def test_lan_makes_no_admin_where_there_have_been_keys(make_server, keys):
    server = make_server("--lan", start=False)
    server.add_key("one site", "admin", "default")
    server.add_key("sign", "counts")
    server.add_key("gone", "admin")
    keys(server, "revoke", "gone")
    printed = server.start().log
    assert "keys invite" in printed and "hc_" not in printed and "#signin" not in printed


def test_lan_makes_no_key_if_it_cannot_listen(make_server, server, keys):
    second = make_server("--lan", start=False)
    second.port = server.port
    assert second.launch().wait() == 2 and "cannot listen" in second.log
    assert "no keys" in keys(second, "list")


@pytest.mark.sqlite_file
def test_lan_prints_no_secret_into_the_journal_of_systemd(make_server):
    server = make_server("--lan", start=False)
    server.add_key("admin", "admin")
    server.log_path.touch()
    journal = server.log_path.stat()
    server.env["JOURNAL_STREAM"] = f"{journal.st_dev}:{journal.st_ino}"
    assert server.start().terminate() == 0
    assert "#signin" not in server.log and "█" not in server.log
    assert server.sql("SELECT count(*) FROM tickets") == [(0,)]


def test_on_a_terminal_the_code_is_dark_on_light_and_the_log_has_no_secret(binary, tmp_path):
    screen, terminal = os.openpty()
    os.set_blocking(screen, False)
    shown = bytearray()

    def has_the_link():
        try:
            shown.extend(os.read(screen, 1 << 16))
        except BlockingIOError:
            pass
        return re.search(rb"#signin=\w+\r\n", shown) is not None

    command = [binary, "serve", "--lan", "--listen", f"127.0.0.1:{free_port()}"]
    with subprocess.Popen(
        command, cwd=tmp_path, env=environment(), stdout=terminal, stderr=subprocess.PIPE, text=True
    ) as process:
        try:
            eventually(has_the_link)
        finally:
            process.terminate()
            log = process.stderr.read()
            os.close(screen)
            os.close(terminal)
    printed = shown.decode().replace("\r", "")
    picture = "\n".join(re.findall("^\x1b\\[38;5;16;48;5;231m(.*)\x1b\\[0m$", printed, re.MULTILINE))
    assert scanned(picture, tmp_path) == link_in(printed)
    assert "listening" in log and "hc_" not in log and code_in(printed) not in log
