"""Small inputs that would grow without bound, given to the commands and the server under a memory cap."""

import io
import json
import pathlib
import random
import re
import resource
import struct
import subprocess
import zipfile

import pytest

from harness import PATIENCE_SECONDS, environment
from samples import assert_problem

MIB = 1 << 20
# The kernel refuses more. For a server, it is on top of what it has mapped once it is ready.
CAP = 512 * MIB
FILE = {"Content-Type": "application/octet-stream"}

BOOK = '<workbook><sheets><sheet name="log" r:id="a"/></sheets></workbook>'
LINKS = """<Relationships><Relationship Id="a" Type="/worksheet" Target="sheet.xml"/>
    <Relationship Id="b" Type="/sharedStrings" Target="strings.xml"/></Relationships>"""
SHARED = '<c t="s"><v>0</v></c>'
LAUGHS = '<!DOCTYPE a [<!ENTITY e0 "ha">{}]>'.format(
    "".join(f'<!ENTITY e{level + 1} "{f"&e{level};" * 10}">' for level in range(12))
)


def workbook(sheet="<worksheet/>", strings="<sst/>", book=BOOK, method=zipfile.ZIP_DEFLATED):
    """With 1 MiB of ballast, for which it may unpack to 101 MiB."""
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", method, compresslevel=1) as archive:
        archive.writestr("xl/sheet.xml", sheet)
        archive.writestr("xl/strings.xml", strings)
        archive.writestr("xl/workbook.xml", book)
        archive.writestr("xl/_rels/workbook.xml.rels", LINKS)
        archive.writestr("ballast", random.Random(1).randbytes(MIB), zipfile.ZIP_STORED)
    return file.getvalue()


def sheet_of(*rows, before=""):
    joined = "".join(f"<row>{row}</row>" for row in rows)
    return f"<worksheet>{before}<sheetData>{joined}</sheetData></worksheet>"


def cells(*texts):
    return "".join(f'<c t="str"><v>{text}</v></c>' for text in texts)


def one_string(text):
    return f"<sst><si><t>{text}</t></si></sst>"


def declaring(size, contents):
    """Changes the unpacked size of the first part, in its own header and in the directory."""
    changed = bytearray(contents)
    directory, = struct.unpack_from("<I", contents, len(contents) - 6)
    for place in (22, directory + 24):
        struct.pack_into("<I", changed, place, size)
    return bytes(changed)


def repeated_string():
    return workbook(sheet_of(*[SHARED] * 100_000), one_string("x" * MIB))


# How to make each, and what its refusal says.
WORKBOOKS = {
    "zip bomb": (lambda: workbook("<a>" + " " * 200 * MIB + "</a>"), "unpacks to more than"),
    "understated size": (lambda: declaring(MIB, workbook("<a>" + " " * 3 * MIB + "</a>")), "is damaged"),
    "overstated size": (lambda: declaring(4000 * MIB, workbook()), "unpacks to more than"),
    "other packing": (lambda: workbook(method=zipfile.ZIP_BZIP2), "packed in an unusual way"),
    "huge string": (lambda: workbook(strings=one_string("x" * 20 * MIB)), "longer than 4 MiB"),
    "huge string in runs": (
        lambda: workbook(strings="<sst><si>" + f"<r><t>{'x' * MIB}</t></r>" * 20 + "</si></sst>"),
        "longer than 4 MiB",
    ),
    "many strings": (lambda: workbook(strings="<sst>" + "<si/>" * 10 * MIB + "</sst>"), "unpacks to more"),
    "repeated string": (repeated_string, "unpacks to more than"),
    "far cells": (
        lambda: workbook(sheet_of(*['<c r="XFD1"><v>1</v></c>'] * 100_000)), "unpacks to more than"
    ),
    "many sheets": (
        lambda: workbook(book="<a><sheets>" + '<sheet id="a"/>' * 3 * MIB + "</sheets></a>"),
        "unpacks to more than",
    ),
    "many tags": (lambda: workbook("<a>" + "<b/>x" * 5 * MIB + "</a>"), "it is empty"),
    "huge tag": (lambda: workbook(f'<a b="{"x" * 20 * MIB}"/>'), "a tag is too long"),
    "entities": (lambda: workbook(strings=LAUGHS + one_string("&e12;")), "DOCTYPE"),
    "deep nesting": (lambda: workbook("<a>" * 10 * MIB), "nested over 32 deep"),
}

ROOMS = """format = "xml"
[[read]]
each = "room"
map = { zone_id = "name[lang=en].text|site", count = "n" }
"""
ROOM = "<room><n>1</n></room>"

MESSAGES = {
    "entities": (lambda: LAUGHS + "<a>&e12;</a>", "declares entities"),
    "deep nesting": (lambda: "<a>" * 200_000 + "</a>" * 200_000, "nested over 32 deep"),
    "many tags": (lambda: "<a>" + "<b/>x" * 3 * MIB + "</a>", "tags and attributes"),
    "many attributes": (lambda: "<a" + ' b=""' * 3 * MIB + "/>", "tags and attributes"),
    "a long text in every record": (
        lambda: f"<a><site>{'x' * MIB}</site>{ROOM * 100_000}</a>", "records expand to more than"
    ),
    "a long search for every record": (
        lambda: f"<a>{'<name/>' * 200_000}{ROOM * 50_000}</a>", "records expand to more than"
    ),
}


@pytest.fixture
def capped(binary, tmp_path):
    """capped(*arguments, input=contents) runs a command under the cap, with the contents as "input"."""

    def run(*arguments, input):
        (tmp_path / "input").write_bytes(input)
        return subprocess.run(
            [binary, *arguments],
            cwd=tmp_path,
            env=environment(),
            capture_output=True,
            encoding="utf-8",
            timeout=PATIENCE_SECONDS,
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_DATA, (CAP, CAP)),
        )

    return run


@pytest.fixture
def site(make_server, tmp_path):
    """Of a server under the cap, which must still count afterwards."""
    (tmp_path / "rooms.toml").write_text(ROOMS)
    server = make_server("--profiles", tmp_path)
    # This starts a thread for requests. The allocator may reserve all of the cap, and leave none for a stack.
    server.site().get("people")
    status = pathlib.Path(f"/proc/{server.pid}/status").read_text()
    most = int(re.search(r"VmData:\s*(\d+) kB", status)[1]) * 1024 + CAP
    resource.prlimit(server.pid, resource.RLIMIT_DATA, (most, most))
    site = server.site()
    yield site
    site.post("ingest/rooms", f"<a><site>lab</site>{ROOM}</a>")
    assert site.counts() == {"lab": 1}


def assert_refused(done, cause, status=2):
    assert (done.returncode, done.stdout) == (status, "") and cause in done.stderr, done.stderr


def assert_refused_by_server(reply, cause):
    assert reply.status in (400, 413), reply.body
    assert_problem(reply, reply.status, cause)


@pytest.mark.parametrize("name", WORKBOOKS)
def test_a_workbook_that_expands_is_refused_by_report_and_as_an_upload(capped, site, name):
    make, cause = WORKBOOKS[name]
    contents = make()
    assert_refused(capped("report", "input", input=contents), cause)
    assert_refused_by_server(site.request("POST", "import", contents, FILE), cause)


def test_import_and_both_ways_of_sending_a_roster_refuse_it_too(capped, site):
    contents = repeated_string()
    for command in ("import", "roster"):
        assert_refused(capped(command, "input", "--url", site.server.url, input=contents), "unpacks to more")
    assert_problem(site.request("PUT", "roster", contents, FILE), 413, "unpacks to more")


def test_a_roster_with_one_long_list_in_every_row_is_refused(site):
    rows = [cells("person_id", "groups")] + [cells(f"p{number}") + SHARED for number in range(2000)]
    contents = workbook(sheet_of(*rows), one_string("g," * 20_000))
    assert_problem(site.request("PUT", "roster", contents, FILE), 413, "too many groups and cards")


def test_the_dimensions_that_a_sheet_declares_cost_nothing(capped, site):
    rows = [cells("zone_id", "count", "timestamp"), cells("gym", 3, "2024-03-14 08:00")]
    contents = workbook(sheet_of(*rows, before='<dimension ref="A1:XFD1048576"/>'))
    done = capped("report", "input", "--format", "json", "--by", "all", input=contents)
    assert {bucket["peak"] for bucket in json.loads(done.stdout)["buckets"]} == {3}
    assert site.request("POST", "import?preview", contents, FILE).body["events"] == 1


@pytest.mark.parametrize("name", MESSAGES)
def test_xml_that_expands_is_refused_by_profile_test_and_from_a_device(capped, site, name):
    make, cause = MESSAGES[name]
    payload = make().encode()
    assert_refused(capped("profile", "test", "rooms.toml", "input", input=payload), cause, status=1)
    reply = site.request("POST", "ingest/rooms", payload)
    assert reply.status == 422 and cause in reply.body["rejected"][0]["message"], reply.body


@pytest.mark.parametrize("line_end", ["\n", "\r"])
def test_text_of_millions_of_lines_is_refused_from_a_device(site, line_end):
    reply = site.request("POST", "ingest/zkteco", f"a{line_end}" * 7 * MIB)
    assert reply.status == 422 and "at most 500000 lines" in reply.body["rejected"][0]["message"], reply.body


def test_settings_with_a_key_of_a_million_parts_are_refused(site):
    reply = site.request("PATCH", "", "a." * MIB + "a = 1", {"Content-Type": "application/toml"})
    assert_problem(reply, 400, "nested more than 32 deep")
