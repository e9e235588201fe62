"""What the tests of the install and of the packages share."""

import pathlib
import subprocess

import xlwt

from harness import Server, environment

ROOT = pathlib.Path(__file__).resolve().parents[3]


def output_of(*command, **options):
    """Both streams of a command that must succeed."""
    done = subprocess.run(command, env=environment(), stdin=subprocess.DEVNULL, stdout=subprocess.PIPE,
                          stderr=subprocess.STDOUT, text=True, timeout=300, **options)
    assert done.returncode == 0, done.stdout
    return done.stdout


def files_under(folder):
    return {str(path.relative_to(folder)) for path in folder.rglob("*") if not path.is_dir()}


def licences_served_by_the_demo(binary, folder):
    demo = Server(binary, folder, ["--demo"], {"TMPDIR": str(folder)})
    demo.db = None
    try:
        demo.start()
        assert demo.site().get("occupancy")["count"] > 400
        assert "app.js" in demo.request("GET", "/").body
        licences = demo.request("GET", "/licences.txt").body
        assert demo.terminate() == 0
        return licences
    finally:
        demo.kill()


def write_visit(file):
    """An xls workbook of one visit from 8:00. Reading its text takes glibc's iconv."""
    book = xlwt.Workbook()
    sheet = book.add_sheet("门禁")
    columns = [("学号", "é1"), ("Start", "2024-03-14 08:00"), ("End", "2024-03-14 09:00")]
    for column, cells in enumerate(columns):
        for line, cell in enumerate(cells):
            sheet.write(line, column, cell)
    book.save(file)
