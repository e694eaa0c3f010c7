"""What a claim speaks of: the names that it writes as code, and the words that say what the thing does."""

import re
from typing import NamedTuple

from graftwork.text.terms import PART, URL, WORD, parts, stems

MOST_CHARACTERS = 1200
MOST_NAMES = 12
MOST_TERMS = 32
LINK_TARGET = re.compile(r"(?<=\])\([^)\s]*\)|:\w+:(?=`)|(?<!\w)[@#]\w+")
CODE_SPAN = re.compile(r"`+([^`]+)`+")
STRING = re.compile(r"'[^']*'|\"[^\"]*\"|<[^>]*>")
TOKEN = re.compile(r"(?<![\w-])--[a-zA-Z][\w-]*|[^\W\d]\w*(?:(?:\.|::|-(?=[A-Z]))[^\W\d]\w*)*(?:\(|=)?")
SEPARATOR = re.compile(r"\.|::")
ANNOUNCING = frozenset(
    stems("""
    ability able accept add added additional allow automatically available based better breaking built change
    convenient current default directly easier easily easy eg enable ensure example existing experimental expose
    feature fix following functionality gain help helper ie implement improve include introduce just later longer
    need new offer optional optionally possible powerful previously provide related seamless similar simple simply
    specific specify support take thanks useful usage various want way work
    """)
)
"""Words with which any change is announced. They say nothing of what it is."""


class Name(NamedTuple):
    """An identifier, option, flag or header."""

    written: str
    """As the claim has it: `httpx.URL.raw_host`."""
    word: str
    """What a line must have, letter for letter: `raw_host`."""
    owner: str
    """What the claim says that it belongs to, if anything: `URL`."""


class Wanted(NamedTuple):
    text: str
    names: list[Name]
    terms: list[str]
    """Stems in order, with repeats: of the words, and of the names' parts."""
    spellings: dict[str, str]
    """How the claim first writes each."""


def wanted_by(claim: str) -> Wanted:
    text = LINK_TARGET.sub(" ", URL.sub(" ", claim[:MOST_CHARACTERS]))
    names: dict[str, Name] = {}
    for position, piece in enumerate(CODE_SPAN.split(text)):
        is_code = position % 2 == 1
        for token in TOKEN.findall(STRING.sub(" ", piece) if is_code else piece):
            if name := _name(token, is_code):
                names.setdefault(name.word, name)
    terms = []
    spellings: dict[str, str] = {}
    for piece in PART.findall(" ".join(WORD.findall(text))):
        for term in parts(piece):
            if len(term) > 1 and term not in ANNOUNCING and len(spellings) < MOST_TERMS:
                terms.append(term)
                spellings.setdefault(term, piece)
    return Wanted(text, list(names.values())[:MOST_NAMES], terms, spellings)


def _name(token: str, is_code: bool) -> Name | None:
    written = token.rstrip("(=")
    *owners, word = SEPARATOR.split(written)
    is_compound = len(PART.findall(word)) > 1 or word.startswith("--")
    if len(word) < 3 or not (is_code or is_compound or token != written):
        return None
    return Name(written, word, owners[-1] if owners else "")
