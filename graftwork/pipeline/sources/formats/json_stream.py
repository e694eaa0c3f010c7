"""JSON values from a text of any size, read a piece at a time. A broken one is reported with its line."""

import json
import re
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple, TextIO

import orjson

from graftwork.errors import SourceError
from graftwork.pipeline.sources.formats import DEEPEST, MOST_CHARACTERS, TOO_LONG
from graftwork.pipeline.sources.formats.data import TOO_DEEP

PIECE = 1 << 18
BETWEEN = re.compile(r"[\s,;\[\]]*")
STANDARD = json.JSONDecoder()
AS_WRITTEN = json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=lambda _: None, strict=False)
"""Numbers stay the text that they were written as, so that no id is rounded."""


class Broken(NamedTuple):
    reason: str


def decode_quickly(line: str) -> Any:
    """X cuts texts in the middle of a surrogate pair, which only the standard parser accepts."""
    try:
        return orjson.loads(line)
    except orjson.JSONDecodeError:
        line.encode()  # raises if the file had bytes that are not UTF-8
        return STANDARD.decode(line)


def lines(file: TextIO, having: str = "", decode: Callable[[str], Any] = decode_quickly) -> Iterator[tuple[int, Any]]:
    """One value a line. A broken line costs only itself. With `having`, lines that lack that text are passed over."""
    for number, line in enumerate(iter(lambda: file.readline(MOST_CHARACTERS + 1), ""), 1):
        if len(line) > MOST_CHARACTERS:
            while line and not line.endswith("\n"):
                line = file.readline(PIECE)
            yield number, Broken(TOO_LONG)
        elif having in line and (written := line.lstrip("\ufeff").strip()):
            try:
                yield number, decode(written)
            except (ValueError, RecursionError) as error:
                yield number, Broken(_fault(error))


def values(file: TextIO, start: str = "", decoder: json.JSONDecoder = STANDARD) -> Iterator[tuple[int, Any]]:
    """The members of a list, or values one after another, in any layout. `start` has been read from the file already.

    Nothing after a broken value can be trusted, so the reading ends there.
    """
    window = _Window(file, start, decoder)
    try:
        while window.reach_value():
            yield window.line, window.value()
    except (ValueError, RecursionError) as error:
        yield window.line, Broken(f"{_fault(error)}; nothing after it was read")
        return
    if window.open_lists > 0:
        yield window.line, Broken("the file is cut short: its list is not closed")


def sound_values(file: TextIO) -> Iterator[Any]:
    """As `values`, with numbers as they were written, for a file that fails whole if any of it is broken."""
    for line, value in values(file, decoder=AS_WRITTEN):
        if isinstance(value, Broken):
            raise SourceError(f"it is not valid JSON from line {line} on ({value.reason})")
        yield value


class _Window:
    """The part of a file that is held, and the place in it that has been reached."""

    def __init__(self, file: TextIO, text: str, decoder: json.JSONDecoder) -> None:
        self.file = file
        self.text = text
        self.decoder = decoder
        self.position = 0
        self.line = 1
        self.open_lists = 0

    def reach_value(self) -> bool:
        """Pass the brackets and commas before the next value. False at the end of the file."""
        while True:
            between = BETWEEN.match(self.text, self.position)[0]  # type: ignore[index]
            self.open_lists += between.count("[") - between.count("]")
            if self.open_lists > DEEPEST:
                raise RecursionError
            self._move_to(self.position + len(between))
            if self.position < len(self.text):
                return True
            if not self._grow():
                return False

    def value(self) -> Any:
        while True:
            try:
                value, end = self.decoder.raw_decode(self.text, self.position)
            except json.JSONDecodeError as error:
                may_go_on = error.msg.startswith("Unterminated") or error.pos > len(self.text) - 20
                if may_go_on and self._grow():
                    continue
                raise
            if end < len(self.text) - 2 or not self._grow():  # a number may go on in the next piece
                self._move_to(end)
                return value

    def _move_to(self, position: int) -> None:
        self.line += self.text.count("\n", self.position, position)
        self.position = position

    def _grow(self) -> bool:
        held = len(self.text) - self.position
        if held > MOST_CHARACTERS:
            raise ValueError(TOO_LONG)
        more = self.file.read(max(PIECE, held))
        if more:
            self.text = self.text[self.position :] + more
            self.position = 0
        return bool(more)


def _fault(error: Exception) -> str:
    if isinstance(error, RecursionError):
        return TOO_DEEP
    if isinstance(error, UnicodeError):
        return "it is not saved as UTF-8"
    return f"it is not JSON: {error.msg}" if isinstance(error, json.JSONDecodeError) else str(error)
