"""What a teacher may see and do, and the keys that make one."""

import pytest

from samples import assert_holds, assert_problem, column
from small_school import MARCH, MATHS, come, date, found, lessons, mark, mark_of, rates, rows

pytestmark = pytest.mark.stores("embedded", "shared")

CLASSES = {
    "maths": MATHS | {"teacher": "Weber"},
    "art": MATHS | {"group": "3c", "zone_id": "lab", "teacher": "li"},
}


def add_key(admin, name, role, **fields):
    reply = admin.request("POST", "/v1/keys", {"name": name, "role": role} | fields)
    assert reply.status == 201, reply.body
    return admin.with_key(reply.body["key"])


@pytest.fixture
def admin(server):
    return add_key(server, "head", "admin")


@pytest.fixture
def school(admin):
    site = found(admin, classes=CLASSES)
    come(site, "ann")
    come(site, "dan", zone_id="lab")
    return site


def test_a_teacher_has_only_their_own_classes(admin, school):
    weber = school.on(add_key(admin, "weber", "teacher"))
    mark(weber, "bob", "late")
    assert rows(weber, keys=("mark",))["bob"]["marked_by"] == "weber"
    assert set(lessons(weber, "class")) == set(weber.get()["classes"]) == {"maths"}
    assert set(rates(weber)) == {"ann", "bob", "cat"} and rates(weber, person_id="dan") == {}
    whole_day = weber.get("attendance", from_=date(14), to=date(15), timetable="false")["attendance"]
    assert column(whole_day, "person_id") == ["ann", "bob", "cat"]
    for method, route, body in [
        ("GET", f"attendance?class=art&date={date(14)}", None),
        ("GET", "attendance/totals?class=art", None),
        ("PUT", "marks", mark_of("dan", "absent") | {"class": "art"}),
        ("PUT", f"lessons/art/{date(14)}", {"cancelled": True}),
        ("DELETE", f"lessons/art/{date(14)}", None),
        ("POST", f"lessons/art/{date(14)}/code", None),
        ("DELETE", "phones/dan", None),
    ]:
        assert weber.request(method, route, body).status == 403, route


def test_moving_a_lesson_does_not_show_a_teacher_who_was_in_another_room(admin, school):
    weber = school.on(add_key(admin, "weber", "teacher"))
    assert weber.request("PUT", f"lessons/maths/{date(14)}", {"zone_id": "lab"}).status == 200
    assert "dan" in rows(school) and "dan" not in rows(weber)


def test_a_teacher_sees_that_a_pupil_is_excused_but_not_why(admin, school):
    school.post("excuses", {"person_id": "bob", "from": date(14), "to": date(15), "reason": "Measles"})
    weber = school.on(add_key(admin, "weber", "teacher"))
    assert rows(weber)["bob"] == "excused"
    shown = str(
        [weber.get("attendance", **MARCH), weber.get("attendance/totals", **MARCH), weber.post("musters")]
    )
    assert "Measles" not in shown and "card-" not in shown


def test_a_substitute_has_a_class_for_their_days_alone(admin, school):
    cover = school.on(add_key(admin, "okafor", "teacher"))
    assert lessons(cover, "date") == []
    substitute = {"teacher": "okafor", "from": date(13), "until": date(15)}
    school.change({"classes": {"maths": {"substitute": substitute}}})
    assert lessons(cover, "date", "teacher") == [(date(13), "okafor"), (date(14), "okafor")]
    mark(cover, "bob", "present")
    assert cover.request("PUT", "marks", mark_of("bob", "present", 15)).status == 403
    assert cover.request("GET", "attendance", date=date(12), **{"class": "maths"}).status == 403
    school.change({"classes": {"maths": {"substitute": None}}})
    assert cover.request("PUT", "marks", mark_of("bob", "absent")).status == 403


def test_the_first_key_must_be_an_admins_and_none_revokes_itself(server):
    assert_problem(server.request("POST", "/v1/keys", {"name": "li", "role": "teacher"}), 409, "admin")
    admin = add_key(server, "head", "admin")
    assert server.request("GET", "/v1/keys").status == 401
    assert_problem(admin.request("DELETE", "/v1/keys/head"), 409, "itself")


def test_an_invitation_signs_in_once_and_revoking_ends_the_session(admin):
    add_key(admin, "li", "teacher")
    link = admin.request("POST", "/v1/keys/li/invitations").body["url"]
    address, _, code = link.partition("/#signin=")
    session = admin.with_key(code).request("POST", "/v1/session")
    assert address == admin.url
    assert_holds(session.body, name="li", role="teacher")
    assert admin.with_key(code).request("POST", "/v1/session").status == 401
    assert admin.request("DELETE", "/v1/keys/li").status == 204
    cookie = {"Cookie": session.headers["Set-Cookie"].partition(";")[0]}
    assert admin.with_key(None).request("GET", "/v1/session", headers=cookie).status == 401
    audit = admin.request("GET", "/v1/audit").body["audit"][:3]
    assert column(audit, "action", "key") == [
        (f"key_{deed}", "head") for deed in ("revoked", "invited", "added")
    ]


def test_the_admin_of_one_site_reaches_no_key_beyond_it(admin):
    local = add_key(admin, "local", "admin", site_id="default")
    add_key(local, "li", "teacher")
    assert column(local.request("GET", "/v1/keys").body["keys"], "name", "site_id") == [
        ("local", "default"),
        ("li", "default"),
    ]
    assert local.request("POST", "/v1/keys", {"name": "x", "role": "admin", "site_id": "other"}).status == 403
    assert local.request("POST", "/v1/keys/head/invitations").status == 404
    assert local.request("DELETE", "/v1/keys/head").status == 404
