"""The words that tell one feature from another, as against those with which any feature is told."""

import html
import re
from collections.abc import Collection

from graftwork.text.markup import plain
from graftwork.text.stopwords import FILLERS
from graftwork.text.terms import WORD, stems
from graftwork.text.words import split

COMMON = frozenset(
    stems(" ".join(FILLERS))
    + stems("""
    ability able add additional advanced allow approach automatic automatically available based basic better built
    class common configurable configuration configure control create creating current custom default define different
    easier easy enable example expose extend feature full function handle handling help helper implement implementation
    improve include increase information integrate integrated integration interface introduce learn main manage
    management manager method multiple new object offer option optional parameter pluggable possibility possible
    powerful provide represent return robust run running setting simple specific specify standard support thing usage
    utility various way work
    """)
)
COMPOUND = re.compile(r"`([^`]+)`|\b([A-Z][a-z]+(?:[A-Z][a-z]+)+|[a-z]+(?:_[a-z]+)+)\b")
PROPER = re.compile(r"(?<=[a-z,`] )[A-Z][A-Za-z]{2,}\b|\b(?=\w{3})[A-Z][a-z]*[A-Z][A-Za-z]*\b")
ASIDE = re.compile(r"`[^`]*`|\b(?:e\.g\.|such as|like|for example|used by)[^()]*")
"""Code, and examples."""
OWN_MARKUP = re.compile(r"\{@(?:link|code) +([^}]*)\}|\[(`[^`]+`)\](?![(\[])")


def readable(text: str) -> str:
    return html.unescape(plain(OWN_MARKUP.sub(lambda found: found[2] or f"`{found[1]}`", text)))


def proper_names(text: str) -> list[str]:
    """Names of standards and other products, such as WARC or Redis: capitals where no rule of writing asks for them."""
    return [found[0] for found in PROPER.finditer(ASIDE.sub("``", text))]


def product_terms(names: str) -> frozenset[str]:
    """What a product is called in its prose, by the names of its repository and package: `acme/rocket-python`."""
    terms = set()
    for name in names.lower().split():
        last = re.split(r"[/:]", re.sub(r"/v\d+$", "", name))[-1]
        words = WORD.findall(last.replace("_", " "))
        terms.update(stems(max(words[:2], key=len, default="")))
    return frozenset(terms)


def key_terms(text: str, product: Collection[str] = ()) -> list[str]:
    """In order, each once."""
    words = [word for word in WORD.findall(text) if not set(stems(word.lower())).intersection(product)]
    terms = dict.fromkeys(stems(" ".join(words)))
    return [term for term in terms if len(term) > 1 and not term[0].isdigit() and term not in COMMON]


def spoken(text: str, product: Collection[str]) -> str:
    """As the model should read it: names as words, and the product's own name left out."""

    def as_words(found: re.Match[str]) -> str:
        return " ".join(part.lower() for word in WORD.findall(found[0]) for part in split(word))

    def unless_product(found: re.Match[str]) -> str:
        return "" if set(stems(found[1].lower())).intersection(product) else found[0]

    unnamed = re.sub(r"(?:\b(?:in|with) )?\b(\w+)(?:['’]s)?", unless_product, text)
    return " ".join(COMPOUND.sub(as_words, unnamed).split())
