"""One name per concept, however it is written. Names merge by rule, and never because they look alike."""

import re
from functools import lru_cache

_INVARIANT = """
alias atlas aws axios bayes bias canvas chaos cors cosmos css devops diabetes dns ecs eks gis gps graphics hdfs
https ios jenkins js k8s kerberos keras kubernetes lens macos means mlops nats news nfs nodejs os paas pandas
postgres qos rabies rails rds rss saas sass series sms species sqs tls tts windows zfs
"""
_IRREGULAR = """
aliases:alias analyses:analysis axes:axis biases:bias buses:bus caches:cache canvases:canvas children:child
cookies:cookie corpora:corpus criteria:criterion diagnoses:diagnosis heuristics:heuristic hypotheses:hypothesis
indices:index leaves:leaf lenses:lens matrices:matrix metrics:metric generics:generic mice:mouse movies:movie
niches:niche parentheses:parenthesis schemata:schema statuses:status topics:topic tries:trie vertices:vertex
viruses:virus zombies:zombie apis:api clis:cli cpus:cpu gpus:gpu guis:gui menus:menu tpus:tpu uis:ui uris:uri
abis:abi emojis:emoji wikis:wiki diagnostics:diagnostic characteristics:characteristic intrinsics:intrinsic
atomics:atomic
"""
SINGULARS = {word: word for word in _INVARIANT.split()} | dict(pair.split(":") for pair in _IRREGULAR.split())
PLURAL_ENDINGS = [
    (re.compile(pattern), singular)
    for pattern, singular in [
        (r"(?<=\w\w)ies$", "y"),
        (r"(?:(?<=ss|sh|ch|zz)|(?<=x))es$", ""),
        (r"(?<=\w\w[^\Wsui])(?<!ic)s$", ""),
    ]
]
SEPARATOR = re.compile(r"[\s_\u2010-\u2013-]+")
LINKING_WORDS = {"and", "for", "in", "of", "on", "the", "to"}
BOUND_PREFIX = re.compile(r"\b(anti|co|de|e|multi|non|pre|re|semi|sub|un)[\u2010\u2011-](?=[a-z]{3})")


@lru_cache(1 << 16)
def concept_name(phrase: str) -> str:
    """Lower case, without hyphens, and with the last word in the singular."""
    *first, last = SEPARATOR.split(BOUND_PREFIX.sub(r"\1", phrase.casefold().strip()))
    return " ".join([*first, singular(last)]).strip()


@lru_cache(1 << 14)
def singular(word: str) -> str:
    if word in SINGULARS or not word.endswith("s") or "." in word:
        return SINGULARS.get(word, word)
    for ending, replacement in PLURAL_ENDINGS:
        if ending.search(word):
            return ending.sub(replacement, word)
    return word


def spelt_out(acronym: str, before: list[str]) -> list[str]:
    """The last of the words `before` whose initials give the acronym, or none."""
    letters = [letter.lower() for letter in acronym.removesuffix("s") if letter.isalpha()]
    for start in range(len(before) - 1, max(-1, len(before) - len(letters) - 3), -1):
        parts = SEPARATOR.split(" ".join(before[start:]).lower())
        if letters in ([part[:1] for part in parts], [part[:1] for part in parts if part not in LINKING_WORDS]):
            return before[start:]
    return []
