"""What `headcount serve` starts on, and what it refuses."""

import contextlib
import re
import socket
import sqlite3
import stat
import subprocess

import pytest

from harness import PATIENCE_SECONDS, environment
from samples import enter

pytestmark = pytest.mark.sqlite_file


def assert_refused_untouched(server, cause):
    before = server.db.read_bytes()
    assert server.launch().wait() == 2
    message = server.log.splitlines()[-1]
    assert str(server.db) in message and cause in message
    assert server.db.read_bytes() == before


def test_the_default_address_is_on_loopback(headcount):
    assert re.search(r"--listen\b.*127\.0\.0\.1:8080", headcount("serve", "--help").stdout)


def test_a_port_alone_is_on_loopback_and_the_database_is_made_for_its_owner_only(binary, tmp_path):
    command = [binary, "serve", "--listen", "0"]
    with subprocess.Popen(command, cwd=tmp_path, env=environment(), stderr=subprocess.PIPE) as process:
        try:
            assert b"listening on http://127.0.0.1:" in process.stderr.readline()
            assert {stat.S_IMODE(file.stat().st_mode) for file in tmp_path.glob("headcount.db*")} == {0o600}
        finally:
            process.terminate()
        assert process.wait(PATIENCE_SECONDS) == 0


def test_a_port_that_is_taken_is_refused_by_name(make_server):
    server = make_server(start=False)
    with socket.create_server(("127.0.0.1", server.port)):
        assert server.launch().wait() == 2
    assert f"cannot listen on 127.0.0.1:{server.port}" in server.log


def test_a_database_in_a_missing_folder_is_refused_by_name(make_server, tmp_path):
    server = make_server(db=tmp_path / "missing" / "x.db", start=False)
    assert server.launch().wait() == 2
    assert str(server.db) in server.log


def test_a_newer_database_is_refused(server):
    server.terminate()
    server.sql("PRAGMA user_version = 999")
    assert_refused_untouched(server, "newer")


def test_another_programs_database_is_refused(make_server):
    server = make_server(start=False)
    server.sql("CREATE TABLE recipes (name TEXT)")
    assert_refused_untouched(server, "not a headcount database")


def test_a_file_that_is_no_database_is_refused(make_server):
    server = make_server(start=False)
    server.db.write_text("person_id,zone_id\n" * 100)
    assert_refused_untouched(server, "not a")


def test_a_truncated_database_is_refused(server, site):
    site.send([enter(f"p{n}", "gym") for n in range(5000)])
    server.terminate()
    whole = server.db.read_bytes()
    server.db.write_bytes(whole[:len(whole) // 2])
    assert_refused_untouched(server, "malformed")


def test_a_database_in_use_is_refused_and_its_server_carries_on(make_server, server, site):
    assert_refused_untouched(make_server(db=server.db, start=False), "in use")
    site.send(enter("ann", "gym"))
    assert server.restart(crash=True).site(site.id).counts() == {"gym": 1}


def test_a_database_that_another_program_is_writing_is_refused(server):
    server.terminate()
    with contextlib.closing(sqlite3.connect(server.db, isolation_level=None)) as other:
        other.execute("BEGIN IMMEDIATE")
        assert server.launch().wait() == 2
    assert f"{server.db}: database is locked" in server.log


def test_after_a_clean_stop_the_one_file_holds_everything(make_server, server, site, tmp_path):
    site.send(enter("ann", "gym"))
    server.terminate()
    copy = tmp_path / "copy.db"
    copy.write_bytes(server.db.read_bytes())
    assert make_server(db=copy).site(site.id).counts() == {"gym": 1}
