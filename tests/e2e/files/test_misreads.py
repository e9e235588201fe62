"""Files that could give a wrong figure without a word."""

import pytest
from samples import assert_holds
from workbooks import xlsx

DAY = "2024-03-14"


@pytest.mark.parametrize("nothing", ["NULL", "'NULL", "\\N", "--", "N/A", "'", "0", "0000000000", "#N/A"])
def test_a_placeholder_is_no_card_so_the_name_stands_in(read, nothing):
    rows = [("Ines", nothing), ("Jon", nothing), ("Kai", "55")]
    log = "Name,Card No,Direction,Time\n" + "".join(f"{name},{card},In,{DAY} 08:00\n" for name, card in rows)
    outcome = read(log)
    assert outcome["unique"] == 3 and "in 2 rows with no id" in outcome["notes"]


def test_a_placeholder_with_nothing_to_stand_in_rejects_its_row(read):
    log = f"Staff No,Direction,Time\n4,In,{DAY} 08:00\nnull,In,{DAY} 08:01\n',In,{DAY} 08:02\n"
    outcome = read(log, status=1)
    assert (outcome["unique"], [row["line"] for row in outcome["rejected"]]) == (1, [3, 4])


@pytest.mark.parametrize("nothing", ["NULL", "\\N", "-", "0000-00-00 00:00:00", "1970-01-01 00:00:00"])
def test_a_placeholder_for_the_end_leaves_the_visit_open(read, nothing):
    log = f"User,Start,End\na,{DAY} 09:00,{DAY} 10:00\nb,{DAY} 09:30,{nothing}\n"
    assert_holds(read(log), peak=2, entries=2, exits=1)


def test_a_column_of_placeholders_loses_to_a_good_one(read):
    log = f"Employee No,Email,Direction,Time\n--,a@x.org,In,{DAY} 08:00\n--,b@x.org,In,{DAY} 08:00\n"
    outcome = read(log)
    assert outcome["unique"] == 2 and '"Email" as person_id' in outcome["notes"]


def test_names_that_look_like_placeholders_are_people(read):
    log = "Name,Direction,Time\n" + "".join(f"{name},In,{DAY} 08:00\n" for name in ["Na", "Nan", "Nil", "0"])
    assert read(log)["unique"] == 4


def test_a_row_with_no_id_belongs_to_the_one_person_of_that_name(read):
    log = f"Name,Staff No,Direction,Time\nInes,4,In,{DAY} 08:00\nInes,,Out,{DAY} 09:00\n4,,In,{DAY} 08:00\n"
    assert_holds(read(log), unique=2, exits=1, unmatched_exits=0)


@pytest.mark.parametrize("marked", ["'0042", "0042.0", "'0042.0"])
def test_a_spreadsheets_marks_are_no_part_of_an_id(read, marked):
    log = f"Badge,Direction,Time\n{marked},In,{DAY} 08:00\n0042,Out,{DAY} 09:00\n"
    assert_holds(read(log), unique=1, exits=1)


def test_an_error_cell_rejects_its_row(read):
    rows = [["Time", "In", "Out"], [f"{DAY} 08:00", "#DIV/0!", 3], [f"{DAY} 09:00", 7, 1]]
    assert_holds(read(xlsx(Doors=rows), status=1), sensor_in=7, sensor_out=1)
    log = f"Badge,Direction,Time\n#REF!,In,{DAY} 08:00\n5,In,{DAY} 08:00\n"
    assert "spreadsheet's error" in read(log, status=1)["rejected"][0]["message"]


def swipes(heading, good, bad):
    cells = [good, good, bad]
    return f"Badge,Direction,Time,{heading}\n" + "".join(
        f"{n + 1},In,{DAY},{c}\n" for n, c in enumerate(cells)
    )


@pytest.mark.parametrize(
    "heading, good, bad",
    [
        ("Outcome", "Granted", "Denied"),
        ("Event", "Access granted", "Invalid card"),
        ("Resultado", "Permitido", "Acceso denegado"),
        ("Ergebnis", "OK", "Ungültig"),
        ("验证结果", "成功", "失败"),
        ("Allowed", "true", "false"),
    ],
)
def test_refused_swipes_are_left_out_and_counted(read, heading, good, bad):
    outcome = read(swipes(heading, good, bad))
    assert_holds(outcome, unique=2, skipped=1, rows=3)
    assert "left out 1 row " in outcome["notes"] and bad in outcome["notes"]


@pytest.mark.parametrize("where, people", [("Outcome!=denied", 2), ("Outcome=Denied", 1), ("Outcome != ", 3)])
def test_where_decides_for_its_own_column(read, where, people):
    assert read(swipes("Outcome", "Granted", "Denied"), "--where", where)["unique"] == people


def test_a_filter_on_another_column_does_not_bring_refused_swipes_back(read):
    assert read(swipes("Outcome", "Granted", "Denied"), "--where", "Badge!=1")["unique"] == 1


def test_an_address_tells_namesakes_apart_in_any_letter_case(read):
    people = ["a@x.org", "b@x.org", "A@X.org"]
    rows = [f"Sam Roe,host@x.org,{mail},{DAY} 09:00,{DAY} 10:00\n" for mail in people]
    assert read("Name,Host Email,Work E-mail,Start,End\n" + "".join(rows))["unique"] == 2


def test_a_first_name_goes_with_its_surname(read):
    rows = f"Ana,Gil,Entrada,{DAY} 09:00\nAna,Paz,Entrada,{DAY} 09:00\n"
    for header in [
        "Nombre,Apellido,Tipo,Fecha y hora",
        "Vorname,Name,Richtung,Zeit",
        "Prénom,Nom,Sens,Heure",
    ]:
        assert read(f"{header}\n{rows}")["unique"] == 2


@pytest.mark.parametrize("by_place", [False, True])
def test_the_counts_of_several_places_do_not_overwrite_each_other(read, by_place):
    rows = [
        (place, f"{DAY} 09:{minute}0:0{place}", 20 * place + minute)
        for minute in range(4)
        for place in (1, 2)
    ]
    log = "Spot,Time,Occupancy\n" + "".join(
        "P%d,%s,%d\n" % row for row in (sorted(rows) if by_place else rows)
    )
    [outcome] = read.advice(log).values()
    assert (outcome["peak"], set(outcome["zones"])) == (66, {"P1", "P2"})
    assert read(log, "--set", "zone_id=main")["peak"] == 43


def test_a_column_that_only_describes_the_hour_is_no_place(read):
    rows = [f"{DAY} {hour}:00,{hour * 3},{'rain' if hour % 2 else 'sun'},{hour}%\n" for hour in range(8, 20)]
    assert read("Time,Occupancy,Weather,Full\n" + "".join(rows))["peak"] == 57


def punches(*times, places=None):
    rows = [f"9,2024-03-{time},{places[at] if places else 'Works'}\n" for at, time in enumerate(times)]
    return "Staff No,Time,Location\n" + "".join(rows)


def test_where_someone_punched_is_no_zone_unless_the_punches_pair_up_there(read):
    times = "14 08:00", "14 12:00", "14 13:00", "14 17:00"
    outcome = read(punches(*times, places=["1 Elm St", "3 Elm St", "Depot", "Depot gate"]), "--alternate")
    assert (outcome["exits"], list(outcome["zones"])) == (2, ["main"])
    assert set(read(punches(*times, places=["A", "A", "B", "B"]), "--alternate")["zones"]) == {"A", "B"}


@pytest.mark.parametrize(
    "times, exits, hours",
    [
        (["14 22:00", "15 06:00"], 1, 8),
        (["14 20:00", "15 08:00", "15 20:00", "16 08:00"], 2, 12),
        (["14 22:00", "15 02:00", "15 02:30", "15 06:30"], 2, 4),
        (["14 08:00", "14 20:00", "15 08:00", "15 20:00"], 2, 12),
        (["14 17:00", "15 08:00", "16 08:00", "16 17:00"], 1, 9),
        (["14 10:00", "14 14:00", "14 18:00", "15 07:00", "15 11:00", "15 12:00"], 2, 4),
    ],
)
def test_night_shifts_are_told_from_days_with_a_missing_punch(read, times, exits, hours):
    assert_holds(read(punches(*times), "--alternate"), exits=exits, dwell_mean=hours * 3600)


def test_a_site_with_periods_of_its_own_starts_afresh_in_each(read, tmp_path):
    (tmp_path / "site.toml").write_text('periods = ["09:00", "10:00"]\n')
    assert read(punches("14 09:05", "14 10:05"), "--alternate", "--settings", "site.toml")["exits"] == 0


def test_a_hosts_address_and_name_on_every_row_are_nobodys(read):
    people = [("A", "a@x.org"), ("B", "b@x.org"), ("C", "")]
    rows = [f"Host,host@x.org,{name},{mail},{DAY} 09:00,{DAY} 10:00\n" for name, mail in people]
    outcome = read("User Name,User Email,Name,User Email,Join Time,Leave Time\n" + "".join(rows))
    assert outcome["unique"] == 3 and '"Name" says who' in outcome["notes"]


@pytest.mark.parametrize("numbers, people", [((1, 2, 1, 2), 2), ((1, 2, 3, 4), 1)])
def test_a_number_that_repeats_with_its_name_tells_namesakes_apart(read, numbers, people):
    rows = [f"{number},Ana,Entrada,{DAY} 09:0{at}\n" for at, number in enumerate(numbers)]
    assert read("Número,Nombre,Estado,Tiempo\n" + "".join(rows))["unique"] == people


def test_a_where_that_matches_no_row_is_pointed_out(read):
    notes = read(swipes("Outcome", "Granted", "Denied"), "--where", "Outcome!=Denide")["notes"]
    assert 'no row has the "denide"' in notes


def test_a_name_or_a_remark_that_sounds_like_a_refusal_is_none(read):
    assert read(swipes("Description", "Denys came in", "Refuse collector"))["skipped"] == 0


def test_an_address_with_one_spelling_keeps_it_so_that_it_matches_the_roster(site):
    log = f"Name,Email,Direction,Time\nSam,Sam.Roe@x.org,In,{DAY} 09:00\n"
    reply = site.request("POST", "import?preview", log, {"Content-Type": "text/csv"})
    assert reply.body["sample"][0]["person_id"] == "Sam.Roe@x.org"
