"""An item that is an excerpt of a file in an outside repository, and the way back from its text to that file."""

from bisect import bisect_right
from collections.abc import Mapping
from typing import Any, Literal, NamedTuple

Role = Literal["readme", "docs", "changelog", "api"]
PROPERTY = "excerpt_of"
MARK = "::"
"""In an excerpt's id it stands between the repository's id and the file's path."""


class Excerpt(NamedTuple):
    repository: str
    """The id of the repository's own item."""
    product: str
    """The names of the repository and of its package, with a space between."""
    path: str
    role: Role
    commit: str | None
    version: str
    """Git's hash of the file."""
    lines: list[list[int]]
    """For each piece of the text: the line where it starts in the text, and the line where it starts in the file."""

    def line_at(self, text: str, offset: int) -> int:
        """The line of the file on which this character of the item's text stands."""
        line = text.count("\n", 0, offset) + 1
        position = bisect_right(self.lines, line, key=lambda piece: piece[0]) - 1
        if position < 0:
            return 1
        in_text, in_file = self.lines[position]
        return in_file + line - in_text

    def place(self, line: int) -> str:
        return f"{self.path}:{line} at {self.commit[:7]}" if self.commit else f"{self.path}:{line}"


def excerpt_in(props: Mapping[str, Any]) -> Excerpt | None:
    """None for any other item."""
    stored = props.get(PROPERTY)
    return Excerpt(**stored) if isinstance(stored, dict) and stored.keys() == set(Excerpt._fields) else None


def excerpt_id(repository: str, path: str) -> str:
    return f"{repository}{MARK}{path}"


def repository_of(item_id: str) -> str:
    """The repository's id for one of its excerpts; any other id stays as it is."""
    return item_id.partition(MARK)[0] if item_id.startswith("repository:") else item_id
