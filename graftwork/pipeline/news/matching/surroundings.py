"""What the lines around a use tell that its record does not: its receiver, its arguments, and whether it is guarded."""

import re
from collections.abc import Collection, Iterator

from graftwork.code import excerpts
from graftwork.code.names import symbols_named
from graftwork.code.uses import Use
from graftwork.graph.store import Store

LONGEST_CALL = 12
"""Lines."""
LONGEST_LINE = 500
VERSION_TEST = re.compile(
    r"(?i)\b(?:if|elif)\b.*(?:version|\bpy(?:thon)?_?\d|_v\d\b|hasattr\(|typeof )"
    r"|#\[(?:cfg\(.*version|allow\(deprecated)"
)
MISSING_NAME = re.compile(r"\s*except\b.*\b(?:ImportError|ModuleNotFoundError|AttributeError)\b")
SUPPRESSED = re.compile(r"(?i)nolint:.*staticcheck|lint:ignore SA1019|SuppressWarnings\(.*deprecat|allow\(deprecated")
COMPATIBILITY = re.compile(r"(?:^|/)_?compat(?:ibility)?[./]")
STRING = re.compile(r"""(["'`])(?:\\.|(?!\1).)*\1""")
OTHER_BRANCH = re.compile(r"\s*\}? ?(?:else|elif)\b")


class Surroundings:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._lines: dict[str, list[str]] = {}
        self._defined: dict[str, bool] = {}

    def sources(self, paths: Collection[str]) -> dict[str, str]:
        return excerpts.sources(self._store, paths)

    def lines(self, path: str) -> list[str]:
        if path not in self._lines:
            text = self.sources([path]).get(path, "")
            self._lines[path] = [line[:LONGEST_LINE] for line in text.split("\n")]
        return self._lines[path]

    def defines(self, name: str) -> bool:
        """Whether the project has a function or class of its own by this name."""
        if name not in self._defined:
            self._defined[name] = bool(symbols_named(self._store, [name])[name])
        return self._defined[name]

    def receiver(self, use: Use, member: str) -> str:
        """The name before the dot: `res` in `this.res.end()`."""
        line = "".join(self.lines(use.path)[use.line - 1 : use.line])
        found = re.search(rf"\b(\w+)[?!]?\.{re.escape(member)}\b", line)
        return found[1] if found else ""

    def call(self, use: Use) -> str:
        """The use's line, and as many more as it takes to close its parentheses."""
        text = ""
        for line in self.lines(use.path)[use.line - 1 : use.line - 1 + LONGEST_CALL]:
            text += f"{line}\n"
            if text.count("(") <= text.count(")"):
                break
        return text

    def argument_count(self, use: Use, member: str) -> int | None:
        """None if the use is no call, or its end is not in sight."""
        call = STRING.sub("''", self.call(use))
        opening = re.search(rf"\b{re.escape(member)}\(", call)
        return count_arguments(call[opening.end() :]) if opening else None

    def is_guarded(self, use: Use) -> bool:
        """Whether the code already allows for the API's absence, or says that it knows of the deprecation."""
        if COMPATIBILITY.search(use.path):
            return True
        lines = self.lines(use.path)
        position = use.line - 1
        if position >= len(lines):
            return False
        nearby = " ".join(lines[max(position - 1, 0) : position + 1])
        if SUPPRESSED.search(nearby) or VERSION_TEST.search(lines[position]):
            return True
        return any(_guards(lines, opening) for opening in _openings(lines, position))


def count_arguments(text: str) -> int | None:
    """Of the text after an opening parenthesis. None if that is never closed."""
    depth = 0
    commas = 0
    for position, character in enumerate(text):
        depth += (character in "([{") - (character in ")]}")
        if depth < 0:
            arguments = text[:position].strip()
            return commas + (bool(arguments) and not arguments.endswith(","))
        commas += character == "," and depth == 0
    return None


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())


def _openings(lines: list[str], position: int) -> Iterator[int]:
    """The lines that open the blocks around a line, innermost first, and the `if` that each `else` belongs to."""
    depth = _indent(lines[position])
    for earlier in range(position - 1, -1, -1):
        line = lines[earlier]
        if depth == 0:
            return
        if line.strip() and _indent(line) < depth:
            yield earlier
            depth = _indent(line) + bool(OTHER_BRANCH.match(line))


def _guards(lines: list[str], opening: int) -> bool:
    line = lines[opening]
    if line.strip() != "try:":
        return bool(VERSION_TEST.search(line) or MISSING_NAME.match(line))
    for later in lines[opening + 1 :]:
        if later.strip() and _indent(later) <= _indent(line):
            return bool(MISSING_NAME.match(later))
    return False
