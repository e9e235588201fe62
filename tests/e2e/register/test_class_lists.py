"""The lists that schools have: OneRoster exports, names alone, and lists with no class."""

import io
import zipfile

import pytest

from samples import assert_holds, assert_problem, column

FILE = {"Content-Type": "application/octet-stream"}
USERS = """sourcedId,status,enabledUser,role,userIds,givenName,familyName,identifier,email
u1,,true,student,"{LDAP:lna},{card:7001}",Li,Na,1001,li@example.org
u2,active,TRUE,student,,Omar,Aziz,,omar@example.org
u3,tobedeleted,true,student,,Gone,Away,1003,
u4,,false,student,,Not,Enabled,1004,
t1,,true,teacher,,Karl,Weber,9001,
"""
BUNDLE = {
    "users.csv": USERS,
    "academicSessions.csv": "sourcedId,startDate,endDate\nt1,2024-01-08,2024-04-01\nt2,2024-04-08,2024-07-20",
    "classes.csv": """sourcedId,status,title,classCode,termSourcedIds
c1,,Maths,MA-3b,"t1,t2"
c2,,Maths,MA-3c,t1
c3,,Choir,CH,
c4,tobedeleted,Latin,,t1
""",
    "enrollments.csv": """sourcedId,status,classSourcedId,userSourcedId,role,beginDate,endDate
e1,,c1,u1,student,,2024-03-11
e2,,c2,u1,student,2024-03-11,
e3,,c1,u2,student,,
e4,,c3,u2,student,,
e5,tobedeleted,c3,u1,student,,
e6,,c4,u2,student,,
e7,,c1,t1,teacher,,
e8,,c1,u3,student,,
""",
}


def zipped(files, folder=""):
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w", zipfile.ZIP_DEFLATED) as bundle:
        for name, text in files.items():
            if text is not None:
                bundle.writestr(folder + name, text)
    return archive.getvalue()


def send(site, file, method="POST", **query):
    """Returns the people on the roster afterwards."""
    reply = site.request(method, "roster", file, FILE, **query)
    assert reply.status == 200, reply.body
    return site.get("roster")["people"]


def memberships(person):
    held = person["memberships"]
    return [(one["group"], one.get("from", "")[:10], one.get("until", "")[:10]) for one in held]


@pytest.mark.parametrize("folder", ["", "export/2024/"])
def test_a_oneroster_zip_gives_students_their_dated_classes(site, folder):
    file = zipped(BUNDLE, folder)
    li, omar = send(site, file)
    assert_holds(li, person_id="1001", name="Li Na", cards=[{"card_id": "7001"}])
    assert memberships(li) == [("MA-3b", "2024-01-08", "2024-03-11"), ("MA-3c", "2024-03-11", "2024-04-01")]
    assert_holds(omar, person_id="u2", name="Omar Aziz", groups=["Choir"])
    assert memberships(omar) == [("Choir", "", ""), ("MA-3b", "2024-01-08", "2024-07-20")]
    assert send(site, file, "PUT") == [li, omar]


def test_version_1_2_has_the_roles_in_a_file_of_their_own(site):
    users = "sourcedId,givenName,familyName,metadata.cardNumber\nu1,Li,Na,7\nt1,Karl,Weber,8\n"
    roles = "sourcedId,userSourcedId,roleType,role\nr1,u1,primary,student\nr2,t1,primary,teacher\n"
    people = send(site, zipped({"users.csv": users, "roles.csv": roles}))
    assert column(people, "person_id", "cards") == [("u1", [{"card_id": "7"}])]


def test_without_classes_csv_a_group_has_the_id_of_its_class(site):
    assert send(site, zipped(BUNDLE | {"classes.csv": None}))[1]["groups"] == ["c1", "c3", "c4"]


def test_users_csv_alone_is_a_plain_list_with_the_same_ids(server, site):
    assert column(send(site, USERS, group="3b"), "person_id", "groups") == [("1001", ["3b"]), ("u2", ["3b"])]
    assert column(send(server.new_site(), USERS, map="person_id=sourcedId"), "person_id") == ["u1", "u2"]


@pytest.mark.parametrize("file, status, naming", [
    (zipped(BUNDLE | {"users.csv": None}), 400, "no users.csv"),
    (zipped(BUNDLE)[:-30], 400, "cut short"),
    (zipped(BUNDLE | {"users.csv": USERS.replace("u2,", "u9,")}), 400, "enrollments.csv: line 4: the user"),
    (zipped(BUNDLE | {"users.csv": USERS.replace("Aziz,", "Aziz,1001")}), 400, "lines 2 and 3 both have"),
    (USERS + "Total,5\n", 400, "line 7 has no givenName"),
    (zipped(BUNDLE | {"enrollments.csv": "a,b\n1,2\n"}), 400, "enrollments.csv: it needs the columns"),
    (zipped(BUNDLE | {"manifest.csv": "propertyName,value\nfile.users,delta\n"}), 400, "only changes"),
    (zipped({"users.csv": USERS + "\n" * 20_000_000}), 413, "unpacks to more than"),
    (BUNDLE["enrollments.csv"], 400, "send the whole zip"),
], ids=["no users", "cut short", "unknown user", "id twice", "sum", "no columns", "delta", "bomb", "alone"])
def test_a_bad_bundle_is_refused_and_changes_nothing(site, file, status, naming):
    before = send(site, "ID,Name\n1,Ann\n")
    assert_problem(site.request("PUT", "roster", file, FILE), status, naming)
    assert site.get("roster")["people"] == before


@pytest.mark.parametrize("file, query", [
    ("Name\nLi Na\nOmar Aziz\n", {}),
    ("Class 3b\n\nNo.;Pupil;Born\n1;LI  NA;14/03/2015\n2;Omar Aziz;15/04/2015\n", {}),
    ("#,Surname,Forename\n1,Na,Li\n2,Aziz,Omar\n", {}),
    ("Name,Surname\nLi,Na\nOmar,Aziz\n", {}),
    ("Li Na\nOmar Aziz\n", {"map": "name=1"}),
    ("Name,Locker\nLi Na,417\nOmar Aziz,23\n", {"map": "person_id=Name"}),
])
def test_a_name_is_the_person_who_has_it_or_else_the_id(site, file, query):
    send(site, "ID,Name\n01,Li Na\n")
    assert column(send(site, file, group="choir", **query), "person_id", "name", "groups") == [
        ("01", "Li Na", ["choir"]), ("Omar Aziz", "Omar Aziz", ["choir"]),
    ]


def test_namesakes_need_ids(site):
    twice = site.request("POST", "roster", "Name,Form\nLi Na,3b\nBo,3b\nli na,3c\n", FILE)
    assert_problem(twice, 400, 'line 4: "li na" is also on line 2')
    send(site, "ID,Name\n01,Li Na\n02,Li Na\n")
    assert_problem(site.request("POST", "roster", "Name\nLi Na\n", FILE), 400, 'both "01" and "02"')


@pytest.mark.parametrize("header", ["Matrikel,Name", "Matrikel,Wer"])
def test_a_column_that_may_hold_ids_is_asked_for(site, header):
    reply = site.request("POST", "roster", f"3b\n{header}\n4711,Li Na\n4712,Bo\n", FILE)
    assert_holds(reply.body, status=400, code="no_header", missing=["person_id"], columns=header.split(","))


@pytest.mark.parametrize("header", [
    "Pupil ID,Forename,Surname,Year group,Form",
    "Admission number,Legal forename,Legal surname,YEAR GROUP,Tutor group",
])
def test_a_schools_headings_are_known_and_a_group_fills_the_gaps(site, header):
    people = send(site, f"{header}\n01,Li,Na,7,7B\n02,Omar,Aziz,,\n", group="new")
    assert column(people, "person_id", "name", "groups") == [
        ("01", "Li Na", ["7", "7B"]), ("02", "Omar Aziz", ["new"]),
    ]


def test_the_command_back_dates_and_shows_dates_and_lost_cards(headcount, today):
    def run(*flags):
        usual = ("--url", today.server.url, "--site", today.id, "--replace", "--group", "3c")
        done = headcount("roster", "-", *usual, *flags, stdin="Name,Card\nAnn,\n")
        assert done.returncode == 0, done.stderr
        return [" ".join(line.split()) for line in done.stdout.splitlines() if line.startswith("ann")]

    assert run("--dry-run") == [
        "ann changed group 3b, card card-ann group 3b until 2024-03-14, group 3c from 2024-03-14",
    ]
    run("--from", "2024-03-04")
    assert memberships(today.get("roster/ann")) == [("3b", "", "2024-03-04"), ("3c", "2024-03-04", "")]
    run("--from", "always")
    assert memberships(today.get("roster/ann")) == [("3c", "", "")]


def test_another_spelling_makes_no_second_pupil_or_group(site):
    send(site, "ID,Name,Class\n0005,Eve,7A\n007,Bo,7A")
    people = send(site, "ID,Name,Class\n5,Eve,7a\n7,Dan,7a")
    assert column(people, "person_id", "groups") == [("0005", ["7A"]), ("007", ["7A"]), ("7", ["7A"])]


def test_an_id_for_someone_who_is_known_only_by_name_is_refused(site):
    send(site, "Name,Class\nFay Fox,7A")
    assert_problem(site.request("POST", "roster", "ID,Name,Class\n6,Fay Fox,7A", FILE), 400, "Fay Fox")
    assert column(send(site, "ID,Name,Class\n6,Fay Fox,7A", "PUT"), "person_id") == ["6"]


def test_the_old_list_does_not_bring_a_lost_card_back(site):
    old = "ID,Card No\n2,7002"
    send(site, old)
    site.request("PATCH", "roster/2", {"remove_cards": ["7002"], "add_cards": ["9002"]})
    assert [card.get("removed") for card in send(site, old)[0]["cards"]] == [True, None]


def test_the_command_says_who_joins_only_from_today(site, headcount):
    send(site, "ID,Class\n1,7A")
    command = ["roster", "-", "--url", site.server.url, "--site", site.id]
    assert "--from always" in headcount(*command, stdin="ID,Class\n2,7A").stderr
    assert headcount(*command, "--from", "always", stdin="ID,Class\n2,7A").stderr == ""
    assert site.get("roster/2")["memberships"] == [{"group": "7A"}]


def test_an_export_sent_as_a_timetable_is_called_one(site):
    assert_problem(site.request("POST", "timetable", zipped(BUNDLE), FILE), 400, "OneRoster")
