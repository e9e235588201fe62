"""Door logs and rosters that are posted as files, as the dashboard does, and their previews."""

import urllib.parse

from samples import DAY, ahead, assert_holds, assert_problem, at, column

FILE = {"Content-Type": "application/octet-stream"}
HEAD = "person_id,zone_id,direction,timestamp\n"
CHINESE_LOG = "学号,地点,进出,时间\r\n007,图书馆,进,2024/3/14 8:00\r\n007,图书馆,出,2024/3/14 9:00\r\n"


def upload(site, contents, route="import", **query):
    reply = site.request("POST", route, contents, FILE, **query)
    assert reply.status == 200, reply.body
    return reply.body


def test_a_log_in_gbk_is_previewed_in_the_sites_time_and_then_stored_once(server):
    site, contents = server.new_site({"timezone": "Asia/Shanghai"}), CHINESE_LOG.encode("gbk")
    assert_problem(site.request("POST", "import", contents, FILE, preview="true"), 400, "encoding")
    preview = upload(site, contents, preview="true", encoding="gbk")
    assert_holds(preview, rows=2, events=2, skipped=0, rejected=[])
    assert column(preview["sample"], "person_id", "zone_id", "direction", "timestamp") == [
        ("007", "图书馆", "in", "2024-03-14T08:00:00+08:00"),
        ("007", "图书馆", "out", "2024-03-14T09:00:00+08:00"),
    ]
    assert upload(site, CHINESE_LOG, "import?preview") == preview
    assert site.listing("events") == []
    stored = upload(site, contents, encoding="gbk")
    assert_holds(stored, accepted=2, duplicates=0)
    assert len(site.listing("events", trace_id=stored["trace_id"])) == 2
    assert_holds(upload(site, CHINESE_LOG), accepted=0, duplicates=2)
    assert_holds(site.figures(**DAY), entries=1, dwell_median=3600)


def test_it_stores_the_same_events_as_the_import_command(headcount, server):
    site = server.new_site({"devices": {"back": {"reversed": True, "zone_id": "gym"}}})
    log = HEAD.replace("\n", ",device_id\n") + f"a,lab,out,{at('08:00')},back\nb,lab,in,{at('08:00')},east\n"
    assert upload(site, log)["accepted"] == 2
    assert headcount("import", "-", "--url", server.url, "--site", site.id, stdin=log).returncode == 0
    assert len(site.listing("events")) == 2 and site.people(at=at("09:00")) == {"a": "gym", "b": "lab"}
    assert column(site.listing("devices"), "device_id", "last_contact")[0] == ("back", None)


def test_the_reading_flags_are_parameters_and_may_be_repeated(site):
    log = "Fob,Way,Day,Clock,Result\n7,1,03/04/2024,08:00,ok\n8,1,03/04/2024,08:01,denied\n"
    flags = [("map", "card_id=Fob"), ("map", "direction=Way"), ("map", "timestamp={Day} {Clock}")]
    flags += [("set", "zone_id=lab"), ("in", "1"), ("out", "0"), ("where", "Result=ok")]
    route = "import?" + urllib.parse.urlencode(flags)
    assert_problem(site.request("POST", route, log, FILE), 400, "date-order")
    assert_holds(upload(site, log, route + "&date_order=dmy"), accepted=1, skipped=1)
    assert column(site.listing("events"), "card_id", "timestamp") == [("7", "2024-04-03T08:00:00Z")]


def test_rows_that_the_reader_or_the_site_refuses_are_listed_by_line_in_a_long_file(site):
    site.change({"reject_unknown_cards": True})
    site.post("roster", [{"person_id": "ann", "cards": ["1"]}])
    rows = [f"1,lab,in,{at('08:00')}:00.{number:06}\n" for number in range(6000)]
    rows[10] = "1,lab,in,never\n"
    rows[5500] = rows[5500].replace("1", "2", 1)
    rows[5999] = f"1,lab,in,{ahead(hours=3).isoformat()}\n"
    log = HEAD.replace("person_id", "card_id") + "".join(rows)
    preview = upload(site, log, preview="true")
    assert len(preview["sample"]) == 20 and column(preview["rejected"], "line") == [12]
    stored = upload(site, log)
    assert_holds(stored, rows=6000, accepted=5997, rejected_rows=3)
    assert column(stored["rejected"], "line") == [12, 5502, 6001]


def test_only_the_first_hundred_rejected_rows_are_listed(site):
    reply = upload(site, HEAD + f"a,lab,in,{at('08:00')}\n" * 200 + "a,lab,in,never\n" * 150)
    assert_holds(reply, accepted=200, rejected_rows=150)
    assert column(reply["rejected"], "line") == list(range(202, 302))


def test_what_is_no_log_is_refused(site):
    for contents, naming in [(b"", "empty"), (b"colour,size\nred,3\n", "--map")]:
        assert_problem(site.request("POST", "import", contents, FILE), 400, naming)
    assert_problem(site.request("POST", "import", CHINESE_LOG, FILE, encoding="klingon"), 400, "klingon")
    assert_problem(site.request("POST", "import", CHINESE_LOG, FILE, preview="yes"), 400, "preview")
    assert site.listing("events") == []


def test_the_bare_word_preview_stores_nothing_either(site):
    assert site.request("PUT", "roster?preview", "person_id,name\nann,Ann\n", FILE).body["people"] == 1
    assert site.get("roster")["people"] == []


def test_a_roster_in_gbk_is_previewed_without_a_change(site):
    site.post("roster", [{"person_id": "ann"}])
    before = site.get("roster")
    contents = ("学号,姓名,班级\n" + "".join(f"{n:03},王小明,三班\n" for n in range(25))).encode("gbk")
    for method in ("POST", "PUT"):
        preview = site.request(method, "roster", contents, FILE, preview="true", encoding="gbk").body
        assert (preview["people"], len(preview["sample"])) == (25, 20)
        assert_holds(preview["sample"][0], person_id="000", name="王小明", groups=["三班"])
    assert site.request("PUT", "roster?preview&encoding=gbk", contents, FILE).body == preview
    assert site.get("roster") == before
    assert upload(site, contents, "roster", encoding="gbk")["people"] == 26
