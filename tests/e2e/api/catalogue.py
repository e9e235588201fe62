"""Sample requests for every operation, and the status that each gets from a caller who may make it.

They need nothing but world.py's sites, so any of them may be left out, but they go in this order.
"""

import dataclasses
import json
import urllib.parse

import world
from harness import Feed
from samples import ago, ahead, enter, event, swipe

S = "/v1/sites/{site}"
LESSON = S + "/lessons/{class}/{date}"
PUBLIC = "/v1/public/{site}/{zone}"
DAY = "from=2024-03-14&to=2024-03-15"
NOWHERE = "nowhere"
JSON = "application/json"
NDJSON = "application/x-ndjson"
UPGRADE = {
    "Connection": "Upgrade",
    "Upgrade": "websocket",
    "Sec-WebSocket-Version": "13",
    "Sec-WebSocket-Key": "c2l4dGVlbiBsZXR0ZXJzLg==",
}


@dataclasses.dataclass(frozen=True)
class Sample:
    method: str
    route: str
    query: str = ""
    body: object = None
    status: int = 200
    content_type: str = JSON
    headers: dict = dataclasses.field(default_factory=dict)
    arguments: dict = dataclasses.field(default_factory=dict)

    @property
    def operation(self):
        return self.method, self.route

    @property
    def site(self):
        return self.arguments["site"] if "{site}" in self.route else None

    @property
    def target(self):
        return self.route.format(**self.arguments) + (f"?{self.query}" if self.query else "")

    @property
    def parameters(self):
        return dict(urllib.parse.parse_qsl(self.query, keep_blank_values=True))

    @property
    def document(self):
        """The body as the server will read it, if that is JSON."""
        return json.loads(json.dumps(self.body, default=str))

    def __str__(self):
        return f"{self.method} {self.target}"

    def at_site(self, site, **changes):
        return dataclasses.replace(self, arguments=self.arguments | {"site": site}, **changes)

    def send(self, server):
        """The reply. That of a WebSocket has its first message for a body."""
        headers = self.headers | ({} if self.body is None else {"Content-Type": self.content_type})
        reply = server.request(self.method, self.target, self.body, headers)
        if reply.status != 101:
            return reply
        with Feed(f"ws://127.0.0.1:{server.port}{self.target}", server.headers) as feed:
            return reply._replace(body=feed.receive())


def listing(route, query="", paged=False):
    """As JSON and as CSV, and with `paged` a first page that is not the last."""
    yield Sample("GET", route, query)
    yield Sample("GET", route, "&".join(filter(None, [query, "format=csv", "limit=1" * paged])))
    if paged:
        yield Sample("GET", route, "&".join(filter(None, [query, "limit=1"])))


def of_the_server():
    for route in ("/", "/healthz", "/readyz", "/openapi.json", "/metrics"):
        yield Sample("GET", route)
    for route in ("/v1/node", "/v1/clock", "/v1/session", "/v1/sites", "/v1/sources", "/v1/alerts"):
        yield Sample("GET", route)
    yield from listing("/v1/audit", paged=True)
    yield Sample("GET", "/iclock/cdata", f"SN={world.READER}")
    yield Sample("GET", "/iclock/getrequest", f"SN={world.READER}")
    yield Sample("POST", "/iclock/devicecmd", f"SN={world.READER}", "ID=1&Return=0", 200, "text/plain")
    punch = f"7\t{ago(minutes=1):%Y-%m-%d %H:%M:%S}\t0\t1\n"
    yield Sample("POST", "/iclock/cdata", f"SN={world.READER}&table=ATTLOG", punch, 200, "text/plain")
    yield Sample("POST", "/v1/clock/confirm")
    key = {"name": "new", "role": "teacher", "site_id": world.SITES[0]}
    yield from (Sample("POST", "/v1/keys", body=key, status=status) for status in (201, 409))
    for name, statuses in [("spare", (201, 204)), ("unknown", (404, 404))]:
        link = "url=https://school.example"
        yield Sample("POST", "/v1/keys/{name}/invitations", link, None, statuses[0], arguments={"name": name})
        yield Sample("DELETE", "/v1/keys/{name}", status=statuses[1], arguments={"name": name})
    yield Sample("GET", "/v1/keys")
    yield Sample("POST", "/v1/session", status=201)


def reads(s):
    for route in ("", "/status", "/unique", "/sketches", "/roster/{person_id}"):
        yield Sample("GET", S + route)
    for route in ("occupancy", "periods", "rankings/zones", "rankings/people", "stats", "muster", "roster"):
        yield from listing(f"{S}/{route}")
    for route in ("excuses", "musters/{id}", "sketches/{name}", "forecast", "estimates"):
        yield from listing(f"{S}/{route}")
    for route in ("people", "events", "corrections", "rejected", "reconciliations", "devices", "alerts"):
        yield from listing(f"{S}/{route}", paged=True)
    for route in ("musters", "audit", "voids", "uploads"):
        yield from listing(f"{S}/{route}", paged=True)
    for route in ("attendance", "attendance/totals"):
        yield from listing(f"{S}/{route}", f"class=maths&{DAY}")
    yield Sample("GET", f"{S}/occupancy", f"zone_id=house-{s}&at=2024-03-14T09:25")
    yield Sample("GET", f"{S}/people", "at=2024-03-14T09:25")
    yield Sample("GET", f"{S}/alerts", "open=true")
    yield Sample("GET", f"{S}/people", "entered=true")
    yield Sample("GET", f"{S}/events", "order=newest")
    yield Sample("GET", f"{S}/stats", f"zone_id=lab-{s}&by=hour&{DAY}")
    yield from listing(f"{S}/stats", "zones=rooms&open=true&range=last_week&by=all")
    yield Sample("GET", f"{S}/stats", f"zones=all&zone_id=house-{s}&{DAY}")
    for route in ("zones", "people"):
        yield Sample("GET", f"{S}/rankings/{route}", "range=7d")
    yield Sample("GET", f"{S}/forecast", f"zone_id=yard-{s}")
    yield Sample("GET", f"{S}/forecast", "by=hour&at=2024-03-15T09:00&to=2024-03-16")
    yield Sample("GET", f"{S}/estimates", f"zone_id=yard-{s}")
    for zone, status in [("lab", 200), ("yard", 200), ("booth", 404)]:
        for route, query in [("", ""), ("/page", "lang=zh"), ("/badge.svg", "lang=en")]:
            yield Sample("GET", PUBLIC + route, query, status=status, arguments={"zone": f"{zone}-{s}"})
    yield Sample("GET", f"{S}/stats", f"device_id=gate-{s}")
    yield Sample("GET", f"{S}/stats", f"device_id=&device_id=gate-{s}")
    yield Sample("GET", S + "/sketches/{name}", "format=redis")
    yield Sample("GET", S + "/sketches/{name}", "format=&format=redis")
    yield Sample("GET", f"{S}/live", headers=UPGRADE, status=101)
    yield Sample("GET", f"{S}/live", status=426)
    yield Sample("GET", f"{S}/people", "limit=0", status=400)


def sends(s):
    lab, booth, card = f"lab-{s}", f"booth-{s}", world.card("bob", s)
    yield Sample("POST", f"{S}/events", body=swipe(card, lab))
    yield Sample("POST", f"{S}/events", body=[enter("guest", lab), event(lab, trace_id="mine")])
    visit = enter("guest", lab, ago(), expires_at=ahead(hours=1))
    yield Sample("POST", f"{S}/events", "correction=true", [visit])
    yield Sample("POST", f"{S}/events", "", json.dumps(event(lab, count=1)), 200, NDJSON)
    yield Sample("POST", f"{S}/events", body=event(lab), status=422)
    yield Sample("POST", f"{S}/events", body="{", status=400)
    yield Sample("POST", f"{S}/admit", body=event(lab, card_id=card))
    yield Sample("POST", f"{S}/admit", body=event(booth, card_id=card), status=409)
    yield Sample("POST", f"{S}/admit", body=event(lab), status=422)
    yield Sample("POST", f"{S}/swipe", body=event(lab, card_id=card, direction="in", event_id="swipe"))
    yield Sample("POST", f"{S}/swipe", body=event(lab, card_id=card, count=1, event_id="mixed"), status=422)
    yield Sample("POST", S + "/ingest/{profile}", f"topic=frigate/yard-{s}/person", "3", 200, "text/plain")
    yield Sample("POST", S + "/ingest/{profile}", f"topic=frigate/yard-{s}/person", "x", 422, "text/plain")
    log = f"Card No,Direction,Time\n{card},Entry,2024-03-15 08:00\n{card},Exit,never\n"
    for query in (f"set=zone_id={lab}&preview=true", f"set=zone_id={lab}&name=door.csv&again=true"):
        yield Sample("POST", f"{S}/import", query, log, 200, "text/csv")
    yield Sample("POST", f"{S}/import", "", "Name,Time\nAnn,2024-03-15 08:00\n", 400, "text/csv")
    rows = [{"card_id": card, "direction": "in", "timestamp": time} for time in ("2024-03-15", "never")]
    yield Sample("POST", f"{S}/import", "preview=true", json.dumps(rows), 200, "text/plain")
    upload = {"trace_id": "new", "name": "door.csv", "rows_digest": "1", "events_digest": "2", "again": False}
    yield Sample("POST", f"{S}/uploads", body=upload, status=201)
    for sent, status in [(event(lab, count=2), 200), (event(lab), 422)]:
        yield Sample("POST", S + "/uploads/{trace_id}/events", "", json.dumps(sent), status, NDJSON)
    yield Sample("POST", S + "/uploads/{trace_id}/end", body={"from": "2024-03-14", "to": "2024-03-15"})
    yield Sample("POST", S + "/sketches/{name}", body={"ids": ["x"], "timestamp": ago(minutes=1)})


def presence(s):
    room, ann = f"room-{s}-1", world.person("ann", s)
    yield Sample("GET", f"{S}/presence", f"zone_id={room}&zone_id=lab-{s}&person_id=guest", status=426)
    yield Sample("GET", f"{S}/presence", f"zone_id={room}&person_id=guest", status=101, headers=UPGRADE)
    token = {"person_id": "guest", "zones": [f"room-{s}-*"]}
    yield Sample("POST", f"{S}/tokens", body=token | {"ttl": "10m"})
    yield Sample("POST", f"{S}/tokens", body=token | {"members": True, "data": {"name": "Guest"}, "ttl": 60})
    yield Sample("GET", f"{S}/tokens/secret")
    for ids, status in [(["van", ""], 200), ([""], 422)]:
        yield Sample("POST", f"{S}/heartbeats", "", {"zone_id": room, "ids": ids, "ttl": "1h"}, status)
    stays = [enter(f"guest-{ttl}", room, ttl=ttl) for ttl in ("1h", 3600, "forever")]
    yield Sample("POST", f"{S}/events", body=stays)
    yield Sample("GET", f"{S}/events", "order=newest")
    yield Sample("GET", f"{S}/people", f"person_id={ann}&last_seen=true")
    yield Sample("GET", f"{S}/changes")
    yield Sample("GET", f"{S}/changes", f"zone_id=house-{s}&limit=1")


def register(s):
    ann, lesson, today = world.person("ann", s), {"class": "maths", "date": "2024-03-14"}, f"{world.BEGAN:%F}"
    late = lesson | {"person_id": ann, "status": "late", "code": "L", "note": "Bus", "time": "09:10"}
    yield Sample("PUT", f"{S}/marks", body=late | {"marked_at": ago(minutes=1)})
    yield Sample("PUT", f"{S}/marks", body=[lesson | {"all": True, "status": "present"}])
    yield Sample("GET", f"{S}/attendance", f"class=maths&date=2024-03-14&person_id={ann}")
    yield Sample("GET", f"{S}/attendance/totals", f"timetable=true&below=1&{DAY}")
    yield from listing(f"{S}/lessons", DAY)
    yield Sample("POST", f"{LESSON}/code", status=409)
    under_way = {"class": "now", "date": today}
    yield Sample("POST", f"{LESSON}/code", "url=https://school.example", arguments=under_way)
    move = {"date": "2024-03-15", "start": "10:00", "end": "11:00", "zone_id": f"lab-{s}"}
    yield Sample("PUT", LESSON, body=move)
    yield Sample("PUT", LESSON, body={"cancelled": True})
    yield Sample("PUT", f"{S}/marks", body=late, status=409)
    yield Sample("DELETE", LESSON, status=204)
    yield Sample("DELETE", S + "/phones/{person_id}", status=204)
    yield Sample("POST", f"{S}/check-ins", body={"code": "forged"}, status=400)
    yield Sample("GET", f"{S}/cards/lookalikes")


def changes(s):
    ann, member = world.person("ann", s), S + "/roster/{person_id}"
    taken = {"card_id": world.card("bob", s)}
    yield Sample("POST", f"{S}/musters", f"zone_id=booth-{s}")
    yield Sample("PUT", S + "/musters/{id}/people/{person_id}", body={"safe": True, "timestamp": ago()})
    marks = [{"person_id": ann, "safe": True}, {"name": "Eve", "safe": False, "removed": True}]
    yield Sample("PATCH", S + "/musters/{id}", body={"marks": marks, "reopened_at": ago()})
    alone = {"started_at": ago(minutes=9), "after": ago(hours=1), "marks": marks, "ended_at": ago()}
    yield Sample("POST", f"{S}/musters", f"zone_id=stall-{s}", alone)
    yield Sample("POST", S + "/musters/{id}/end")
    yield Sample("POST", S + "/alerts/{id}/acknowledge")
    week = {"from": "2024-04-01", "to": "2024-04-08", "reason": "A trip"}
    for who in ({"group": f"form-{s}"}, {"person_id": ann}):
        yield Sample("POST", f"{S}/excuses", body=who | week, status=201)
    yield Sample("DELETE", S + "/excuses/{id}", status=204)
    for method in ("POST", "PUT"):
        yield Sample(method, f"{S}/roster", body={"people": world.roster(s)})
        yield Sample(method, f"{S}/roster", "preview=true", "ID,Name\n1,Li Na\n", 200, "text/csv")
        lesson = "Subject,Group,Room,Day,Time\nArt,3b,Pool,Tue,09:00-09:45\n"
        yield Sample(method, f"{S}/timetable", "preview=true", lesson, 200, "text/csv")
        yield Sample(method, f"{S}/timetable", "", "Fach,Tag\nArt,Tue\n", 400, "text/csv")
        dates = "".join(f"Art,form-{s},lab-{s},2099-01-{day},09:00-09:45\n" for day in ("06", "13", "27"))
        yield Sample("POST", f"{S}/timetable", "", f"Subject,Group,Room,Date,Time\n{dates}", 200, "text/csv")
        rivals = [{"person_id": name, "cards": [taken]} for name in "ab"]
        yield Sample(method, f"{S}/roster", body=rivals, status=409)
    dated = [{"group": f"form-{s}", "from": "2020-01-01", "until": "2100-01-01"}]
    lost = {"card_id": "8", "until": "2024-04-01", "removed": True}
    yield Sample("PUT", member, "from=always", {"name": "Ann", "memberships": dated, "cards": [lost]})
    yield Sample("PATCH", member, body={"memberships": dated})
    yield Sample("GET", member)
    yield Sample("PUT", member, body={"cards": [taken]}, status=409)
    yield Sample("POST", f"{member}/cards", body={"card_id": "9", "from": "2024-04-01"})
    yield Sample("POST", f"{member}/cards", body=taken, status=409)
    groups = {"add_groups": ["choir"], "remove_groups": [f"form-{s}"]}
    cards = {"add_cards": [{"card_id": "10"}], "remove_cards": [{"card_id": "9", "from": "2024-04-01"}]}
    yield Sample("PATCH", member, body={"name": None} | groups | cards)
    yield Sample("PATCH", member, body={"add_cards": [taken]}, status=409)
    yield Sample("DELETE", member)
    yield Sample("POST", f"{S}/erase", body={"person_id": ann})
    yield Sample("POST", f"{S}/reconcile", "full=true")
    yield Sample("POST", f"{S}/rejected/replay", "source=ingest/axis")
    yield Sample("POST", f"{S}/rejected/replay", f"device_id=beam-{s}&clock=server")
    yield Sample("DELETE", S + "/voids/{id}", status=204)
    window = {"device_id": f"beam-{s}", "from": "2024-03-14", "to": "2024-03-15"}
    yield Sample("POST", f"{S}/moves", body=window | {"read_in": "UTC"})
    for selector in (window, {"event_id": f"swipe-{s}"}):
        yield Sample("POST", f"{S}/voids", body=selector, status=201)
    yield Sample("DELETE", S + "/sketches/{name}", status=204)
    yield Sample("PATCH", S, "from=2024-03-14", {"zones": {f"lab-{s}": {"capacity": 30}}})
    yield Sample("PATCH", S, "", 'name = "Renamed"', 200, "application/toml")
    for method in ("PATCH", "PUT"):
        yield Sample(method, S, body={"retention": "1d"}, status=409)
    yield Sample("PUT", S, "confirm=true", world.settings(s))
    yield from listing(f"{S}/audit")


def placed(sample, s, ids):
    arguments = {"site": s, "person_id": world.person("ann", s), "name": "wifi", "profile": "frigate"}
    kinds = ("excuses", "voids", "alerts")
    arguments["id"] = ids[next((kind for kind in kinds if kind in sample.route), "musters")]
    arguments["trace_id"] = ids["uploads"]
    lesson = {"class": "maths", "date": "2024-03-14"}
    return dataclasses.replace(sample, arguments=lesson | sample.arguments | arguments)


def of_site(s, ids):
    parts = (reads, sends, presence, register, changes)
    return [placed(sample, s, ids[s]) for part in parts for sample in part(s)]


def with_the_other_sites_ids(ids):
    """One site's path must not lead to another's muster or upload. Voids are numbered within their site."""
    s, other = world.SITES
    for sample in (*reads(s), *sends(s), *changes(s)):
        if "{trace_id}" in sample.route or ("{id}" in sample.route and "voids" not in sample.route):
            yield dataclasses.replace(placed(sample, s, ids[other]), status=404)


def of_other_sites(ids):
    firsts = {sample.operation: sample for sample in reversed(of_site(world.SITES[0], ids))}
    for operation, sample in firsts.items():
        if operation != ("PUT", S):
            # A caller with no key does not learn which sites there are.
            yield sample.at_site(NOWHERE, status=400 if operation[1].endswith("check-ins") else 404)
    for operation, sample in firsts.items():
        if operation[1].startswith((f"{S}/lessons", f"{S}/marks")):
            yield sample.at_site(world.BRIEF, status=410)
    yield Sample("DELETE", S, status=404).at_site(NOWHERE)
    yield Sample("DELETE", S, status=409).at_site("default")
    yield Sample("PUT", S, body={}, status=201).at_site("annex")
    yield Sample("DELETE", S, status=204).at_site("annex")
    yield Sample("GET", f"{S}/status").at_site(world.BRIEF)
    yield Sample("GET", f"{S}/stats", "from=2024-03-01&to=2024-04-01&by=all").at_site(world.BRIEF)
    yield Sample("GET", f"{S}/stats", f"{DAY}&by=15m", status=410).at_site(world.BRIEF)
    for route in ("occupancy", "people", "rankings/people", "forecast"):
        yield Sample("GET", f"{S}/{route}", "at=2024-03-14T08:30", status=410).at_site(world.BRIEF)
    for route in ("attendance", "attendance/totals"):
        yield Sample("GET", f"{S}/{route}", DAY, status=410).at_site(world.BRIEF)
    for method in ("PATCH", "PUT"):
        yield Sample(method, S, "from=2024-03-14", {}, 410).at_site(world.BRIEF)
    for method in ("POST", "PUT"):
        yield Sample(method, f"{S}/timetable", "from=2024-03-14", "ID", 410, "text/csv").at_site(world.BRIEF)
    too_far = {"trace_id": "30-hours-old", "read_in": "Etc/GMT+12"}
    yield Sample("POST", f"{S}/moves", body=too_far, status=410).at_site(world.BRIEF)


def after_mistakes(ids):
    again = json.dumps(world.VOIDED)
    yield Sample("POST", S + "/uploads/{trace_id}/events", "", again, 200, NDJSON, {}, {"trace_id": "first"})
    yield Sample("POST", f"{S}/events", body=world.WITHOUT_OFFSET)
    yield Sample("POST", f"{S}/moves", body={"trace_id": world.WITHOUT_OFFSET["trace_id"]})
    yield Sample("POST", f"{S}/import", "set=zone_id=pool", world.LOG, 409, "text/csv")
    upload = {"trace_id": "second", "rows_digest": world.ROWS_DIGEST, "events_digest": "other"}
    yield Sample("POST", f"{S}/uploads", body=upload, status=409)
    yield Sample("DELETE", S + "/voids/{id}", status=409, arguments={"id": ids["voids"]})
    yield Sample("POST", f"{S}/voids", body={"event_id": "reused"}, status=409)
    yield Sample("POST", f"{S}/voids", body={"ref": ids["ref"]}, status=201)
    yield Sample("POST", f"{S}/erase", body={"person_id": "1"})


def samples(ids):
    """`ids` is what world.populate() returned."""
    return [
        *of_the_server(),
        *with_the_other_sites_ids(ids),
        *(sample for s in world.SITES for sample in of_site(s, ids)),
        *of_other_sites(ids),
        *(sample.at_site(world.MUDDLED) for sample in after_mistakes(ids[world.MUDDLED])),
        Sample("GET", "/v1/audit"),
        *(Sample("DELETE", S, status=204).at_site(s) for s in reversed(world.SITES)),
        Sample("DELETE", "/v1/session", status=204),
    ]
