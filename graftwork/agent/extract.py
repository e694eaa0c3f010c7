"""The answer where no model may be used: what the stored sources themselves say."""

import time

from graftwork import llm
from graftwork.agent.results import Citation, Result
from graftwork.agent.traces import Call, Trace
from graftwork.core.engine import Engine


def answer(engine: Engine, task: str, result: Result, trace: Trace) -> None:
    why = "The caller lacks the spend right" if llm.configured(engine) else "No language model is configured"
    result["notes"].append(f"{why}, so this is an extractive synthesis: quotes from what is stored, and no more.")
    trace.calls.append(call := Call("graph_analyze"))
    started = time.monotonic()
    found = engine.tools.execute(engine, call.tool, {"action": "synthesize", "query": task, "prose": False})
    cited = [
        Citation(number=s["citation"], id=s["id"], name=s["title"] or "", source=s["source"] or "")
        for s in found["sources"]
    ]
    parts = [
        "\n".join(
            [
                theme["concept"],
                *(f"  “{' '.join(line['quote'].split())}” [{line['citation']}]" for line in theme["lines"]),
            ]
        )
        for theme in found["themes"]
    ]
    code = [
        Citation(
            number=number, id=c["id"], name=c["name"], source=":".join(str(p) for p in (c["path"], c["line"]) if p)
        )
        for number, c in enumerate(found["code"], len(cited) + 1)
    ]
    if code:
        parts.append("Related code: " + ", ".join(f"{each['name']} [{each['number']}]" for each in code))
    result["answer"], result["citations"] = "\n\n".join(parts), cited + code
    result["notes"] += found["notes"]
    call.outcome, call.seconds = "done", time.monotonic() - started
    call.evidence_ids = [each["id"] for each in result["citations"]]
