"""One name per concept, however it is written."""

import re


def concept_name(phrase: str) -> str:
    """Lower case, singular, without hyphens; empty if the phrase is too slight to be a concept."""
    name = " ".join(re.split(r"[\s_-]+", phrase.casefold().strip()))
    name = re.sub(r"(?<=\w\w)ies$", "y", name)
    name = re.sub(r"(?<=\w\w[^sui])s$", "", name)
    return name if len(name) > 2 else ""
