"""What the model is shown of a tool's result, and the check that it cites nothing else."""

import json
import re
from collections.abc import Collection
from typing import Any

import orjson

from graftwork.agent.results import Citation
from graftwork.core import brevity
from graftwork.core.items import clean
from graftwork.graph.model import Node
from graftwork.graph.store import Store
from graftwork.text.json_strings import strings_in

CITE = re.compile(r"<cite>\s*(.*?)\s*</cite>", re.S | re.I)
BARE_NUMBER = re.compile(r"(`+).*?\1|(?<![\w\])])\[\d{1,2}\]", re.S)
"""Code, or else what would pass for a checked citation."""
LONGEST_RESULT = 12_000
LONGEST_ID = 600
UNVERIFIED = "[unverified]"


def shown(result: Any) -> str:
    answer = result if isinstance(result, dict) else {"result": result}
    plain = orjson.loads(clean(json.dumps(answer, ensure_ascii=False, default=str)))
    return orjson.dumps(brevity.fit(plain, LONGEST_RESULT, "Ask for less.")).decode()[:LONGEST_RESULT]


def evidence_in(store: Store, result: Any, text: str) -> list[str]:
    """The nodes whose ids are in the part of the result that is shown."""
    words = {word for word in strings_in(result) if len(word) <= LONGEST_ID}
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
