"""How much a text says and how far to trust it, whatever the project. Length and likes play no part."""

import math
import re

from graftwork.text.wording import Wording

BAIT = re.compile(
    r"\b(?:giveaway|link in bio|(?:dm|follow) (?:me|us)\b|dms open|(?:like|rt|retweet|repost|follow),? (?:and|if|&) "
    r"(?:you|follow|share|like|rt|retweet|repost)|(?:sign up|register|apply|enroll?|buy|shop|order) (?:now|today)"
    r"|\d0% off|promo code|coupon|free (?:trial|webinar|e-?book)|book a demo|we(?:'re| are) hiring|my newsletter"
    r"|(?:bookmark|save) this|won't believe|blow your mind|game.chang|don't miss|tag a friend|chance to win)|👇"
)
OPENING = 600
"""Bait is looked for in this many characters."""
SLIGHT = 0.5
"""Below this importance a text loses relevance, however close its subject, and gains less from decisions."""
FEWEST_TERMS = 3
"""With fewer words than this, as in a bare link, there is not yet a statement."""
TRUST = {"research_paper": 0.6, "github_repo": 0.3, "x_post": -0.3}
"""In log odds, for what the kind of source says about its care."""


def importance(passage: str, words: Wording, substance: float, source_type: str) -> tuple[float, float]:
    """A passage's importance and source quality. `substance` is from the background's probe."""
    bait = min(2, len(BAIT.findall(passage[:OPENING].lower())))
    # Counted per post's worth of words, so that a long text gathers no more of either.
    length = max(1.0, len(words.terms) / 25)
    specifics, feelings = min(3, words.specifics / length), min(4, words.feelings / length)
    weight = _sigmoid(2.2 * substance - 0.5 + 0.4 * specifics - 0.35 * feelings - 1.2 * bait)
    quality = _sigmoid(1.4 * substance + 0.2 * specifics - 0.2 * feelings - 1.5 * bait + TRUST.get(source_type, 0))
    return weight * min(1.0, len(words.terms) / FEWEST_TERMS), quality


def _sigmoid(x: float) -> float:
    return 1 / (1 + math.exp(-x))
