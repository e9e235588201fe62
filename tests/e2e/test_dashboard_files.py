"""The dashboard's files, as the binary serves them. What they do in a browser is tested in web/tests."""

import re

from samples import assert_problem

TYPES = {
    "app.css": "text/css",
    "app.js": "text/javascript",
    "icon.svg": "image/svg+xml",
    "manifest.json": "application/json",
}


def test_the_page_names_only_files_of_this_server_and_each_has_its_type(server):
    page = server.request("GET", "/?from=bookmark")
    assert (page.status, page.headers["Content-Type"]) == (200, "text/html; charset=utf-8")
    assert sorted(re.findall(r'(?:src|href)="(.*?)"', page.body)) == sorted(TYPES)
    for name, kind in (TYPES | {"sw.js": "text/javascript", "licences.txt": "text/plain"}).items():
        reply = server.request("GET", f"/{name}")
        assert (reply.status, reply.headers.get_content_type()) == (200, kind) and reply.body
        assert reply.headers["X-Content-Type-Options"] == "nosniff"
    assert not re.search(r"@import|url\(\W*(https?:)?//", server.request("GET", "/app.css").body)


def test_the_browser_is_told_to_load_nothing_from_elsewhere_and_to_run_no_inline_script(server):
    policy = server.request("GET", "/").headers["Content-Security-Policy"]
    allowed = {name: sources for name, *sources in map(str.split, policy.split(";"))}
    assert allowed["default-src"] == allowed["connect-src"] == ["'self'"] and "script-src" not in allowed


def test_a_browser_may_keep_a_file_but_asks_whether_it_has_changed(server):
    first = server.request("GET", "/app.js")
    assert first.headers["Cache-Control"] == "no-cache"
    known = {"If-None-Match": first.headers["ETag"]}
    server.restart()
    again = server.request("GET", "/app.js", headers=known)
    assert (again.status, again.body, again.headers["ETag"]) == (304, "", first.headers["ETag"])
    assert server.request("GET", "/app.css", headers=known).status == 200


def test_no_other_file_is_served_and_none_can_be_written(server):
    for path in ("/headcount.db", "/app.js/more", "/..%2Fserver.log"):
        assert_problem(server.request("GET", path), 404, "no route")
    assert_problem(server.request("PUT", "/app.js", "{}"), 405, "GET")
