"""`headcount status` and `headcount watch`."""

import contextlib
import json
import os
import pty
import signal
import subprocess
import termios
import threading

from harness import PATIENCE_SECONDS, environment, eventually
from printed import cells, place_of
from samples import ago, assert_holds, enter, event, leave


@contextlib.contextmanager
def watching(site, *flags, stdout=subprocess.PIPE):
    command = [site.server.binary, "watch", "--url", site.server.url, "--site", site.id, *flags]
    with subprocess.Popen(command, env=environment(), stdout=stdout, encoding="utf-8") as process:
        # So that a read of a line that never comes fails, and does not hang.
        deadline = threading.Timer(PATIENCE_SECONDS, process.kill)
        deadline.start()
        try:
            yield process
        finally:
            deadline.cancel()
            process.kill()


def test_status_gives_the_three_numbers_and_the_tree_of_zones(ask, site):
    site.change({"zones": {"lab": {"name": "化学实验室", "capacity": 2}, "gym": {"capacity": 9}}})
    site.send([enter("ann", "lab"), enter("bob", "lab"), enter("cat", "office"), leave("cat", "office")])
    site.send(event("gym", **{"in": 10}))
    site.stats()
    text = ask("status").stdout
    assert cells(text)[1:] == [
        ["Inside now", "12"],
        ["Footfall today", "13"],
        ["Different people today", "3"],
        ["Zone", "Name", "Inside", "Capacity"],
        ["building", "2"],
        ["floor", "2"],
        ["lab", "化学实验室", "2", "2", "full"],
        ["office", "0"],
        ["gym", "10", "9", "over capacity"],
    ]
    _, floor, lab, _, gym = text.splitlines()[-5:]
    assert (place_of("floor", floor), place_of("lab", lab), place_of("gym", gym)) == (2, 4, 0)
    assert place_of("full", lab) == place_of("over", gym)


def test_those_who_stayed_on_from_yesterday_are_among_todays_people(ask, site):
    site.send([enter("ann", "lab", ago(hours=13)), enter("bob", "lab")])
    assert site.unique()["unique"] == 2
    site.stats()
    assert ["Different people today", "2"] in cells(ask("status").stdout)


def test_status_of_a_zone_as_json(ask_json, site):
    site.send([enter("ann", "lab"), enter("bob", "gym")])
    site.stats()
    document = ask_json("status", "--zone", "floor")
    assert_holds(document, count=1, warnings=[], pending=False)
    assert_holds(document["today"], zone_id="floor", footfall=1, unique=1)
    assert document["zones"] == site.get("occupancy", zone_id="floor")["zones"]


def test_an_empty_site_says_how_to_begin(ask, server):
    assert "headcount send in" in ask("status", on=server.site()).stdout


def test_a_silent_device_needs_attention(ask, site):
    site.change({"devices": {"door": {"zone_id": "gym", "silent_after": "1s"}}})
    eventually(lambda: site.get("occupancy")["silent"])
    text = ask("status", status=1).stdout
    assert ["gym", "0", "device silent"] in cells(text) and "may be stuck" in text


def test_watch_prints_a_line_for_each_change_with_the_zones_that_changed(site):
    site.send(enter("ann", "gym"))
    with watching(site, "--changes", "3") as watch:
        assert cells(watch.stdout.readline())[0][1:] == ["1 inside", "gym 1"]
        site.send(event("hall", count=4))
        assert cells(watch.stdout.readline())[0][1:] == ["5 inside", "hall 4"]
        site.send(enter("ann", "building"))
        assert cells(watch.stdout.readline())[0][1:] == ["5 inside", "building 1, gym 0"]
        assert watch.wait() == 0


def test_watch_of_a_zone_as_json_outlasts_a_restart_of_the_server(server, site):
    with watching(site, "--zone", "floor", "--format", "json") as watch:
        assert json.loads(watch.stdout.readline())["count"] == 0
        server.restart(crash=True)
        site.send(enter("bob", "gym"))
        site.send(enter("ann", "lab"))
        assert json.loads(watch.stdout.readline())["count"] == 1
        watch.send_signal(signal.SIGINT)
        assert watch.wait() == -signal.SIGINT


def test_on_a_terminal_watch_draws_as_many_zones_as_fit(site):
    ours, theirs = pty.openpty()
    termios.tcsetwinsize(theirs, (8, 80))
    with watching(site, "--changes", "1", stdout=theirs) as watch:
        assert watch.wait() == 0
    os.close(theirs)
    screen = b""
    with open(ours, "rb", buffering=0) as terminal, contextlib.suppress(OSError):
        while chunk := terminal.read(4096):
            screen += chunk
    lines = screen.decode().splitlines()
    assert lines[0].startswith("\x1b[H\x1b[2J") and len(lines) < 8
    assert lines[-1].startswith("and 2 more")
