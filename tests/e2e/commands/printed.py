"""Reads what a command printed, as a terminal would show it."""

import re
import unicodedata

# It would retitle the window, clear the screen and forge a line.
HOSTILE = "a\x1b]0;x\x07\x9b2J\r\nb"
HOSTILE_SHOWN = r"a\x1b]0;x\x07\xc2\x9b2J\x0d\x0ab"


def cells(text):
    """Each line that is not blank, split where two or more spaces stand."""
    return [re.split(" {2,}", line.strip()) for line in text.splitlines() if line]


def place_of(word, line):
    """The column of the screen at which `word` starts."""
    return sum(2 if unicodedata.east_asian_width(each) in "WF" else 1 for each in line[: line.index(word)])


def assert_harmless(text):
    assert HOSTILE_SHOWN in text
    assert {each for each in text if unicodedata.category(each) == "Cc"} == {"\n"}
