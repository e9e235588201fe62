"""What is left in a server's stores, byte by byte."""

import pathlib
import re
import subprocess

from engines import redis_program
from harness import eventually


def postgres_program(name):
    return pathlib.Path(subprocess.check_output(["pg_config", "--bindir"], text=True).strip()) / name


def database_bytes(server):
    """All the SQLite files, or a dump of PostgreSQL with its binary columns decoded."""
    if "://" in str(server.db):
        dump = subprocess.check_output([postgres_program("pg_dump"), "--data-only", server.db])
        return re.sub(rb"\\\\x([0-9a-f]*)", lambda column: bytes.fromhex(column[1].decode()), dump)
    return b"".join(file.read_bytes() for file in server.folder.glob(f"{server.db.name}*"))


def redis_bytes(server):
    if not server.redis:
        return b""

    def call(*words):
        return subprocess.check_output([redis_program("cli"), "-u", server.redis, *words])

    call("CONFIG", "SET", "rdbcompression", "no")
    call("SAVE")
    return pathlib.Path(call("CONFIG", "GET", "dir").decode().splitlines()[1], "dump.rdb").read_bytes()


def left_of(words, server):
    """{word: the places that hold it}"""
    places = {"database": database_bytes(server), "redis": redis_bytes(server)}
    found = {word: [place for place, held in places.items() if word.encode() in held] for word in words}
    return {word: where for word, where in found.items() if where}


def await_gone(words, server):
    def gone():
        assert left_of(words, server) == {}

    eventually(gone)
