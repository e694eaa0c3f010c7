"""From an item and its verdict to the writes, and back. No I/O."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, cast

from graftwork.classifiers.verdict import THRESHOLD, Verdict, wordless_verdict
from graftwork.core.items import Item, Ref
from graftwork.graph import tables
from graftwork.graph.model import KNOWLEDGE, SKIPPED, Edge, Node, Passage, Patch
from graftwork.text.passages import split

NAME_LENGTH = 80
UNAVAILABLE = "body unavailable"
"""The title of a post whose article could not be read."""


def opening(text: str, length: int) -> str:
    """On one line, and cut between words where there are any."""
    line = " ".join(text[: 4 * length].split())
    return line if len(line) <= length else f"{line[:length].rpartition(' ')[0] or line[: length - 1]}…"


def concept_node(name: str) -> Node:
    return Node(f"concept:{name}", "Concept", {"name": name})


def has_words(item: Item) -> bool:
    """False for a repost, whose words are on the original, and for a post that only links to an unreadable article."""
    return bool(item.text) or not (item.props.get("post_type") == "repost" or item.title == UNAVAILABLE)


def passages_of(item: Item) -> list[Passage]:
    pieces = enumerate(split(item.text, item.places))
    return [Passage(item.id, seq, KNOWLEDGE, item.title, text, place, has_words(item)) for seq, (text, place) in pieces]


def item_patch(item: Item, passages: Sequence[Passage], now: str) -> Patch:
    """The item before the classifier has read it."""
    own = {"title": item.title or None, "text": item.text, "source": item.source, "content_type": item.content_type}
    node = Node(item.id, item.label, {"name": item.title or opening(item.text, NAME_LENGTH)}).with_props(
        item.props | own | {"id": None, "discovered": item.discovered, "ingested_at": now}
    )
    if not has_words(item):
        node = node.with_props(dict(wordless_verdict()))
    state = {tables.LINKS.at(item.id): [ref.to_json() for ref in item.follow]} if item.follow else {}
    return Patch(
        item.id, item.fingerprint, item.rank, item.group, [node], item.shared, item.edges, list(passages), state
    )


def is_hidden(item: Node, verdict: Verdict, kept: bool) -> bool:
    """A discovered item that scores `skip` stays out of search and the concept graph, unless the user has kept it."""
    return verdict["action"] == "skip" and item.props["discovered"] and not kept


def is_promising(item: Node) -> bool:
    """Whether what it links to is worth reading: it has an idea, or is at least on the project's subject."""
    return item.props.get("action") == "ingest_and_evolve" or item.props.get("relevance", 0) >= THRESHOLD


def is_relayed(item: Node) -> bool:
    """Whether a model supplied its text, which is then never quoted."""
    return bool(item.props.get("text_origin") == "model")


def stored_verdict(props: Mapping[str, Any]) -> Verdict:
    return cast(Verdict, {key: props[key] for key in Verdict.__required_keys__ if key in props})


def judged(patch: Patch, verdict: Verdict, written: Mapping[str, str], kept: bool) -> Patch:
    """An item's patch with this verdict in place of any earlier one.

    `written` gives the text's own spelling of each concept.
    """
    node = patch.nodes[0]
    hidden = is_hidden(node, verdict, kept)
    concepts = [] if hidden else [concept_node(name) for name in verdict["concepts"]]
    edges = [edge for edge in patch.edges if not (edge.type == "ABOUT" and "rank" in (edge.props or ()))]
    for rank, concept in enumerate(concepts, 1):
        alias = written.get(concept.name, concept.name).casefold()
        props: dict[str, Any] = {"rank": rank} if alias == concept.name else {"rank": rank, "alias": alias}
        edges.append(Edge(node.id, "ABOUT", concept.id, props))
    return replace(
        patch,
        nodes=[node.with_props({**verdict, "skipped": hidden or None})],
        shared=[*patch.shared, *concepts],
        edges=edges,
        passages=[passage._replace(space=SKIPPED if hidden else KNOWLEDGE) for passage in patch.passages],
    )


def follow_of(patch: Patch) -> list[Ref]:
    return [Ref.from_json(ref) for ref in patch.state.get(tables.LINKS.at(patch.owner), ())]
