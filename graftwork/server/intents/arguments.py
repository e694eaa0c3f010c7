"""Draws a route's arguments from the words of a request. What the words do not give is left out, never made up."""

import re
from collections.abc import Callable, Sequence
from itertools import accumulate
from typing import Any

from graftwork.server.intents.forms import ANY_FORM, found
from graftwork.server.intents.routes import Route
from graftwork.text.stopwords import STOPWORDS

NUMBERS = {"one": 1, "two": 2, "three": 3, "four": 4, "five": 5, "six": 6, "seven": 7, "eight": 8, "nine": 9, "ten": 10}
NUMBER = rf"(\d{{1,4}}|{'|'.join(NUMBERS)})"
UNITS = {"minute": (1, "m"), "hour": (1, "h"), "day": (1, "d"), "week": (1, "w"), "month": (30, "d")}
NAMED_PERIODS = {"hourly": "1h", "daily": "1d", "nightly": "1d", "yesterday": "1d", "weekly": "1w", "monthly": "30d"}
FILLER = STOPWORDS - {"no", "not", "never", "without", "go"} | {"please", "pls", ""}
LEAD_INS = {"about", "on", "for", "regarding", "mentioning", "covering", "called", "named", "to", "of", "around", "re"}
IDS = ("idea", "job", "run", "node")
OPENING = (
    r"(?i)^(?:[\w' ]{0,30}?\b(?:remember|note|forget|mind|memory|memori[sz]e|down|notes|this|later|fact)(?: that\b|:)"
    r"|remember\b)"
)
RECENTLY = rf"(?i)\b(?:from|in|since|over|during) (?:the )?(?:last|past) (?:{NUMBER} )?(?:{'|'.join(UNITS)})s?\b"
PUNCTUATION = " ,.:;?!"


def drawn(route: Route, request: str) -> dict[str, Any]:
    values = {name: KINDS[kind.rstrip("?")](request, route) for name, kind in route.takes.items()}
    return route.fixed | {name: value for name, value in values.items() if value}


def _first(things: Sequence[str]) -> str | None:
    return things[0] if things else None


def _match(pattern: str, request: str) -> str | None:
    match = re.search(pattern, request)
    return next(filter(None, match.groups()), None) if match else None


def _number(pattern: str, request: str) -> int | None:
    word = _match(pattern, request.lower())
    return NUMBERS.get(word) or int(word) if word else None


def _topic(request: str, route: Route) -> str | None:
    """What is left when the words that only make the request are taken from both ends."""
    quotes = found(request, "quote")
    if len(quotes) == 1:
        return quotes[0]
    request = ANY_FORM.sub(lambda match: "" if match.lastgroup == "node" else match[0], request)
    request = re.sub(RECENTLY, "", request) if "since" in route.takes else request
    if introduced := _match(r"(?s):\s+(\S.*)", request):
        return introduced.strip(PUNCTUATION)
    words = re.sub(r"(?<!\w)@\w+", "", request).split()
    plain = [word.lower().strip(PUNCTUATION) for word in words]
    before = set(FILLER)
    after = {"please", "pls", ""}
    for template in route.templates:
        head, *tail = re.split(r"\{(?:topic|change|entity|quote)\}", template.lower())
        before.update(re.findall(r"[\w']+", head) if tail else ())
        after.update(re.findall(r"[\w']+", " ".join(tail)))
    start = _frame(plain, before, [word in LEAD_INS for word in plain])
    rest = plain[start:][::-1]
    end = len(words) - _frame(rest, after, [False] * len(rest))
    return " ".join(words[start:end]).strip(PUNCTUATION) or None


def _frame(words: Sequence[str], framing: set[str], leads_in: Sequence[bool]) -> int:
    """How many of the first words frame the subject: the run that is richest in framing words, best if it leads in."""
    totals = accumulate(1 if word in framing else -1.5 for word in words)
    scores = [0, *(total + 1.25 * leads for total, leads in zip(totals, leads_in, strict=True))]
    return scores.index(max(scores))


def _entity(request: str, route: Route) -> str | None:
    """A name with capitals, unless it only opens the sentence; else the subject, before any word of depth."""
    named = _match(r"(?<=\w )((?!I\b)[A-Z][\w+#-]*(?: [A-Z][\w+#-]*)*)", request)
    return named or _topic(re.sub(rf",? (?:up to |to )?(?:depth|{NUMBER} (?:hop|level|step)).*", "", request), route)


def _passage(request: str, route: Route) -> str | None:
    """A text that the request hands over: after a colon or its first sentence, or in quotation marks."""
    quote = max(found(request, "quote"), key=len, default="")
    rest = _match(r"(?s)(?::\s|\n|[.?]\s)\s*(.+)", request) or ""
    return (quote if len(quote) + 3 >= len(rest) else rest) or None


def _statement(request: str, route: Route) -> str | None:
    """Only a plain opening is dropped, since any other word may change what is being said."""
    statement = re.sub(OPENING, "", request).strip()
    return None if statement.lower().strip(PUNCTUATION) in ("", "this", "that", "it") else statement


def _symbol(request: str, route: Route) -> str | None:
    named = r"\b([A-Z][a-z]+(?:[A-Z][a-z]*)+)\b|\b(?:function|class|method|module) (?!(?:is|do|does|in|of)\b)(\w+)"
    if symbol := _first(found(request, "symbol", "path", "node", "quote")) or _match(named, request):
        return symbol.removesuffix("()")
    framing = FILLER | set(re.findall(r"\w+", " ".join(route.templates).lower())) | {"calls", "uses"}
    others = [word for word in re.findall(r"\w+", request) if word.lower() not in framing]
    return others[0] if len(others) == 1 else None


def _name(request: str, route: Route) -> str | None:
    beside = r"\b(?:called|named) ([\w-]+)|\b(\w+(?:-\w+)+)|\bthe (\w+) (?:workflow|agent)|(?:workflow|agent) (\w+)$"
    return _first(found(request, "quote", "symbol")) or _match(beside, request)


def _url(request: str, route: Route) -> str | None:
    url = _first(found(request, "post", "url"))
    return f"https://{url}" if url and not url.startswith(("http", "git@")) else url


def _period(request: str, route: Route) -> str | None:
    text = request.lower()
    if match := re.search(rf"\b(?:{NUMBER} |(?:every|each|last|past|this|per) )({'|'.join(UNITS)})s?\b", text):
        times, unit = UNITS[match[2]]
        return f"{times * (NUMBERS.get(match[1]) or int(match[1] or 1))}{unit}"
    return _match(r"\b(\d+[mhdw])\b", text) or next((p for word, p in NAMED_PERIODS.items() if word in text), None)


KINDS: dict[str, Callable[[str, Route], Any]] = {
    "whole": lambda request, _: request,
    "topic": _topic,
    "topics": lambda request, route: [topic] if (topic := _topic(request, route)) else None,
    "entity": lambda request, route: _first(found(request, "node", "quote", "symbol")) or _entity(request, route),
    "passage": _passage,
    "statement": _statement,
    "symbol": _symbol,
    "name": _name,
    "url": _url,
    "target": lambda request, route: _url(request, route) or _first(found(request, "search", "path", *IDS)),
    "path": lambda request, _: _first(found(request, "path")),
    "cypher": lambda request, _: (_first(found(request, "cypher")) or "").rstrip("`"),
    "id": lambda request, _: _first(found(request, *IDS)) or _match(r"\b((?=[a-f]*\d)[0-9a-f]{4,})\b", request),
    "node": lambda request, _: _first(found(request, *IDS)),
    "second_node": lambda request, _: _first(found(request, *IDS)[1:]),
    "label": lambda request, _: _match(r"\b(?:type|label) ([A-Z]\w+)|\b([A-Z]\w+) (?:node|entity)", request),
    "relation": lambda request, _: _match(r"(?<!\S)([A-Z]+(?:_[A-Z]+)+|[A-Z]{4,})\b", request),
    "reason": lambda request, _: _match(r"(?s)(?:\bbecause|\bsince|\breason:) (.+)|:\w+[,:] (.+)", request),
    "status": lambda request, _: _match(r"\b(pending|analyzed|accepted|dismissed|implemented)\b", request.lower()),
    "handles": lambda request, _: re.findall(r"(?<!\w)@(\w{1,15})", request),
    "count": lambda request, _: _number(rf"\b(?:top|first|best) {NUMBER}\b|\b{NUMBER} (?:best|most|results)", request),
    "depth": lambda request, _: _number(rf"\bdepth (?:of )?{NUMBER}\b|\b{NUMBER} (?:hops?|levels?|steps?)", request),
    "period": _period,
    "age": lambda request, route: (match := re.search(RECENTLY, request)) and _period(match[0], route),
}
