"""What the model is shown of a tool's result, and the check that it cites nothing else."""

import re
from collections.abc import Collection, Iterator
from typing import Any

import orjson

from graftwork.pipeline.agent.results import Citation
from graftwork.pipeline.graph.model import Node
from graftwork.pipeline.graph.store import Store
from graftwork.pipeline.items import clean

CITE = re.compile(r"<cite>\s*(.*?)\s*</cite>", re.S | re.I)
BARE_NUMBER = re.compile(r"(`+).*?\1|(?<![\w\])])\[\d{1,2}\]", re.S)
"""Code, or else what would pass for a checked citation."""
LONGEST_RESULT = 12_000
TEXT_LENGTHS = (8000, 2000, 600)
"""Long texts in a result are cut to each of these in turn, so that its later hits are not the first thing lost."""
UNVERIFIED = "[unverified]"


def shown(result: Any) -> str:
    for length in TEXT_LENGTHS:
        text = orjson.dumps(_cut(result, length), str).decode()
        if len(text) <= LONGEST_RESULT:
            return text
    return f"{text[:LONGEST_RESULT]}… (cut: ask for less)"


def evidence_in(store: Store, result: Any, text: str) -> list[str]:
    """The nodes whose ids are in the part of the result that is shown."""
    words = {word for word in _strings(result) if len(word) <= TEXT_LENGTHS[-1]}
    return sorted(store.nodes([word for word in words if orjson.dumps(word).decode() in text]))


def checked(store: Store, answer: str, evidence: Collection[str]) -> tuple[str, list[Citation], list[str]]:
    """The answer with its citations numbered, those citations, and the ids that failed the check."""
    cited = list(dict.fromkeys(CITE.findall(answer)))
    nodes = store.nodes([id for id in cited if id in evidence])
    good = {id: citation(number, nodes[id]) for number, id in enumerate(filter(nodes.__contains__, cited), 1)}
    answer = BARE_NUMBER.sub(lambda match: match[0] if match[1] else UNVERIFIED, answer)
    text = CITE.sub(lambda match: f"[{good[match[1]]['number']}]" if match[1] in good else UNVERIFIED, answer)
    return text, list(good.values()), [id for id in cited if id not in good]


def citation(number: int, node: Node) -> Citation:
    props = node.props
    place = ":".join(str(props[key]) for key in ("path", "line") if key in props)
    return Citation(
        number=number, id=node.id, name=node.name, source=str(props.get("url") or props.get("source") or place)
    )


def _cut(value: Any, length: int) -> Any:
    if isinstance(value, dict):
        return {str(key): _cut(part, length) for key, part in value.items() if part is not None}
    if isinstance(value, list | tuple):
        return [_cut(part, length) for part in value]
    return clean(value[:length]) + "… (cut)" * (len(value) > length) if isinstance(value, str) else value


def _strings(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list | tuple):
        for part in value.values() if isinstance(value, dict) else value:
            yield from _strings(part)
