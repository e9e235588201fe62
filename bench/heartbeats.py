"""Devices that report to one zone by `POST heartbeats`."""

import random
from collections.abc import Iterable

from server import Server
from trial import VoidRun

ZONE = "fleet"
SETTINGS = {"timezone": "UTC", "zones": {ZONE: {}}}


def device_ids(number: int) -> list[str]:
    """Twelve random hexadecimal digits each, like MAC addresses. Every run gets the same."""
    return [f"{address:012x}" for address in random.Random(0).sample(range(2**48), number)]


def body(ids: Iterable[str], ttl_seconds: int) -> str:
    listed = '","'.join(ids)
    return f'{{"zone_id":"{ZONE}","ttl":{ttl_seconds},"ids":["{listed}"]}}'


def post(server: Server, heartbeats: str, arrived: int = 0, renewed: int = 0) -> None:
    """One request, whose reply must have these numbers."""
    reply = server.request("POST", f"{server.site}/heartbeats", heartbeats)
    if (reply["arrived"], reply["renewed"], reply["rejected"]) != (arrived, renewed, []):
        raise VoidRun(f"{arrived} should have arrived and {renewed} renewed, but: {str(reply)[:500]}")
