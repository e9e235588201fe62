"""Workbooks that a spreadsheet library writes."""

import io

import openpyxl


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    return book


def xlsx(**sheets):
    workbook(**sheets).save(saved := io.BytesIO())
    return saved.getvalue()
