"""The answer where no model may be used: what the stored sources themselves say."""

import time
from typing import Any

from graftwork import llm
from graftwork.agent.results import Citation, Result
from graftwork.agent.traces import Call, Trace
from graftwork.core.engine import Engine


def answer(engine: Engine, task: str, result: Result, trace: Trace) -> None:
    why = "The caller lacks the spend right" if llm.configured(engine) else "No language model is configured"
    result["notes"].append(f"{why}, so this is an extractive synthesis: quotes from what is stored, and no more.")
    call = Call("graph_analyze")
    trace.calls.append(call)
    started = time.monotonic()
    found = engine.tools.execute(engine, call.tool, {"action": "synthesize", "query": task, "prose": False})
    cited = [_source_citation(source) for source in found["sources"]]
    code = [_code_citation(number, symbol) for number, symbol in enumerate(found["code"], len(cited) + 1)]
    parts = [_paragraph(theme) for theme in found["themes"]]
    if code:
        parts.append("Related code: " + ", ".join(f"{each['name']} [{each['number']}]" for each in code))
    result["answer"] = "\n\n".join(parts)
    result["citations"] = cited + code
    result["notes"] += found["notes"]
    call.outcome = "done"
    call.seconds = time.monotonic() - started
    call.evidence_ids = [each["id"] for each in result["citations"]]


def _source_citation(source: dict[str, Any]) -> Citation:
    return Citation(
        number=source["citation"], id=source["id"], name=source["title"] or "", source=source["source"] or ""
    )


def _code_citation(number: int, symbol: dict[str, Any]) -> Citation:
    place = ":".join(str(part) for part in (symbol["path"], symbol["line"]) if part)
    return Citation(number=number, id=symbol["id"], name=symbol["name"], source=place)


def _paragraph(theme: dict[str, Any]) -> str:
    quotes = [f"  “{' '.join(line['quote'].split())}” [{line['citation']}]" for line in theme["lines"]]
    return "\n".join([theme["concept"], *quotes])
