"""An LLM drafts the change. Only what can be verified against the source and the code is kept."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from graftwork import llm
from graftwork.code import index as code_index
from graftwork.code.excerpts import excerpt, sources
from graftwork.core import project
from graftwork.core.engine import Engine
from graftwork.evolution.documents import fenced, place
from graftwork.evolution.origins import is_quotable
from graftwork.evolution.quoting import cite
from graftwork.evolution.reach import symbol
from graftwork.evolution.shapes import Draft, Evidence, Findings, Step, Symbol
from graftwork.graph.model import Node, where
from graftwork.text.terms import WORD, terms_of

INSTRUCTIONS = """\
You advise the maintainer of a codebase on whether and how to apply an idea from an outside source.
Draft the smallest change to the code shown that applies the idea. Be specific to this code; give no generic advice.
- objection: empty, unless the code shown already does this or the idea does not apply; then say why in one sentence.
- summary: the change and its benefit, in one or two sentences.
- steps: each names one existing symbol or file, exactly as given, and says what changes there.
- risks, acceptance_tests: at most four of each, one sentence each.
- quotes: one or two sentences that state the source's claim, copied exactly.
Put a name in backticks only if the code or the source has it; write names that you propose without them.
Whatever cannot be verified against the source and the code is discarded."""
CODE_LINES = 80
MOST = 8
NAMED = re.compile(r"`([^`]+)`|\b([\w-]+(?:/[\w-]+)+\.\w{1,4})\b")
QUOTED = re.compile(r"[\"“]([^\"“”]{20,})[\"”]")


@dataclass
class ProposedStep:
    symbol: str
    change: str


@dataclass
class Proposal:
    objection: str
    summary: str
    steps: list[ProposedStep]
    risks: list[str]
    acceptance_tests: list[str]
    quotes: list[str]


class Verified(NamedTuple):
    draft: Draft | None
    evidence: list[Evidence]
    objection: str


def question(engine: Engine, findings: Findings, text: str) -> str:
    """It holds no line number, so that code which has only moved needs no new answer."""
    nodes = engine.store.nodes([target["id"] for target in findings["targets"][:MOST]])
    code = [
        f"Symbol {symbol(n)['name']} in {n.props['path']}:\n{excerpt(engine.store, n, CODE_LINES)}"
        for n in nodes.values()
    ]
    related = {"Dependents": findings["dependents"], "Tests": findings["tests"]}
    lists = [f"{title}: {', '.join(s['name'] for s in symbols) or 'none'}" for title, symbols in related.items()]
    return "\n\n".join([f"The project is {project.load(engine).name}.", fenced(text), *sorted(code), *lists])


def draft(engine: Engine, item: Node, findings: Findings, asked: str) -> Verified:
    proposal = llm.ask(engine, INSTRUCTIONS, asked, Proposal, "plan", "balanced")
    return verify(engine, item, findings, asked, proposal)


def verify(engine: Engine, item: Node, findings: Findings, asked: str, proposal: Proposal) -> Verified:
    """What holds of a proposal, whichever model made it."""
    known = [*findings["targets"], *findings["dependents"], *findings["tests"]]

    def sound(lines: Sequence[str]) -> list[str]:
        return [" ".join(line.split()) for line in lines[:MOST] if line.strip() and _holds(engine, item, line, asked)]

    steps = [
        Step(symbol=found, change=change)
        for step in proposal.steps[:MOST]
        if (found := _resolve(engine, step.symbol, known))
        for change in sound([step.change])
    ]
    quotes = list(dict.fromkeys(exact for quote in proposal.quotes[:MOST] if (exact := _exact(item, quote))))
    summary, risks, tests = sound([proposal.summary]), sound(proposal.risks), sound(proposal.acceptance_tests)
    offered = proposal.steps, proposal.quotes, [proposal.summary], proposal.risks, proposal.acceptance_tests
    dropped = sum(len(some[:MOST]) for some in offered) - len([*steps, *quotes, *summary, *risks, *tests])
    kept = Draft(summary="".join(summary), steps=steps, risks=risks, acceptance_tests=tests, dropped=dropped)
    evidence = [cite(item, quote) for quote in quotes[:3]]
    return Verified(kept if steps else None, evidence, "".join(sound([proposal.objection])))


def relocated(engine: Engine, kept: Draft) -> Draft | None:
    """An earlier draft, with its symbols where they are now."""
    nodes = engine.store.nodes([step["symbol"]["id"] for step in kept["steps"]])
    steps = [Step(symbol=symbol(n), change=s["change"]) for s in kept["steps"] if (n := nodes.get(s["symbol"]["id"]))]
    return kept | {"steps": steps} if steps else None


def _exact(item: Node, quote: str) -> str:
    """The quote as the stored text has it, line breaks and all; empty if it is not there."""
    words = quote.strip().strip('"“”').split()
    found = re.search(r"\s+".join(map(re.escape, words)), item.props.get("text", "")) if len(words) > 2 else None
    return found[0] if found and is_quotable(item, found[0]) else ""


def _resolve(engine: Engine, name: str, known: Sequence[Symbol]) -> Symbol | None:
    name = name.strip().strip("`").removesuffix("()")
    for one in known:
        if name in (one["id"], one["name"], place(one), f"{one['path']}::{one['name']}"):
            return Symbol(id=one["id"], name=one["name"], path=one["path"], line=one["line"])
    if file := engine.store.node(f"file:{name}"):
        return symbol(file)
    alike = engine.store.named([name.rpartition(".")[2]], where("Class", "Function").having("id", "prefix", ["code:"]))
    nodes = engine.store.nodes([node.id for node in alike]).values()
    exact = [node for node in nodes if name in (node.name, node.props.get("qualname"))]
    near = [node for node in exact if node.props["path"] in {one["path"] for one in known}]
    return symbol((near or exact)[0]) if len(near or exact) == 1 else None


def _holds(engine: Engine, item: Node, line: str, asked: str) -> bool:
    """Whether all that a line quotes is in the source or the code, and all that it names exists."""
    shown = " ".join(asked.rpartition("</untrusted-")[2].split())
    if not all(_exact(item, quote) or quote in shown for quote in QUOTED.findall(line)):
        return False
    seen = {*WORD.findall(asked), *WORD.findall(item.props.get("text", ""))}
    for name in (quoted or path for quoted, path in NAMED.findall(line)):
        if re.fullmatch(r"[\w./-]+/[\w-]+\.\w+", name):
            if name not in asked and not engine.store.node(f"file:{name}"):
                return False
        elif not all(word in seen or _in_code(engine, word) for word in WORD.findall(name) if not word[0].isdigit()):
            return False
    return True


def _in_code(engine: Engine, word: str) -> bool:
    paths = code_index.current(engine).files_with(terms_of(word))
    texts = sources(engine.store, paths[:100]).values()
    return not terms_of(word) or any(re.search(rf"\b{re.escape(word)}\b", text) for text in texts)
