"""/openapi.json, held to the server's own table of routes and to its real replies."""

import contextlib
import http.client
import http.server
import json
import queue
import re
import urllib.parse

import jsonschema
import pytest

import catalogue
import world
from catalogue import S, Sample
from description import Description
from harness import PATIENCE_SECONDS, Feed, Reply, eventually
from samples import enter, event

# No sample brings these about. The first takes damaged data, and the others have tests of their own.
SCHEMAS_WITHOUT_SAMPLES = {
    "Recount", "OccupancyUpdate", "WebhookNotice", "WebhookAlert", "WebhookAbsence", "WebhookChanges",
    "WebhookBatch",
}


def description_of(server):
    reply = server.request("GET", "/openapi.json")
    assert reply.status == 200, reply.body
    return Description(reply.body)


def nodes_of(value):
    """Every object in a JSON value."""
    if isinstance(value, dict):
        yield value
        value = list(value.values())
    for item in value if isinstance(value, list) else ():
        yield from nodes_of(item)


def exchange(description, server, sample):
    reply = sample.send(server)
    assert reply.status == sample.status, f"{sample}: {reply.body}"
    if reply.status < 400:
        description.check_request(sample)
    description.check_reply(sample, reply)
    return reply


def test_the_files_describe_just_the_routes_and_parameters_that_the_server_has(server):
    description = description_of(server)
    for operation, described in description.operations.items():
        assert {"x-roles", "x-query"} <= set(described), f"the server has no {operation}"
        assert {"operationId", "summary", "tags", "responses"} <= set(described), f"no file has {operation}"
        path, query = (sorted(description.parameters(operation, where)) for where in ("path", "query"))
        assert path == sorted(re.findall("{(.+?)}", operation[1])), operation
        assert described["x-query"] == ["*"] or query == sorted(described["x-query"]), operation
        assert (described.get("security") == []) == (described["x-roles"] == []), operation


def test_the_document_is_whole_and_has_nothing_unused(server, headcount):
    description = description_of(server)
    document, operations = description.document, description.operations.values()
    assert document["openapi"].startswith("3.1.")
    assert document["info"]["version"] in headcount("--version").stdout.split()
    assert len({operation["operationId"] for operation in operations}) == len(operations)
    assert {tag for each in operations for tag in each["tags"]} == {tag["name"] for tag in document["tags"]}
    components = {
        f"#/components/{kind}/{name}"
        for kind, names in document["components"].items()
        for name in names
        if kind != "securitySchemes"
    }
    assert {node["$ref"] for node in nodes_of(document) if "$ref" in node} == components
    for schema in document["components"]["schemas"].values():
        jsonschema.Draft202012Validator.check_schema(schema)
    assert not [node for node in nodes_of(document) if node.get("additionalProperties") is False]


def without_keys(description, server):
    """What only a server with no keys and no readers answers."""
    exchange(description, server, Sample("POST", "/v1/session"))
    for method, route in [("GET", "cdata"), ("POST", "cdata"), ("GET", "getrequest"), ("POST", "devicecmd")]:
        exchange(description, server, Sample(method, f"/iclock/{route}", "SN=Z9", status=404))
    tag = server.request("GET", "/").headers["ETag"]
    exchange(description, server, Sample("GET", "/", headers={"If-None-Match": tag}, status=304))


def check_in(description, admin):
    """Each of these needs the reply before it."""
    s = world.SITES[0]
    code = admin.site(s).post(f"lessons/now/{world.BEGAN:%F}/code")["code"]
    scan = Sample("POST", f"{S}/check-ins").at_site(s)
    exchange(description, admin, scan.at_site(s, body={"code": code}))
    for status in (200, 409):
        named = {"code": code, "person_id": world.person("bob", s)}
        exchange(description, admin, scan.at_site(s, body=named, status=status))


def converse(description, admin):
    """Two presence sockets, through every kind of message in both directions."""
    site = admin.new_site({"zones": {"page": {"public": "count"}}, "allowed_origins": ["https://a.example"]})
    socket = description.operations["GET", f"{S}/presence"]["responses"]["101"]
    url = f"ws://127.0.0.1:{admin.port}{site.path}/presence?zone_id=a"
    grant = {"person_id": "ann", "zones": ["a", "b"], "members": True}

    def send(feed, command):
        description.check(command, socket["x-client-message"], "a command")
        feed.socket.send(json.dumps(command))

    def await_field(feed, part, field):
        def has_it(message):
            description.check(message, socket["x-message"], "a message")
            return any(item.get(field) for item in message[part])

        feed.receive_until(has_it)

    with Feed(f"{url}&token={site.post('tokens', grant)['token']}") as ann:
        await_field(ann, "zones", "members")
        data = urllib.parse.quote('{"name": "Bob"}')
        with Feed(f"{url}&person_id=bob&data={data}", admin.headers) as bob:
            await_field(ann, "zones", "joined")
            send(bob, {"leave": "a"})
            await_field(ann, "zones", "left")
        send(ann, {"token": site.post("tokens", grant)["token"]})
        send(ann, {"join": "c"})
        await_field(ann, "errors", "zone_id")

    def knock(query, status, **headers):
        sample = Sample("GET", f"{S}/presence", query, status=status, headers=headers)
        exchange(description, admin.with_key(None), sample.at_site(site.id))

    knock("zone_id=page&visitor=7", 101, **catalogue.UPGRADE)
    knock("zone_id=a&token=made.up.token", 401)
    knock("zone_id=page", 403, Origin="https://elsewhere.example")
    assert site.request("DELETE").status == 204


def crowd(description, server):
    """One visitor more than the rate limit allows."""
    site = server.new_site({"zones": {"page": {"public": "count"}}, "allowed_origins": ["*"]})
    sample = Sample("GET", f"{S}/presence", "zone_id=page").at_site(site.id)
    replies = [sample.send(server) for _ in range(3)]
    assert replies[-1].status == 429
    description.check_reply(sample, replies[-1])


def follow_changes(description, admin):
    """The stream's first event, and its cursor before and after an erasure."""
    site = admin.new_site()
    site.send(enter("ann", "lab"))
    sample = Sample("GET", f"{S}/changes").at_site(site.id)
    connection = http.client.HTTPConnection("127.0.0.1", admin.port, timeout=PATIENCE_SECONDS)
    with contextlib.closing(connection):
        connection.request("GET", sample.target, headers=admin.headers | {"Accept": "text/event-stream"})
        stream, fields = connection.getresponse(), {}
        description.check_reply(sample, Reply(stream.status, stream.headers, ""))
        while not {"id", "data"} <= set(fields):
            line = stream.readline().decode()
            assert line, "the stream ended"
            name, _, value = line.partition(":")
            fields[name] = value.strip()
    description.check(json.loads(fields["data"]), {"$ref": "#/components/schemas/PresenceChange"}, "an event")
    after = urllib.parse.urlencode({"after": fields["id"]})
    exchange(description, admin, sample.at_site(site.id, query=after))
    site.post("erase", {"person_id": "ann"})
    gone = exchange(description, admin, sample.at_site(site.id, query=after, status=410))
    assert gone.body["code"] == "cursor_gone"
    assert site.request("DELETE").status == 204


@pytest.mark.stores("embedded", "shared")
def test_every_reply_is_documented_and_every_documented_reply_is_given(make_server, redis, headcount):
    server = make_server()
    description = description_of(server)
    without_keys(description, server)
    server.flags += world.flags(redis)
    server.restart()
    admin = server.with_key(server.add_key("root", "admin"))
    server.add_key("lost", "counts")
    assert headcount("keys", "revoke", "lost", "--db", server.db).returncode == 0
    ids = world.populate(admin)
    check_in(description, admin)
    converse(description, admin)
    follow_changes(description, admin)
    crowd(description, make_server("--public-rate-limit", "2/1h"))
    exchange(description, admin, Sample("DELETE", "/v1/keys/{name}", status=409, arguments={"name": "root"}))
    for sample in catalogue.samples(ids):
        exchange(description, admin, sample)
    assert description.documented_replies() - description.replies == set()
    unseen = description.documented_fields() - description.fields
    assert {field.partition(".")[0] for field in unseen} == SCHEMAS_WITHOUT_SAMPLES, unseen


def test_the_errors_that_any_route_may_give_are_documented(make_server):
    server = make_server("--key-rate-limit", "2/1h")
    description = description_of(server)
    sign = server.with_key(server.add_key("sign", "counts"))
    for caller, sample in [
        (server.with_key(None), Sample("GET", "/v1/sites", status=401)),
        (server, Sample("GET", "/healthz", headers={"Origin": "http://elsewhere.invalid"}, status=403)),
        (server, Sample("GET", "/healthz", headers={"Padding": "x" * 20_000}, status=431)),
        (server, Sample("GET", "/healthz", headers={"Content-Length": str(2**30)}, status=413)),
        (sign, Sample("GET", "/v1/audit", status=403)),
    ]:
        exchange(description, caller, sample)
    sample = Sample("GET", "/v1/sites")
    replies = [sample.send(sign) for _ in range(3)]
    assert replies[-1].status == 429
    description.check_reply(sample, replies[-1])


def test_later_messages_of_the_websocket_are_documented(server):
    description = description_of(server)
    schema = description.operations["GET", f"{S}/live"]["responses"]["101"]["x-message"]
    site = server.new_site({"zones": {"lab": {}, "gym": {}}})
    with site.live() as feed:
        feed.receive()
        site.send(enter("ann", "lab"))
        description.check(feed.receive_until(lambda message: message["count"] == 1), schema, "a change")
        site.change({"zones": {"gym": None}})
        description.check(feed.receive_until(lambda message: "removed" in message), schema, "a removal")


def test_what_a_webhook_is_sent_is_documented(make_server):
    notices = queue.Queue()

    class Receiver(http.server.BaseHTTPRequestHandler):
        def do_POST(self):
            notices.put((self.headers, json.loads(self.rfile.read(int(self.headers["Content-Length"])))))
            self.send_response(204)
            self.end_headers()

    with http.server.HTTPServer(("127.0.0.1", 0), Receiver) as receiver:
        receiver.timeout = PATIENCE_SECONDS
        server = make_server("--webhook", f"http://127.0.0.1:{receiver.server_port}", "--webhook-secret", "s")
        description = description_of(server)
        operation = description.document["webhooks"]["alert"]["post"]
        site = server.new_site({"zones": {"lab": {"capacity": 1}}})
        for count, kind in [(2, "alert.raised"), (0, "alert.resolved")]:
            site.send(event("lab", count=count, device_id="camera"))
            receiver.handle_request()
            headers, body = notices.get_nowait()
            assert body["type"] == kind
            content = operation["requestBody"]["content"][headers.get_content_type()]
            description.check(body, content["schema"], kind)
            for parameter in map(description.follow, operation["parameters"]):
                description.check(headers[parameter["name"]], parameter["schema"], parameter["name"])


def test_the_changes_that_a_webhook_is_sent_are_documented(make_server, receiver, tmp_path):
    config = tmp_path / "headcount.toml"
    config.write_text(f'[[webhooks]]\nurl = "{receiver.url}/hook"\nsecret = "s"\nkinds = ["changes"]')
    server = make_server("--config", config)
    description = description_of(server)
    operation = description.document["webhooks"]["changes"]["post"]
    server.site().send(enter("ann", "lab"))
    eventually(lambda: any(post.body["data"]["changes"] for post in receiver.posts()))
    for post in receiver.posts():
        content = operation["requestBody"]["content"][post.headers.get_content_type()]
        description.check(post.body, content["schema"], "a batch")
        for parameter in map(description.follow, operation["parameters"]):
            description.check(post.headers[parameter["name"]], parameter["schema"], parameter["name"])


def test_a_reply_that_strays_from_the_document_is_caught(server, site):
    description = description_of(server)
    sample = Sample("GET", f"{S}/occupancy").at_site(site.id)
    reply = exchange(description, server, sample)
    conflict = Sample("DELETE", S).at_site("default").send(server)
    page = Sample("GET", "/").send(server)
    del page.headers["ETag"]
    for stray, complaint in [
        (reply._replace(body=reply.body | {"zones": [reply.body["zones"][0] | {"mood": 1}]}), "'mood'"),
        (reply._replace(body={"count": 0}), "required"),
        (reply._replace(body=reply.body | {"timestamp": "noon"}), "date-time"),
        (conflict, "409 is not one of"),
        (page, "text/html"),
    ]:
        with pytest.raises(AssertionError, match=complaint):
            description.check_reply(sample, stray)
