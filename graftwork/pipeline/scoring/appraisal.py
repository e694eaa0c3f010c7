"""Appraises texts against the project: splits each into claims, and looks those up in the code."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from graftwork.classifiers.claims import cues
from graftwork.classifiers.claims.signs import add_pooled, in_text, of_claims, passage_margins
from graftwork.classifiers.claims.splitting import Claim, claims_of, summary_span, whole_claim
from graftwork.classifiers.claims.worth import Signs, Worth, worth_of
from graftwork.classifiers.profile import Profile, Score
from graftwork.classifiers.vectors import Vectors
from graftwork.classifiers.verdict import ClaimVerdict, Verdict, tier_of, wordless_verdict
from graftwork.code import parts, presence
from graftwork.code.presence import Presence
from graftwork.core import project
from graftwork.core.engine import Engine
from graftwork.pipeline import news
from graftwork.pipeline.excerpts import excerpt_in
from graftwork.pipeline.news import News, NewsItem
from graftwork.pipeline.scoring import claim_verdicts, code_signs, identity, vouching
from graftwork.pipeline.scoring.features.appraising import claims_of_excerpt
from graftwork.pipeline.scoring.judging import NEAR
from graftwork.pipeline.scoring.subjects import Subject, embed_claims

OFF_SUBJECT = -6.0
"""Below this margin, a text is not searched for claims."""
FAR_FROM_SUBJECT = -3.0
OWN_WORDS = 0.5
"""A text is the project's own when this share of it stands word for word in the project's docs."""
SHORTEST_COPY = 200
HOPELESS_PHRASING = -1.5
FEWEST_READ, MOST_READ = 4, 40
"""How many of a text's claims the model reads. Between these it goes by the text's length and its listed changes."""
MOST_FINALISTS = 2
HOPEFUL = 0.55
MOST_KEPT = 12
SAME_POINT = 0.5
"""Two sections of one text this close in meaning make one point."""
MOST_SUPPORT = 2


@dataclass
class Case:
    """One text on its way through the appraisal."""

    subject: Subject
    score: Score
    news: News
    ruled_out: str = ""
    is_vouched: bool = False
    """It is about a dependency that the code calls."""
    copied_share: float = 0.0
    shortlist: list[Claim] = field(default_factory=list)
    vectors: list[Vectors] = field(default_factory=list)
    presences: list[Presence] = field(default_factory=list)
    signs: list[Signs] = field(default_factory=list)
    features: list[ClaimVerdict] = field(default_factory=list)
    """Of an excerpt of an outside repository, which then has no shortlist."""


def appraise(engine: Engine, profile: Profile, subjects: Sequence[Subject]) -> list[Verdict]:
    """Verdicts that are still to be weighed."""
    verdicts: dict[int, Verdict] = {}
    for own, positions in profile.by_part([subject.reading for subject in subjects]):
        cases = cases_of(parts.within(engine, own.part), own, [subjects[position] for position in positions])
        verdicts.update(zip(positions, (_verdict(own, case) for case in cases), strict=True))
        for position in positions if profile.parts else ():
            _name_parts(engine, verdicts[position], own.part)
    return [verdicts[position] for position in range(len(subjects))]


def _name_parts(engine: Engine, verdict: Verdict, part: str | None) -> None:
    """Say which part of a monorepo each claim is for. News of a dependency is for the part that uses it."""
    for claim in verdict["claims"]:
        uses = claim["dependency"]["uses"] if claim["dependency"] else []
        if own := parts.current(engine).of(uses[0]["path"]) if uses else part:
            claim["part"] = own


def cases_of(engine: Engine, profile: Profile, subjects: Sequence[Subject]) -> list[Case]:
    """Each text with the claims that deserve a close look, and their signs."""
    scores = profile.score([subject.reading for subject in subjects])
    if not profile.code:  # a few lines may be too little to compare a text with, and still pin a flawed package
        has_project = bool(project.load(engine).root)
        found = [_news_in(engine, subject) if has_project else News() for subject in subjects]
        return list(map(Case, subjects, scores, found))
    cases = [_opened(engine, profile, subject, score) for subject, score in zip(subjects, scores, strict=True)]
    if claiming := [case for case in cases if case.shortlist]:
        _examine(engine, profile, claiming)
        _read_closely(engine, [(case, position) for case in claiming for position in _finalists(case)])
    return cases


def _examine(engine: Engine, profile: Profile, cases: Sequence[Case]) -> None:
    """Give the shortlisted claims their vectors, a first lookup and their signs, in one batch."""
    claims = [claim for case in cases for claim in case.shortlist]
    vectors = embed_claims(engine, [(case.subject, claim.statement) for case in cases for claim in case.shortlist])
    presences = presence.check(engine, [claim.said for claim in claims], close=False)
    signs = of_claims(profile, claims, np.array(vectors))
    start = 0
    for case in cases:
        own = slice(start, start + len(case.shortlist))
        case.vectors = vectors[own]
        case.presences = presences[own]
        case.signs = signs[own]
        _complete_signs(engine, profile, case)
        start = own.stop


def _worths(case: Case) -> list[Worth]:
    """Any project lacks what most posts speak of, so a post is worth no more than it bears on the subject."""
    worths = [worth_of(signs) for signs in case.signs]
    if case.subject.is_post and not case.news.about:
        return [worth.at_most(round(case.score.relevance, 4)) for worth in worths]
    return worths


def _finalists(case: Case) -> list[int]:
    """The positions of the claims that may become ideas, which earn a close reading of the code."""
    worths = _worths(case)
    best_first = sorted(range(len(worths)), key=lambda position: -worths[position].prior)
    hopeful = [position for position in best_first if worths[position].prior_if_new >= HOPEFUL]
    changes = [position for position in hopeful[MOST_FINALISTS:MOST_KEPT] if case.shortlist[position].is_change]
    if len(worths) == 1 and not case.subject.is_post:  # posts come by the thousand
        return best_first
    return hopeful[:MOST_FINALISTS] + changes


def _read_closely(engine: Engine, claims: Sequence[tuple[Case, int]]) -> None:
    found = presence.check(engine, [case.shortlist[position].said for case, position in claims])
    for (case, position), seen in zip(claims, found, strict=True):
        case.presences[position] = seen
        case.signs[position] |= code_signs.of_presence(seen)
        add_pooled(case.shortlist, case.signs)


def _complete_signs(engine: Engine, profile: Profile, case: Case) -> None:
    shared = code_signs.of_text(engine, case.subject, case.copied_share, case.is_vouched)
    by_text = in_text(profile, case.subject.text, case.score, case.shortlist, np.array(case.vectors))
    for signs, of_text, seen in zip(case.signs, by_text, case.presences, strict=True):
        signs |= shared | of_text | code_signs.of_presence(seen)
        is_about_training = max(signs["training"], -0.3) + signs["speaks_of_training"] / 2
        signs["needs_training"] = 0.0 if signs["trains"] else is_about_training
        signs["of_our_stack"] = signs["off_subject"] * max(signs["vouched"], signs["names_language"])
    add_pooled(case.shortlist, case.signs)


def as_one_claim(engine: Engine, title: str, text: str, source_type: str) -> ClaimVerdict:
    """The whole text as a claim, whatever it is worth."""
    claim = whole_claim(title, text)
    (found,) = presence.check(engine, [claim.said])
    return claim_verdicts.unscored(claim, text, source_type, found)


def _news_in(engine: Engine, subject: Subject) -> News:
    return news.assess(engine.viewing(None), NewsItem(subject.title, subject.text, subject.address, subject.props))


def _opened(engine: Engine, profile: Profile, subject: Subject, score: Score) -> Case:
    case = Case(subject, score, _news_in(engine, subject))
    is_off_subject = score.relevance < NEAR * profile.threshold if subject.is_post else score.margin < OFF_SUBJECT
    if is_off_subject and not case.news.about:
        return case
    path = ""
    if len(subject.text) >= SHORTEST_COPY:
        case.copied_share, path = presence.copied_share(engine, subject.text)
    if case.copied_share >= OWN_WORDS:
        case.ruled_out = f"It is the project's own text, as in {path}."
    elif identity.current(engine).is_own_site(subject.address):
        case.ruled_out = "It is from the project's own site."
    if case.ruled_out:
        return case
    if excerpt := excerpt_in(subject.props):
        case.features = claims_of_excerpt(engine, profile, subject, score, excerpt)
        if case.features or excerpt.role != "readme":  # a README that lists no features makes its pitch
            return case
    claims = [claim for claim in claims_of(subject.title, subject.text) if not _is_news(claim, case.news)]
    if case.news.about:
        case.is_vouched = vouching.is_used_in_code(engine, case.news.about)
        claims = vouching.offered(claims, case.is_vouched)
    case.shortlist = _shortlist(engine, case, claims)
    return case


def _is_news(claim: Claim, found: News) -> bool:
    spans: list[news.Finding | news.Quiet] = [*found.findings, *found.quiet]
    if not claim.key and found.findings:
        return True
    return any(span.start < claim.end and claim.start < span.end for span in spans)


def _shortlist(engine: Engine, case: Case, claims: Sequence[Claim]) -> list[Claim]:
    """The claims that promise most by what is cheap to tell: their phrasing, their passage, and their words."""
    if len(claims) <= 1:
        return list(claims)
    claims = [claim for claim in claims if claim.phrasing > HOPELESS_PHRASING]
    changes = sum(claim.is_change for claim in claims)
    size = min(MOST_READ, FEWEST_READ + len(case.score.matches) // 4 + min(changes // 2, MOST_KEPT))
    if case.score.margin < FAR_FROM_SUBJECT and not case.news.about:
        size = FEWEST_READ
    margins = passage_margins(case.subject.text, case.score, claims)
    promise = {}
    for claim, margin in zip(claims, margins, strict=True):
        promise[claim] = claim.phrasing + 1.5 * claim.is_opening + 0.3 * margin
    likely = sorted(claims, key=lambda claim: -promise[claim])[: 2 * size]
    if changes > size:
        for claim, found in zip(likely, presence.check(engine, [c.words for c in likely], close=False), strict=True):
            promise[claim] += 2 * found.novelty
    return sorted(likely, key=lambda claim: -promise[claim])[:size]


def _verdict(profile: Profile, case: Case) -> Verdict:
    score = case.score
    topics, reasons = profile.explain(score)
    importance = round(score.importance, 4)
    verdict = wordless_verdict()
    verdict["importance_score"] = importance
    verdict["source_quality"] = round(score.quality, 4)
    verdict["content_tier"] = tier_of(importance)
    verdict["concepts"] = list(score.reading.concepts)
    verdict["matching_kg_topics"] = topics
    verdict["relevance"] = round(score.relevance, 4)
    verdict["relevance_reasoning"] = " ".join(reasons)
    verdict["novelty"] = 0.0 if case.ruled_out else 1.0
    verdict["already_there"] = bool(case.ruled_out)
    verdict["dependency_news"] = case.news.watch
    findings = [claim_verdicts.of_finding(finding, case.subject.text) for finding in case.news.findings]
    verdict["claims"] = findings + case.features + _scored_claims(profile, case, verdict["relevance_reasoning"])
    if not verdict["claims"]:
        verdict["ruled_out"] = case.ruled_out or case.news.why_quiet
    elif case.news.why_quiet:
        verdict["relevance_reasoning"] += f" {case.news.why_quiet}"
    return verdict


def _scored_claims(profile: Profile, case: Case, item_reasoning: str) -> list[ClaimVerdict]:
    """Best first. A claim that only says more about a better one becomes that one's support."""
    worths = _worths(case)
    if case.news.about:
        worths = vouching.tempered(case.shortlist, case.signs, worths)
    order = sorted(range(len(worths)), key=lambda at: (case.presences[at].already_there, -worths[at].prior))
    verdicts: dict[int, ClaimVerdict] = {}
    for position in order:
        claim = case.shortlist[position]
        lead = next((earlier for earlier in verdicts if _says_more_about(case, position, earlier)), None)
        if lead is None:
            source_type = case.subject.reading.text.source_type
            verdict = claim_verdicts.unscored(claim, case.subject.text, source_type, case.presences[position])
            verdict["package"] = case.news.about.name if case.news.about else ""
            why_relevant = _why_relevant(profile, case, position, item_reasoning)
            verdicts[position] = claim_verdicts.scored(verdict, worths[position], why_relevant, profile.threshold)
        elif len(verdicts[lead]["support"]) < MOST_SUPPORT and claim.phrasing >= 0:
            verdicts[lead]["support"].append([claim.context_start, claim.context_end])
    if order:
        _add_summary(case, case.shortlist[order[0]], verdicts[order[0]])
    return list(verdicts.values())[:MOST_KEPT]


def _add_summary(case: Case, claim: Claim, verdict: ClaimVerdict) -> None:
    """A sentence from the middle of a page is hard to follow without the one that says what the page is about."""
    is_paper = case.subject.reading.text.source_type == "research_paper" or cues.has(claim.words, cues.PROPOSES)
    if claim.is_change or claim.whole_words or is_paper:  # a paper opens with its field, and not with its point
        return
    span = summary_span(case.subject.title, case.subject.text)
    quoted = [verdict["context"], *verdict["support"]]
    if span and not any(start < span[1] and span[0] < end for start, end in quoted):
        verdict["support"] = [list(span), *verdict["support"]][:MOST_SUPPORT]


def _says_more_about(case: Case, position: int, earlier: int) -> bool:
    """Entries in a list of changes stand apart, however alike they are."""
    if case.shortlist[position].is_change and case.shortlist[earlier].is_change:
        return False
    if case.presences[position].already_there != case.presences[earlier].already_there:
        return False
    return float(case.vectors[position] @ case.vectors[earlier]) >= SAME_POINT


def _why_relevant(profile: Profile, case: Case, position: int, item_reasoning: str) -> str:
    why = item_reasoning
    if profile.code and case.shortlist[position].key:
        why = f"Nearest to {', '.join(profile.code.nearest(case.vectors[position], 2))}."
    return f"The project depends on {case.news.about.name}. {why}" if case.news.about else why
