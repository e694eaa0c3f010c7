"""A span of Markdown or reStructuredText as the words that a reader sees. Code stays between single backticks."""

import re

ADDRESS = r"\((?:[^\s()]|\([^\s()]{0,100}\)){0,2000}(?: \"[^\"]{0,200}\")?\)"
CODE = re.compile(r"(`[^`]{1,300}`)")
TICKET = re.compile(r":(?:issue|pr|gh|pull|commit|user|bpo):`([^`]{1,100})`")
RESTRUCTURED_TEXT = [
    (re.compile(r":(?:ref|doc|term):`([^`<]{1,300}?)(?: ?<[^>`]{1,300}>)?`"), r"\1"),
    (re.compile(r"(?::\w{1,20}){1,2}:`[~!.]?([^`<]{1,300}?)(?: ?<[^>`]{1,300}>)?`"), r"`\1`"),
    (re.compile(r"`([^`<]{1,300}?) ?<[^>`]{1,2000}>`__?"), r"\1"),
    (re.compile(r"``([^`]{1,300})``"), r"`\1`"),
]
AROUND_CODE = [
    (re.compile(rf"!\[[^\]]{{0,300}}\]{ADDRESS}"), ""),
    (re.compile(rf"\[((?:[^\[\]]|\[\]){{0,300}})\](?:{ADDRESS}|\[[^\]]{{0,100}}\])"), r"\1"),
    (TICKET, ""),
    *RESTRUCTURED_TEXT,
]
"""Links and roles, which may hold code. In order."""
OUTSIDE_CODE = re.compile(
    r"</?[A-Za-z][^<>]{0,300}>|https?://\S+|\{#[\w-]+\}|\*{2,3}|(?<![\w*])\*(?=\S)|(?<=\S)\*(?![\w*])"
    r"|(?<!\w)_{1,2}(?=[^\W_]+[ _])|(?<=[^\W_])_{1,2}(?!\w)|^> "
)
"""Tags, bare addresses, anchors and emphasis."""
HAS_MARKUP = re.compile(r"[`\[<*_{>]|://")
OPENING_HEADING = re.compile(r"\A#+ (.*?)[.:]?\n")
LINK = re.compile(rf"(?<![\w\])])\[([^\[\]]{{1,300}})\]{ADDRESS}")


def readable(quote: str) -> str:
    """A quote with its links and roles as their words, and an opening heading as a sentence. No word is lost."""
    quote = OPENING_HEADING.sub(r"\1. ", quote)
    quote = LINK.sub(r"\1", quote)
    quote = TICKET.sub(r"\1", quote)
    for pattern, replacement in RESTRUCTURED_TEXT:
        quote = pattern.sub(replacement, quote)
    return quote


def plain(text: str) -> str:
    """On one line."""
    text = " ".join(text.split())
    if not HAS_MARKUP.search(text):
        return text
    for pattern, replacement in AROUND_CODE:
        text = pattern.sub(replacement, text)
    pieces = CODE.split(text)
    pieces[::2] = [OUTSIDE_CODE.sub("", piece) for piece in pieces[::2]]
    return " ".join("".join(pieces).split())
