"""Every route, with every role and with no key, across two sites."""

import base64
import collections
import shutil

import pytest

import catalogue
import engines
import harness
import permissions
import world
from catalogue import S, Sample
from description import operations_of

HOME, OTHER = world.SITES
KEYS = [(role, site) for role in sorted(permissions.ANY_KEY) for site in (None, HOME)]
# All that a request can change, through routes whose replies do not move with the clock.
RECORDS = [
    "", "status", "roster", "events", "rejected", "excuses", "musters", "sketches", "sketches/wifi",
    "reconciliations", "audit", "voids", "uploads", "attendance?class=maths&date=2024-03-14",
]

Stored = collections.namedtuple("Stored", "folder flags keys samples")


@pytest.fixture(scope="module")
def stored(binary, tmp_path_factory):
    """The populated database, of which each test gets a copy."""
    with engines.Redis() as redis:
        server = harness.Server(binary, tmp_path_factory.mktemp("world"), world.flags(redis))
        try:
            server.start()
            names = {(role, site): f"{role}-{'one' if site else 'all'}" for role, site in KEYS}
            keys = {each: server.add_key(name, *each) for each, name in names.items()}
            ids = world.populate(server.with_key(keys["admin", None]))
            assert server.terminate() == 0
        finally:
            server.kill()
        yield Stored(server.folder, server.flags, keys, catalogue.samples(ids))


@pytest.fixture
def admin(stored, serve):
    server = serve(*stored.flags, start=False)
    for file in stored.folder.glob("headcount.db*"):
        shutil.copy(file, server.folder)
    return server.start().with_key(stored.keys["admin", None])


def state_of(admin, site_id):
    site = admin.site(site_id)
    state = {route: site.get(route) for route in RECORDS}
    state["musters"] = [site.get(f"musters/{muster['id']}") for muster in state["musters"]["musters"]]
    del state["status"]["pending"]
    return state


def whole_state(admin):
    sites = admin.request("GET", "/v1/sites").body["sites"]
    states = {site_id: state_of(admin, site_id) for site_id in world.SITES}
    audit = admin.request("GET", "/v1/audit").body
    # The server adds these of its own accord, a moment after a correction.
    for entry in audit["audit"]:
        entry["detail"].pop("counts", None)
    return sites, states, audit


def assert_discreet(sample, reply, role, site):
    shown = f"{reply.headers} {reply.body}"
    if sample.route.startswith(catalogue.PUBLIC) and reply.status == 200:
        # It names its own zone and site, and whatever key comes with it, nothing else.
        shown = shown.replace(sample.arguments["zone"], "").replace(f"'site_id': '{sample.site}'", "")
        role = None
    if role == "teacher":
        # Cards that nobody holds are people to a muster or a register.
        assert not [s for s in world.SITES if world.card("ann", s) in shown], f"{sample} shows a card"
        assert "reason" not in shown or sample.route == "/openapi.json", f"{sample} shows an excuse"
    elif role not in permissions.STAFF:
        # A sender may be shown the card that it has just sent, but not whose it is.
        for s in world.SITES:
            if world.card("bob", s) in str(sample.body):
                shown = shown.replace(world.card("bob", s), "")
        assert world.PERSONAL not in shown, f"{sample} names a person"
    if role is None:
        assert HOME not in shown, f"{sample} tells of a site"
    if role is None or site is not None:
        for other in (OTHER, world.BRIEF, world.MUDDLED):
            # A refusal may repeat the site that was asked for.
            told = shown.replace(f'"{other}"', "") if sample.site == other else shown
            assert other not in told, f"{sample} tells of {other}"


def cookie_from(reply):
    return {"Cookie": reply.headers["Set-Cookie"].partition(";")[0]}


def walk(samples, admin, caller, role, site):
    """First all that must be refused, and then all that must be allowed."""
    verdicts = [(sample, permissions.refusal(sample, role, site)) for sample in samples]
    before = whole_state(admin)
    for sample, status in verdicts:
        if status:
            reply = sample.send(caller)
            assert reply.status == status, f"{sample}: {reply.body}"
            assert reply.body["code"] == {401: "unauthorized", 403: "forbidden"}[status]
            assert_discreet(sample, reply, role, site)
    assert whole_state(admin) == before
    for sample, status in verdicts:
        if not status:
            reply = sample.send(caller)
            assert reply.status == sample.status, f"{sample}: {reply.body}"
            assert_discreet(sample, reply, role, site)
            if "Cookie" in caller.headers and "Set-Cookie" in reply.headers:
                caller.headers = cookie_from(reply)
    if site is not None or role in (None, "counts"):
        assert state_of(admin, OTHER) == before[1][OTHER]


def test_the_table_and_the_samples_cover_every_route_and_the_document_agrees(stored, admin):
    operations = operations_of(admin.request("GET", "/openapi.json").body)
    assert {operation: set(each["x-roles"]) for operation, each in operations.items()} == permissions.ROLES
    assert {sample.operation for sample in stored.samples} == set(operations)
    for site in world.SITES:
        served = {each.operation for each in stored.samples if each.site == site and each.status < 400}
        # A check-in needs a fresh code, and has tests of its own.
        assert served | {("POST", f"{S}/check-ins")} == {each for each in operations if "{site}" in each[1]}


def test_the_marks_that_betray_a_person_or_a_site_are_in_what_staff_read(admin):
    for route in ("people", "events", "corrections", "rejected", "roster", "muster", "rankings/people"):
        sample = Sample("GET", f"{S}/{route}").at_site(HOME)
        with pytest.raises(AssertionError, match="names a person"):
            assert_discreet(sample, sample.send(admin), "counts", None)
    for route in ("/v1/sites", "/v1/sources", "/v1/audit", "/v1/alerts", "/metrics"):
        sample = Sample("GET", route)
        with pytest.raises(AssertionError, match=f"tells of {OTHER}"):
            assert_discreet(sample, sample.send(admin), "admin", HOME)


@pytest.mark.parametrize("role, site", KEYS)
def test_a_key_finds_only_what_its_role_and_site_allow(stored, admin, role, site):
    walk(stored.samples, admin, admin.with_key(stored.keys[role, site]), role, site)


def test_no_key_finds_only_the_open_routes(stored, admin):
    walk(stored.samples, admin, admin.with_key(None), None, None)


def test_a_revoked_key_finds_only_the_open_routes(stored, admin, headcount):
    caller = admin.with_key(admin.add_key("lost", "admin"))
    assert caller.request("GET", "/v1/sites").status == 200
    assert headcount("keys", "revoke", "lost", "--db", admin.db).returncode == 0
    walk(stored.samples, admin, caller, None, None)


def test_basic_authentication_allows_what_its_key_does(stored, admin):
    caller = admin.with_key(None)
    credentials = base64.b64encode(f"door:{stored.keys['ingest', HOME]}".encode()).decode()
    caller.headers = {"Authorization": f"Basic {credentials}"}
    walk(stored.samples, admin, caller, "ingest", HOME)


def test_a_session_allows_what_its_key_does(stored, admin):
    reply = admin.with_key(stored.keys["counts", HOME]).request("POST", "/v1/session")
    caller = admin.with_key(None)
    caller.headers = cookie_from(reply)
    walk(stored.samples, admin, caller, "counts", HOME)


@pytest.mark.parametrize("spelling", ["%6Fmega", "omega%20", f"{HOME}/../omega", f"{HOME}%2F..%2Fomega"])
def test_another_spelling_of_the_other_site_does_not_open_it(stored, admin, spelling):
    reply = admin.with_key(stored.keys["admin", HOME]).request("GET", f"/v1/sites/{spelling}/people")
    assert reply.status in (403, 404)
    assert world.PERSONAL not in str(reply.body)
