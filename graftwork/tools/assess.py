from typing import Annotated

from annotated_types import Interval, Len, MaxLen
from typing_extensions import TypedDict

from graftwork.classifiers.judge import Judgement
from graftwork.core.engine import Engine
from graftwork.core.items import clean
from graftwork.core.tool import Text, tool
from graftwork.evolution import triage
from graftwork.evolution.drafting import MOST, Proposal, ProposedStep

Sentence = Annotated[str, Len(1, 2000)]
Sentences = Annotated[list[Sentence], MaxLen(MOST)]


class GivenStep(TypedDict):
    symbol: Sentence
    change: Sentence


@tool(["write"])
def assess(
    engine: Engine,
    id: Text,
    evolution_potential: Annotated[float, Interval(ge=0, le=1)],
    reason: Sentence,
    summary: Annotated[str, MaxLen(2000)] = "",
    steps: Annotated[list[GivenStep], MaxLen(MOST)] | None = None,
    risks: Sentences | None = None,
    acceptance_tests: Sentences | None = None,
) -> triage.Assessed:
    """Give your judgement of a claim from `triage`, and optionally the steps that would apply it. It moves the claim's
    score and is shown as a model's; it accepts and dismisses nothing. A step or statement that names code, or quotes
    words, that neither the project nor the source has is dropped.

    Args:
        id: A claim's id from triage, or an idea's.
        evolution_potential: 0.9 clearly applies and is lacking; 0.7 probably; 0.4 nothing to act on; 0.1 off topic.
        reason: One plain sentence: what could be changed, or why nothing could.
        summary: With steps: the change and its benefit, in one or two sentences.
        steps: Each names one existing symbol or file, and what changes there. Write new names without backticks.
        risks: With steps: one sentence each.
        acceptance_tests: With steps: one sentence each.
    """
    proposal = None
    if steps:
        proposal = Proposal(
            objection="",
            summary=clean(summary) or clean(reason),
            steps=[ProposedStep(clean(step["symbol"]), clean(step["change"])) for step in steps],
            risks=[clean(risk) for risk in risks or ()],
            acceptance_tests=[clean(test) for test in acceptance_tests or ()],
            quotes=[],
        )
    return triage.assess(engine, id, Judgement(evolution_potential=evolution_potential, reason=reason), proposal)
