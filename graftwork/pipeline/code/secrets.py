"""Finds secrets by their shape, so that they can be masked before anything is stored."""

import re
from collections.abc import Iterator
from typing import NamedTuple

MASK = b"MASKED"
PRIVATE_KEY, ASSIGNED, IN_URL = "private key", "password or token", "password in a URL"

# Every pattern starts with a literal, which the regular expression engine finds far faster than a class.
TOKENS = {
    "AWS access key": rb"A(?:KI|SI)A[A-Z2-7]{16}\b",
    "GitHub token": rb"gh[pousr]_[A-Za-z0-9]{36,}",
    "GitHub fine-grained token": rb"github_pat_\w{40,}",
    "GitLab token": rb"glpat-[\w-]{20,}",
    "Slack token": rb"xox[abeprs]-[A-Za-z0-9-]{20,}",
    "Slack webhook": rb"hooks\.slack\.com/services/T\w+/B\w+/\w{20,}",
    "Stripe key": rb"k_live_[A-Za-z0-9]{20,}",
    "Google API key": rb"AIza[\w-]{35}",
    "model provider's API key": rb"sk-(?<![\w-]sk-)(?=[\w-]{0,60}\d)(?=[\w-]{0,60}[A-Z])[\w-]{32,}",
    "xAI API key": rb"xai-[A-Za-z0-9]{40,}",
    "Hugging Face token": rb"hf_[A-Za-z0-9]{34,}",
    "npm token": rb"npm_[A-Za-z0-9]{36,}",
    "PyPI token": rb"pypi-AgE[\w-]{50,}",
    "SendGrid key": rb"SG\.[\w-]{22}\.[\w-]{43}",
    "JSON web token": rb"eyJ(?<![\w-]eyJ)[\w-]{10,}+\.eyJ[\w-]{10,}+\.[\w-]{20,}",
}
SHAPES = {kind: re.compile(pattern) for kind, pattern in TOKENS.items()}
KEY_BLOCK = re.compile(rb"(?s)PRIVATE KEY(?: BLOCK)?-----(.{0,16000}?)(?:-----|\Z)")
KEY_LINE = re.compile(rb"(?<!\\)[A-Za-z0-9+/=]{4,}")
LONG_LINE = re.compile(rb"[A-Za-z0-9+/]{40}")
URL_PASSWORD = re.compile(rb"""://[^\s:/@"']{0,100}:([^\s/@"']{3,200})@""")
VALUE = (
    rb"""(?:[_-]?(?:access)?[_-]?key(?:_base)?)?["']?\]?(?:[ \t]*:[ \t]*[\w&]+)?[ \t]*(?::=|=>|[:=,])[ \t]*"""
    rb"""(?:[bur]?(["'`])([^\s"'`]{6,500})\1|([\w+/=.!@#%^*~-]{6,500})[ \t]*\r?$)"""
)
WORDS = b"password", b"passwd", b"passphrase", b"secret", b"token", b"apikey", b"api_key", b"api-key", b"_key"
ASSIGNMENTS = {word: re.compile(word + VALUE, re.M) for word in WORDS}
BEARER = re.compile(rb"Bearer ([\w.~+/=-]{20,})")
KEY_NAMES = b"access", b"private", b"signing", b"encryption", b"master", b"account", b"auth", b"license"
PLACEHOLDER = re.compile(
    rb"(?i)^[$%<{]|\$\{|\{\w*\}|%\(?\w*\)?s|example|changeme|your|xxx|\*\*\*|\.\.\.|placeholder|dummy|masked"
    rb"|://|^(?:env|file):|^(?:pass(?:word|wd)?|pwd|secret|token)$"
)
NAME_LIKE = re.compile(rb"[A-Za-z_./:<>\[\]|-]+\d?")
CASE_CHANGE = re.compile(rb"[a-z][A-Z]")


class Secret(NamedTuple):
    start: int
    end: int
    kind: str


def find(data: bytes, bare_values: bool = True) -> list[Secret]:
    """In order, without overlaps. In code, where `bare_values` is false, only a quoted value can be a password."""
    found: list[Secret] = []
    for secret in sorted([*_by_shape(data), *_by_name(data, bare_values)], key=lambda s: (s.start, -s.end)):
        if not found or secret.start >= found[-1].end:
            found.append(secret)
    return found


def masked(data: bytes, secrets: list[Secret]) -> bytes:
    """Lines keep their numbers, and strings their quotes."""
    pieces, done = [], 0
    for start, end, kind in secrets:
        pieces += [data[done:start], KEY_LINE.sub(MASK, data[start:end]) if kind == PRIVATE_KEY else MASK]
        done = end
    return b"".join([*pieces, data[done:]])


def mask(text: str) -> str:
    data = text.encode(errors="replace")
    return masked(data, find(data)).decode(errors="replace")


def places(data: bytes, secrets: list[Secret]) -> list[tuple[int, str]]:
    """The line and kind of each secret."""
    found, line, counted = [], 1, 0
    for start, _, kind in secrets:
        line, counted = line + data.count(b"\n", counted, start), start
        found.append((line, kind))
    return found


def _by_shape(data: bytes) -> Iterator[Secret]:
    for kind, shape in SHAPES.items():
        yield from (Secret(*match.span(), kind) for match in shape.finditer(data) if b"EXAMPLE" not in match[0])
    yield from (Secret(*m.span(1), PRIVATE_KEY) for m in KEY_BLOCK.finditer(data) if LONG_LINE.search(m[1]))
    yield from (Secret(*m.span(1), IN_URL) for m in URL_PASSWORD.finditer(data) if not PLACEHOLDER.search(m[1]))
    yield from (Secret(*m.span(1), ASSIGNED) for m in BEARER.finditer(data) if _is_secret(m[1], b"token"))


def _by_name(data: bytes, bare_values: bool) -> Iterator[Secret]:
    lowered = data.lower()
    for word, assignment in ASSIGNMENTS.items():
        for match in assignment.finditer(lowered):
            start, end = match.span(2 if match[2] else 3)
            if word == b"_key" and not lowered.endswith(KEY_NAMES, 0, match.start()):
                continue
            # In `f("token", "value")` the value may as well be a second name, so it must look random.
            is_argument = b"," in lowered[match.start() : start]
            if (match[2] or bare_values) and _is_secret(data[start:end], b"token" if is_argument else word):
                yield Secret(start, end, ASSIGNED)


def _is_secret(value: bytes, word: bytes) -> bool:
    """A password may be any word that does not just name one. A token must look random."""
    if PLACEHOLDER.search(value):
        return False
    if word.startswith(b"pass"):
        return not (NAME_LIKE.fullmatch(value) and (b"passw" in value.lower() or b"." in value))
    is_scrambled = len(value) >= 20 and len(CASE_CHANGE.findall(value)) * 5 > len(value)
    return is_scrambled or (len(value) >= 12 and len(set(value)) > 6 and not NAME_LIKE.fullmatch(value))
