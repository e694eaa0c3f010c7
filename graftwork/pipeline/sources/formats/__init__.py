"""File formats: bytes in, plain values out. Nothing here knows of the store or the network."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from graftwork.errors import SourceError

MOST_CHARACTERS = 20_000_000
"""In one document or record. A 2,000-page book has about 6 million."""
DEEPEST = 100
LONGEST_PLACE = 200
NOT_UTF8 = "it is not saved as UTF-8; save it again as UTF-8 (in a spreadsheet, as CSV UTF-8)"
WORKBOOK = "it is a workbook; save the sheet as CSV UTF-8"
TOO_LONG = f"it has more than {MOST_CHARACTERS:,} characters, which is the limit"


@dataclass
class Text:
    """What one document says."""

    title: str
    text: str
    authors: Sequence[str] = ()
    published_at: str | None = None
    places: list[tuple[int, str]] = field(default_factory=list)
    links: Sequence[str] = ()
    canonical: str = ""
    """The address that it claims as its own."""
    content_type: str = "document"
    period: str = ""
    """The year or month of its date, where no day is stated."""


def opening(data: bytes, size: int = 4096) -> bytes:
    """The first bytes, by which a format is told, after any byte-order mark and blank space."""
    return data[:size].removeprefix(b"\xef\xbb\xbf").lstrip()


def limit_tags(data: bytes, most: int) -> None:
    if data.count(b"<") > most:
        raise SourceError(f"it has more than {most:,} tags, which is the limit")


def decode(data: bytes, charset: str = "") -> str:
    try:
        text = data.decode(charset or "utf-8").removeprefix("\ufeff")
    except (UnicodeDecodeError, LookupError) as error:
        is_binary = b"\0" in data[:2000] and not data.startswith((b"\xff\xfe", b"\xfe\xff"))
        raise SourceError("it is a binary file of a kind that cannot be read" if is_binary else NOT_UTF8) from error
    if len(text) > MOST_CHARACTERS:
        raise SourceError(TOO_LONG)
    return text.replace("\r\n", "\n").replace("\r", "\n")


def joined(parts: Sequence[tuple[str, str]]) -> tuple[str, list[tuple[int, str]]]:
    """One text from (place, text) parts, and where each named part starts in it."""
    texts = []
    places = []
    length = 0
    for place, written in parts:
        if not (part := written.replace("\0", "").strip()):
            continue
        if place:
            places.append((length, place))
        texts.append(part)
        length += len(part) + 2
    if length > MOST_CHARACTERS:
        raise SourceError(TOO_LONG)
    return "\n\n".join(texts), from_the_start(places)


def from_the_start(places: list[tuple[int, str]]) -> list[tuple[int, str]]:
    """The places, with one for any text before the first."""
    return [(0, "start"), *places] if places and places[0][0] else places
