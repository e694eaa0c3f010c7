"""What a claim speaks of: the names that it writes as code, and the words that say what the thing does."""

import re
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from graftwork.text.terms import URL, WORD, parts, stems, terms_of
from graftwork.text.words import split

MOST_CHARACTERS = 1200
MOST_NAMES = 12
MOST_TERMS = 32
FEWEST_TERMS = 3
NOT_CONTENT = re.compile(
    r"(?<=\])\([^)\s]*\)"  # a link's target
    r"|:\w+:(?=`)"  # a role of reStructuredText
    r"|(?<![\w`])[@#]\w+"  # a person or a ticket
    r"|\b(?=[a-f]*\d)[0-9a-f]{7,40}\b"  # a commit
    r"|\bv?\d+(?:\.\d+){2,}\b|\bv\d+(?:\.\d+)?\b"  # a version
)
CODE_SPAN = re.compile(r"`+([^`]+)`+")
VALUE = re.compile(r"(?<=[=(\[, ])(?:'[^']*'|\"[^\"]*\")|<[^>]*>")
"""Within code, an example's string or a placeholder."""
TOKEN = re.compile(r"(?<![\w-])--[a-zA-Z][\w-]*|\b[^\W\d]\w*(?:(?:\.|::|#|-(?=[A-Z]))[^\W\d]\w*)*(?:\((?!s\))|=)?")
PLAIN_WORD = re.compile(r"[A-Za-z][a-z]*")
SEPARATOR = re.compile(r"\.|::|#")
FILE_NAME = re.compile(r"\w\.(?:txt|md|rst|xml|json|ya?ml|toml|html|php|py|[jt]s|go|rs|com|org|io|dev)$")
NOT_A_PRODUCTS = (
    "is|was|avoids|beats|cuts|fixes|helps|improves|keeps|lowers|makes|means|prevents|reduces|solves|spreads"
)
"""The subject of these verbs is more likely a technique, and so the very point of the claim."""
SPEAKER = re.compile(
    r"^[\s*_>-]*(?:(?:With|In) )?(?P<name>[A-Za-z][A-Za-z0-9]*)(?:-\w+)?"
    rf"(?:['’]s?|,|(?: [A-Z]\w+)* +(?:now|can|will|also|has|(?!(?:{NOT_A_PRODUCTS})\b)[a-z]+[^\Ws]s)) "
)
"""The subject of "Acme supports ...", if it is the name of a product."""
SPEAKER_IN_CODE = (
    re.compile(r"(?<=`)(?P<name>[a-z][a-z0-9]*)(?:\.|::)(?=[a-z0-9]*[A-Z_.:])"),  # `acme.Session`, not `zstd.compress`
    re.compile(r"(?<=`)(?P<name>[a-z][a-z0-9]*) (?=--?[a-z])"),  # `acme --hidden`
    re.compile(r"`+(?P<name>[a-z][a-z0-9]*)`+ (?=now [a-z]+s |will (?!be ))"),  # `acme` now prints
)
ANNOUNCES = re.compile(
    r"(?i)\b(?:add(?:s|ed)?|new|introduc\w+|expos\w+|gain\w+|implement\w*|(?<!with )support for)\W*(?:an?|the)?\W*$"
)
OPENS_WITH_NEW_NAME = re.compile(r"\W*`[^`]+` (?!\w+s )(?!.*\b(?:now|no longer)\b)")
"""As in "`.alias()` for naming a command", and not "`Logger` now has ..." or "`Logger` turns ..."."""
REPORTS_CHANGE = re.compile(
    r"(?i)^\W*(?:add|allow|support|expose|implement|introduce|enable|improve|change|optimi[sz]e|reduce|handle|make)"
    r"(?:s|e?d)?\b|\b(?:now|added|no longer)\b|^\W*new\b|\b(?:a new|adds|introduces)\W+`|^(?-i:[a-z`.]).*[^.!?]$"
)
"""The wording of a changelog, as against a description of what a product can do."""
ANNOUNCING = frozenset(
    stems("""
    ability able accept add added additional allow automatically available based better breaking built change
    convenient current default demonstrate directly easier easily easy eg enable enhance ensure example existing
    experimental expose feature fix following functionality gain helper ie implement improve include introduce just
    later longer need new offer possible powerful previously propose provide related seamless
    similar simple simply specific specify support take thanks transparently useful various want way work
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
    is_code: bool
    """False for what may be just the name of a product or a standard, such as WebSub."""
    is_called: bool
    is_announced: bool
    """Whether it is what the claim brings, and not just something that it refers to."""

    @property
    def is_compound(self) -> bool:
        return _is_compound(self.word)

    @property
    def is_distinctive(self) -> bool:
        """Whether it is more than a word that could stand anywhere."""
        return self.is_compound or bool(self.owner) or self.is_called


class Wanted(NamedTuple):
    text: str
    names: list[Name]
    terms: list[str]
    """Stems in order, with repeats: of the words, and of the names' parts."""
    spellings: dict[str, str]
    """The word in which the claim first has each."""
    reports_change: bool


def wanted_by(claim: str, is_known: Callable[[str], bool]) -> Wanted:
    """`is_known` says whether any line of the project has a term."""
    whole = " ".join(NOT_CONTENT.sub(" ", URL.sub(" ", claim[:MOST_CHARACTERS])).split())
    text = _without_speaker(whole, is_known)
    names: dict[str, Name] = {}
    for name in _names(text):
        names.setdefault(name.word, name)
    terms = []
    spellings: dict[str, str] = {}
    for word in WORD.findall(text):
        for term in _terms_of(word, names.get(word), is_known):
            if len(term) > 1 and term not in ANNOUNCING and len(spellings) < MOST_TERMS:
                terms.append(term)
                spellings.setdefault(term, word)
    reports_change = bool(REPORTS_CHANGE.search(whole.lstrip("*->• ")))
    return Wanted(text, list(names.values())[:MOST_NAMES], terms, spellings, reports_change)


def in_own_words(wanted: Wanted, foreign: Iterable[Name]) -> Wanted:
    """Without the terms that only these names bring: `RetryMiddlewareFactory` does not ask for a factory.

    They stay if too little else is said.
    """
    written = {word for name in foreign for word in WORD.findall(name.written)}
    said = {term for word in WORD.findall(wanted.text) if word not in written for term in terms_of(word)}
    terms = [term for term in wanted.terms if term in said]
    says_enough = len(set(terms)) >= FEWEST_TERMS and 2 * len(set(terms)) > len(set(wanted.terms))
    return wanted._replace(terms=terms) if says_enough else wanted


def _without_speaker(text: str, is_known: Callable[[str], bool]) -> str:
    """That the project never names a competitor does not make the competitor's feature new."""

    def is_stranger(name: str) -> bool:
        whole = terms_of(name)[-1:]
        return bool(whole) and whole[0] not in ANNOUNCING and not is_known(whole[0])

    speaker = SPEAKER.match(text)
    if speaker and is_stranger(speaker["name"]):
        text = text[speaker.end("name") :]
    for pattern in SPEAKER_IN_CODE:
        text = pattern.sub(lambda found: "" if is_stranger(found["name"]) else found[0], text)
    return text


def _terms_of(word: str, name: Name | None, is_known: Callable[[str], bool]) -> tuple[str, ...]:
    """A name is one term if the project has it, in whatever case. If not, its parts say what it does."""
    whole = terms_of(word)[-1:]
    if name and whole and is_known(whole[0]):
        return whole
    return parts(word)


def _names(text: str) -> Iterator[Name]:
    before = ""
    for position, piece in enumerate(CODE_SPAN.split(text)):
        in_backticks = position % 2 == 1
        for token in TOKEN.finditer(VALUE.sub(" ", piece) if in_backticks else piece):
            if not in_backticks and PLAIN_WORD.fullmatch(token[0]):
                continue
            lead_in = before + token.string[: token.start()]
            opens = position == 1 and not WORD.search(lead_in) and OPENS_WITH_NEW_NAME.match(text)
            is_announced = bool(opens or ANNOUNCES.search(lead_in[-40:]))
            yield from _names_in(token[0], in_backticks, is_announced)
        before += piece


def _names_in(token: str, in_backticks: bool, is_announced: bool) -> Iterator[Name]:
    """The last part of a dotted name, and the class before it."""
    written = token.rstrip("(=")
    *owners, word = [written] if FILE_NAME.search(written) else SEPARATOR.split(written)
    owner = owners[-1] if owners else ""
    is_code = in_backticks or token != written or "_" in word.strip("_") or word.startswith("--")
    if len(word) > 2 and (is_code or _is_compound(word)):
        yield Name(written, word, owner, is_code or bool(owner), token.endswith("("), is_announced)
    if _is_compound(owner):
        yield Name(owner, owner, "", True, False, False)


def _is_compound(word: str) -> bool:
    return word.startswith("--") or len(split(word)) > 1
