"""One run of self-evolution: plan the best pending candidates."""

import re

from graftwork.pipeline.code.impact import radius
from graftwork.pipeline.engine import Engine
from graftwork.pipeline.evolution.locate import locate
from graftwork.pipeline.graph.model import Edge, Node, Patch, where
from graftwork.pipeline.leases import exclusive
from graftwork.pipeline.patches import candidate_patch
from graftwork.pipeline.scoring import verdicts


def evolve(engine: Engine, limit: int = 5) -> dict[str, list[str]]:
    """Returns the ids of the candidates that it dealt with, by their new status."""
    store = engine.store
    done: dict[str, list[str]] = {"analyzed": [], "set_aside": []}
    with exclusive(store, "evolve"):
        verdicts.complete(engine)
        verdicts.refresh(engine)
        for candidate in store.select(where("EvolutionCandidate", status="pending"), "-evolution_score", limit):
            if item := store.node(candidate.props["item"]):
                patch = _planned(engine, item)
                store.apply([patch])
                done[patch.nodes[0].props["status"]].append(candidate.id)
    return done


def _planned(engine: Engine, item: Node) -> Patch:
    patch, text = candidate_patch(item), item.props["text"]
    targets = [place.symbols[0] for place in locate(engine, f"{item.name}\n{text}", 3)]
    patch.nodes[0].props["status"] = "analyzed" if targets else "set_aside"
    if not targets:
        return patch
    quote, reach = re.split(r"(?<=[.!?])\s", text)[0], radius(engine.store, [target.id for target in targets])
    places = [{"id": t.id, "path": t.props["path"], "line": t.props.get("line", 1)} for t in targets]
    lines = [f"# {item.name}", f"> {quote}", f"{item.props['source']}, {item.props.get('published_at', 'undated')}"]
    lines += [f"- {t.name} ({p['path']}:{p['line']})" for t, p in zip(targets, places, strict=True)]
    lines.append(f"Depends on it: {', '.join(d.node.name for d in reach.dependents[:8]) or 'nothing'}")
    plan = {
        "name": item.name,
        "markdown": "\n\n".join(lines),
        "evidence": [{"item": item.id, "quote": quote, "source": item.props["source"]}],
        "targets": places,
        "tests": [test.node.id for test in reach.tests],
    }
    patch.nodes.append(Node(f"plan:{patch.owner}", "Plan", plan))
    patch.edges += [
        Edge(patch.owner, "HAS_PLAN", f"plan:{patch.owner}"),
        *(Edge(patch.owner, "TARGETS", t.id) for t in targets),
    ]
    return patch
