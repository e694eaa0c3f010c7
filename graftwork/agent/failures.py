"""A failure that recurs becomes an idea, which the user reviews like any other."""

from graftwork.agent.traces import Failure
from graftwork.core import clock
from graftwork.graph import tables
from graftwork.graph.model import Edge, Node, Patch, digest
from graftwork.graph.store import Store
from graftwork.pipeline.candidates import states

TIMES = 3
DAYS = 7
SCORE = 0.6
DOCTOR = "Run `graftwork doctor`, which tries it and names the fix."
LIMIT = "Give it narrower tasks, or raise that limit under [agent] in config.toml."
RECURRING = {
    "max_steps": ("runs out of steps (max_steps)", LIMIT),
    "max_seconds": ("runs out of time (max_seconds)", LIMIT),
    "max_usd": ("runs out of money (max_usd)", LIMIT),
    "model": ("gets no answer from its model", DOCTOR),
    "citation": ("cites what it has not read", "Give its model_preference a stronger model under [llm.models]."),
    "denied": (
        "asks for the tool {}, which it may not use",
        "Look for a stored text that tells it to, and forget that.",
    ),
    "tool": ("gets errors from the tool {}", "Call the tool with `graftwork tool` to see its error."),
    "step": ("has steps that fail", "Run it with `graftwork workflow run` to see which."),
    "misconfigured": ("lacks a valid entry for the toolset {}", DOCTOR),
    "unreachable": ("cannot reach the toolset {}", DOCTOR),
    "unverified": ("cannot verify the certificate of the toolset {}", DOCTOR),
    "unauthenticated": ("cannot authenticate to the toolset {}", DOCTOR),
    "forbidden": ("is turned away by the toolset {}", DOCTOR),
    "mismatched": ("finds other tools than were pinned in the toolset {}", DOCTOR),
}
"""What happens and what to do, by kind. A caller with few rights or a spent budget is no fault, and is not here."""


def note(store: Store, handler: str, failure: Failure, run_id: str, now: float) -> None:
    """Call it inside a transaction."""
    if failure.kind not in RECURRING:
        return
    id = f"failure:{digest(handler, failure)}"
    earlier = tables.AGENT_FAILURES.get(store, id) or {}
    recent = {run: at for run, at in earlier.items() if at > now - DAYS * 86400}
    recent[run_id] = now
    runs = dict(sorted(recent.items(), key=lambda run: run[1])[-TIMES:])
    tables.AGENT_FAILURES.put(store, {id: runs})
    if len(runs) == TIMES:
        store.apply(_patches(id, handler, failure, list(runs), now))


def _patches(id: str, handler: str, failure: Failure, runs: list[str], now: float) -> list[Patch]:
    what, fix = RECURRING[failure.kind]
    name = f"{handler} {what.format(failure.subject)}"
    text = f"{name}. {fix}"
    props = {"name": name, "text": text, "source": "run traces", "discovered": False, "ingested_at": clock.stamp(now)}
    why = f"It has happened in at least {TIMES} runs within {DAYS} days."
    pattern = Node(id, "FailurePattern", props)
    idea = states.pending(pattern.with_props({"evolution_potential": SCORE, "evolution_reasoning": why}))
    idea.nodes[0].props["status"] = "analyzed"
    plan = {
        "name": name,
        "markdown": "\n\n".join([f"# {name}", why, fix, f"Latest runs: {', '.join(runs)}"]),
        "evidence": [{"item": id, "quote": text, "source": props["source"], "place": ""}],
        "targets": [],
        "tests": [],
    }
    idea.nodes.append(Node(f"plan:{idea.owner}", "Plan", plan))
    idea.edges.append(Edge(idea.owner, "HAS_PLAN", f"plan:{idea.owner}"))
    return [Patch(id, nodes=[pattern], edges=[Edge(id, "SEEN_IN", run) for run in runs]), idea]
