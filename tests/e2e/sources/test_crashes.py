"""Each kind of source through crashes of the server and a cut connection, at full size."""

import concurrent.futures

import pytest

from harness import eventually
from school_day import ZONES, SchoolDay
from watching import await_source


@pytest.fixture(scope="module")
def day():
    return SchoolDay(100_000)


def test_three_crashes_and_a_cut_in_100000_events_change_no_figure(day, queue, fed_by):
    site = fed_by(queue.url(), zones=ZONES)
    server = site.server

    def crash():
        server.restart(crash=True)

    def cut():
        queue.cut()
        await_source(server, state="retrying")
        queue.mend()

    *waves, last = day.waves(5)
    with concurrent.futures.ThreadPoolExecutor(1) as pool:
        for number, (wave, fault) in enumerate(zip(waves, [crash, crash, cut, crash])):
            publishing = pool.submit(queue.publish, *wave)
            # Some way into this wave, of about 20,000.
            eventually(lambda: site.get("status")["events"] > 20_000 * number + 5000, timeout=120)
            fault()
            publishing.result()
    queue.publish(*last)
    day.assert_counted_in(site)
