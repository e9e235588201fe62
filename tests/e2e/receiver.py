"""What stands at the other end of a webhook."""

import base64
import collections
import hmac
import http.server
import json
import threading
import time
import urllib.parse

from harness import eventually
from samples import enter, mid_period

SECRET = "a-secret-of-the-webhook"

Answer = collections.namedtuple("Answer", "status body headers", defaults=[200, "", {}])


def signature(key, text):
    return base64.b64encode(hmac.digest(key, text, "sha256")).decode()


class Post(collections.namedtuple("Post", "path query headers raw answer time")):
    @property
    def body(self):
        return json.loads(self.raw)

    def is_signed_with(self, key):
        """As Standard Webhooks says."""
        signed = f"{self.headers['webhook-id']}.{self.headers['webhook-timestamp']}.".encode() + self.raw
        return f"v1,{signature(key, signed)}" in self.headers["webhook-signature"].split()


class Receiver:
    """Listens within a `with`. A path gets its `answers` in turn, and after those `usual`."""

    def __init__(self):
        self.answers = collections.defaultdict(list)
        self.usual = Answer()
        self._posts = []
        receiver = self

        class Handler(http.server.BaseHTTPRequestHandler):
            def do_POST(self):
                url = urllib.parse.urlsplit(self.path)
                raw = self.rfile.read(int(self.headers["Content-Length"]))
                waiting = receiver.answers[url.path]
                answer = waiting.pop(0) if waiting else receiver.usual
                query = dict(urllib.parse.parse_qsl(url.query))
                receiver._posts.append(Post(url.path, query, self.headers, raw, answer, time.monotonic()))
                self.send_response(answer.status)
                for name, value in (answer.headers | {"Content-Length": len(answer.body)}).items():
                    self.send_header(name, value)
                self.end_headers()
                self.wfile.write(answer.body.encode())

            def log_message(self, *_):
                pass

        self._server = http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        self.flags = ["--webhook", f"{self.url}/hook", "--webhook-secret", SECRET]

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=[0.02], daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()

    def posts(self, path="/hook", at_least=0):
        def enough():
            posts = [post for post in self._posts if post.path == path]
            assert len(posts) >= at_least
            return posts

        return eventually(enough)

    def first(self, path):
        return self.posts(path, at_least=1)[0]

    def told(self, site, path="/hook"):
        """(type, kind, subject) of each plain notice about the site that was answered with 200."""
        bodies = [post.body for post in self.posts(path) if post.answer.status == 200]
        return [
            (body["type"].removeprefix("alert."), body["data"]["kind"], body["data"]["subject"])
            for body in bodies
            if body["data"]["site_id"] == site.id
        ]

    def await_told(self, site, expected, path="/hook"):
        def agree():
            assert self.told(site, path) == expected

        eventually(agree)


def raise_an_alert(server):
    site = server.new_site(mid_period(zones={"lift": {"capacity": 1}}))
    site.send([enter("ann", "lift"), enter("bob", "lift")])
