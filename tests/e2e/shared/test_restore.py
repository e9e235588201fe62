"""A journal that goes back to a backup, while Redis and the nodes remember what came after it."""

import concurrent.futures
import shutil

import pytest

import engines
from harness import eventually
from probes import assert_current, await_alert
from samples import enter, mid_period

GHOSTS = [enter(f"ghost-{n}", "lab", event_id=f"g{n}") for n in range(3)]


@pytest.fixture
def postgres():
    """Of its own, as all of it goes back."""
    with engines.Postgres(fsync="off") as server:
        yield server


def send_each(site, events):
    """A record for each, retried while PostgreSQL is away."""
    return [eventually(lambda: site.send(event)) for event in events]


def test_what_the_journal_lost_is_told_of_and_counts_no_more_until_it_is_sent_again(postgres, sites):
    sites[0].send(enter("ann", "gym"))
    postgres.back_up()
    send_each(sites[0], GHOSTS)
    postgres.restore()
    await_alert(sites[1], "journal_rolled_back")
    # A node that has yet to reach the database again answers from Redis alone.
    eventually(lambda: any("live state is repaired" in site.server.log for site in sites))
    assert_current(sites, {"ann": "gym"})
    assert [reply["accepted"] for reply in send_each(sites[0], GHOSTS)] == [1] * 3
    assert sites[1].counts()["lab"] == 3


def test_new_events_that_reach_the_old_version_at_once_do_not_hide_the_loss(postgres, sites):
    postgres.back_up()
    send_each(sites[0], GHOSTS)
    people = {f"p{n}": "gym" for n in range(20)}
    events = [enter(*place, event_id="e1") for place in people.items()]
    postgres.stop()
    with concurrent.futures.ThreadPoolExecutor() as pool:
        sending = pool.map(send_each, sites, (events[:10], events[10:]))
        postgres.restore()
        list(sending)
    assert_current(sites, people)
    assert sites[0].unique()["unique"] == sites[1].figures()["unique"] == 20


def test_a_single_node_without_redis_goes_back_with_its_journal(postgres, serve):
    site = serve(db=postgres.new_database()).new_site(mid_period())
    postgres.back_up()
    send_each(site, GHOSTS)
    postgres.restore()
    send_each(site, [enter("ann", "gym", event_id="e1")])
    assert_current([site], {"ann": "gym"})


def test_a_restored_file_is_not_answered_from_what_redis_kept(redis, serve, tmp_path):
    site = serve(redis=redis.url).new_site(mid_period())
    site.send(enter("ann", "gym"))
    site.server.terminate()
    backup = shutil.copy(site.server.db, tmp_path)
    site.server.start()
    site.send(GHOSTS)
    site.server.terminate()
    shutil.copy(backup, site.server.db)
    site.server.start()
    assert_current([site], {"ann": "gym"})
    assert site.unique()["unique"] == 1
