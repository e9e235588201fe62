"""The client's side of a presence socket."""

import contextlib
import json
import socket
import threading
import urllib.parse

import pytest
import websocket

from harness import PATIENCE_SECONDS, eventually


class Client(websocket.WebSocket):
    def send_close(self, *arguments):
        """The server may have hung up after its own close frame, whose code must still be read."""
        with contextlib.suppress(OSError):
            super().send_close(*arguments)


def path_of(site, zones, query):
    if isinstance(query.get("data"), dict):
        query = query | {"data": json.dumps(query["data"])}
    return f"{site.path}/presence?{urllib.parse.urlencode({'zone_id': zones} | query, doseq=True)}"


def handshake(site, *zones, headers=None, **query):
    """A socket that nobody reads, so that it answers no ping."""
    return websocket.create_connection(
        f"ws://127.0.0.1:{site.server.port}{path_of(site, zones, query)}",
        PATIENCE_SECONDS,
        class_=Client,
        header=site.server.headers | (headers or {}),
        suppress_origin=True,
        http_no_proxy=["127.0.0.1"],
    )


def plain_get(site, *zones, headers=None, **query):
    return site.server.request("GET", path_of(site, zones, query), headers=headers)


def refusal(site, *zones, **options):
    """The status of a handshake that must fail. An ordinary GET has to get the same."""
    with pytest.raises(websocket.WebSocketBadStatusException) as refused:
        handshake(site, *zones, **options).close()
    reply = plain_get(site, *zones, **options)
    assert reply.status == refused.value.status_code and reply.body["detail"], reply.body
    return reply.status


class Tab:
    """An open socket that has had the first message of each of its zones.

    A thread answers pings and keeps the `messages`, as a browser would, while `reading` is set.
    """

    def __init__(self, site, *zones, **options):
        self.site = site
        self.messages = []
        self.socket = handshake(site, *zones, **options)
        self.socket.settimeout(None)
        self.reading = threading.Event()
        self.reading.set()
        self._close_code = None
        self._reader = threading.Thread(target=self._read, daemon=True)
        self._reader.start()
        for zone_id in zones:
            self._await_news(zone_id, since=0)

    @property
    def is_open(self):
        return self._reader.is_alive()

    @property
    def errors(self):
        return [error for message in self.messages for error in message["errors"]]

    def news(self, zone_id, since=0):
        entries = [entry for message in self.messages[since:] for entry in message["zones"]]
        return [entry for entry in entries if entry["zone_id"] == zone_id]

    def view(self, zone_id):
        """(count, {person_id: data}) by the messages so far, with None for members who are not shown."""
        count = members = None
        for entry in self.news(zone_id):
            count = entry["count"]
            if "members" in entry:
                members = None if entry["members"] is None else _by_id(entry["members"])
            if entry.get("joined") or entry.get("left"):
                assert members is not None, f"{entry} changes a list that was not sent"
                members |= _by_id(entry.get("joined", []))
                members = {name: data for name, data in members.items() if name not in entry.get("left", [])}
        return count, members

    def await_view(self, zone_id, count, members, timeout=PATIENCE_SECONDS):
        def reached():
            assert self.view(zone_id) == (count, members)

        eventually(reached, timeout)

    def await_members(self, zone_id, *without_data, timeout=PATIENCE_SECONDS, **with_data):
        members = dict.fromkeys(without_data) | with_data
        self.await_view(zone_id, len(members), members, timeout)

    def send(self, **message):
        self.socket.send(json.dumps(message))

    def join(self, zone_id):
        since = len(self.messages)
        self.send(join=zone_id)
        self._await_news(zone_id, since)

    def error_for(self, text=None, **message):
        """Sends a message that must be refused."""
        earlier = len(self.errors)
        self.socket.send(text or json.dumps(message))
        eventually(lambda: len(self.errors) > earlier or not self.is_open)
        (error,) = self.errors[earlier:]
        assert error["code"] and error["message"]
        return error

    def await_closed(self):
        """The server's close code, or None if it sent none."""
        self._reader.join(PATIENCE_SECONDS)
        assert not self.is_open
        return self._close_code

    def close(self):
        """With a closing handshake."""
        self.socket.send_close()
        self.await_closed()
        self.cut()

    def cut(self):
        """As when the client's process dies."""
        if self.socket.sock:
            with contextlib.suppress(OSError, AttributeError):
                self.socket.sock.shutdown(socket.SHUT_RDWR)
        self.await_closed()
        self.socket.shutdown()

    def _await_news(self, zone_id, since):
        eventually(lambda: bool(self.news(zone_id, since)) or not self.is_open)
        assert self.news(zone_id, since), f"closed with {self._close_code} after {self.messages}"

    def _read(self):
        with contextlib.suppress(OSError, websocket.WebSocketConnectionClosedException):
            while (frame := self.socket.recv_data())[0] != websocket.ABNF.OPCODE_CLOSE:
                self.messages.append(json.loads(frame[1]))
                self.reading.wait(PATIENCE_SECONDS)
            self._close_code = int.from_bytes(frame[1][:2])
            self.socket.sock.shutdown(socket.SHUT_RDWR)


def _by_id(members):
    return {member["person_id"]: member["data"] for member in members}
