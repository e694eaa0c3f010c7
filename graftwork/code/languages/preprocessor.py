"""Blanks out what the preprocessor would deal with, and the grammars of C and C++ trip over. Offsets stay."""

import re
from itertools import pairwise

MACROS = re.compile(
    rb"[A-Z](?:"
    rb"(?:(?<=class .)|(?<=struct .))[A-Z_0-9]+(?= +(?!final)[A-Za-z_]\w*\s*(?:final\b|[:{]))"  # class EXPORT Name {
    rb"|(?<!\w.)(?:UARDED_BY|[A-Z_]*LOCKS?_[A-Z]+)\([\w&*>.-]*\)(?=;| =| \{)"  # int count GUARDED_BY(lock);
    rb"|(?<![^\n].)[A-Z_0-9]+(?= +(?!operator)\w[\w:<>]*[ *&]+[\w*][\w *&:]{0,200}\()"  # EXPORT int f(
    rb"|(?<=[\w*] .)(?:INAPI|ALLBACK|TAPI|SAAPI|PIENTRY)(?=\s+\w+\()"  # int WINAPI f(
    rb")"
)
CONDITIONAL = re.compile(rb"\n[ \t]*#[ \t]*(if|el|endif)(?:\\\n|/\*(?s:.{0,2000}?)\*/|.)*+")
NOT_CODE = re.compile(rb"""//.*|/\*(?s:.*?)(?:\*/|\Z)|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])'|#(?:\\\n|.)*""")
ALL_BUT_LINE_ENDS = bytes(byte if byte == ord("\n") else ord(" ") for byte in range(256))
MOST_NESTING = 16


def repaired(source: bytes) -> bytes:
    source = MACROS.sub(lambda macro: b" " * len(macro[0]), source)
    blanked = bytearray(source)
    groups: list[list[re.Match[bytes]]] = []
    for directive in CONDITIONAL.finditer(source):
        if directive[1] == b"if":
            groups.append([])
        if not groups:
            continue
        groups[-1].append(directive)
        if directive[1] == b"endif":
            directives = groups.pop()
            if len(groups) < MOST_NESTING:
                _keep_one_branch(blanked, directives)
    return bytes(blanked)


def _keep_one_branch(source: bytearray, directives: list[re.Match[bytes]]) -> None:
    """Where an `#if` cuts through a statement or a block, only its first branch is left."""
    if all(_is_whole(source[before.end() : after.start()]) for before, after in pairwise(directives)):
        return
    for start, end in directives[0].span(), (directives[1].start(), directives[-1].end()):
        source[start:end] = source[start:end].translate(ALL_BUT_LINE_ENDS)


def _is_whole(branch: bytearray) -> bool:
    code = NOT_CODE.sub(b"", branch).strip()
    if not code:
        return True
    is_balanced = code.count(b"{") == code.count(b"}") and code.count(b"(") == code.count(b")")
    continues = code.startswith((b"else", b"}", b"|", b"&", b","))
    return is_balanced and not continues and (code.endswith((b";", b"}")) or code.count(b";") > 10)
