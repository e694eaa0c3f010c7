"""What a block's place says about it: the release that it belongs to, and what its headings and list announce."""

import re
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Literal

from graftwork.pipeline.news.reading import statements
from graftwork.pipeline.news.reading.mentions import Mention, Passage, split_name
from graftwork.pipeline.news.reading.phrases import is_noun
from graftwork.pipeline.news.shapes import Verb
from graftwork.text.blocks import Block

Topic = Literal["removed", "deprecated", "breaking", "security", "upkeep", "features", ""]

VERSION = r"\d+(?:\.\d+){1,3}(?:[-.]?(?:a|b|rc|alpha|beta|dev|post|pre|M|RC)[.-]?\d+|\.Final|\.RELEASE)?"
RELEASE_HEADING = re.compile(
    rf"(?i)^\W*(?:\d{{4}}-\d\d-\d\d\W+)?(?:(?:version|release|changes in|(?P<name>[\w./@-]+))[ @]+)?"
    rf"\W?v?(?P<version>{VERSION})(?:\.x)?(?!\.?\w)(?! [a-z]{{2,}} [a-z])"
)
TOPICS: dict[Topic, re.Pattern[str]] = {
    "deprecated": re.compile(r"(?i)(?:pending|future|planned|upcoming|scheduled for) removal|deprecations? (?:and|&)"),
    "removed": re.compile(r"(?i)\bremov(?:ed|als?)\b|expired deprecation"),
    "breaking": re.compile(
        r"(?i)breaking|incompatib|\bporting\b|\bmigrat|\bupgrad|compatibility notes|behaviou?r(?:al)? changes?"
        r"|^\W*api changes"
    ),
    "security": re.compile(r"(?i)^\W*security(?: (?:fix|issue|update|advisor|change)\w*)?\W*$"),
    "upkeep": re.compile(
        r"(?i)^\W*(?:bug ?fix\w*|bugs?|fix(?:e[sd])?|chores?|doc(?:s|umentation)|internals?|refactor\w*|ci|thanks"
        r"|build(?: system| changes)?|styles?|reverts?|(?:new )?contributors|packaging|maintenance"
        r"|dependenc\w+(?: updates?)?|test(?:s|ing))\W*$"
    ),
    "features": re.compile(r"(?i)^\W*(?:added|additions|new\b.*|features?|enhancements?|improvements?)\W*$"),
}
DEPRECATED = re.compile(r"(?i)deprecat|obsolete")
VERB_OF: dict[Topic, Verb] = {"removed": "removes", "deprecated": "deprecates", "breaking": "changes"}
NUMBERED = re.compile(r"^[A-Z]{2,6}-?\d+:? ")
ADVISES = re.compile(r"(?i)\b(?:use|instead|alternatives?|replacements?|in favou?r of|added|examples?|remains?)\b")
FOLLOWS_ADVICE = re.compile(r"(?i)(?:in favou?r of|replaced (?:by|with)|\buse\b)[^,;]*$")


@dataclass(frozen=True)
class Setting:
    topic: Topic = ""
    verb: Verb | None = None
    """What is said of every name that is listed here."""
    context: tuple[Mention, ...] = ()
    """Modules and classes that the headings and the introduction name, nearest first."""
    owners: tuple[Mention, ...] = ()
    """Those that the introduction says the listed names belong to."""
    noun: str = ""
    is_advice: bool = False
    """The list names what to use instead."""


def setting_of(block: Block) -> Setting:
    setting = under_headings(block.headings)
    if block.kind == "paragraph" or not block.lead_in:
        return setting
    return _introduced(setting, introduction_of(block))


def introduction_of(block: Block) -> str:
    """A row's lead-in ends with its table's header."""
    return block.lead_in.rpartition("\n")[0] if block.kind == "row" else block.lead_in


@lru_cache(maxsize=256)
def under_headings(headings: tuple[str, ...]) -> Setting:
    if not headings:
        return Setting()
    outer = under_headings(headings[:-1])
    passage = heading_passage(headings[-1])
    if RELEASE_HEADING.match(headings[-1]):
        return outer
    topic = topic_of(passage.words)
    if not topic or (topic == "breaking" and outer.topic in ("removed", "deprecated")):
        topic = outer.topic
    named = [mention for mention in passage.mentions if mention.parts]
    if not named and re.fullmatch(r"[a-z][\w./]*", passage.words):  # a module's name, set as plain text
        named = [Mention(passage.words, split_name(passage.words), is_module=True)]
    return replace(outer, topic=topic, verb=VERB_OF.get(topic), context=(*named, *outer.context))


def heading_passage(heading: str) -> Passage:
    return Passage(NUMBERED.sub("", heading))


def topic_of(words: str) -> Topic:
    for topic, pattern in TOPICS.items():
        if topic == "breaking" and DEPRECATED.search(words):
            return "deprecated"
        if pattern.search(words):
            return topic
    return ""


@lru_cache(maxsize=256)
def _introduced(setting: Setting, introduction: str) -> Setting:
    passage = Passage(introduction)
    sentences = passage.sentences()
    if not sentences:
        return setting
    stated = statements.read(passage).statements
    last = sentences[-1].words
    named = tuple(mention for mention in passage.named_in(last) if mention.parts)
    setting = replace(setting, context=(*named, *setting.context))
    if stated and stated[-1].verb != "changes":
        return _under_statement(setting, stated[-1], passage)
    if ADVISES.search(last):
        return replace(setting, verb=None, is_advice=True)
    is_entry_itself = bool(named) and len(last) > 1 and not introduction.rstrip("*_").endswith(":")
    if stated or is_entry_itself:
        return replace(setting, verb=None)
    if topic := topic_of(last) if last.count(" ") < 8 else "":
        return replace(setting, topic=topic, verb=VERB_OF.get(topic))
    return setting


def _under_statement(setting: Setting, statement: statements.Statement, passage: Passage) -> Setting:
    """A list is spoken for by "The following are removed from `x`:", but only explains "`x` is removed."."""
    last = passage.sentences()[-1]
    is_last = statement.end >= last.end
    offers_others = FOLLOWS_ADVICE.search(last.words) or (not is_last and ADVISES.search(last.words))
    if offers_others and "following" not in statement.words:
        return replace(setting, verb=None, is_advice=True)
    if any(api.whole for api in statement.apis) and "following" not in last.words:
        return replace(setting, verb=None)
    context = (*(api.mention for api in statement.apis), *setting.context)
    spoken_for = replace(setting, verb=statement.verb, context=context)
    if is_last and not offers_others and (owners := passage.named_in(last.words)):
        return replace(spoken_for, owners=tuple(owners))
    nouns = list(filter(is_noun, statement.words.split()))
    return replace(spoken_for, noun=nouns[0]) if nouns else spoken_for
