"""Cuts a long text or file into parts that a browser can show, and finds the part that has a given line."""

from typing import NamedTuple

MOST_LINES = 2000
MOST_CHARACTERS = 200_000


class Part(NamedTuple):
    lines: list[str]
    first: int
    """The number of its first line."""
    start: int
    end: int
    """The numbers of the first and last lines of all that can be read."""

    @property
    def last(self) -> int:
        return self.first + len(self.lines) - 1


def part_with(text: str, line: int, start: int = 1, end: int | None = None) -> Part:
    """The part with this line, or the nearest one. `start` and `end` narrow the text, as to one function."""
    lines = text.removesuffix("\n").split("\n")[start - 1 : end]
    end = start + len(lines) - 1
    part = Part([], start, start, end)
    size = 0
    for number, words in enumerate(lines, start):
        is_full = len(part.lines) == MOST_LINES or size >= MOST_CHARACTERS
        if is_full and line < number:
            break
        if is_full:
            part = Part([], number, start, end)
            size = 0
        part.lines.append(words)
        size += len(words)
    return part
