"""A damaged database is refused and left as it was, or answers rightly or with an error. It is never wrong.

HEADCOUNT_SEEDS sets how many single bits are flipped, and HEADCOUNT_FIRST_SEED where they start.
"""

import collections
import contextlib
import os
import random
import shutil
import sqlite3

import pytest

from harness import Server, eventually
from samples import CAMPUS, ago, at, enter, event, mid_period, swipe, visit

PAGE = 4096
LOG_HEADER, FRAME = 32, 24 + PAGE
MARCH = {"from_": "2024-03-11", "to": "2024-03-16"}
QUESTIONS = [
    ("", {}),
    ("roster", {}),
    ("occupancy", {}),
    ("people", {}),
    ("occupancy", {"at": at("08:30", 13)}),
    ("events", {"limit": 10_000}),
    ("periods", MARCH),
    ("stats", MARCH | {"by": "all"}),
    ("stats", MARCH | {"by": "hour", "zone_id": "lab"}),
]
REFUSED, RIGHT, SOME_ERRORS = "refused", "right", "right or an error"


def answers_of(server):
    """One for each of the QUESTIONS, or None for an error of the server's."""

    def answer(route, query):
        reply = server.site("school").request("GET", route, **query)
        if reply.status == 500:
            return None
        assert reply.status != 503 and not reply.body.get("pending"), reply.body
        if route == "periods":
            assert {period["state"] for period in reply.body["periods"]} <= {"archived"}
        return {key: value for key, value in reply.body.items() if key not in ("timestamp", "version")}

    return [eventually(lambda: answer(route, query)) for route, query in QUESTIONS]


def files_of(server):
    """SQLite makes the -shm anew at every start, and clears away an empty log."""
    files = {file.name: file.read_bytes() for file in server.folder.glob("*.db*") if file.suffix != ".db-shm"}
    return {name: content for name, content in files.items() if content or name.endswith(".db")}


Original = collections.namedtuple("Original", "files answers")


@pytest.fixture(scope="module")
def originals(binary, tmp_path_factory):
    """One database as a stop left it, and as a crash did after more events."""
    server = Server(binary, tmp_path_factory.mktemp("original"))
    try:
        site = server.start().new_site(mid_period(zones=CAMPUS, max_stay="12h"), "school")
        site.post("roster", [{"person_id": "ann", "cards": ["card-of-ann"]}])
        for day in range(11, 15):
            site.send([each for n in range(40) for each in visit(f"p{n}", "lab", "08:00", f"09:{n:02}", day)])
        site.send([enter(f"p{n}", "office", ago(minutes=n)) for n in range(30)])
        site.send([swipe("card-of-ann", "gym"), event("gym", count=7)])
        answers = answers_of(server)
        assert server.terminate() == 0
        stopped = Original(files_of(server), answers)
        server.start()
        for n in range(10):
            site.send(enter(f"late{n}", "lab"))
        answers = answers_of(server)
    finally:
        server.kill()
    assert None not in stopped.answers + answers
    return {"stopped": stopped, "crashed": Original(files_of(server), answers)}


class Trials:
    """Starts a server on one damaged copy after another."""

    def __init__(self, server, original):
        self.server = server
        self._original = original

    def bytes_of(self, suffix=""):
        return self._original.files[f"headcount.db{suffix}"]

    def put(self, content, suffix=""):
        """The original files, but for this one. With None, it is missing."""
        shutil.rmtree(self.server.folder)
        self.server.folder.mkdir()
        for name, each in (self._original.files | {f"headcount.db{suffix}": content}).items():
            if each is not None:
                (self.server.folder / name).write_bytes(each)
        return self

    def outcome(self):
        server, before = self.server, files_of(self.server)
        try:
            answers = answers_of(server.start())
        except RuntimeError:
            assert server.wait() == 2 and str(server.db) in server.log.splitlines()[-1]
            assert files_of(server) == before
            return REFUSED
        finally:
            server.kill()
        for question, answer, right in zip(QUESTIONS, answers, self._original.answers):
            assert answer in (right, None), question
        return SOME_ERRORS if None in answers else RIGHT


@pytest.fixture
def stopped(serve, originals):
    return Trials(serve(start=False), originals["stopped"])


@pytest.fixture
def crashed(serve, originals):
    return Trials(serve(start=False), originals["crashed"])


@pytest.fixture(params=["stopped", "crashed"])
def either(request):
    return request.getfixturevalue(request.param)


def overwritten(content, place, new):
    return content[:place] + new + content[place + len(new):]


def flipped(content, place, bit=0):
    return overwritten(content, place, bytes([content[place] ^ 1 << bit]))


def test_the_files_as_they_were_left_give_the_same_answers(either):
    assert either.put(either.bytes_of()).outcome() == RIGHT


def test_a_file_that_is_cut_short_is_refused(either):
    whole = either.bytes_of()
    middle = len(whole) // 2 // PAGE * PAGE
    for length in (1, 16, 99, 100, PAGE - 1, PAGE, PAGE + 1, 2 * PAGE, middle, middle + 100):
        assert either.put(whole[:length]).outcome() == REFUSED, length


def test_a_file_that_lacks_only_its_end_is_refused(stopped):
    for lacking in (1, 100, PAGE - 1, PAGE, PAGE + 1):
        assert stopped.put(stopped.bytes_of()[:-lacking]).outcome() == REFUSED, lacking


def test_an_empty_file_with_a_log_beside_it_is_not_taken_for_a_new_one(crashed, headcount, tmp_path):
    before = files_of(crashed.put(b"").server)
    for command in (["keys", "list"], ["backup", tmp_path / "copy.db"]):
        assert "it is empty, but" in headcount(*command, "--db", crashed.server.db).stderr
    assert files_of(crashed.server) == before
    assert crashed.outcome() == REFUSED


def test_no_damage_to_the_header_makes_an_answer_wrong(stopped):
    outcomes = [stopped.put(flipped(stopped.bytes_of(), place)).outcome() for place in range(0, 72, 2)]
    assert set(outcomes[:9]) == {REFUSED} and set(outcomes) == {REFUSED, RIGHT}


def test_no_lost_page_makes_an_answer_wrong(stopped):
    whole = stopped.bytes_of()
    outcomes = collections.Counter()
    for place in range(0, len(whole), PAGE):
        print(f"page {place // PAGE + 1}")
        filler = random.Random(place).choice([bytes(PAGE), random.Random(place).randbytes(PAGE)])
        outcomes[stopped.put(overwritten(whole, place, filler)).outcome()] += 1
    assert outcomes[REFUSED] > outcomes.total() / 2


@pytest.mark.parametrize("text, becomes", [
    (b"kept_from INTEGER NOT NULL DEFAULT -2", b"kept_from INTEGER NOT NULL DEFAULT +2"),
    (b"blocks (site, minute, position,", b"blocks (site, minute, positiom,"),
    (b'"12h"', b'"12m"'),
    (b'"card-of-ann"', b'"card-of-bob"'),
], ids=["schema", "unreadable schema", "settings", "roster"])
def test_damage_that_leaves_the_text_well_formed_is_refused(stopped, text, becomes):
    whole = stopped.bytes_of()
    assert stopped.put(overwritten(whole, whole.index(text), becomes)).outcome() == REFUSED


@pytest.mark.parametrize("change", ["position = position - 3", "events = 0"])
def test_a_site_that_would_hide_its_events_is_refused(stopped, change):
    stopped.put(stopped.bytes_of()).server.sql(f"UPDATE sites SET {change} WHERE site_id = 'school'")
    assert stopped.outcome() == REFUSED


@pytest.mark.parametrize("table, column, outcome", [
    ("blocks", "bytes", SOME_ERRORS),
    ("checkpoints", "bytes", RIGHT),
    ("closings", "people", RIGHT),
    ("closings", "sensors", RIGHT),
    ("rollups", "figures", RIGHT),
    ("rollups", "details", RIGHT),
    ("archives", "figures", RIGHT),
])
def test_a_damaged_cache_is_rebuilt_and_a_damaged_block_is_an_error(stopped, table, column, outcome):
    server = stopped.put(stopped.bytes_of()).server
    rows = server.sql(f"SELECT rowid, {column} FROM {table} WHERE length({column}) > 8")
    assert rows
    damaged = [(flipped(content, len(content) // 2), row) for row, content in rows]
    with contextlib.closing(sqlite3.connect(server.db)) as database, database:
        database.executemany(f"UPDATE {table} SET {column} = ? WHERE rowid = ?", damaged)
    assert stopped.outcome() == outcome


def test_a_damaged_block_that_the_start_needs_is_refused(crashed):
    server = crashed.put(crashed.bytes_of()).server
    with contextlib.closing(sqlite3.connect(server.db, isolation_level=None)) as database:
        database.execute("UPDATE blocks SET bytes = CAST(replace(bytes, 'late', 'gate') AS BLOB)")
        database.execute("DELETE FROM checkpoints")
        # Before the close moves it into the file, which the refused start must not do either.
        log = files_of(server)["headcount.db-wal"]
    assert crashed.put(log, "-wal").outcome() == REFUSED
    assert "checksum" in server.log


def test_a_log_that_has_lost_acknowledged_events_is_refused(crashed):
    log = crashed.bytes_of("-wal")
    last_event = log.index(b"late9")
    frame = last_event - (last_event - LOG_HEADER) % FRAME
    cut = [log[:length] for length in (0, 10, LOG_HEADER, LOG_HEADER + FRAME, frame, frame + 100)]
    damaged = [flipped(log, place) for place in (0, 16, 24, LOG_HEADER, log.index(b"late4"), last_event)]
    for number, content in enumerate([None, *cut, *damaged]):
        assert crashed.put(content, "-wal").outcome() == REFUSED, number
        assert "acknowledged" in crashed.server.log


def test_doctor_and_backup_find_that_too_and_the_owner_may_go_on_without_the_events(crashed, headcount):
    log = crashed.bytes_of("-wal")
    server = crashed.put(log[:log.index(b"late4")], "-wal").server
    before = files_of(server)
    assert "acknowledged" in headcount("doctor", "--db", server.db).stdout
    assert f"delete {server.db}-head" in headcount("backup", "copy.db", "--db", server.db).stderr
    assert files_of(server) == before
    os.remove(f"{server.db}-head")
    assert set(server.start().site("school").people(zone_id="lab")) == {f"late{n}" for n in range(4)}


def test_what_a_power_cut_or_another_program_may_do_to_the_log_loses_nothing(crashed):
    log, head = crashed.bytes_of("-wal"), crashed.bytes_of("-head")
    assert crashed.put(log + log[LOG_HEADER:LOG_HEADER + FRAME + 100], "-wal").outcome() == RIGHT
    for content in (None, b"", head[:20], flipped(head, 52)):
        assert crashed.put(content, "-head").outcome() == RIGHT
    crashed.put(log, "-wal").server.sql("PRAGMA wal_checkpoint(TRUNCATE)")
    assert crashed.outcome() == RIGHT


def test_a_large_file_has_its_settings_checked_too(stopped):
    server = stopped.put(stopped.bytes_of()).server
    with contextlib.closing(sqlite3.connect(server.db)) as database:
        database.execute("CREATE TABLE ballast AS SELECT zeroblob(40000000)")
    whole = server.db.read_bytes()
    assert stopped.outcome() == RIGHT
    assert stopped.put(whole.replace(b'"12h"', b'"12m"', 1)).outcome() == REFUSED


def test_no_flipped_bit_makes_an_answer_wrong(stopped):
    whole = stopped.bytes_of()
    in_use = [place for place, byte in enumerate(whole) if byte]
    first, outcomes = int(os.environ.get("HEADCOUNT_FIRST_SEED", 1)), collections.Counter()
    for seed in range(first, first + int(os.environ.get("HEADCOUNT_SEEDS", 20))):
        chance = random.Random(seed)
        place = chance.choice(in_use)
        print(f"seed {seed}: byte {place % PAGE} of page {place // PAGE + 1}")
        outcomes[stopped.put(flipped(whole, place, chance.randrange(8))).outcome()] += 1
    print(dict(outcomes))
