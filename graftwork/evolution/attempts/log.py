"""An attempt's log: shown line by line as it comes, and kept within a size, with secrets masked."""

from collections import deque
from collections.abc import Callable, Sequence

from graftwork.code import secrets
from graftwork.text.inert import HIDDEN

LONGEST_LINE = 1000
SHORTEST_MASKED = 4
"""A shorter line of a secret is only punctuation, such as a JSON file's brace."""


class Excerpt:
    """The start and the end of some output."""

    def __init__(self, size: int) -> None:
        self._size = size
        self._start: list[str] = []
        self._end: deque[str] = deque()
        self._start_size = 0
        self._end_size = 0
        self._left_out = 0

    def add(self, line: str) -> None:
        line = line[:LONGEST_LINE]
        if self._start_size < self._size // 4:
            self._start.append(line)
            self._start_size += len(line) + 1
            return
        self._end.append(line)
        self._end_size += len(line) + 1
        while self._start_size + self._end_size > self._size:
            self._end_size -= len(self._end.popleft()) + 1
            self._left_out += 1

    def text(self) -> str:
        gap = [f"[{self._left_out} lines left out]"] if self._left_out else []
        return "\n".join([*self._start, *gap, *self._end])


class Log:
    STAGE_SIZE = 10_000

    def __init__(self, show: Callable[[str], None], secret_values: Sequence[str]) -> None:
        self._show = show
        self._secret_lines = _lines_of(secret_values)
        self._stages: list[Excerpt] = []

    def stage(self, title: str) -> None:
        """Each stage has its own room, so that a long test run does not push out what the agent said."""
        self._stages.append(Excerpt(self.STAGE_SIZE))
        self.add(f"== {title}")

    def add(self, text: str) -> None:
        for line in self.masked(text).split("\n"):
            self._stages[-1].add(line)
            self._show(line)

    def masked(self, text: str) -> str:
        """Without the environment's secrets, and without the characters that could command a terminal."""
        for line in self._secret_lines:
            text = text.replace(line, secrets.MASK.decode())
        return HIDDEN.sub("", text)

    def stage_text(self) -> str:
        """The latest stage."""
        return secrets.mask(self._stages[-1].text())

    def text(self) -> str:
        return secrets.mask("\n".join(stage.text() for stage in self._stages))


def _lines_of(secret_values: Sequence[str]) -> list[str]:
    """Output comes a line at a time, so a secret is masked line by line. The longest first: one may hold another."""
    lines = {line.strip() for line in "\n".join(secret_values).split("\n")}
    return sorted((line for line in lines if len(line) >= SHORTEST_MASKED), key=len, reverse=True)
