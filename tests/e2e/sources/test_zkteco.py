"""The routes that ZKTeco's readers call."""

import datetime

import pytest

from clocks import Clock
from harness import eventually
from payloads import punches
from samples import ago, assert_holds, column, enter, mid_period
from watching import await_device, await_rejected

UPLOAD = "/iclock/cdata?SN={}&table=ATTLOG&Stamp=9999"


def local(minutes):
    return ago(minutes=minutes).strftime("%Y-%m-%d %H:%M:%S")


def statuses(server, serial):
    return {
        server.request("GET", f"/iclock/cdata?SN={serial}&options=all").status,
        server.request("GET", f"/iclock/getrequest?SN={serial}").status,
        server.request("POST", UPLOAD.format(serial), punches(("7", local(1), 0))).status,
    }


@pytest.fixture
def school(make_server):
    server = make_server("--zkteco", "Z1@127.0.0.1/school", "--zkteco", "Z2@127.0.0.2/school")
    return server.new_site(mid_period(devices={"Z1": {"zone_id": "office"}}), "school")


def test_the_routes_are_off_by_default(server):
    assert statuses(server, "Z1") == {404}


@pytest.mark.parametrize("serial", ["Z2", "Z3", ""])
def test_only_a_listed_serial_from_its_own_address_is_served(school, serial):
    assert statuses(school.server, serial) == {403}
    assert school.get("status")["events"] == 0


def test_a_reader_shakes_hands_and_polls_and_that_is_contact(school):
    handshake = school.server.request("GET", "/iclock/cdata?SN=Z1&options=all&pushver=2.4.1")
    assert handshake.status == 200 and handshake.body.startswith("GET OPTION FROM: Z1")
    assert school.server.request("GET", "/iclock/getrequest?SN=Z1").body == "OK"
    eventually(lambda: await_device(school, "Z1")["last_contact"] is not None)


def test_punches_are_passes_of_the_readers_site_and_count_once(school):
    payload = punches(("7", local(3), 0), ("8", local(2), 4), ("7", local(1), 1))
    for _ in range(2):
        assert school.server.request("POST", UPLOAD.format("Z1"), payload).body == "OK: 3"
    assert school.people() == {"8": "office"}
    await_device(school, "Z1", accepted=3, duplicates=3)
    assert school.server.site().counts() == {}


def test_a_bad_punch_is_listed_and_acknowledged_so_that_the_reader_moves_on(school):
    reply = school.server.request("POST", UPLOAD.format("Z1"), punches(("7", local(1), 77)))
    assert (reply.status, reply.body) == (200, "OK: 1")
    assert column(await_rejected(school, 1), "code") == ["bad_direction"]


def upload(site, *rows):
    reply = site.server.request("POST", UPLOAD.format("Z1"), punches(*rows))
    assert reply.body == f"OK: {len(rows)}"


def passes(site):
    return column(site.listing("events", from_=ago(days=9).isoformat()), "person_id", "direction")


@pytest.mark.stores("embedded", "shared")
def test_punches_with_status_255_alternate_and_keep_their_directions_when_sent_again(school):
    rows = [("7", local(50), 255), ("8", local(40), 255), ("7", local(30), 255), ("7", local(20), 255)]
    for row in rows[:3]:
        upload(school, row)
    assert school.people() == {"8": "office"}
    school.server.restart()
    upload(school, *rows)
    upload(school, *rows[::-1])
    assert passes(school) == [("7", "in"), ("8", "in"), ("7", "out"), ("7", "in")]
    assert school.listing("rejected") == []


def test_a_backlog_alternates_through_a_night_shift_and_past_a_forgotten_punch(school):
    times = ["12 22:00:00", "13 06:00:00", "13 17:00:00", "14 08:00:00", "14 17:00:00"]
    upload(school, *(("7", f"2024-03-{time}", 255) for time in times))
    events = school.listing("events", from_="2024-03-12", to="2024-03-16")
    assert column(events, "direction") == ["in", "out", "in", "in", "out"]


def test_a_second_punch_within_a_minute_does_not_sign_its_person_out(school):
    first = local(10)
    again = f"{datetime.datetime.fromisoformat(first) + datetime.timedelta(seconds=4)}"
    for time in (first, again):
        upload(school, ("7", time, 255))
    assert school.people() == {"7": "office"}
    await_device(school, "Z1", accepted=1)


def test_a_punch_with_no_status_follows_what_other_doors_have_seen(school):
    school.send(enter("7", "office", ago(minutes=30)))
    upload(school, ("7", local(5), 255))
    assert school.people() == {}


@pytest.mark.stores("embedded", "shared")
@pytest.mark.parametrize("order", [(2, 1, 0), (1, 2, 0), (0, 2, 1)])
def test_a_late_punch_turns_the_later_ones_round(school, order):
    rows = [("7", local(minutes), 255) for minutes in (50, 40, 30)]
    for place in order:
        upload(school, rows[place])
    upload(school, *rows)
    assert passes(school) == [("7", "in"), ("7", "out"), ("7", "in")]
    assert school.people() == {"7": "office"}
    assert_holds(school.figures(), entries=2, exits=1, unmatched_exits=0)


def test_a_pass_that_is_added_or_voided_later_turns_the_punches_after_it_round(school):
    upload(school, ("7", local(30), 255), ("7", local(10), 255))
    school.send(enter("7", "office", ago(minutes=50), event_id="forgotten"))
    eventually(lambda: passes(school) == [("7", "in"), ("7", "out"), ("7", "in")])
    assert school.people() == {"7": "office"}
    school.post("voids", {"event_id": "forgotten"})
    eventually(lambda: school.people() == {})
    assert_holds(school.figures(), entries=1, exits=1, unmatched_exits=0)


@pytest.mark.stores("embedded", "shared")
def test_punches_are_turned_round_after_a_restart_and_after_a_crash_just_behind_the_change(school):
    upload(school, ("7", local(30), 255), ("7", local(10), 255))
    school.server.restart()
    school.send(enter("7", "office", ago(minutes=50), event_id="forgotten"))
    eventually(lambda: passes(school) == [("7", "in"), ("7", "out"), ("7", "in")])
    school.post("voids", {"event_id": "forgotten"})
    school.server.restart(crash=True)
    eventually(lambda: school.people() == {})
    assert_holds(school.figures(), entries=1, exits=1, unmatched_exits=0)


@pytest.mark.stores("shared")
def test_punches_are_turned_round_by_a_node_that_never_had_one(school, make_server):
    other = school.on(make_server(db=school.server.db))
    upload(school, ("7", local(30), 255), ("7", local(10), 255))
    school.server.terminate()
    other.send(enter("7", "office", ago(minutes=50)))
    eventually(lambda: passes(other) == [("7", "in"), ("7", "out"), ("7", "in")])


def test_a_punch_out_stays_one_when_retention_has_deleted_its_punch_in(school):
    # A period began 60 hours ago, in the middle of the shift of 7.
    upload(school, ("7", local(62 * 60), 255), ("8", local(56 * 60), 255), ("7", local(55 * 60), 255))
    school.change({"retention": "2d"}, confirm="true")
    eventually(lambda: passes(school) == [("8", "in"), ("7", "out")])
    school.send(enter("8", "office", ago(hours=58)))
    eventually(lambda: ("8", "out") in passes(school))
    assert passes(school) == [("8", "in"), ("8", "out"), ("7", "out")]


def test_a_late_punch_just_before_a_stored_one_is_its_repeat(school):
    stored = local(10)
    earlier = f"{datetime.datetime.fromisoformat(stored) - datetime.timedelta(seconds=4)}"
    for time in (stored, earlier):
        upload(school, ("7", time, 255))
    assert passes(school) == [("7", "in")]


def test_a_readers_direction_wins_over_alternating(school):
    school.change({"devices": {"Z1": {"direction": "in"}}})
    upload(school, ("7", local(30), 255), ("7", local(20), 255))
    assert passes(school) == [("7", "in"), ("7", "in")]


def test_punches_alternate_at_the_servers_time_and_old_ones_do_not_turn_the_new(school):
    school.change({"devices": {"Z1": {"clock": "server"}}})
    rows = [("7", f"2001-01-01 0{hour}:00:00", 255) for hour in range(4)]
    upload(school, rows[0])
    upload(school, *rows)
    assert [way for _, way in passes(school)] == ["in", "out", "in", "out"]


@pytest.mark.parametrize(
    "timezone, option",
    [("UTC", 0), ("Asia/Shanghai", 8), ("America/Lima", -5), ("Asia/Kolkata", 330), ("Pacific/Tarawa", 720)],
)
def test_the_handshake_gives_the_sites_time_zone(school, timezone, option):
    school.change({"timezone": timezone})
    assert f"TimeZone={option}" in school.server.request("GET", "/iclock/cdata?SN=Z1").body.splitlines()


def test_a_reader_is_called_to_a_new_handshake_when_summer_time_begins(serve, shifting_library, tmp_path):
    clock = Clock(shifting_library, tmp_path / "clock")
    clock.set_to(datetime.datetime.fromisoformat("2024-03-31T00:59:00+00:00"))
    server = serve("--zkteco", "Z1@127.0.0.1", "--timezone", "Europe/Berlin", env=clock.env)

    def reply(route):
        return server.request("GET", f"/iclock/{route}?SN=Z1").body

    assert "TimeZone=1\n" in reply("cdata") and reply("getrequest") == "OK"
    clock.set_to(datetime.datetime.fromisoformat("2024-03-31T01:00:10+00:00"))
    eventually(lambda: reply("getrequest").endswith(":CHECK\n"))
    assert server.request("POST", "/iclock/devicecmd?SN=Z1", "ID=1&Return=0&CMD=CHECK").body == "OK"
    assert "TimeZone=2\n" in reply("cdata") and reply("getrequest") == "OK"


def test_a_table_that_is_not_known_is_acknowledged_and_listed(school):
    assert school.server.request("POST", "/iclock/cdata?SN=Z1&table=rtlog", "pin=7\tevent=0\n").status == 200
    assert column(await_rejected(school, 1), "code") == ["unknown_payload"]


def test_a_readers_other_tables_are_acknowledged_and_ignored(school):
    reply = school.server.request("POST", "/iclock/cdata?SN=Z1&table=OPERLOG", f"OPLOG 4\t{local(1)}\t0\n")
    assert reply.status == 200 and reply.body.startswith("OK")
    assert school.listing("events") == school.listing("rejected") == []


@pytest.mark.parametrize("reader", ["Z1", "Z1@", "@127.0.0.1", "Z1@not an address"])
def test_a_reader_without_a_serial_and_an_address_stops_the_start(headcount, reader):
    result = headcount("serve", "--listen", "127.0.0.1:0", "--zkteco", reader)
    assert result.returncode == 2 and "zkteco" in result.stderr
