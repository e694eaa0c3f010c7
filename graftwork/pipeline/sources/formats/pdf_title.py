"""A PDF's title, authors and date. Its metadata is often junk, so its first page has the last word."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from statistics import median
from typing import NamedTuple

from graftwork.pipeline.sources.formats.dates import stamp_of
from graftwork.pipeline.sources.formats.names import names_in

NO_TITLE = re.compile(
    r"(?i)(untitled|no title|microsoft \w+ - |powerpoint pres|slide \d|doi:|pii:|arxiv:).*"
    r"|.*\.(docx?|dvi|tex|pdf|indd|qxd|e?ps|rtf|fm|pptx?)|\S*|(title|document|paper|layout) ?\d*"
)
NO_AUTHOR = re.compile(r"(?i)\S*|.*\b(user|owner|admin\w*|unknown|anonymous)\b.*")
MASTHEAD = re.compile(
    r"(?i)(arxiv:|proceedings |journal of|ieee trans|communications of the|chapter \d|https?://).*|abstract\W*"
    r"|[\d. ]*introduction|(table of )?contents"
)
NAME = re.compile(r"[A-ZÀ-Þ][^\W\d]*(?:(?:[-'’.]|\.-)[^\W\d]+)*\.?|van|von|de[rnl]?|d[aiu]|la")
NO_NAME = re.compile(
    r"(?i)\b(univ\w*|institu\w*|depart\w*|dept|lab\w*|research|school|college|cent(er|re)|inc|corp\w*|ltd|group"
    r"|scien\w+|comput\w+|engineering|technolog\w+|systems?|software|abstract|introduction|report|version|edition"
    r"|member|paper|draft|ieee|acm|google|microsoft|facebook|the|of|for|in|an?(?!\.)|with|to)\b"
)
MONTH = r"(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]*\.?"
DAY = rf"(\d\d? {MONTH},? \d{{4}}|{MONTH} \d\d?,? \d{{4}}|\d{{4}}-\d\d-\d\d)"
DATE_LINE = re.compile(rf"(?m)^\(?(?:arXiv:\S+ +\[\S+\] +|(?:Dated?|Published(?: online)?):? +)?{DAY}\)? *$")
YEAR = re.compile(r"\b(?:19[4-9]|20[0-4])\d\b")
LARGER = 1.12
"""How much larger than the body a title is set, at least."""


class Line(NamedTuple):
    size: float
    text: str


def title_and_authors(about: Mapping[str, str], lines: Sequence[Line]) -> tuple[str, list[str]]:
    """`lines` are those of the first page."""
    page = _letters(" ".join(line.text for line in lines))
    shown, below = _largest_lines(lines)
    stated = " ".join(about.get("Title", "").split())
    if NO_TITLE.fullmatch(stated) and _letters(stated) != _letters(shown):
        stated = ""
    title = stated if not shown or _agree(stated, shown, page) else shown

    named = [name for name in names_in(about.get("Author")) if not NO_AUTHOR.fullmatch(name)]
    confirmed = [name for name in named if _letters(name.split()[-1]) in page]
    listed = _names_at_top(below)
    if len(listed) > len(confirmed):
        return title, listed
    return title, confirmed or (named if stated and title == stated else [])


def date(about: Mapping[str, str], pages: Sequence[str]) -> str | None:
    """A date on a line of its own. The file's date is often that of a scan or a download, so the text must agree."""
    if line := DATE_LINE.search(pages[0]):
        return stamp_of(line[1])
    created = re.match(r"(?:D:)?((\d{4})\d{4})", about.get("CreationDate", ""))
    if not created:
        return None
    is_confirmed = max(YEAR.findall(pages[0]), default="") == created[2]
    is_only_clue = not any(map(YEAR.search, pages)) and not re.search(r"(?i)\babstract\b", pages[0])
    return stamp_of(created[1]) if is_confirmed or is_only_clue else None


def _letters(text: str) -> str:
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKD", text)).casefold()


def _agree(stated: str, shown: str, page: str) -> bool:
    """Whether the metadata's title stands on the page, as more than a piece of the largest lines."""
    letters = _letters(stated)
    is_piece = letters in _letters(shown) and len(letters) < 0.8 * len(_letters(shown))
    return bool(letters) and letters in page and not is_piece and (len(letters) > 20 or letters in _letters(shown))


def _largest_lines(lines: Sequence[Line]) -> tuple[str, Sequence[Line]]:
    """The run of lines in the largest type, if it stands out, and the lines after it."""
    worded = [number for number, line in enumerate(lines) if _could_be_title(line.text)]
    if not worded:
        return "", []
    largest = max(lines[number].size for number in worded)
    start = next(number for number in worded if lines[number].size > 0.95 * largest)
    end = start + 1
    while end < len(lines) and abs(lines[end].size - largest) < 0.06 * largest:
        end += 1
    others = [line.size for line in (*lines[:start], *lines[end:])]
    title = " ".join(line.text for line in lines[start:end]).rstrip("∗*†‡ ")
    if not others or largest < LARGER * median(others) or len(title) > 250:
        return "", []
    return title, lines[end:]


def _could_be_title(text: str) -> bool:
    letters = sum(map(str.isalpha, text))
    return letters > 3 and 2 * letters > len(text) and not MASTHEAD.fullmatch(text)


def _names_at_top(lines: Sequence[Line]) -> list[str]:
    """The names on the lines right under the title. An affiliation or anything else ends them."""
    names: list[str] = []
    for line in lines[:6]:
        bare = re.sub(r"^[Bb]y |[\d∗*†‡§¶⋆]+", "", line.text)
        pieces = [piece.strip() for piece in re.split(r"[,;·&]|\b(?:and|AND)\b", bare) if piece.strip()]
        if not all(map(_is_name, pieces)) or abs(line.size - lines[0].size) > 0.05 * line.size:
            break
        names += [piece.title() if piece.isupper() else piece for piece in pieces]
    return names


def _is_name(text: str) -> bool:
    """Four words with no initial among them are more likely two names side by side, or a subtitle."""
    words = text.split()
    is_short = len(words) < 4 or any(word.endswith(".") or word.islower() for word in words)
    return 1 < len(words) < 5 and is_short and all(map(NAME.fullmatch, words)) and not NO_NAME.search(text)
