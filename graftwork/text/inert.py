"""Outside text as inert Markdown: it makes no link, image, tag or heading, and notifies nobody."""

import re

from graftwork.text.fences import backticks_for, fenced

LIVE = re.compile(r"(?:[a-z][a-z0-9+.-]{0,30}://|www\.)[^\s`]*[^\s`.,;:)]|(?<![^\W_])(?:@[\w/-]+)+|#\d+", re.IGNORECASE)
"""What a forge would turn into a link or a notification, even when escaped."""
SPECIAL = re.compile(r"[\\`*\[\]<>|~$]|&(?=#?\w+;)|(?<![^\W_])_|_(?![^\W_])|^[#+=-]")
NUMBERED = re.compile(r"^(\d+)([.)])(?= |$)")
HIDDEN = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u200b\u202a-\u202e\u2066-\u2069\U000e0000-\U000e007f]")
WEB = re.compile(r"https?://[^\s<>`]+")


def inline(text: str) -> str:
    """On one line, with all markup escaped."""
    text = _line(text)
    pieces: list[str] = []
    start = 0
    for live in LIVE.finditer(text):
        gap = " " if pieces and live.start() == start else ""  # two spans that touch would read as one
        pieces += [SPECIAL.sub(r"\\\g<0>", text[start : live.start()]), gap, code(live[0])]
        start = live.end()
    return NUMBERED.sub(r"\1\\\2", "".join([*pieces, SPECIAL.sub(r"\\\g<0>", text[start:])]))


def code(text: str) -> str:
    text = _line(text)
    ticks = backticks_for(text)
    pad = " " if "`" in text else ""
    return f"{ticks}{pad}{text}{pad}{ticks}"


def block(text: str, language: str = "") -> str:
    return fenced(HIDDEN.sub("", text), language)


def source(address: str) -> str:
    """A link if it is a web address. Of a file only the name is given, since an issue may be public."""
    if WEB.fullmatch(address) and not HIDDEN.search(address):
        return f"<{address}>"
    return code(re.split(r"[/\\]", address.rstrip("/"))[-1] or "unknown")


def _line(text: str) -> str:
    return " ".join(HIDDEN.sub(" ", text).split())
