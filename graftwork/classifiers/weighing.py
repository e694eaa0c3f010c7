"""From a text's own appraisal to its verdict: counts the user's decisions and the judge's answers on each claim."""

from collections.abc import Mapping
from typing import NamedTuple

from graftwork.classifiers import judge
from graftwork.classifiers.importance import SLIGHT
from graftwork.classifiers.judge import Judgements, KeptJudgement
from graftwork.classifiers.verdict import WHOLE, ClaimVerdict, Judged, Verdict, action_of

NOTABLE_SHIFT = 0.05
WITHOUT_CLAIMS = 0.25
"""The share of its relevance that a text is worth when it makes no claim."""
RULED_OUT = 0.05
WAITING = "This is the local verdict; the LLM judge has yet to see it."


class Opinions(NamedTuple):
    """What is known of an item besides its text."""

    shifts: Mapping[str, float]
    """What decisions on like texts add, by the claim's key."""
    judgements: Judgements
    judged: Judged


class Weighed(NamedTuple):
    potential: float
    remarks: str


def weighed(appraised: Verdict, opinions: Opinions, threshold: float, has_code: bool) -> Verdict:
    """`appraised` may be an earlier verdict: only what was appraised is read from it."""
    importance = appraised["importance_score"]
    claims = [_weighed_claim(claim, opinions, importance, threshold) for claim in appraised["claims"]]
    claims.sort(key=lambda claim: -claim["evolution_potential"])
    reasons = [appraised["ruled_out"], appraised["relevance_reasoning"]]
    if claims:
        potential = claims[0]["evolution_potential"]
        reasons = [claims[0]["remarks"], claims[0]["evidence"]]
    elif appraised["ruled_out"] or not appraised["relevance"]:
        potential = round(RULED_OUT * appraised["relevance"], 4)
    else:
        prior = appraised["relevance"] * (WITHOUT_CLAIMS if has_code else 1)
        potential, remarks = _weigh(prior, WHOLE, opinions, importance)
        reasons.append(remarks)
    # News of a dependency may come to matter with the next commit, and so is never skipped.
    bearing = 1.0 if appraised["dependency_news"] else appraised["relevance"]
    verdict = appraised.copy()
    verdict["claims"] = claims
    verdict["novelty"] = claims[0]["novelty"] if claims else appraised["novelty"]
    verdict["already_there"] = claims[0]["already_there"] if claims else appraised["already_there"]
    verdict["evolution_potential"] = potential
    verdict["evolution_reasoning"] = " ".join(filter(None, [*reasons, WAITING if opinions.judged == "waiting" else ""]))
    verdict["is_permanent"] = importance >= 0.7 or potential >= threshold
    verdict["action"] = action_of(importance, bearing, potential, threshold)
    verdict["judge"] = opinions.judged
    return verdict


def is_open_to_opinion(claim: ClaimVerdict) -> bool:
    """What was looked up in the code stands, whatever it resembles."""
    return not claim["dependency"] and not claim["already_there"]


def _weighed_claim(claim: ClaimVerdict, opinions: Opinions, importance: float, threshold: float) -> ClaimVerdict:
    potential, remarks = claim["prior"], ""
    if is_open_to_opinion(claim):
        potential, remarks = _weigh(claim["prior"], claim["key"], opinions, importance)
    is_idea = potential >= threshold and not claim["already_there"]
    return claim | {"evolution_potential": potential, "remarks": remarks, "is_idea": is_idea}


def _weigh(prior: float, key: str, opinions: Opinions, importance: float) -> Weighed:
    remarks = []
    if judgement := judge.judgement_of(opinions.judgements, key):
        prior = judge.WEIGHT * judgement["evolution_potential"] + (1 - judge.WEIGHT) * prior
        remarks.append(_credited(judgement))
    shift = opinions.shifts.get(key, 0.0)
    if shift > 0:  # chatter does not become an idea by resembling what was accepted
        shift *= min(1, importance / SLIGHT)
    if abs(shift) >= NOTABLE_SHIFT:
        remarks.append("Like items that you accepted." if shift > 0 else "Like items that you dismissed.")
    return Weighed(round(bounded(prior + shift), 4), " ".join(remarks))


def _credited(judgement: KeptJudgement) -> str:
    who = "An agent's model" if judgement.get("by_agent") else "The LLM judge"
    return f"{who} says: {judgement['reason']}"


def bounded(potential: float) -> float:
    """Unchanged between 0.05 and 0.85. Beyond them it keeps its order, and stays between 0 and 1."""
    if potential > 0.85:
        return 1 - 0.15**2 / (potential - 0.7)
    return potential if potential >= 0.05 else 0.05**2 / (0.1 - potential)
