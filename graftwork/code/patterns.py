"""Matches paths against the patterns of one .gitignore or .gitattributes."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec

NOT_LITERAL = re.compile(r"^!|\[.*|\\.?|[*?/\s]")


class Patterns:
    """A path is tried only against the patterns whose longest literal part it contains. Most often there is none."""

    def __init__(self, lines: Sequence[str]) -> None:
        self._lines = [(max(NOT_LITERAL.split(line), key=len), line) for line in lines]

    def verdict(self, path: str) -> bool | None:
        """True if the path is matched, False if a `!` pattern takes that back, and None if no pattern applies."""
        possible = tuple([line for literal, line in self._lines if literal in path])
        return _compiled(possible).check_file(path).include if possible else None


@lru_cache(1024)
def _compiled(lines: tuple[str, ...]) -> "GitIgnoreSpec":
    from pathspec import GitIgnoreSpec

    return GitIgnoreSpec.from_lines(filter(_is_valid, lines))


@lru_cache(4096)
def _is_valid(line: str) -> bool:
    """Git passes over a malformed pattern, and keeps the rest."""
    from pathspec import GitIgnoreSpec

    try:
        GitIgnoreSpec.from_lines([line])
    except (ValueError, re.error):
        return False
    return True
