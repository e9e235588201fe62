"""`headcount backup` and `restore`, and the same steps with PostgreSQL's own tools."""

import contextlib
import pathlib
import re
import resource
import sqlite3
import subprocess

import pytest

from harness import environment
from remains import postgres_program
from samples import DAY, enter, mid_period, visit
from steady_load import Load


def files_in(*folders):
    return {file: file.read_bytes() for folder in folders for file in folder.glob("*.db*")}


def version_in(printed, site):
    (row,) = (line.split() for line in printed.splitlines() if line.startswith(site.id))
    return int(row[1]), int(row[2])


def assert_refused(done, cause):
    assert (done.returncode, done.stdout) == (2, "")
    assert cause in done.stderr


@pytest.fixture
def site(serve):
    """On SQLite, with Ann in the gym."""
    site = serve().new_site(mid_period())
    site.send(enter("ann", "gym"))
    return site


@pytest.fixture
def backup(headcount, site, tmp_path):
    assert headcount("backup", "copy.db", "--db", site.server.db).returncode == 0
    return tmp_path / "copy.db"


def test_each_backup_taken_under_load_restores_to_the_figures_of_its_moment(headcount, serve):
    site = serve().new_site(mid_period())
    taken = []
    with Load(site, site, site) as load:
        for number in range(3):
            before = load.version
            done = headcount("backup", f"{number}.db", "--db", site.server.db)
            assert (done.returncode, done.stderr) == (0, "")
            taken.append(version_in(done.stdout, site))
            assert taken[-1][0] >= before
            load.flow()
    load.assert_shown_by(site)
    for number, (version, events) in enumerate(taken):
        other = serve(start=False)
        done = headcount("restore", f"{number}.db", "--db", other.db)
        assert done.returncode == 0 and version_in(done.stdout, site) == (version, events)
        assert load.assert_shown_by(site.on(other.start()), version) == events


def test_a_dump_of_postgresql_taken_under_load_restores_to_the_figures_of_its_moment(
    start_nodes, postgres, redis, serve, tmp_path
):
    servers = start_nodes(2)
    site = servers[0].new_site(mid_period())
    with Load(site, site.on(servers[1])) as load:
        before = load.version
        dump = [postgres_program("pg_dump"), "--format=custom", "--file", tmp_path / "dump", servers[0].db]
        subprocess.run(dump, check=True)
        load.flow()
    assert [server.terminate() for server in servers] == [0, 0]
    db = postgres.new_database()
    restore = [postgres_program("pg_restore"), "--exit-on-error", "--dbname", db, tmp_path / "dump"]
    subprocess.run(restore, check=True)
    ((version,),) = postgres.sql("SELECT position FROM headcount.sites WHERE site_id = :'id'", db, id=site.id)
    assert before <= int(version) < load.version
    restored = [site.on(serve(db=db, redis=redis.url)) for _ in range(2)]
    for each in restored:
        load.assert_shown_by(each, int(version))
    restored[0].send(enter("ann", "lab"))
    assert restored[1].people()["ann"] == "lab"


def test_a_backup_is_one_private_file_with_the_keys_the_roster_and_the_history(headcount, site, tmp_path):
    server = site.server
    site.post("roster", [{"person_id": "ann", "name": "Ann Lee"}])
    site.send(visit("bob", "lab", "08:00", "09:00"))
    periods = site.archived(**DAY)
    server.headers = server.with_key(server.add_key("office", "admin")).headers
    (tmp_path / "nightly").mkdir()
    assert headcount("backup", "nightly", env={"HEADCOUNT_DB": str(server.db)}).returncode == 0
    (copy,) = (tmp_path / "nightly").iterdir()
    assert re.fullmatch(r"headcount-\d{8}T\d{6}Z\.db", copy.name) and copy.stat().st_mode & 0o077 == 0
    assert site.request("DELETE").status == 204
    server.terminate()
    before = files_in(copy.parent)
    assert headcount("restore", copy, "--db", server.db).returncode == 0
    assert files_in(copy.parent) == before and server.db.stat().st_mode & 0o077 == 0
    server.start()
    assert (site.get("roster/ann")["name"], site.archived(**DAY)) == ("Ann Lee", periods)
    assert site.on(server.with_key(None)).request("GET").status == 401


@pytest.mark.parametrize("crash", [False, True], ids=["after a stop", "after a crash"])
def test_the_database_that_a_restore_replaces_is_kept_whole(headcount, serve, site, backup, crash):
    server = site.server
    site.send(enter("bob", "gym"))
    server.kill() if crash else server.terminate()
    assert pathlib.Path(f"{server.db}-wal").exists() == crash
    done = headcount("restore", backup, "--db", server.db)
    kept = re.search(r"What was there is now (.*)\.\n", done.stdout)[1]
    assert set(site.on(server.start()).people()) == {"ann"}
    assert set(site.on(serve(db=kept)).people()) == {"ann", "bob"}


def test_a_restore_mends_a_database_that_no_longer_opens(headcount, site, backup):
    site.server.terminate()
    site.server.db.write_bytes(b"rubbish" * 1000)
    assert headcount("restore", backup, "--db", site.server.db).returncode == 0
    assert set(site.on(site.server.start()).people()) == {"ann"}


def test_a_database_in_use_is_not_replaced(headcount, site, backup):
    site.send(enter("bob", "gym"))
    names = set(site.server.folder.iterdir())
    assert_refused(headcount("restore", backup, "--db", site.server.db), "in use")
    assert set(site.server.folder.iterdir()) == names
    site.server.restart()
    assert set(site.people()) == {"ann", "bob"}


def test_a_refused_backup_leaves_every_file_as_it_was(headcount, site, backup, postgres, tmp_path):
    db = site.server.db
    site.server.terminate()
    (tmp_path / "notes.db").write_text("not a database at all")
    before = files_in(tmp_path, db.parent)
    for copy, source, cause in [
        (backup, db, "exists already"),
        (db, db, "exists already"),
        ("nowhere/new.db", db, "cannot write"),
        ("new.db", "missing.db", "no such file"),
        ("new.db", "notes.db", "notes.db"),
        ("new.db", postgres.new_database().replace("@", ":hunter2@"), "pg_dump"),
    ]:
        done = headcount("backup", copy, "--db", source)
        assert_refused(done, cause)
        assert "hunter2" not in done.stderr and files_in(tmp_path, db.parent) == before


def test_a_refused_restore_leaves_every_file_as_it_was(headcount, site, backup, postgres, tmp_path):
    db, whole = site.server.db, backup.read_bytes()
    site.server.terminate()
    for name, content in {
        "short.db": whole[: len(whole) // 2], "empty.db": b"", "newer.db": whole,
        "flipped.db": whole.replace(b"ann", b"anm"),
    }.items():
        (tmp_path / name).write_bytes(content)
    for name, statement in [("foreign.db", "CREATE TABLE t (x)"), ("newer.db", "PRAGMA user_version = 99")]:
        with contextlib.closing(sqlite3.connect(tmp_path / name)) as database:
            database.execute(statement)
    before = files_in(tmp_path, db.parent)
    for copy, target, cause in [
        ("missing.db", db, "no such file"),
        ("empty.db", db, "empty"),
        ("short.db", db, "short.db"),
        ("flipped.db", db, "damaged"),
        ("foreign.db", db, "not a headcount database"),
        ("newer.db", db, "newer headcount"),
        (db, db, "same file"),
        (backup, postgres.new_database(), "pg_restore"),
    ]:
        assert_refused(headcount("restore", copy, "--db", target), cause)
        assert files_in(tmp_path, db.parent) == before


@pytest.mark.parametrize("command, file", [("backup", "new.db"), ("restore", "copy.db")])
def test_without_room_for_the_copy_nothing_changes(binary, site, backup, tmp_path, command, file):
    site.server.terminate()
    before, room = files_in(tmp_path, site.server.folder), backup.stat().st_size // 2
    done = subprocess.run(
        [binary, command, tmp_path / file, "--db", site.server.db],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (room, room)),
        env=environment(), capture_output=True, text=True,
    )
    assert_refused(done, "cannot copy")
    assert files_in(tmp_path, site.server.folder) == before
