"""Workbooks of Excel 97 to 2003."""

import datetime
import io
import random
import struct

import xlwt
from samples import assert_holds

MORNING = datetime.datetime(2024, 3, 14, 8, 0)
NO_RESULT = bytes([3, 0, 0, 0, 0, 0, 255, 255])


def old_workbook(*rows):
    book = xlwt.Workbook()
    sheet = book.add_sheet("门禁")
    formats = {datetime.datetime: "M/D/YY h:mm", datetime.date: "YYYY-MM-DD", datetime.time: "h:mm:ss"}
    styles = {kind: xlwt.easyxf(num_format_str=code) for kind, code in formats.items()}
    for line, row in enumerate(rows):
        for column, cell in enumerate(row):
            sheet.write(line, column, cell, styles.get(type(cell), xlwt.Style.default_style))
    book.save(saved := io.BytesIO())
    return saved.getvalue()


VISITS = old_workbook(
    ["学号", "Date", "Start", "End"],
    [4_000_000_001, MORNING.date(), MORNING.time(), datetime.time(9, 20)],
    ["4000000001", MORNING.date(), MORNING.replace(hour=10, minute=10), MORNING.replace(hour=11, minute=30)],
)


def test_text_numbers_dates_and_times_are_read(read):
    assert_holds(read(VISITS), unique=1, exits=2, dwell_mean=4800, peak_at="2024-03-14T08:00:00Z")


def test_a_long_one_keeps_every_name_and_every_second(read):
    starts = [MORNING + datetime.timedelta(seconds=number) for number in range(5000)]
    rows = [[f"名é{at}" * 3, start, start + datetime.timedelta(seconds=61)] for at, start in enumerate(starts)]
    book = old_workbook(["Name", "Start", "End"], *rows)
    assert_holds(read(book), unique=5000, peak=61, dwell_mean=61, dwell_p90=61)
    assert "not a readable xls" in read.refusal(book[: len(book) * 9 // 10])


def test_a_server_reads_one_too(site):
    reply = site.request("POST", "import", VISITS, {"Content-Type": "application/vnd.ms-excel"})
    assert_holds(reply.body, accepted=4, rejected=[])


def with_results(book, *results):
    """Gives the workbook's formulas the values that Excel would have saved with them."""
    saved, at = bytearray(book), 0
    for result in results:
        at = saved.index(NO_RESULT, at)
        if isinstance(result, str):
            # The text follows in a record of its own, for which the formula's own text makes room.
            length, = struct.unpack_from("<H", saved, at - 8)
            text = struct.pack("<HHHB", 0x207, length - 26, len(result), 0) + result.encode()
            struct.pack_into("<HHHHB", saved, at - 8, 22, *struct.unpack_from("<HHH", saved, at - 6), 0)
            saved[at + 16:at + 16 + len(text)] = text
        else:
            struct.pack_into("<d", saved, at, result)
    return bytes(saved)


def test_formulas_are_read_by_their_saved_values(read):
    formula = xlwt.Formula('"some long text"&"and some more"')
    book = old_workbook(["Name", "Start", "Duration (minutes)"], [formula, MORNING, formula])
    assert_holds(read(with_results(book, "ann", 65.0)), unique=1, exits=1, dwell_mean=3900)
    book = old_workbook(["Time", "East", "West"], [MORNING, 7, formula])
    assert read(with_results(book, 5.0), "--map", "in=East", "--map", "in=West")["sensor_in"] == 12
    assert read(book, "--map", "in=East", "--map", "in=West")["sensor_in"] == 7


def test_a_sheet_that_claims_to_be_huge_is_refused(read):
    dimensions = VISITS.index(struct.pack("<HH", 0x200, 14)) + 4
    huge = VISITS[:dimensions] + struct.pack("<IIHH", 0, 65_000, 0, 250) + VISITS[dimensions + 12:]
    assert "unpacks to more than" in read.refusal(huge)


def test_a_damaged_one_is_read_or_refused_but_never_crashes(read):
    dice = random.Random(1)
    statuses = set()
    for _ in range(150):
        damaged = bytearray(VISITS[: dice.choice([len(VISITS)] * 5 + [dice.randrange(8, len(VISITS))])])
        for _ in range(dice.randrange(1, 12)):
            damaged[dice.randrange(4, len(damaged))] = dice.choice([0, 255, dice.randrange(256)])
        statuses.add(read.run(damaged).returncode)
    assert {0, 2} <= statuses <= {0, 1, 2}
