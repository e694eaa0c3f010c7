"""The concepts that the reading on the project's subject has begun to speak of."""

import re
from collections import Counter, defaultdict

from typing_extensions import TypedDict

from graftwork.core import project
from graftwork.core.engine import Engine
from graftwork.graph.model import ITEM_LABELS, Node, Where
from graftwork.graph.store import Store
from graftwork.text.stopwords import BOILERPLATE, GENERIC

LEAST_ITEMS = 3
LEAST_VOICES = 2
"""What only one of several sites speaks of is that site's own vocabulary, or a field of its template."""
LEAST_RISE = 2.0
ON_SUBJECT = 0.6
EVERYDAY_LINES = 10
"""A concept on this many of the project's own lines is no news by itself."""
MOST_CONCEPTS = 8
SAMPLE = 10_000
"""Concepts are counted in at most this many of a span's items, the newest."""
ITEMS = Where(ITEM_LABELS).having("skipped", "missing")
SITE = re.compile(r"https?://(?:www\.)?(github\.com/[^/]+|[^/]+)")


class Rising(TypedDict):
    name: str
    items: int
    before: int
    """In the four periods before this one, together."""


def rising(engine: Engine, since: str, earlier: str) -> list[Rising]:
    """Concepts whose share of the items has at least doubled, so that a busier week alone raises none."""
    settings = project.load(engine)
    items = ITEMS
    if settings.root or settings.interests:
        items = items.having("relevance", ">=", min(ON_SUBJECT, settings.threshold))
    recent = _distinct(engine.store, items.having("ingested_at", ">=", since))
    past = _distinct(engine.store, items.having("ingested_at", ">=", earlier).having("ingested_at", "<", since))
    before = Counter(name for names in past for name in names)
    voices = defaultdict[str, list[str]](list)
    for names, item in recent.items():
        for name in names:
            voices[name].append(_voice(item))
    least_voices = min(LEAST_VOICES, len(set(map(_voice, recent.values()))))
    rises = {}
    for name, heard in voices.items():
        expected = before[name] * len(recent) / max(1, len(past))
        if len(heard) >= max(LEAST_ITEMS, LEAST_RISE * expected) and len(set(heard)) >= least_voices:
            rises[name] = len(heard) - expected
    told = [name for name in rises if _is_worth_telling(engine, name, has_past=bool(past))]
    told.sort(key=lambda name: (-rises[name], name))
    return [Rising(name=name, items=len(voices[name]), before=before[name]) for name in told[:MOST_CONCEPTS]]


def _distinct(store: Store, span: Where) -> dict[tuple[str, ...], Node]:
    """The items by their concepts. Copies of one text have the same, and count once."""
    nodes = store.select(span, "-ingested_at", SAMPLE, ["concepts", "url", "source", "content_type"])
    return {tuple(node.props.get("concepts", ())): node for node in nodes}


def _voice(item: Node) -> str:
    """Who speaks: a site, except that each paper, post and file speaks for itself."""
    site = SITE.match(item.props.get("url") or item.props.get("source", ""))
    is_page = item.label == "Article" and item.props.get("content_type") != "research_paper"
    return site[1] if site and is_page else item.id


def _is_worth_telling(engine: Engine, name: str, has_past: bool) -> bool:
    """With no past to compare with, all that the project is about would seem to rise."""
    from graftwork.code import index as code_index
    from graftwork.text.terms import stems

    words = name.split()
    if all(word in GENERIC or word in BOILERPLATE for word in words):
        return False
    if has_past and len(words) > 1:
        return True
    return len(code_index.current(engine).lines_with(stems(name))) < EVERYDAY_LINES
