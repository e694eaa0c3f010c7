"""From an item to its plan, or to the reason why it gets none."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from graftwork.code.impact import radius
from graftwork.code.locate import index as code_index
from graftwork.code.locate.ranking import is_beside, locate
from graftwork.code.locate.signals import code_vectors
from graftwork.core import clock
from graftwork.core.engine import Engine
from graftwork.evolution import claims, prior
from graftwork.evolution.reach import symbol
from graftwork.evolution.shapes import Findings
from graftwork.evolution.targets import choose
from graftwork.graph.model import Node

MOST_FILES = 4
MOST_LISTED = 6
CLOSE_ENOUGH = 0.3
"""Below this cosine with every symbol of the best files, only stray words tie an item to the code."""
FIGURE = re.compile(r"(?<![\w.])\d[\d,]*(?:\.\d+)?\s?(?:%|[x×](?!\w)|ms\b|times\b)")


class Brief(NamedTuple):
    findings: Findings | None
    objection: str
    """Why it should be set aside; empty if it should not."""
    text: str = ""
    """The part of the item that it rests on."""


def brief(engine: Engine, item: Node) -> Brief:
    store = engine.store
    if not code_index.current(engine).paths:
        return Brief(None, "it has no place in the code, since the project has none yet.")
    passages = claims.gist(store.passages([item.id]), code_vectors(engine).vectors)
    text = "\n".join([item.props.get("title", ""), *(passage.text for passage in passages)])
    places = [place for place in locate(engine, text, 2 * MOST_FILES) if not is_beside(place.path) and place.symbols]
    if not places:
        return Brief(None, "it has no real place in the code, outside of tests and examples.")
    targets, closeness = choose(engine, text, engine.embedder.encode(text).vector, places[:MOST_FILES])
    if closeness < CLOSE_ENOUGH:
        return Brief(None, f"it has no real place in the code: the nearest, {places[0].path}, is about other things.")
    near = [target["path"] for target in targets]
    reach = radius(store, [target["id"] for target in targets])
    order = {target["id"]: position for position, target in enumerate(targets)}
    dependents, tests = (
        sorted(some, key=lambda found: (found.depth, order.get(found.via[-1], 0))) for some in reach[:2]
    )
    evidence, headline = claims.evidence(engine.embedder, item, passages)
    findings = Findings(
        evidence=evidence,
        headline=headline,
        targets=targets,
        dependents=[symbol(dependent.node) for dependent in dependents[:MOST_LISTED]],
        dependent_count=len(reach.dependents),
        tests=[symbol(test.node) for test in tests[:MOST_LISTED]],
        test_count=len(reach.tests),
        counts_cut=reach.truncated,
        prior=prior.survey(engine, item, text, near),
        checks=[],
        draft=None,
        planned_at=clock.now(),
    )
    findings["checks"] = _checks(findings, [test.node.props["path"] for test in tests])
    return Brief(findings, prior.already_done(engine, item, findings["prior"], near), text)


def _checks(findings: Findings, test_paths: Sequence[str]) -> list[str]:
    """Only what follows from this item and this code. It repeats no outside words but figures."""
    checks, first = [], findings["targets"][0]["name"]
    if (known := findings["prior"])["likely"]:
        checks.append(f"It may be there already: read `{known['found'][0]['path']}` first.")
    if known["dependencies"]:
        checks.append(f"See whether `{known['dependencies'][0]}`, already a dependency, does this for you.")
    figures = list(dict.fromkeys(found for e in findings["evidence"] for found in FIGURE.findall(e["quote"])))[:3]
    if figures:
        checks.append(f"The source's figures ({', '.join(figures)}) are not from this code: measure `{first}` first.")
    if files := list(dict.fromkeys(test_paths)):
        more = f" and {len(files) - 3} more" if len(files) > 3 else ""
        checks.append(f"Run {', '.join(f'`{path}`' for path in files[:3])}{more}, before and after.")
    elif not findings["counts_cut"]:
        checks.append(f"The code graph shows no test that reaches `{first}`: find or write one before changing it.")
    return checks
