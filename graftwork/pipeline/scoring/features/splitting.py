"""Splits an excerpt of an outside repository into the features that it tells of."""

import re
from collections.abc import Callable, Collection, Iterator, Sequence
from itertools import groupby
from pathlib import PurePosixPath
from typing import NamedTuple

from graftwork.classifiers.claims import cues
from graftwork.classifiers.claims.naming import is_stock, name_of, without_credits
from graftwork.classifiers.claims.splitting import QUOTE_LENGTH
from graftwork.pipeline.excerpts import Excerpt, Role
from graftwork.pipeline.scoring.features.wording import key_terms, product_terms, readable
from graftwork.text.blocks import Block, blocks
from graftwork.text.sentences import sentences
from graftwork.text.terms import stems
from graftwork.text.wording import wording

LISTED, PAGE, ADDITION, SECTION, CLASS, LABELLED, FUNCTION = 1.6, 2.0, 0.6, 0.3, 0.0, -0.3, -0.3
"""How much it says for a feature's weight where it is told, in log odds."""
NAMES_MODULE = 0.5
"""For the class after which its module is named."""
UNANNOUNCED = -0.4
"""For an entry under a heading such as "Features" that does not itself say that it adds anything."""
STEP = -1.2
"""For an addition that only extends one of the product's own classes, or only names one."""
HOPELESS = -1.3
MOST: dict[Role, int] = {"readme": 60, "changelog": 120, "docs": 10, "api": 30}
FUNCTIONS_FROM = 1400
"""In an excerpt of a module that is shorter than this, the methods are only details of its classes."""
LONGEST_LABEL = 60
FEWEST_WORDS = 4
NO_FEATURE = re.compile(
    r"(?i)^\W*(?:when|why|what|which|where|how|who|by|with|via|before|after|about|your|step|get|examples?|table of"
    r"|notes?|check|test|debugging|enabling|declaring|alternative"
    r"|choosing|writing|extending|turning|disabling|configuring|customi[sz]\w+|switching|deploy\w*"
    r"|creating (?:an?|custom)|(?:using )?custom|more|other|general|advanced|basic|common|built-in)\b"
    r"|\b(?:examples?|tutorials?|usage|faq|tips|best practices|debugging|comparison|versus|index|requirements"
    r"|documentation|screenshots?|demo|disclaimer|bugs|feedback|platform|upgrad\w+|updating|configuration|options"
    r"|implementation|limitations|licen[cs]e|terminology|guide)$"
    r"|^(?:settings|api|reference|parameters|arguments|properties|methods|support|status)$|\?"
)
"""The heading of a section that teaches, or that lists details."""
TOOLCHAIN = re.compile(
    r"(?i)\b(?:readme|badges?|lint\w*|eslint\w*|prettier|typescript|ecmascript|[cm]js|esm|npm|yarn|node(?:\.js)?"
    r"|php\w*|composer|pip|poetry|uv|cron|cargo|maven|gradle|docker\w*|reverse proxy|type hints?|typings?"
    r"|fork(?:ed)?)\b"
)
"""A feature that speaks of these is about how that product is built, shipped or hosted, unless they are the
project's own subject."""
ABOUT_PROJECT = re.compile(r"(?i)support|help|contact|feedback.*|who.*|users|used by|roadmap|to-?do|planned.*")
ORNAMENT = re.compile(r"^[^\w`\"']*(?:\d[\d.]*[.)] )?")
"""An emoji or a number before a heading."""
UNCLOSED = re.compile(r"\s*\([^()]*$")
ONLY_A_LINK = re.compile(r"\[[^\]]*\]\([^)]*\)\W*")
LISTS_FEATURES = re.compile(r"(?i)\b(?:features?|highlights|capabilities|why|supports|provides?|offers?|benefits)\b")
STATES_ABILITY = re.compile(r"\b(?:supports|supported|offers|provides|is able to|there is an?)\b")
LABEL = re.compile(r"\*\*([^*]{3,60})\*\*\s*(?:[:–—(-]|(?<=:\*\*))")
EXTENDS_OWN = re.compile(
    r"\b(?:to|for|in|into|on|of|extend) (?:the )?(?:`|(?-i:[A-Z][a-z]+[A-Z]))"
    r"|^\W*(?:\w+: )?(?:expose|improve|better|replace|make|persist|use)\b"
    r"|\b(?:argument|arg|kwarg|parameter|property|type alias|template|example|helper|utility)s?\b|`\w+_\w+` option",
    re.IGNORECASE,
)
PLUMBING_NAME = re.compile(
    r"^(?:Abstract|Base|Default|I[A-Z][a-z]|New[A-Z]?|(?i:get|set|is|has|to|from|as|init|main)(?:[A-Z_]|$))"
    r"|(?:Kwargs|Interface|Error|Exception|Warning|Options?|Config|Context|Result|State|Model|Mixin|Info|Data|Metadata|Params?|Record"
    r"|Callback|Func|Function|Type|Kind|Db|DAO|Base|Impl|Utils?|Helper|Factory|Builder|Controller|Action)$"
)
PLUMBING_DOC = re.compile(
    r"(?i)^(?:\w+ is )?(?:an? |the )?(?:abstract|base|mixin|wrapper|type|model|represents?|arguments|options|result"
    r"|returns?|gets?|raised|define the interface|internal)\b|\b(?:implementation of|type alias|not for direct use)\b"
)
OPENER = re.compile(
    r"(?i)^(?:learn (?:more )?(?:about|how to|how)|understand|how to|you can|it is possible to|this (?:\w+ ){1,2}to"
    r"|(?:this|the) (?:guide|page|section) (?:\w+ ){1,2}?(?:how to|how you can)) "
)


class Feature(NamedTuple):
    label: str
    """Its heading, or its name in the code. Empty for an entry that is its own label."""
    words: str
    """The sentence that states it, without markup."""
    start: int
    end: int
    context_end: int
    weight: float
    """How much it reads as a feature of note, in log odds."""
    is_section: bool = False
    """Its sentence only opens a section, and may stray from its heading."""

    @property
    def name(self) -> str:
        said = name_of(OPENER.sub("", self.words), "")
        opens_with_label = re.match(rf"(?i)(?:an? |the )?\W?{re.escape(self.label.strip('`'))}\b", said)
        return said if opens_with_label or not self.label else f"{self.label}: {said}"


def features_of(excerpt: Excerpt, text: str, is_our_subject: Callable[[str], bool]) -> list[Feature]:
    """The weightiest first. `is_our_subject` says whether the project is about a word."""
    prose = [block for block in blocks(text) if block.kind in ("paragraph", "entry")]
    if excerpt.role == "changelog":
        found = [_addition(text, block) for block in prose]
    elif excerpt.role == "api":
        found = [_definition(excerpt.path, text, block) for block in prose if block.headings]
    else:
        found = list(_of_document(excerpt, text, prose))
    product = product_terms(excerpt.product)
    features = [one for one in found if one and _may_matter(one, product, is_our_subject)]
    features.sort(key=lambda feature: -feature.weight)
    return features[: MOST[excerpt.role]]


def _may_matter(feature: Feature, product: Collection[str], is_our_subject: Callable[[str], bool]) -> bool:
    if feature.weight <= HOPELESS or not key_terms(feature.label or feature.words, product):
        return False
    tools = TOOLCHAIN.findall(f"{feature.label} {feature.words}")
    return all(map(is_our_subject, tools)) and not wording(feature.words).foreign


def _addition(text: str, block: Block) -> Feature | None:
    feature = _stated(text, block, "", ADDITION, fewest_words=2)
    if feature and (EXTENDS_OWN.search(feature.words) or len(feature.words.split()) < 3):
        return feature._replace(weight=ADDITION + STEP)
    if feature and not cues.has(feature.words, cues.ADDS):
        return feature._replace(weight=ADDITION + UNANNOUNCED)
    return feature


def _definition(path: str, text: str, block: Block) -> Feature | None:
    label = block.headings[-1]
    owner, _, name = label.strip("`").rpartition(".")
    if PLUMBING_NAME.search(name) or (owner and len(text) < FUNCTIONS_FROM):
        return None
    if owner or not name[:1].isupper():
        weight = FUNCTION
    elif stems(PurePosixPath(path).stem) == stems(name):
        weight = CLASS + NAMES_MODULE
    else:
        weight = CLASS
    feature = _stated(text, block, label, weight)
    return None if feature and PLUMBING_DOC.search(feature.words) else feature


def _of_document(excerpt: Excerpt, text: str, prose: Sequence[Block]) -> Iterator[Feature | None]:
    """A page's first section tells of the page's feature. A README's tells of the whole product, which is none."""
    is_readme = "readme" in excerpt.path.lower().rpartition("/")[2]
    for position, (_, section) in enumerate(groupby(prose, lambda block: block.section_start)):
        members = list(section)
        headings = [ORNAMENT.sub("", readable(heading)) for heading in members[0].headings]
        below_title = headings if position and len(headings) == 1 else headings[1:]
        if any(map(_is_housekeeping, below_title if is_readme else headings)):
            continue
        paragraphs = []
        for block in members:
            if block.kind == "entry":
                yield _entry(text, block, [*below_title, readable(block.lead_in)], is_readme)
            else:
                paragraphs.append(block)
        if position == 0 and excerpt.role == "readme":
            yield from _of_pitch(text, paragraphs[1:])
        elif paragraphs and headings:
            yield _section(text, paragraphs[0], headings[-1], SECTION if position else PAGE)


def _is_housekeeping(heading: str) -> bool:
    return cues.has(heading, cues.HOUSEKEEPING) or bool(ABOUT_PROJECT.fullmatch(heading))


def _of_pitch(text: str, paragraphs: Sequence[Block]) -> Iterator[Feature | None]:
    """After its slogan, a README may give its features a paragraph each."""
    for paragraph in paragraphs:
        feature = _stated(text, paragraph, "", ADDITION)
        if feature and STATES_ABILITY.search(feature.words) and not cues.has(feature.words, cues.PITCHES):
            yield feature


def _section(text: str, opening: Block, heading: str, weight: float) -> Feature | None:
    if is_stock(heading) or NO_FEATURE.search(heading) or len(heading) > LONGEST_LABEL:
        return None
    feature = _stated(text, opening, heading.rstrip(":."), weight)
    if feature is None or weight == PAGE:
        return feature
    phrasing = cues.weigh(feature.words, (cues.OFFERS, cues.INSTRUCTS, cues.PITCHES, cues.LIMITS, cues.OPINES))
    return feature._replace(weight=weight + phrasing / 2, is_section=True)


def _entry(text: str, block: Block, above: Sequence[str], is_readme: bool) -> Feature | None:
    if ONLY_A_LINK.fullmatch(text, block.start, block.end):
        return None
    labelled = LABEL.match(text, block.start)
    label = readable(labelled[1]).rstrip(": ") if labelled else ""
    if any(map(LISTS_FEATURES.search, above)) and (is_readme or any(cues.has(one, cues.ANNOUNCES) for one in above)):
        feature = _stated(text, block, label, LISTED, fewest_words=2)
    elif label and "`" not in label and not NO_FEATURE.search(label):
        feature = _stated(text, block, label, LABELLED)
        feature = feature._replace(is_section=True) if feature else None
    else:
        return None
    return None if feature and cues.has(feature.words, cues.CHORES) else feature


def _stated(text: str, block: Block, label: str, weight: float, fewest_words: int = FEWEST_WORDS) -> Feature | None:
    """By the block's first sentence."""
    spans = list(sentences(text, block.start, block.end))
    if not spans:
        return None
    start, end = spans[0]
    words = UNCLOSED.sub("", without_credits(readable(text[start:end])))
    if len(words.split()) < fewest_words or len(words) > QUOTE_LENGTH or words.endswith("?"):
        return None
    context_end = max([end, *(stop for _, stop in spans if stop - start <= QUOTE_LENGTH)])
    return Feature(label, words, start, end, context_end, weight)
