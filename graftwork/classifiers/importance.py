"""How much a text says, whatever the project."""

import re

from graftwork.classifiers.reading import Reading

BAIT = re.compile(r"\b(?:follow|retweet|giveaway|discount|subscribe|sign up|dm me|link in bio)\b|!{2,}", re.IGNORECASE)


def importance(reading: Reading) -> tuple[float, float]:
    """Importance and source quality."""
    quality = 0.8 * 0.4 ** min(2, len(BAIT.findall(reading.text.passages[0])))
    return quality * min(1, len(reading.concepts) / 7), quality
