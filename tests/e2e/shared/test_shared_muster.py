"""Musters across nodes, without Redis, and through a migration."""

from samples import column, enter, mid_period


def tick(site, muster, person_id):
    assert site.request("PUT", f"musters/{muster['id']}/people/{person_id}", {"safe": True}).status == 200


def test_wardens_on_two_nodes_share_one_list(sites):
    one, other = sites
    one.send([enter(name, "lab") for name in ("ann", "bob", "cat")])
    muster = other.post("musters")
    assert one.post("musters") == muster
    tick(one, muster, "ann")
    tick(other, muster, "cat")
    for site in sites:
        assert column(site.get(f"musters/{muster['id']}")["people"], "safe") == [True, False, True]


def test_a_muster_has_everyone_while_redis_is_down(postgres, redis, serve):
    site = serve(db=postgres.new_database(), redis=redis.url).new_site(mid_period())
    site.send(enter("ann", "lab"))
    redis.kill()
    site.send(enter("bob", "lab"))
    assert column(site.post("musters")["people"], "person_id") == ["ann", "bob"]


def test_migrate_carries_musters_there_and_back_and_new_ones_follow(postgres, serve, headcount, tmp_path):
    site = serve().new_site(mid_period())
    site.send([enter("王小明", "lab"), enter("bob", "lab")])
    for target in (postgres.new_database(), tmp_path / "back.db"):
        muster = site.post("musters")
        tick(site, muster, "bob")
        tick(site, muster, "visitor")
        ended = site.post(f"musters/{muster['id']}/end")
        site.server.terminate()
        done = headcount("migrate", "--from", site.server.db, "--to", target)
        assert done.returncode == 0, done.stderr
        site = site.on(serve(db=target))
        assert site.get(f"musters/{muster['id']}") == ended
    assert len(set(column(site.listing("musters"), "id"))) == 2
