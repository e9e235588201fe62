"""A whole simulated term."""

from harness import eventually
from school_term import Term


def term_at(site, **size):
    def call(method, route, body):
        reply = site.server.request(method, site.path + route, body)
        assert reply.status < 300 and not reply.body.get("rejected"), reply.body

    term = Term(call, **size)
    term.run()
    return term


def test_every_pupil_of_1200_gets_their_true_rate(server):
    site = server.new_site()
    term = term_at(site)
    totals = site.get("attendance/totals", **term.window)
    assert len(term.truth) > 1200 and term.misjudged(totals) == []
    assert 0.95 < totals["rate"] < 0.97 and totals["lessons_not_taken"] > 240


def test_the_rates_are_the_same_once_retention_has_deleted_the_swipes(server):
    site = server.new_site()
    term = term_at(site, forms=4)
    site.change({"retention": "1d"}, confirm="true")
    eventually(lambda: site.listing("events", from_=term.days[-1]) == [])
    assert term.misjudged(site.get("attendance/totals", **term.window)) == []


def test_a_school_with_no_readers_gets_its_true_rates(server):
    site = server.new_site()
    term = term_at(site, forms=2, readers=False)
    assert term.misjudged(site.get("attendance/totals", **term.window)) == []
