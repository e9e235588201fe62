"""Two sites with something of everything, one whose past is gone, and one where mistakes were made.

Whatever belongs to a site has the site's id in its own, and whatever names a person has PERSONAL in it,
so that a reply can be searched for either.
"""

import datetime

from harness import eventually
from samples import ago, ahead, at, column, enter, event, leave, mid_period, swipe, visit

SITES = ("alpha", "omega")
PERSONAL = "kiddo"
BRIEF = "brief"
MUDDLED = "muddled"
READER = "Z1"
# The names of the teachers' keys, for all sites and for the first.
TEACHER, TEACHER_AT_HOME = "teacher-all", "teacher-one"
BEGAN = ago(hours=1)
LOG = "Direction,Time,Card No\nEntry,2024-03-15 08:00,7\n"
ROWS_DIGEST = "rows"
VOIDED = {"zone_id": "lab", "in": 2, "timestamp": "2024-03-15T08:00:00Z", "trace_id": "false"}
WITHOUT_OFFSET = {"zone_id": "lab", "in": 1, "timestamp": "2024-03-14 08:00", "trace_id": "early"}


def flags(redis):
    sources = [f"{redis.url}?stream=doors-{s}&site={s}&name=broker-{s}" for s in SITES]
    return [f"--zkteco={READER}@127.0.0.1/{SITES[0]}", *(f"--source={url}" for url in sources)]


def settings(s):
    return mid_period(
        name=f"School {s}",
        timezone="UTC",
        retention="forever",
        attendance_retention="forever",
        closed=["2024-12-25", "2025-02-17..2025-02-21"],
        allowed_origins=[f"https://{s}.example"],
        alerts={
            "difference_percent": 2.5,
            "capacity_clear_percent": 80,
            "rejects_per_minute": 500,
            "ignore": ["correction_differs"],
        },
        zones={
            f"house-{s}": {"name": f"House {s}", "max_stay": "10h", "carry_over": True, "reset": False},
            f"lab-{s}": {"parent_id": f"house-{s}", "public": "count"},
            f"room-{s}-*": {"parent_id": f"house-{s}"},
            f"booth-{s}": {"capacity": 1},
            f"yard-{s}": {"count_from": "sensors", "public": "level", "hours": mid_period()["hours"]},
        },
        devices={
            f"gate-{s}": {
                "name": f"Gate {s}",
                "zone_id": f"lab-{s}",
                "direction": "in",
                "clock": "server",
                "silent_after": "1d",
            },
            f"beam-{s}": {
                "zone_id": f"yard-{s}",
                "other_zone_id": f"lab-{s}",
                "reversed": True,
                "wraps_at": 65536,
            },
        },
        classes={
            "maths": {
                "name": f"Maths {s}",
                "group": f"form-{s}",
                "zone_id": f"lab-{s}",
                "days": ["thu"],
                "start": "09:00",
                "end": "09:45",
                "teacher": TEACHER,
                "substitute": {"teacher": TEACHER_AT_HOME},
            },
            "now": {
                "group": f"form-{s}",
                "zone_id": f"lab-{s}",
                "days": ["mon", "tue", "wed", "thu", "fri", "sat", "sun"],
                "start": f"{BEGAN:%H:%M}",
                "end": f"{BEGAN + datetime.timedelta(hours=6):%H:%M}",
                "from": f"{BEGAN:%F}",
                "until": "2100-01-01",
                "every": "2w",
                "early": "10m",
                "evidence": "swipe",
                "teacher": TEACHER_AT_HOME,
                "substitute": {"teacher": TEACHER, "from": "2024-01-01", "until": "2100-01-01"},
            },
        },
    )


def person(name, s):
    return f"{PERSONAL}-{name}-{s}"


def card(name, s):
    return f"card-of-{person(name, s)}"


def roster(s):
    return [
        {
            "person_id": person(name, s),
            "name": f"Name of {person(name, s)}",
            "groups": [f"form-{s}"],
            "cards": [{"card_id": card(name, s), "from": "2020-01-01", "until": "2100-01-01"}],
        }
        for name in ("ann", "bob", "cat", "dan")
    ]


def events(s):
    ann, bob, cat, dan = (person(name, s) for name in ("ann", "bob", "cat", "dan"))
    lab, yard, booth = f"lab-{s}", f"yard-{s}", f"booth-{s}"
    return [
        *visit(ann, lab, "08:55", "09:50"),
        *visit(bob, lab, "09:20", "09:30"),
        event(lab, at("11:00"), present=[ann, cat]),
        event(yard, at("11:00"), count=4),
        event(yard, at("11:10"), device_id=f"beam-{s}", in_total=10, out_total=10),
        event(yard, at("11:20"), device_id=f"beam-{s}", in_total=12, out_total=15),
        event(yard, ago(minutes=9), seq=2, **{"in": 3, "out": 1}),
        swipe(card("ann", s), lab, ago(minutes=8)),
        enter(bob, lab, ago(minutes=7), device_id=f"gate-{s}", event_id=f"swipe-{s}"),
        enter(cat, booth, ago(minutes=6), session_id=f"phone-{s}", expires_at=ahead(hours=1)),
        enter(dan, booth, ago(minutes=5)),
        leave(person("eve", s), lab, ago(minutes=4)),
    ]


def fill(server, s):
    """Returns the ids that the server gave."""
    site = server.new_site(settings(s), s)
    site.post("roster", roster(s))
    site.send(events(s))
    excuse = site.post("excuses", {"person_id": person("dan", s), "from": at("00:00"), "to": at("23:00")})
    site.send(swipe(card("dan", s).upper(), f"lab-{s}", at("15:00")))
    site.post("sketches/wifi", {"ids": [person("ann", s), person("bob", s)]})
    site.post(f"sketches/phones-{s}", {"ids": ["a"]})
    muster = site.post("musters")
    site.post("musters", zone_id=f"lab-{s}")
    for _ in range(2):
        site.post("reconcile")
    assert site.request("POST", "events", [{"person_id": person("ann", s)}]).status == 422
    assert site.request("POST", "ingest/axis", person("bob", s)).status == 422
    for number in range(2):
        upload = f"upload-{number}-{s}"
        site.post("uploads", {"trace_id": upload, "rows_digest": upload, "events_digest": upload})
        site.post(f"uploads/{upload}/events", event(f"yard-{s}", at(f"12:0{number}"), count=300))
        void = site.post("voids", {"trace_id": upload})
    return {"excuses": excuse["id"], "musters": muster["id"], "voids": void["id"], "uploads": upload}


def muddle(server):
    """Makes the mistakes that some replies tell of, and returns the ids that the server gave."""
    site = server.new_site(mid_period(timezone="UTC"), MUDDLED)
    site.send(WITHOUT_OFFSET)
    site.change({"timezone": "Europe/Berlin"})
    site.send([event(zone_id, count=1, event_id="reused", device_id=zone_id) for zone_id in ("gym", "pool")])
    site.post("roster", [{"person_id": person_id, "name": "Li Na"} for person_id in ("1", "2")])
    site.send(visit("Li Na", "lab", "08:00", "09:00"))

    def upload(zone_id):
        reply = site.request("POST", "import", LOG, {"Content-Type": "text/csv"}, set=f"zone_id={zone_id}")
        assert reply.status == 200, reply.body
        return reply.body["trace_id"]

    void = site.post("voids", {"trace_id": upload("gym")})
    upload("lab")
    site.send(VOIDED)
    site.post("voids", {"trace_id": VOIDED["trace_id"]})
    site.post("uploads", {"trace_id": "first", "rows_digest": ROWS_DIGEST, "events_digest": "events"})
    site.post("uploads/first/events", event("lab", count=1))
    return {"voids": void["id"], "ref": site.listing("events", device_id="gym")[0]["ref"]}


def populate(server):
    """Returns each site's ids, once the server has nothing left to add of its own accord."""
    brief = server.new_site(mid_period(), BRIEF)
    brief.send([*visit("ann", "lab", "08:00", "09:00"), enter("bob", "lab")])
    # The period that ended 36 hours ago is the last to go.
    brief.send([event("lab", ago(hours=hours), count=1, trace_id=f"{hours}-hours-old") for hours in (40, 30)])
    brief.post("roster", [{"person_id": "ann"}])
    old = {"classes": {"maths": settings(SITES[0])["classes"]["maths"] | {"group": "old", "zone_id": "lab"}}}
    brief.change(old | {"retention": "1d", "attendance_retention": "1d"}, confirm="true")
    server.request("POST", "/v1/keys", {"name": "spare", "role": "counts", "site_id": SITES[0]})
    ids = {s: fill(server, s) for s in SITES} | {MUDDLED: muddle(server)}
    for site in map(server.site, SITES):
        eventually(lambda: "over_capacity" in [alert["kind"] for alert in site.listing("alerts")])
        ids[site.id]["alerts"] = dict(column(site.listing("alerts"), "kind", "id"))["over_capacity"]
        eventually(lambda: any("counts" in entry["detail"] for entry in site.listing("audit")))
        eventually(lambda: site.get("status")["pending"] is False)
    eventually(lambda: (brief.get("status")["kept_from"] or "") > ago(hours=40).isoformat())
    return ids
