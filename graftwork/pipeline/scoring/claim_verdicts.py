"""Writes down what was found of a claim, with the evidence in sentences."""

from graftwork.classifiers.claims import cues
from graftwork.classifiers.claims.splitting import Claim, fingerprint_of
from graftwork.classifiers.claims.worth import Worth
from graftwork.classifiers.verdict import ClaimVerdict, DependencyChange, Kind, Mention, Use, has_it_already
from graftwork.code.presence import Presence
from graftwork.pipeline.news import Finding
from graftwork.text.markup import plain

MOST_TERMS = 4
SHORT_CLAIM = 90
ALREADY_THERE = 0.3
"""The most that a claim is worth once the project is seen to have it."""


def unscored(claim: Claim, text: str, source_type: str, found: Presence) -> ClaimVerdict:
    verdict = _quoting(text, claim.start, claim.end)
    verdict["key"] = claim.key
    verdict["identity"] = fingerprint_of(claim.words)
    verdict["name"] = claim.name
    verdict["kind"] = _kind(claim, source_type)
    verdict["context"] = [claim.context_start, claim.context_end]
    verdict["headings"] = list(claim.headings)
    verdict["statement"] = claim.statement
    verdict["novelty"] = found.novelty
    verdict["already_there"] = found.already_there
    verdict["found"] = [Mention(term=seen.term, path=seen.path, line=seen.line) for seen in found.found[:MOST_TERMS]]
    verdict["missing"] = [term for term in found.missing if _is_telling(term, claim, text)][:MOST_TERMS]
    verdict["evidence"] = novelty_sentence(verdict)
    return verdict


def scored(verdict: ClaimVerdict, worth: Worth, why_relevant: str, threshold: float) -> ClaimVerdict:
    is_there = verdict["already_there"]
    why_substantial = cues.reading_of(verdict["statement"]) if worth.substance >= 0.3 else "It proposes little."
    return verdict | {
        "relevance": worth.relevance,
        "substance": worth.substance,
        "prior": min(worth.prior, ALREADY_THERE) if is_there else worth.prior,
        "is_set_aside": is_there and worth.prior_if_new >= threshold,
        "evidence": " ".join(filter(None, [verdict["evidence"], why_relevant, why_substantial])),
    }


def of_finding(finding: Finding, text: str) -> ClaimVerdict:
    change = DependencyChange(
        package=finding.package,
        version=finding.version,
        change=finding.change,
        replacement=finding.replacement,
        urgent=finding.urgent,
        aliases=list(finding.aliases),
        uses=[Use(path=place.path, line=place.line, symbol=place.symbol_id) for place in finding.places],
    )
    return _quoting(text, finding.start, finding.end) | {
        "key": finding.key,
        "identity": finding.identity,
        "name": finding.name,
        "kind": "dependency",
        "relevance": 1.0,
        "substance": 1.0,
        "package": finding.package,
        "dependency": change,
        "evidence": finding.why,
        "prior": round(finding.worth, 4),
    }


def novelty_sentence(claim: ClaimVerdict) -> str:
    if claim["already_there"]:
        return f"The project {has_it_already(claim)}"
    if claim["missing"]:
        return f"The project has no {' or '.join(f'“{term}”' for term in claim['missing'][:2])}."
    return ""


def _is_telling(term: str, claim: Claim, text: str) -> bool:
    """That the project lacks a name says something. An ordinary word does only if the text dwells on it."""
    if not (term.isalpha() and term.islower()):
        return True
    around = " ".join([*claim.headings, text[claim.context_start : claim.context_end]]).lower()
    return around.count(term) > 1 or len(claim.words) == len(claim.said) < SHORT_CLAIM


def _quoting(text: str, start: int, end: int) -> ClaimVerdict:
    return ClaimVerdict(
        key="",
        identity="",
        name="",
        kind="technique",
        quote=text[start:end],
        start=start,
        context=[start, end],
        support=[],
        headings=[],
        statement=plain(text[start:end]),
        relevance=0.0,
        novelty=1.0,
        substance=0.0,
        already_there=False,
        found=[],
        missing=[],
        package="",
        dependency=None,
        evidence="",
        prior=0.0,
        evolution_potential=0.0,
        remarks="",
        is_idea=False,
        is_set_aside=False,
    )


def _kind(claim: Claim, source_type: str) -> Kind:
    """A capability is what some product can do. A technique is a method with an effect."""
    if source_type == "research_paper" or cues.has(claim.words, cues.PROPOSES):
        return "technique"
    if source_type == "github_repo" or cues.has(claim.words, cues.ADDS) or cues.has(claim.words, cues.OFFERS):
        return "capability"
    is_method = any(cues.has(claim.words, cue) for cue in (cues.HAS_EFFECT, cues.ADVISES, cues.CONTRASTS))
    return "technique" if is_method or not claim.key else "capability"
