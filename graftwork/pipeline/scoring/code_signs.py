"""The signs of a claim's worth that take a look at the project's code."""

import math

from graftwork.classifiers.claims.worth import Signs, log_odds
from graftwork.code import index as code_index
from graftwork.code import presence
from graftwork.code.presence import Presence
from graftwork.core.engine import Engine
from graftwork.pipeline.scoring import identity
from graftwork.pipeline.scoring.subjects import Subject
from graftwork.text.terms import stems

OPENING = 1500


def of_text(engine: Engine, subject: Subject, copied_share: float, is_vouched: bool) -> Signs:
    known = identity.current(engine)
    index = code_index.current(engine)
    opening = f"{subject.title}\n{subject.text[:OPENING]}"
    concepts = [stems(name) for name in subject.reading.concepts]
    index.lines({term for terms in concepts for term in terms})
    one_line = [len(index.lines_with(terms)) > 0 for terms in concepts if terms]
    title = presence.check(engine, [subject.title], close=False)[0].novelty if subject.title else 0.5
    return {
        "vouched": float(is_vouched),
        "copied": copied_share,
        "names_project": math.log1p(known.mentions(opening)),
        "names_language": float(bool(known.language and known.language.search(subject.title))),
        "trains": float(known.trains_models),
        "known_phrases": sum(one_line) / max(1, len(one_line)),
        "title_lacking": log_odds(title),
    }


def of_presence(found: Presence) -> Signs:
    return {"lacking": min(log_odds(found.novelty), 2.0), "extends_ours": float(bool(found.found))}
