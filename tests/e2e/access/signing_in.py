"""What a browser does with keys, cookies and sign-in codes."""

import copy
import http.cookies
import re
import subprocess

COOKIE = "headcount_session"
KEY = r"hc_[0-9a-z]{26}"


def cookie_in(reply):
    return http.cookies.SimpleCookie(reply.headers["Set-Cookie"])[COOKIE]


def with_headers(server, headers):
    """The same server for requests alone, which bring these headers and no others."""
    view = copy.copy(server)
    view.headers = headers
    return view


def with_cookie(server, secret):
    view = with_headers(server, {"Cookie": f"{COOKIE}={secret}"})
    view.secret = secret
    return view


def post_session(server, secret):
    return server.request("POST", "/v1/session", headers={"Authorization": f"Bearer {secret}"})


def signed_in(server, secret):
    """The server as a browser sees it that has signed in with that key or code."""
    reply = post_session(server, secret)
    assert reply.status == 201, reply.body
    return with_cookie(server, cookie_in(reply).value)


def name_of(caller):
    """Of the key that the server takes the caller to have, or None if it says 401."""
    reply = caller.request("GET", "/v1/session")
    if reply.status == 401:
        assert reply.body["code"] == "unauthorized"
        return None
    assert reply.status == 200 and reply.body["locked"], reply.body
    return reply.body["name"]


def link_in(printed):
    """The last sign-in link."""
    links = re.findall(r"^https?://\S+/#signin=\w+$", printed, re.MULTILINE)
    assert links, printed
    return links[-1]


def code_in(printed):
    return link_in(printed).partition("#signin=")[2]


def scanned(printed, folder):
    """What a scanner reads in the block characters, shown dark on light."""
    scale = 4
    rows = [
        bytes(0 if character in dark else 255 for character in line for _ in range(scale))
        for line in re.findall("^[ ▀▄█]+$", printed, re.MULTILINE)
        for dark in ["▀█"] * scale + ["▄█"] * scale
    ]
    picture = folder / "code.pgm"
    picture.write_bytes(b"P5 %d %d 255\n" % (len(rows[0]), len(rows)) + b"".join(rows))
    return subprocess.check_output(["zbarimg", "--quiet", "--raw", "--nodbus", picture], text=True).strip()


def stored_bytes(server):
    """Of the SQLite file and its write-ahead log."""
    return b"".join(path.read_bytes() for path in server.folder.glob(f"{server.db.name}*"))
