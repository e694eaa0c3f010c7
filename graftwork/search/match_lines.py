"""The line of a hit's text at which its match is, so that a reader can be taken there."""

import re
from collections.abc import Sequence

from graftwork.code.excerpts import sources
from graftwork.graph.model import ANY, ITEM_LABELS
from graftwork.graph.store import Store
from graftwork.search.hits import Hit
from graftwork.search.wording import stems, telling_stems

STARTS_AT = re.compile(r"line (\d+)")


def mark(store: Store, query: str, found: Sequence[Hit]) -> None:
    """Give each hit on a text its `match_line`: the line of its passage that has most of the query's words."""
    wanted = telling_stems(query)
    unmarked = [hit for hit in found if "match_line" not in hit["metadata"]]
    texts = _whole_texts(store, [hit for hit in unmarked if not _first_line(hit)])
    for hit in unmarked:
        about = hit["metadata"]
        if "line" in about:  # a symbol is found by its name, signature and description
            about["match_line"] = about["line"]
        elif first := _first_line(hit) or _line_in(texts.get(hit["document_id"], ""), hit["content"]):
            shared = [len(wanted & stems(line)) for line in hit["content"].split("\n")]
            about["match_line"] = first + shared.index(max(shared))
        elif "path" in about:
            about["match_line"] = 1


def _first_line(hit: Hit) -> int:
    found = STARTS_AT.fullmatch(hit["metadata"].get("place", ""))
    return int(found[1]) if found else 0


def _line_in(text: str, passage: str) -> int:
    start = text.find(passage)
    return text.count("\n", 0, start) + 1 if start >= 0 and text else 0


def _whole_texts(store: Store, found: Sequence[Hit]) -> dict[str, str]:
    """For the passages whose place is a page or a section, or that are all of their text."""
    items = [hit["document_id"] for hit in found if hit["metadata"]["label"] in ITEM_LABELS]
    nodes = store.select(ANY.having("id", "in", items), fields=["text"]) if items else []
    texts = {node.id: node.props.get("text", "") for node in nodes}
    files = {hit["metadata"]["path"]: hit["document_id"] for hit in found if hit["metadata"]["label"] == "File"}
    return texts | {files[path]: text for path, text in sources(store, files).items()}
