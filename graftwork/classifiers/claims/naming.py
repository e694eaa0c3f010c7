"""A short name that says the change, made of the claim's own words."""

import re
from collections.abc import Sequence

from graftwork.text.terms import stems

LONGEST = 120
SHORTEST_CLAUSE = 55
LONGEST_TOPIC = 45
CREDITS = re.compile(
    r"[,(\[ ]+(?:(?:(?:Pulls? |Issue )?#|gh-|PR ?#?)\d+|[0-9a-f]{7,40}(?=[)\]])|by @[\w-]+(?: in)?)[)\],.]*"
    r"|\(Contributed by .*| \([ ,]*\)",
    re.IGNORECASE,
)
PREAMBLE = re.compile(
    r"^(?:(?:to|in|here|therefore|thus|motivated|building)\b[^,]{0,80}, )?"
    r"(?:we|this \w+) (?:\w+ )?(?:proposes?|introduces?|presents?|develops?) "
    r"|^(?:this|the) (?:guide|example|page|section|document|post) (?:\w+ ){1,2}?how (?:to|you can) "
    r"|^(?:learn )?how to "
    r"|^(?:feat|feature|perf)(?:\(.*?\))?: "
    r"|^(?:\w+ly|furthermore|moreover|also|however|in addition|by default|on top of that|for example), ",
    re.IGNORECASE,
)
CIRCUMSTANCE = re.compile(
    r"(?:When|While|If|To|In|For|During|With|As|Since|Because) [^,]{5,150}, (?=.{30})(?!which|and|but|or)"
)
"""An opening clause that a long sentence can do without."""
CLAUSE_END = re.compile(r"[;:] |, (?=\w+ing |and |but |or |so |[^,]{45})| [-–—] | (?=(?:which|while|so that|because) )")
STOCK_HEADING = re.compile(
    r"(?i)[\W\d]*(?:introduction|overview|abstract|summary|background|purpose|motivation|description|notes?|changes?d?"
    r"|(?:basic |advanced )?usages?|examples?|how it works|(?:new |key )?features|added|improvements|enhancements"
    r"|highlights|tl;?dr|change ?log|release notes)?\W*$|.*\d+\.\d+|\S*[-_]\S*$"
)
"""Also a release's number, and a file's name."""


def name_of(sentence: str, topic: str) -> str:
    """`topic` is the nearest heading. It leads the name if the sentence does not say what it is about."""
    words = PREAMBLE.sub("", without_credits(sentence))
    if len(words) > LONGEST and (circumstance := CIRCUMSTANCE.match(words)):
        words = words[circumstance.end() :]
    if re.match(r"[a-z]+ ", words):
        words = words[0].upper() + words[1:]
    name = _shortened(words.rstrip(" .:,;"))
    return f"{topic.rstrip(':.')}: {name}" if _adds_to(topic, name) else name


def without_credits(sentence: str) -> str:
    """Without the numbers of pull requests and the names of their authors."""
    return CREDITS.sub("", sentence).strip() or sentence


def is_stock(heading: str) -> bool:
    """Whether any document might have this heading."""
    return bool(STOCK_HEADING.match(heading))


def topic_of(headings: Sequence[str]) -> str:
    """The nearest of these headings, which are outermost first, that says something."""
    return next((heading for heading in reversed(headings) if not is_stock(heading)), "")


def _adds_to(topic: str, words: str) -> bool:
    if len(topic) > LONGEST_TOPIC or is_stock(topic):
        return False
    about = set(stems(topic))
    return 2 * len(about & set(stems(words))) <= len(about) and bool(about)


def _shortened(words: str) -> str:
    if len(words) <= LONGEST:
        return words
    for end in reversed([found.start() for found in CLAUSE_END.finditer(words, SHORTEST_CLAUSE, LONGEST + 10)]):
        clause = words[:end].rstrip(",")
        if clause.count("`") % 2 == 0 and clause.count("(") == clause.count(")"):
            return clause
    return f"{words[:LONGEST].rpartition(' ')[0] or words[: LONGEST - 1]}…"
