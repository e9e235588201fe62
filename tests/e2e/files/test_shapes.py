"""Logs with a duration, a column for each sensor or day, extra cells, or headings in other languages."""

import pytest
from samples import assert_holds
from workbooks import xlsx

DAY = "2024-03-14"


@pytest.mark.parametrize(
    "heading, length",
    [
        ("Duration (seconds)", "3900"),
        ("Duration (Minutes)", "65"),
        ("Duration", "1:05:00"),
        ("Duration", "00:01:05:00"),
        ("Duration", "1 hr 5 min"),
        ("Duración", "1h 5m 0s"),
        ("Duration (h:mm)", "1:05"),
        ("时长", "1小时5分钟"),
    ],
)
def test_a_start_with_a_duration_is_a_visit(read, heading, length):
    assert_holds(read(f"User,Start,{heading}\na,{DAY} 09:00,{length}\n"), exits=1, dwell_mean=3900)


def test_a_mapped_duration_is_seconds_and_a_bare_one_is_asked_about(read):
    log = f"User,Start,Duration\na,{DAY} 09:00,45\n"
    assert read(log, "--map", "duration=Duration")["dwell_mean"] == 45
    assert [outcome["dwell_mean"] for outcome in read.advice(log).values()] == [45, 2700]


def test_each_sensors_column_counts_and_an_empty_cell_is_no_reading(read):
    log = f"Time,East in,East out,West in,West out\n{DAY} 09:00,5,1,20,2\n{DAY} 10:00,3,4,,na\n"
    flags = ["in=East in", "in=West in", "out=East out", "out=West out"]
    mapped = read(log, *(word for flag in flags for word in ("--map", flag)))
    for outcome in (mapped, *read.advice(log).values()):
        assert_holds(outcome, sensor_in=28, sensor_out=7, peak=22, rows=2)


def test_each_column_of_running_totals_is_its_own_counter(read):
    log = f"Time,A,B\n{DAY} 09:00,500,9000\n{DAY} 10:00,510,9003\n"
    assert read(log, "--map", "in_total=A", "--map", "in_total=B")["sensor_in"] == 13


WIDE = {
    "pairs under day numbers": "March 2024\n,14,,15\nName,In,Out,In,Out\nA,8:00,16:00,8:00,16:00\n"
    "B,9:00,17:00,-,-\n",
    "pairs with dates": f"Name,{DAY} In,{DAY} Out,2024-03-15 In,2024-03-15 Out\n"
    "A,8:00,16:00,22:00,6:00\nB,9:00,17:00\n",
    "pairs within a day": f"Nome;Data;Entrada 1;Saída 1;Entrada 2;Saída 2\n"
    f"A;{DAY};0:00;8:00;9:00;17:00\nB;{DAY};9:00;17:00\n",
    "a lunch break": f"Name,Date,In,Lunch,Back,Out\nA,{DAY},0:00,8:00,9:00,17:00\nB,{DAY},9:00,,,17:00\n",
    "halves of a day": f"Name,Date,AM In,AM Out,PM In,PM Out\nA,{DAY} QUI,0:00,8:00,9:00,17:00\n"
    f"B,{DAY},9:00,17:00\n",
    "a column a day": "Name,14/03/2024,15/03/2024,Total\nA,08:00-16:00,22:00-06:00,16:00\n"
    "B,9:00 am 5:00 pm,off,8:00\n",
    "the name last": "14/03/2024,15/03/2024,Name\n8:00 16:00,8:00 16:00,A\n9:00 17:00,,B\n",
    "over a month's end": "Period: 29/02/2024 ~ 02/03/2024\nName,29,1,2\nA,8:00 16:00,8:00 16:00\n"
    "B,,,9:00 17:00\n",
}


@pytest.mark.parametrize("shape", WIDE)
def test_a_wide_sheet_needs_no_flag(read, shape):
    assert_holds(read(WIDE[shape]), unique=2, entries=3, exits=3, dwell_mean=8 * 3600)


def test_day_numbers_do_not_take_their_month_from_the_day_of_printing(read):
    log = "Printed 2024-04-02\nName,1,2\nA,8:00 16:00,8:00 16:00\n"
    [outcome] = read.advice(log).values()
    assert_holds(outcome, exits=2, peak_at="2024-03-01T08:00:00Z")


def test_a_summary_by_day_beside_the_log_is_not_counted_again(read):
    book = xlsx(
        Summary=[["March 2024"], ["Name", 14, 15], ["A", "08:00 16:00"]],
        Log=[["Name", "Start", "End"], ["Ann", f"{DAY} 08:00", f"{DAY} 16:00"]],
    )
    assert read(book)["unique"] == 1


def test_extra_cells_are_harmless_only_if_no_needed_cell_can_have_moved(read):
    log = f"Name,Start,End,Note\nA,{DAY} 08:00,{DAY} 09:00,late,again\nRoe, Sam,{DAY} 08:00,{DAY} 09:00,x\n"
    outcome = read(log, status=1)
    assert (outcome["unique"], [row["line"] for row in outcome["rejected"]]) == (1, [3])
    log = f"Time,Direction,Name,Note\n{DAY} 08:00,In,A,x\n{DAY} 08:00,In,Roe, Sam,x\n"
    assert read(log, status=1)["unique"] == 1


@pytest.mark.parametrize(
    "header, entry, leave",
    [
        (
            "Nº de empleado;Ubicación;Dirección;Fecha;Hora",
            "Entrada;14 de marzo de 2024;8:00 a. m.",
            "Salida;14-mar-24;1:00 p. m.",
        ),
        ("Matrícula;Local;Sentido;Data;Hora", "Entrada;14/03/2024;08h00", "Saída;14 de março de 2024;13h00"),
        (
            "Personalnummer;Raum;Buchungsart;Datum;Uhrzeit",
            "Kommen;14. März 2024;08:00 Uhr",
            "Gehen;14.03.2024;13:00",
        ),
        ("MATRICULE;Salle;Sens;Date;Heure", "Entrée;jeudi 14 mars 2024;8h00", "Sortie;14/03/2024;13:00"),
    ],
)
def test_spanish_portuguese_german_and_french_need_no_flag(read, header, entry, leave):
    outcome = read(f"{header}\n7;A;{entry}\n7;A;{leave}\n")
    assert_holds(outcome["zones"]["A"], exits=1, dwell_mean=5 * 3600, peak_at=f"{DAY}T08:00:00Z")


def test_a_timetables_hours_beside_the_real_ones_are_no_second_visit(read):
    log = f"Name,Date,On duty,Off duty,Clock In,Clock Out\nA,{DAY},8:00,17:00,9:00,16:00\n"
    assert_holds(read(log), entries=1, dwell_mean=7 * 3600)


def test_a_range_of_times_is_no_offset(read):
    [outcome] = read.advice(f"Name,Date,Time\nA,{DAY},09:00-10:00\n").values()
    assert_holds(outcome, dwell_mean=3600, peak_at=f"{DAY}T09:00:00Z")
    outcomes = read.advice(
        f"Date,Time,Year,Quay,Pier\n{DAY},6:00-6:59,2024,10.0,\n{DAY},15:00-15:59,2024,0,5\n"
    )
    assert_holds(next(iter(outcomes.values())), sensor_in=15, rejected=[])
    assert read(f"Time,In\n{DAY} 6:00-6:59,4\n")["peak_at"] == f"{DAY}T06:00:00Z"
    assert read(f"Time,In\n{DAY}T03:00-05:00,4\n")["peak_at"] == f"{DAY}T08:00:00Z"
