"""A text that is put together from pieces of a file, each of which knows its line."""

from collections.abc import Iterable
from typing import NamedTuple


class Piece(NamedTuple):
    line: int
    text: str


def assembled(pieces: Iterable[Piece], first_line: int = 1) -> tuple[str, list[list[int]]]:
    """The text, and each piece's line in it and in the file. `first_line` is where the text will stand."""
    texts = []
    lines: list[list[int]] = []
    line = first_line
    for piece in pieces:
        if not lines or lines[-1][1] - lines[-1][0] != piece.line - line:
            lines.append([line, piece.line])
        texts.append(piece.text)
        line += piece.text.count("\n") + 2
    return "\n\n".join(texts), lines
