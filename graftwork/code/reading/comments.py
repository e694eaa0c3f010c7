"""A definition's doc, in the languages where it is the comment above it."""

import re
from collections.abc import Iterable

from tree_sitter import Node

from graftwork.code.languages.description import text

MARKS = re.compile(r"(?m)^[ \t]*(?:/\*+!?|\*+(?!/)|//+!?|#+)[ \t]?|[ \t]*\*+/[ \t]*$|</?(?:summary|remarks|p)>")
NOT_PROSE = re.compile(r"(?m)^(?:go:\w+|\+build|eslint-|@ts-|nolint|frozen_string_literal|-\*-|!/).*$")
LEGAL = re.compile(r"Copyright\b|SPDX-|[Ll]icensed (?:to|under)|@license|LICENSE")
BETWEEN = b"#[", b"@", b"[", b"template"
"""Lines that may stand between a comment and what it describes."""


class Comments:
    def __init__(self, nodes: Iterable[Node], source: bytes) -> None:
        self._lines = source.split(b"\n")
        self._ending: dict[int, tuple[int, str]] = {}
        """Each comment that has its lines to itself, by its last row: its first row and its text."""
        for node in nodes:
            row, column = node.start_point
            if not self._lines[row][:column].strip():
                words = text(node).rstrip()
                self._ending[row + words.count("\n")] = row, words

    def above(self, row: int) -> str:
        row -= 1
        while row >= 0 and row not in self._ending and self._lines[row].lstrip().startswith(BETWEEN):
            row -= 1
        if row > 0 and not self._lines[row].strip() and self._ending.get(row - 1, (0, ""))[1].startswith("/**"):
            opens_file = self._ending[row - 1][0] == 0
            if not opens_file:  # any other doc block may stand a line apart
                row -= 1
        found = []
        while row in self._ending and not self._ending[row][1].startswith("//!"):
            found.append(self._ending[row][1])
            row = self._ending[row][0] - 1
        return _prose(reversed(found))

    def opening(self) -> str:
        """The first run of comments at the top of the file that is not a licence."""
        starting = {first: (last, words) for last, (first, words) in self._ending.items()}
        row = 0
        run: list[str] = []
        while row < len(self._lines):
            if row in starting:
                row, words = starting[row]
                run.append(words)
            elif doc := _prose(run):
                return doc
            elif self._lines[row].strip() not in (b"", b"<?php"):
                break
            else:
                run = []
            row += 1
        return ""


def _prose(comments: Iterable[str]) -> str:
    words = NOT_PROSE.sub("", MARKS.sub("", "\n".join(comments))).strip()
    return "" if LEGAL.search(words, 0, 400) else words
