"""Well-known exports, with invented rows, and layouts of one's own."""

import pytest
from samples import assert_holds
from workbooks import xlsx

DAY = "2024-03-14"
IVMS = "Person ID,Name,Department,Time,Attendance Status,Attendance Check Point,Custom Name\n"
US = "3/14/24, "

# In each, two people stay for an hour.
EXPORTS = [
    (
        "hikvision",
        "sName,sJobNo,sCard,Date,Time,IN/OUT,ReadID,EventMainCode,EventSubCode,AttendanceStatus\n"
        + "".join(
            f"'Li,'{job},'NULL,{DAY},{time},IN,1,5,75,{status}\n"
            for job in (1, 2)
            for time, status in [("09:00:00", "checkIn"), ("10:00:00", "checkOut")]
        ),
    ),
    (
        "hikvision-ivms",
        IVMS
        + "".join(
            f"'0{n},Li,Org,{DAY} {h}:00,None,Gate_Entrance Card Reader1,-\n" for n in (1, 2) for h in (9, 10)
        ),
    ),
    (
        "hikvision-ivms",
        IVMS
        + f"'03,Wu,Org,{DAY} 8:00,None,Gate_Exit Card Reader2,-\n"
        + "".join(
            f"'0{n},Li,Org,{DAY} {h}:00,None,Gate_{side} Card Reader,-\n"
            for n in (1, 2)
            for h, side in [(9, "Entrance"), (10, "Exit")]
        ),
    ),
    (
        "zkteco-attlog",
        "".join(f"    {n}\t{DAY} {h}:00:00\t1\t0\t15\t0\n" for n in (1, 2) for h in ("09", "10")),
    ),
    (
        "zkteco-attlog",
        f"3\t{DAY} 08:00:00\t1\t1\t1\t0\n1\t{DAY} 09:00:00\t1\t0\t1\t0\n2\t{DAY} 09:00:00\t1\t255\t1\t0\n"
        f"1\t{DAY} 10:00:00\t1\t255\t1\t0\n2\t{DAY} 10:00:00\t1\t5\t1\t0\n",
    ),
    (
        "zkteco",
        xlsx(
            Summary=[["Name", "Date", "Start", "End"], ["Li", DAY, "09:00", "10:00"]],
            Logs=[
                ["Attendance Record Report"],
                ["Att. Time", None, "2024-03-13 ~ 2024-03-15", None, "Tabulation", "2024-04-02"],
                [13, 14, 15],
                ["ID:", None, "1", "Name:", None, "Li"],
                [None, "09:0010:00"],
                ["ID:", None, "3", "Name:", None, "Wu"],
                ["ID:", None, "2", "Name:", None, "Li"],
                [None, "09:0009:0010:00"],
            ],
        ),
    ),
    (
        "zkteco",
        "Emp No.,AC-No.,Name,Date,On duty,Off duty,Clock In,Clock Out\n"
        f"1,1,Li,{DAY},08:00,17:00,09:00,10:00\n2,2,Li,{DAY},08:00,17:00,09:00,10:00\n"
        f"3,3,Wu,{DAY},08:00,17:00,,\n",
    ),
    (
        "zkteco",
        "Department,Name,No.,Date/Time,Location ID,ID Number,VerifyCode,CardNo\n"
        + "".join(f"Org,Li,{n},{DAY} {h}:00,{h},,FP,0\n" for n in (1, 2) for h in (9, 10)),
    ),
    (
        "zkteco",
        "No\tMchn\tEnNo\t\tName\t\tMode\tIn/Out\tDateTime\t\n"
        + "".join(
            f"{h}{n}\t1\t00{n}\t   \t1\tDutyOff\t2024/03/14  {h}:00\n" for n in (1, 2) for h in (9, 10)
        ),
    ),
    (
        "dingtalk",
        xlsx(
            打卡时间=[
                ["打卡时间 统计日期：2024-03-14 至 2024-03-15"],
                ["姓名", "工号", "打卡时间"],
                [None, None, 14, 15],
                ["丙", 1, "09:00\n10:00"],
            ],
            原始记录=[["姓名", "工号", "UserId", "考勤时间", "打卡时间", "打卡结果", "打卡地点"]]
            + [
                ["丙", job, user, f"{DAY} 08:00", f"{DAY} {time}", result, time]
                for job, user in [("1", "a"), (None, "b")]
                for time, result in [("09:00", "迟到"), ("09:30", "打卡无效:重复"), ("10:00", "早退")]
            ],
        ),
    ),
    (
        "dingtalk",
        xlsx(
            打卡时间=[
                ["打卡时间 统计日期：2024-03-09 至 2024-03-14"],
                ["姓名", "工号", "打卡时间"],
                [None, None, "六", "日", 11, 12, "节", 14],
                ["丙", 1, "09:00  \n10:00外勤"],
                ["丙", 2, None, None, None, None, "23:30\n次日00:30"],
            ]
        ),
    ),
    (
        "teams",
        f"1. Summary\nStart time\t{US}8:00:00 AM\n\n2. Participants\n"
        "Name\tFirst Join\tLast Leave\tEmail\tRole\n"
        + "".join(f"P{n}\t{US}8:00:00 AM\t{US}11:00:00 AM\tp{n}@x.org\tAttendee\n" for n in range(300))
        + "\n3. In-Meeting Activities\nName\tJoin Time\tLeave Time\tDuration\tEmail\tRole\n"
        + "".join(
            f"Li\t{US}9:00:00 AM\t{US}10:00:00 AM\t1h\t{mail}\tAttendee\n" for mail in ("a@x.org", "b@x.org")
        )
        + f"\n4. Meeting Engagement\nName\tEngagement Type\tTime\nLi\tRaised hand\t{US}9:10:00 AM\n",
    ),
    (
        "teams",
        "Nombre completo\tAcción del usuario\tMarca de tiempo\nAna\tUnido\t14/3/2024 9:00:00\n"
        "Eva\tSe unió antes\t14/3/2024 9:00:00\nAna\tAbandonó\t14/3/2024 10:00:00\n"
        "Eva\tAbandonó\t14/3/2024 10:00:00\n",
    ),
    (
        "webex",
        "Meeting Start Time,Meeting End Time,Display Name,Attendee Email,Join Time,Leave Time,Location\n"
        + "".join(f'{DAY} 8:00,{DAY} 11:00,Li,{n}@x.org,="{DAY} 09:00",="{DAY} 10:00",{n}\n' for n in "ab"),
    ),
    (
        "zoom",
        f"Meeting ID,Topic,Start Time,End Time,User Email\n81,Talk,{DAY} 08:00,{DAY} 11:00,host@x.org\n\n"
        "Name (Original Name),User Email,Join Time,Leave Time,Duration (Minutes),Guest,In Waiting Room\n"
        f"Li,a@x.org,{DAY} 09:00,{DAY} 10:00,60,No,No\nWu,,{DAY} 08:50,{DAY} 09:00,10,Yes,Yes\n"
        f"Wu,,{DAY} 09:00,{DAY} 10:00,60,Yes,No\n",
    ),
    (
        "radius",
        "radacctid,acctsessionid,username,acctstarttime,acctupdatetime,acctstoptime,acctsessiontime\n"
        + "".join(f"{n},s{n},u{n},{DAY} 09:00,{DAY} 09:30,{DAY} 10:00,3599\n" for n in (1, 2)),
    ),
    (
        "radius",
        f"Event-Timestamp,User-Name,Acct-Status-Type,Acct-Session-Id\n{DAY} 8:00,,Accounting-On,0\n"
        + "".join(
            f"{DAY} {time},u{n},{kind},s{n}\n"
            for n in (1, 2)
            for time, kind in [("9:00", "Start"), ("9:30", "Interim-Update"), ("10:00", "Stop")]
        ),
    ),
]


@pytest.mark.parametrize(
    "layout, export", EXPORTS, ids=[f"{name}-{n}" for n, (name, _) in enumerate(EXPORTS)]
)
def test_a_well_known_export_needs_no_flag(read, layout, export):
    outcome = read(export)
    assert_holds(outcome, unique=2, entries=2, exits=2, dwell_mean=3600)
    assert list(outcome["zones"]) == ["main"] and f"the layout {layout} (" in outcome["notes"]


def test_meet_needs_only_its_date_and_masked_addresses_merge_nobody(read):
    log = "First name,Last name,Email,Duration,Time joined,Time exited\n"
    log += "".join(f"Ana,{name},an***@***.com,1 hr,9:00 AM,10:00 AM\n" for name in ("Gil", "Paz"))
    [outcome] = read.advice(log).values()
    assert_holds(outcome, unique=2, dwell_mean=3600)
    assert "the layout meet" in outcome["notes"]


def test_flags_overrule_a_layout(read):
    attlog = f"1\t{DAY} 09:00:00\t1\t0\t1\t0\n1\t{DAY} 10:00:00\t1\t0\t1\t0\n"
    assert_holds(
        read(attlog, "--set", "direction=in", "--set", "zone_id=gym")["zones"]["gym"], exits=0, seen=1
    )
    assert "no column gives the time" in read.refusal(attlog, "--layout", "none")
    assert "does not fit" in read.refusal(attlog, "--layout", "zoom")


GYM = 'Socio;"Día ""X""";Paso\n7;03/04/2024 09:00;1\n7;03/04/2024 10:00;2\n'
GYM_FLAGS = "--map", "person_id=Socio", "--map", 'timestamp=Día "X"', "--map", "direction=Paso"
GYM_FLAGS += "--in", "1", "--out", "2", "--date-order", "dmy"


def test_flags_are_saved_as_a_layout_that_reads_the_next_file(read, headcount, tmp_path):
    (tmp_path / "own").mkdir()
    want = read(GYM, *GYM_FLAGS, "--save-layout", "own/gym.toml")["buckets"]
    assert "exists already" in read.refusal(GYM, *GYM_FLAGS, "--save-layout", "own/gym.toml")
    for flags in (["--layouts", "own"], ["--layout", "own/gym.toml"]):
        assert read(GYM, *flags)["buckets"] == want
    assert headcount("layouts", env={"HEADCOUNT_LAYOUTS": "own"}).stdout.startswith("gym ")


def test_a_built_in_layout_can_be_copied_and_changed_and_a_broken_one_is_named(read, headcount, tmp_path):
    (own := tmp_path / "own").mkdir()
    text = headcount("layouts", "zkteco-attlog").stdout
    (own / "zkteco-attlog.toml").write_text(text + 'set = ["zone_id=works"]\n')
    attlog = f"1\t{DAY} 09:00:00\t1\t0\t1\t0\n"
    assert list(read(attlog, "--layouts", "own")["zones"]) == ["works"]
    (own / "bad.toml").write_text("[[read]]\nheading = []\n")
    assert 'the layout "bad"' in read.refusal(attlog, "--layouts", "own")


def test_one_pressed_key_does_not_make_the_other_punches_entries(read):
    rows = [(n, hour, int(n == 1 and hour == 17)) for n in range(1, 5) for hour in (10, 17)]
    assert (
        read("".join(f"{n}\t{DAY} {hour}:00:00\t1\t{state}\t1\t0\n" for n, hour, state in rows))["exits"] == 4
    )


def test_a_title_does_not_hide_an_attlog_and_a_counters_numbers_are_not_one(read):
    rows = f"1\t{DAY} 09:00:00\t1\t%d\t1\n1\t{DAY} 10:00:00\t1\t1\t1\n"
    assert read("March\n" + rows % 0)["exits"] == 1
    assert "no column gives the time" in read.refusal(rows % 40)


def test_a_server_reads_uploads_by_the_layouts_in_its_folder_as_they_are_now(read, serve, tmp_path):
    (own := tmp_path / "own").mkdir()
    site = serve("--layouts", str(own)).site()
    assert site.request("POST", "import", GYM, {"Content-Type": "text/csv"}).status == 400
    read(GYM, *GYM_FLAGS, "--save-layout", "own/gym.toml")
    reply = site.request("POST", "import", GYM, {"Content-Type": "text/csv"})
    assert_holds(reply.body, layout="gym", accepted=2)
