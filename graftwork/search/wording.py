"""The words of a text that matter to a search, and the names that stand in it."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping

from Stemmer import Stemmer

from graftwork.text.stopwords import STOPWORDS
from graftwork.text.words import WORD, split, terms

Span = tuple[int, int]
LONGEST_NAME = 10
CLAUSE = re.compile(r"(?:[^;?\n\"“”()\[\].]+|(?<![a-z]{4})\.|\.(?!\s))+")
CONTINUED = re.compile(r" [A-Z][a-z]")
PROPER = re.compile(r"(?<=[^.!?\s]\s)[^\W\d_a-z][^\W\d_A-Z][^\W_]+")
"""A capitalised word that does not open a sentence."""


def telling(text: str) -> list[str]:
    """The words without the stopwords, unless there are no others."""
    words = terms(text)
    return [word for word in words if word not in STOPWORDS] or words


def stemmed(words: list[str]) -> list[str]:
    found: list[str] = Stemmer("porter", 0).stemWords(words)  # a stemmer cannot be shared between threads
    return found


def stems(text: str) -> set[str]:
    return set(stemmed(terms(text)))


def telling_stems(text: str) -> set[str]:
    return set(stemmed(telling(text)))


def unheard(words: list[str], text: str) -> list[str]:
    """Those of the words that the text does not hold in any form."""
    heard = stems(text)
    return [word for word, stem in zip(words, stemmed(words), strict=True) if stem not in heard]


def proper_words(text: str) -> list[str]:
    words = terms(" ".join(word for word in PROPER.findall(text) if word[0].isupper()))
    return [word for word in words if word not in STOPWORDS]


def bare(text: str) -> str:
    """Its words alone, folded and cut at camelCase humps, with a space around each."""
    return f" {' '.join(split(text)).casefold()} "


def held(text: str, names: Iterable[str]) -> Iterator[str]:
    """Those of the bare names that stand in the text."""
    text = bare(text)
    found = {(at, at + len(name)): name for name in names if (at := text.find(name)) >= 0}
    return _longest({span: name for span, name in found.items() if not STOPWORDS.issuperset(name.split())})


def phrases(text: str) -> dict[Span, str]:
    """Each run of words that could be a name, folded: it starts with a capital, and does not end just before one."""
    found = {}
    for clause in CLAUSE.finditer(text):
        for start, end in _name_spans(text, list(WORD.finditer(text, *clause.span()))):
            found[start, end] = text[start:end].casefold()
    return found


def _name_spans(text: str, words: list[re.Match[str]]) -> Iterator[Span]:
    can_end = [not CONTINUED.match(text, word.end()) for word in words]
    is_telling = [word[0].lower() not in STOPWORDS for word in words]
    for first, word in enumerate(words):
        if word[0][0].islower():
            continue
        for last in range(first, min(first + LONGEST_NAME, len(words))):
            is_part_of_title = is_telling[first] and words[last][0][0].isupper()
            if can_end[last] and (is_telling[last] or is_part_of_title):
                yield word.start(), words[last].end()


def names_among(found: Mapping[Span, str], names: Collection[str]) -> Iterator[str]:
    return _longest({span: phrase for span, phrase in found.items() if phrase in names})


def _longest(found: Mapping[Span, str]) -> Iterator[str]:
    """Without those inside a longer one: `New York Times` does not name `New York`."""
    reached = 0
    for start, end in sorted(found, key=lambda span: (span[0], -span[1])):
        if end > reached:
            reached = end
            yield found[start, end]
