"""The things in a request that are known by their form, such as ids, addresses and quotations."""

import re
from typing import NamedTuple

END = r"""[^\s,;"'`<>]*[^\s,;.:!?"'`<>)]"""


class Form(NamedTuple):
    pattern: str
    words: str
    """What the router reads in its place."""


FORMS = {
    "cypher": Form(r"(?is:\b(?:(?:optional\s+)?match\s*(?:\w+\s*=\s*)?\(|unwind\s).*\breturn\b.*)", "cypher query"),
    "post": Form(
        rf"(?:https?://|\b)(?:www\.|mobile\.)?(?:x|twitter)\.com/\S*(?:status|article)/{END}", "this tweet URL"
    ),
    "url": Form(rf"(?:https?://|git@){END}", "this URL"),
    "search": Form(
        r"\b(?:arxiv|github|x):(?!\d+\b)[^\s,][^,]*?(?=,| and | every | daily| hourly| weekly|$)", "this URL"
    ),
    "idea": Form(r"\bidea:\w+", "this idea"),
    "job": Form(r"\bjob[:-]\w*\d\w*|\bjob:\w+", "this job id"),
    "run": Form(r"\brun[:-]\w*\d\w*|\brun:\w+", "this agent run id"),
    "node": Form(rf"\b[a-z_]+:(?=\w){END}", "this node id"),
    "quote": Form(r""""[^"]+"|“[^”]+”|(?<!\w)'[^']+'(?!\w)""", '"this text"'),
    "path": Form(
        rf"(?<!\S)(?:~|\.\.?)?/{END}|(?<!\S)(?!(?i:i/o|and/or|ci/cd|a/b)\b)[\w.-]+/(?:{END})?"
        r"|\b[\w-]+\.(?:pyi?|[jt]sx?|go|rs|java|rb|php|cs|cpp|[ch]|md|txt|pdf|ya?ml|jsonl?|csv|opml|zip)\b",
        "this path",
    ),
    "symbol": Form(
        r"`[^`]+`|\b[A-Za-z_][\w.]*\(\)|\b[A-Za-z_]\w+(?:(?:\.|::)[A-Za-z_]\w+)+|\b\w*[A-Za-z]_\w+|\b_\w+"
        r"|\b[a-z]{2,}(?:[A-Z][a-z]+)+\b",
        "this function",
    ),
}
ANY_FORM = re.compile("|".join(rf"(?P<{name}>\{{{name}\}}|{form.pattern})" for name, form in FORMS.items()))


def found(request: str, *names: str) -> list[str]:
    """What the request holds of these forms, in order, without quotation marks."""
    things = []
    for match in ANY_FORM.finditer(request):
        marked = match.lastgroup == "quote" or match[0].startswith("`")
        text = match[0][1:-1] if marked else match[0]
        inner = ANY_FORM.fullmatch(text) if marked else None
        if match.lastgroup in names or (inner and inner.lastgroup in names):
            things.append(text)
    return things


def masked(request: str) -> str:
    """With plain words for each such thing, since its kind tells which tool is meant and its content does not."""
    return ANY_FORM.sub(lambda match: FORMS[str(match.lastgroup)].words, request)
