"""Markdown's fenced code."""

import re
from collections.abc import Iterator
from typing import NamedTuple

OPENING = re.compile(r"(`{3,})[^`]*|(~{3,})[^~]*")
BACKTICKS = re.compile(r"`+")


class Fence(NamedTuple):
    lines: range
    """With those that open and close it. One that is never closed runs to the end."""
    language: str
    code: str


def opening_mark(line: str, second_below: str) -> str:
    """The backticks or tildes with which this stripped line opens a fence, or nothing.

    A row of tildes may instead stand over a reStructuredText heading, and then stands under it too.
    """
    opening = OPENING.fullmatch(line)
    if not opening or (opening[2] and len(line) > 4 and second_below == line):
        return ""
    return opening[1] or opening[2]


def fences(text: str) -> Iterator[Fence]:
    if "```" not in text and "~~~" not in text:
        return
    lines = text.split("\n")
    stripped = [*map(str.strip, lines), "", ""]
    start = 0
    while start < len(lines):
        mark = opening_mark(stripped[start], stripped[start + 2])
        if not mark or _is_underline(stripped, start):
            start += 1
            continue
        end = start + 1
        while end < len(lines) and not stripped[end].startswith(mark):
            end += 1
        language = stripped[start].removeprefix(mark).strip()
        yield Fence(range(start, min(end + 1, len(lines))), language, "\n".join(lines[start + 1 : end]))
        start = end + 1


def fenced_lines(text: str) -> set[int]:
    return {number for fence in fences(text) for number in fence.lines}


def without_fences(text: str) -> str:
    """Each fenced line is left empty."""
    numbers = fenced_lines(text)
    if not numbers:
        return text
    return "\n".join("" if number in numbers else line for number, line in enumerate(text.split("\n")))


def fenced(code: str, language: str = "") -> str:
    fence = backticks_for(code, least=3)
    return f"{fence}{language}\n{code}\n{fence}"


def backticks_for(code: str, least: int = 1) -> str:
    """A run of backticks that no run inside the code can close."""
    longest = max(map(len, BACKTICKS.findall(code)), default=0)
    return "`" * max(least, longest + 1)


def _is_underline(lines: list[str], position: int) -> bool:
    """Whether a row of tildes stands under a reStructuredText heading. Three make a fence, unless they cover it."""
    line = lines[position]
    above = lines[position - 1] if position else ""
    return bool(above) and not line.strip("~") and (len(line) > 3 or len(above) <= 3)
