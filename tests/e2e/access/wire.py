"""Requests in pieces, certificates, and a server over TLS."""

import http.client
import json
import re
import select
import ssl
import subprocess

import websocket

from harness import PATIENCE_SECONDS, Site, eventually, read_reply
from samples import assert_problem

MIB = 1 << 20
EVENTS = "/v1/sites/default/events"
EC_KEY = ("-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256")


def head(method, path, headers=None):
    fields = [f"{name}: {value}" for name, value in ({"Host": "localhost"} | (headers or {})).items()]
    return "\r\n".join([f"{method} {path} HTTP/1.1", *fields, "", ""]).encode()


def announce(server, size, **headers):
    """The head of a request that posts so many bytes of events."""
    return head("POST", EVENTS, server.headers | {"Content-Length": size} | headers)


def padded(events, size):
    return json.dumps(events).encode().ljust(size)


def ask(connection, path="/healthz", headers=None):
    connection.sendall(head("GET", path, headers))
    return read_reply(connection)


def has_answer(connection, within):
    return bool(select.select([connection], [], [], within)[0])


def gauge(server, name):
    reply = server.request("GET", "/metrics")
    assert reply.status == 200, reply.body
    return float(re.search(rf"^headcount_{name} (\S+)$", reply.body, re.MULTILINE)[1])


def await_queued(server, size):
    def reached():
        assert gauge(server, "http_queued_bytes") == size

    eventually(reached)


def assert_shed(reply, naming):
    assert_problem(reply, 503, naming)
    assert int(reply.headers["Retry-After"]) >= 1


def documents_until_closed(socket):
    """What a WebSocket is still sent before the server closes it."""
    documents = []
    while (frame := socket.recv_frame()).opcode != websocket.ABNF.OPCODE_CLOSE:
        documents.append(json.loads(frame.data))
    return documents


class Certificate:
    """For 127.0.0.1 and no name, in `file`, with its key in `key_file`. It may sign others."""

    def __init__(self, folder, name, signer=None, key=EC_KEY, days=2):
        self.file, self.key_file = folder / f"{name}.pem", folder / f"{name}.key"
        command = ["openssl", "req", "-x509", *key, "-nodes", "-days", str(days), "-subj", f"/CN={name}"]
        command += ["-addext", "subjectAltName=IP:127.0.0.1", "-out", self.file, "-keyout", self.key_file]
        # Python 3.13 trusts no signer without it.
        command += ["-addext", "keyUsage=digitalSignature,keyEncipherment,keyCertSign"]
        command += ["-CA", signer.file, "-CAkey", signer.key_file] if signer else []
        subprocess.run(command, check=True, capture_output=True)
        self.flags = ["--tls-cert", self.file, "--tls-key", self.key_file]


class Https:
    """Requests to a harness.Server that speaks TLS, from a client that trusts `ca_file` alone."""

    def __init__(self, server, ca_file):
        self.process = server
        self.url = f"https://127.0.0.1:{server.port}"
        self.context = ssl.create_default_context(cafile=ca_file)
        self.headers = server.headers

    def await_ready(self):
        def ready():
            if not self.process.running:
                raise RuntimeError(f"the server has exited:\n{self.process.log}")
            try:
                return self.request("GET", "/readyz").status == 200
            except ConnectionError:
                return False

        eventually(ready)
        return self

    def connect(self):
        return self.context.wrap_socket(self.process.connect(), server_hostname="127.0.0.1")

    def request(self, method, path, body=None, headers=None):
        connection = http.client.HTTPConnection("127.0.0.1", self.process.port)
        body = json.dumps(body) if isinstance(body, (dict, list)) else body
        with self.connect() as connection.sock:
            connection.request(method, path, body, self.headers | (headers or {}))
            return read_reply(connection.sock)

    def site(self):
        return Site(self, "default")

    def live(self):
        """A bare WebSocket, to be closed by the caller."""
        url = f"wss://127.0.0.1:{self.process.port}/v1/sites/default/live"
        return websocket.create_connection(
            url, PATIENCE_SECONDS, header=self.headers, socket=self.connect(), origin=self.url
        )
