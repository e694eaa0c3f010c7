"""The date that a changelog gives a release, in its heading or on the line below."""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import date

MONTHS = "jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"
MONTH = rf"\b(?P<month>{'|'.join(MONTHS)})[a-z]*\.?"
DAY = r"\b(?P<day>\d\d?)(?:st|nd|rd|th)?"
YEAR = r"(?P<year>(?:19|20)\d\d)\b"
SPELLINGS = [
    re.compile(rf"\b{YEAR}[-/](?P<month>\d\d?)[-/](?P<day>\d\d?)\b"),
    re.compile(rf"(?i){MONTH} {DAY},? {YEAR}"),
    re.compile(rf"(?i)(?<!\.){DAY}[ -]{MONTH},?[ -]{YEAR}"),
]
RELEASE = re.compile(r"(?i)\d\.\d|\bunreleased\b")
UNDERLINE = re.compile(r"([=\-~^*#+])\1{2,}\s*")
DATE_LINE = re.compile(r"(?i)[\W_]*(?:(?:released?|date|on)\W+)*(?:\w+\W+){2}\w+[\W_]*")
"""A line that says no more than a date."""
LINK_TARGET = re.compile(r"\S*://\S+")
LINES_BELOW = 3
LONGEST_HEADING = 300


def date_at(text: str, position: int) -> str | None:
    """The day of the release under whose heading this position stands."""
    lines = text.split("\n")
    for number in range(text.count("\n", 0, position), -1, -1):
        if is_heading(lines, number) and RELEASE.search(lines[number], 0, LONGEST_HEADING):
            return date_of_heading(lines, number)
    return None


def date_of_heading(lines: Sequence[str], number: int) -> str | None:
    below = [line for line in lines[number + 1 : number + 1 + LINES_BELOW] if re.search(r"\w", line)]
    stated = [line for line in below[:1] if len(line) < LONGEST_HEADING and DATE_LINE.fullmatch(line)]
    return _date_in(" ".join([lines[number][:LONGEST_HEADING], *stated]))


def is_heading(lines: Sequence[str], number: int) -> bool:
    is_underlined = number + 1 < len(lines) and UNDERLINE.fullmatch(lines[number + 1])
    return bool(is_underlined) or lines[number].startswith(("#", "=="))


def _date_in(words: str) -> str | None:
    words = LINK_TARGET.sub("", words).replace("_", " ")
    for spelling in SPELLINGS:
        if found := spelling.search(words):
            month = int(found["month"]) if found["month"].isdigit() else MONTHS.index(found["month"].lower()) + 1
            with suppress(ValueError):
                return date(int(found["year"]), month, int(found["day"])).isoformat()
    return None
