"""ACL users with the rights that the manual lists, and Redis servers that act as older ones."""

import contextlib
import pathlib
import re
import socket

import engines
from shared.relay import Relay

DOCS = pathlib.Path(__file__).resolve().parents[2] / "docs"
PASSWORD = "open-sesame"


def listed_rights(page, user):
    """The rules of the page's ACL SETUSER for that user."""
    text = (DOCS / page).read_text().replace("\\\n", "")
    (rules,) = re.findall(rf"ACL SETUSER {user} on '>PASSWORD' (.*)", text)
    return [rule.strip("'") for rule in rules.split()]


def url_of_user(url, servers, rules):
    """Gives the user `counter` just these rules on each server, and returns the URL with its password."""
    for server in servers:
        server.call("ACL", "SETUSER", "counter", "reset", "on", f">{PASSWORD}", *rules)
    return url.replace("://", f"://counter:{PASSWORD}@")


@contextlib.contextmanager
def redis_5():
    """Gives the URL of a server that does not know HELLO, and repeats the arguments when it says so."""
    settings = ['rename-command HELLO ""', f"user old on >{PASSWORD} ~* +@all"]
    with engines.Redis(*settings) as redis, Redis5(redis.port) as old:
        yield old.reroute(redis.url)


class Redis6(Relay):
    """Makes a later Redis give its version as 6, and hides from scripts a function that Redis 7 brought."""

    VERSION = b"6"

    def _pump(self, source, sink):
        with contextlib.suppress(OSError):
            while data := source.recv(65_536):
                data = re.sub(rb"redis_version:\d", b"redis_version:" + self.VERSION, data)
                sink.sendall(data.replace(b"acl_check_cmd", b"not_yet_there"))
        with contextlib.suppress(OSError):
            sink.shutdown(socket.SHUT_RDWR)


class Redis5(Redis6):
    VERSION = b"5"
