"""Pupils' phones, and the codes that they scan."""

import base64
import json

import pytest

from samples import ago, ahead, assert_holds, assert_problem, at
from small_school import MATHS, date, found, mark, moment, rows


class Phone:
    def __init__(self, site):
        self.site = site.on(site.server.with_key(None))
        self.cookie = {}

    def send(self, code, **fields):
        reply = self.site.request("POST", "check-ins", {"code": code} | fields, self.cookie)
        if "Set-Cookie" in reply.headers:
            self.cookie = {"Cookie": reply.headers["Set-Cookie"].partition(";")[0]}
        return reply.body

    def enrol(self, code, person_id):
        return self.send(self.send(code)["code"], person_id=person_id)


def code_of(site, day=14):
    return site.post(f"lessons/maths/{date(day)}/code")["code"]


@pytest.fixture
def lesson(serve, clock):
    """The lesson has just begun, at a server that has keys."""
    clock.set_to(moment("09:01"))
    server = serve(env=clock.env)
    return found(server.with_key(server.add_key("head", "admin")))


def test_a_phone_is_asked_once_whose_it_is_and_the_server_gives_the_time(lesson, clock):
    phone = Phone(lesson)
    asked = phone.send(code_of(lesson))
    assert asked["checked_in"] is False and rows(lesson)["ann"] == "not_taken"
    clock.set_to(moment("09:03"))
    assert phone.send(asked["code"], person_id="anne")["code"] == "not_in_class"
    done = phone.send(asked["code"], person_id="ANN")
    assert_holds(done, checked_in=True, name="Ann", late=False)
    assert done["time"].startswith(at("09:01"))
    assert rows(lesson, keys=("status", "via", "phone"))["ann"] == ("present", "qr", "new")
    assert lesson.people() == {}

    clock.set_to(moment("09:20", 15))
    assert_holds(phone.send(code_of(lesson, 15)), person_id="ann", late=True)
    assert rows(lesson, 15, keys=("status", "via", "phone"))["ann"] == ("late", "qr", "known")
    mark(lesson, "ann", "absent", 15)
    assert rows(lesson, 15, keys=("status", "unmarked_via"))["ann"] == ("absent", "qr")


def test_a_photograph_is_useless_half_a_minute_later(lesson, clock):
    phone, photograph = Phone(lesson), code_of(lesson)
    phone.enrol(photograph, "ann")
    clock.set_to(moment("09:01:30"))
    assert phone.send(photograph)["code"] == Phone(lesson).send(photograph)["code"] == "code_expired"


def test_the_time_to_type_an_id_can_be_neither_passed_on_nor_stretched(lesson, clock):
    phone = Phone(lesson)
    asked = phone.send(code_of(lesson))["code"]
    assert Phone(lesson).send(asked, person_id="bob")["code"] == "code_expired"
    clock.set_to(moment("09:03"))
    again = phone.send(asked)["code"]
    clock.set_to(moment("09:05"))
    assert phone.send(again, person_id="ann")["code"] == "code_expired"


def test_a_phone_has_one_pupil_and_a_pupil_one_phone_until_it_is_forgotten(lesson):
    first, second, code = Phone(lesson), Phone(lesson), code_of(lesson)
    assert first.enrol(code, "dan")["code"] == "not_in_class"
    first.enrol(code, "ann")
    assert first.send(code, person_id="bob")["code"] == "phone_taken"
    assert second.enrol(code, "ann")["code"] == "has_phone"
    assert lesson.request("DELETE", "phones/ann").status == 204
    assert rows(lesson)["ann"] == "not_taken"
    assert second.enrol(code, "ann")["checked_in"] and not first.send(code)["checked_in"]
    assert rows(lesson) == {"ann": "present", "bob": "absent", "cat": "absent"}


def encoded(part):
    return base64.urlsafe_b64encode(json.dumps(part).encode()).decode().rstrip("=")


def test_a_code_that_is_altered_unsigned_or_another_sites_is_refused(lesson):
    header, _, signature = code_of(lesson).split(".")
    claims = encoded({"class": "maths", "date": date(14), "exp": 2**33})
    for code in [
        f"{header}.{claims}.{signature}",
        f"{header}.{claims}.",
        f"{encoded({'alg': 'none'})}.{claims}.",
        f"{encoded({'alg': 'RS256', 'typ': 'JWT'})}.{claims}.{signature}",
        f"{encoded({})}.{claims}.{signature}",
        code_of(found(lesson.server)),
        "..",
        "x",
    ]:
        assert Phone(lesson).send(code, person_id="ann")["code"] == "bad_token", code
    assert lesson.on(lesson.server.with_key(code_of(lesson))).request("GET", "lessons").status == 401
    assert Phone(lesson).send("x" * 5000)["code"] == "too_large"


def test_there_is_a_code_only_around_a_lesson_that_is_held(lesson):
    assert_problem(lesson.request("POST", f"lessons/maths/{date(15)}/code"), 409, "08:30")
    code = code_of(lesson)
    lesson.request("PUT", f"lessons/maths/{date(14)}", {"cancelled": True})
    assert Phone(lesson).send(code)["code"] == "lesson_cancelled"


def test_a_code_from_one_node_is_good_on_another(start_nodes):
    began = ago(minutes=2)
    days = ["mon", "tue", "wed", "thu", "fri", "sat", "sun"]
    now = MATHS | {"days": days, "start": f"{began:%H:%M}", "end": f"{ahead(hours=1):%H:%M}"}
    one, other = start_nodes(2)
    site = found(one, classes={"maths": now})
    assert Phone(site.on(other)).enrol(site.post(f"lessons/maths/{began:%F}/code")["code"], "ann")[
        "checked_in"
    ]
    assert site.get("attendance", date=f"{began:%F}", **{"class": "maths"})["attendance"][0]["via"] == "qr"
