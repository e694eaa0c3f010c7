"""From a claim to its plan, or to the reason why it gets none."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from graftwork.classifiers.claims.naming import topic_of
from graftwork.classifiers.verdict import ClaimVerdict, has_it_already
from graftwork.code import index as code_index
from graftwork.code import parts
from graftwork.code.coverage import blind_spots
from graftwork.code.impact import radius
from graftwork.code.locate.ranking import is_beside, locate
from graftwork.core import clock
from graftwork.core.engine import Engine
from graftwork.evolution import libraries, targets
from graftwork.evolution.quoting import evidence_of
from graftwork.evolution.reach import symbol
from graftwork.evolution.shapes import Findings, Prior, Target
from graftwork.graph.model import Node
from graftwork.pipeline.scoring.appraisal import as_one_claim
from graftwork.text.markup import plain

FILES_CONSIDERED = 8
MOST_LISTED = 6
MOST_TRACED = 50
FAR_OFF = 0.15
"""Below this cosine with every symbol of the best files, only stray words tie a claim to the code."""
FAR_OFF_UNVETTED = 0.3
"""The same for an item in which no claim was found to be on the project's subject."""
MOST_CONTEXT = 2400
FIGURE = re.compile(r"(?<![\w.])\d[\d,]*(?:\.\d+)?\s?(?:%|[x×](?!\w)|ms\b|times\b)")


class Brief(NamedTuple):
    findings: Findings | None
    objection: str
    """Why it should be set aside; empty if it should not."""
    text: str = ""
    """The part of the item that it rests on."""


def brief(engine: Engine, item: Node, claim: ClaimVerdict | None, placed_at: Sequence[str] = ()) -> Brief:
    """Without a claim, the whole item is taken as one. It stays at the symbols `placed_at` while all of them exist."""
    if not code_index.current(engine).paths:
        return Brief(None, "it has no place in the code, since the project has none yet.")
    title = item.props.get("title", "")
    text = item.props.get("text", "")
    least_closeness = FAR_OFF if claim else FAR_OFF_UNVETTED
    claim = claim or as_one_claim(engine, title, text, item.props.get("content_type", "document"))
    if claim["dependency"]:
        chosen, objection = targets.at_uses(engine.store, claim["dependency"]["uses"]), ""
    elif placed_at and len(still_there := engine.store.nodes(placed_at)) == len(placed_at):
        nodes = [still_there[id] for id in placed_at]
        chosen, objection = targets.at_symbols(engine.store, _described(item, claim), nodes), ""
    else:
        chosen, objection = _place(parts.within(engine, claim.get("part")), _described(item, claim), least_closeness)
    if not chosen and not claim["dependency"]:
        return Brief(None, objection)
    findings = _findings(engine, item, claim, chosen)
    if claim["already_there"]:
        objection = f"the project {has_it_already(claim)}"
    objection = libraries.depended_on(engine, item) or objection
    return Brief(findings, objection, _surroundings(title, text, claim))


def _described(item: Node, claim: ClaimVerdict) -> str:
    start, end = claim["context"]
    said = item.props.get("text", "")[start:end]
    if claim["quote"] not in said:  # the item has changed since
        return claim["statement"]
    topic = topic_of(claim["headings"])
    return f"{topic}\n{plain(said)}".strip()


def _place(engine: Engine, text: str, least_closeness: float) -> tuple[list[Target], str]:
    """The targets, and an objection if they are far-fetched."""
    places = [place for place in locate(engine, text, FILES_CONSIDERED) if place.symbols and not is_beside(place.path)]
    if not places:
        return [], "it has no real place in the code, outside of tests and examples."
    chosen, closeness = targets.in_files(engine, text, places)
    if closeness < least_closeness:
        return chosen, f"it has no real place in the code: the nearest, {places[0].path}, is about other things."
    return chosen, ""


def _findings(engine: Engine, item: Node, claim: ClaimVerdict, chosen: list[Target]) -> Findings:
    traced = chosen[:MOST_TRACED] if claim["dependency"] else chosen[:1]
    reach = radius(engine.store, list(dict.fromkeys(target["id"] for target in traced)))
    dependents = sorted(reach.dependents, key=lambda found: found.depth)
    tests = sorted(reach.tests, key=lambda found: found.depth)
    evidence = evidence_of(engine.store, item, claim)
    named = [] if claim["dependency"] else libraries.named_in(engine, claim["statement"])
    findings = Findings(
        evidence=evidence,
        headline=(claim["quote"] or evidence[0]["quote"]) if evidence else "",
        targets=chosen,
        dependents=[symbol(dependent.node) for dependent in dependents[:MOST_LISTED]],
        dependent_count=len(dependents),
        tests=[symbol(test.node) for test in tests[:MOST_LISTED]],
        test_count=len(tests),
        counts_cut=reach.truncated,
        blind_spots=blind_spots(engine.store, [target["path"] for target in traced]),
        prior=Prior(found=claim["found"], missing=claim["missing"], dependencies=named, likely=claim["already_there"]),
        checks=[],
        draft=None,
        planned_at=clock.now(),
    )
    if chosen and (part := parts.current(engine).of(chosen[0]["path"])):
        findings["part"] = part
    findings["checks"] = _checks(findings, claim, [test.node.props["path"] for test in tests])
    return findings


def _checks(findings: Findings, claim: ClaimVerdict, test_paths: Sequence[str]) -> list[str]:
    """Only what follows from this claim and this code. It repeats no outside words but figures."""
    checks = []
    prior = findings["prior"]
    if prior["likely"]:
        checks.append(f"It may be there already: read `{prior['found'][0]['path']}` first.")
    if prior["dependencies"]:
        checks.append(f"See whether `{prior['dependencies'][0]}`, already a dependency, does this for you.")
    quoted = " ".join(evidence["quote"] for evidence in findings["evidence"])
    figures = list(dict.fromkeys(FIGURE.findall(quoted)))[:3]
    is_traced = findings["targets"] and not claim["dependency"]
    first = findings["targets"][0]["name"] if is_traced else ""
    if figures and first:
        checks.append(f"The source's figures ({', '.join(figures)}) are not from this code: measure `{first}` first.")
    if files := list(dict.fromkeys(test_paths)):
        more = f" and {len(files) - 3} more" if len(files) > 3 else ""
        checks.append(f"Run {', '.join(f'`{path}`' for path in files[:3])}{more}, before and after.")
    elif first and not findings["counts_cut"] and not findings["blind_spots"]:
        checks.append(f"The code graph shows no test that reaches `{first}`: find or write one before changing it.")
    return checks


def _surroundings(title: str, text: str, claim: ClaimVerdict) -> str:
    """What an LLM is shown of the item."""
    start = max(0, claim["start"] - MOST_CONTEXT // 4) if len(text) > MOST_CONTEXT else 0
    return f"{title}\nThe idea: {claim['statement']}\n\n{text[start : start + MOST_CONTEXT]}".strip()
