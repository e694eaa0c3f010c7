"""Finds the names of code in a passage, whatever its markup, and leaves plain sentences with one mark for each.

"Removed :func:`!os.popen2` (:gh:`12`)." becomes "Removed § ().", where § is a private-use character that stands for
the mention. The grammar then needs to know nothing of Markdown or reStructuredText.
"""

import re
from dataclasses import dataclass, replace
from typing import NamedTuple

FIRST_MARK = 0xE000
MOST_MARKS = 6000
MARK = "[\ue000-\uf8ff]"
GAP = "\0"
"""Stands where markup was, so that every character keeps its place. No stored text holds it."""

MARKUP = re.compile(
    r"(?P<role>:[\w:+-]{1,30}:)`(?P<target>[^`]{1,300})`"
    r"|``(?P<literal>[^`]{1,300})``"
    r"|`(?P<label>[^`<]{0,200})<[^`>]{1,500}>`_{1,2}"
    r"|\[`(?P<linked>[^`]{1,300})`\](?:\((?P<url>[^)\s]{0,500}\)?)\)|\[(?P<reference>[^\]]{0,200})\])?"
    r"|`(?P<code>[^`]{1,300})`"
    r"|<code>(?P<tagged>[^<]{1,300})</code>|\{@(?:link|code) (?P<javadoc>[^}]{1,300})\}"
    r"|(?P<noise>\]\([^)\s]{0,500}\)|\]\[[^\]]{0,200}\]|https?://[^\s)>]+|\{[#/][^}]{0,200}\}|</?[a-zA-Z][^<>]{0,200}>"
    r"|\*\*|[\[\]¶\\\ue000-\uf8ff])"
    r"|(?<![\w*])\*(?P<emphasised>[a-z_]\w{0,60})\*(?![\w*])"
    r"|(?<=[Tt]he )(?P<parameter>[a-z]\w{0,40})(?= (?:keyword |optional )?(?:parameter|argument)\b)"
    r"|(?<![\w.@/#-])(?P<bare>@?(?:[A-Za-z_$][\w$-]{0,60}(?:(?:\.|::|#|/)[A-Za-z_$][\w$-]{0,60}){1,12}(?:\(\))?"
    r"|\w{1,60}\(\)|_*[A-Za-z0-9]{1,40}_\w{1,60}|_\w{2,60}|[A-Za-z][a-z0-9]{1,30}[A-Z]\w{1,60}"
    r"|[a-z]{2,20}(?:-[a-z]{1,20}){0,3}-\d[\w-]{0,40}))"
)
NAME = re.compile(
    r"(?:new |class |def |fn |func |await |#\[|[@<*&])?(?P<path>\.?[A-Za-z_$@][\w$@-]*(?:(?:\.|::|#|/)[\w$-]+)*)/?!?"
    r"(?:<[^()]*>|\[[^()]*\])?(?:\((?P<arguments>.*)\))?[\]>;]?"
)
ASSIGNMENT = re.compile(r"([A-Za-z_]\w*) ?[=:] ?(\S.*)")
REQUIRED = re.compile(r"""require\(['"]([^'"]+)['"]\)""")
DOTTED_KEY = re.compile(r"""(?:\w+\[)?["'](\w+(?:\.\w+){2,})["']\]?""")
IMPORTED = re.compile(r"from ([\w.]+) import (\w+)")
SEPARATOR = re.compile(r"\.|::|#|/")
GO_LINK = re.compile(r"(?:^/pkg/|golang\.org/pkg/|go\.dev/pkg/|pkg\.go\.dev/)([\w./-]+?)/?(?:#([\w.]+))?$")
DOTTED_ANCHOR = re.compile(r"(?:^|#)(\w+(?:\.\w+)+)$")
CODE_ROLES = re.compile(
    r":(?:py:|js:|java:)?(?:mod|func|meth|class|attr|data|const|exc|obj|deco|decorator|setting|paramref|envvar|code):"
)
WORDED_ROLES = (":ref:", ":doc:", ":term:")
VALUES = frozenset({"None", "True", "False", "null", "nil", "true", "false", "undefined"})
NOT_CODE = re.compile(
    r"[A-Z]\w*/[A-Z]\w*|(?i:e\.g|i\.e|and/or|i/o|n/a|node\.js|[\w./-]+\.(?:md|rst|txt|html|com|org|io|toml))"
)
NO_PARAMETER = re.compile(
    r"not?|now|all|only|also|will|is|are|first|second|third|last|optional|keyword|positional|new"
    r"|same|old|deprecated|unused|undocumented|required|default|following|single|extra|given"
)
WARNING = re.compile(r"Deprecat\w*Warning|FutureWarning|RemovedIn\w+Warning")
SENTENCE_END = re.compile(r"(?<!\be\.g)(?<!\bi\.e)(?<!\bvs)(?<!\betc)[.!?][)\0]*\s+(?=\0*[^a-z\s\0])")


@dataclass(frozen=True, slots=True)
class Mention:
    shown: str
    """As the text has it."""
    parts: tuple[str, ...] = ()
    """Of its name. There are none if the code is no name, like `"rb"` or `--verbose`."""
    marked: bool = True
    """The text sets it as code."""
    arguments: str | None = None
    """What stands in its parentheses, if it has any."""
    is_module: bool = False
    is_keyword: bool = False
    value: str = ""
    """Of `name=value`."""


class Sentence(NamedTuple):
    start: int
    end: int
    words: str
    """Without markup, and with a mark for each mention."""


class Passage:
    def __init__(self, text: str) -> None:
        self.mentions: list[Mention] = []
        self._masked = MARKUP.sub(self._mask, text)

    @property
    def words(self) -> str:
        return _tidy(self._masked)

    def sentences(self) -> list[Sentence]:
        found = []
        start = 0
        ends = [end.end() for end in SENTENCE_END.finditer(self._masked)]
        for end in [*ends, len(self._masked)]:
            piece = self._masked[start:end]
            if words := _tidy(piece):
                found.append(Sentence(start, start + len(piece.rstrip()), words))
            start = end
        return found

    def named_in(self, words: str) -> list[Mention]:
        return [self.mentions[ord(mark) - FIRST_MARK] for mark in re.findall(MARK, words)]

    def spelled(self, words: str) -> str:
        """With each mention written out."""
        return re.sub(MARK, lambda mark: self.named_in(mark[0])[0].shown, words).replace(" ()", "")

    def _mask(self, found: re.Match[str]) -> str:
        mention = _mention(found)
        if mention and WARNING.fullmatch(mention.shown):
            kept = "deprecation"  # it is part of the verb, and no API that changes
        elif mention is None or len(self.mentions) >= MOST_MARKS:
            kept = re.sub(MARK, GAP, _kept_words(found))
        else:
            kept = chr(FIRST_MARK + len(self.mentions))
            self.mentions.append(mention)
        return kept.ljust(len(found[0]), GAP)


def split_name(name: str) -> tuple[str, ...]:
    parts = SEPARATOR.split(name.removeprefix("node:"))
    return tuple(part for part in parts if part and part != "prototype")


def parse_code(code: str) -> Mention:
    shown = " ".join(code.split())
    if key := DOTTED_KEY.fullmatch(shown):
        shown = key[1]
    name = REQUIRED.sub(r"\1", shown).removeprefix("node:")
    name = IMPORTED.sub(r"\1.\2", name).removeprefix("import ")
    if name in VALUES:
        return Mention(shown)
    if found := NAME.fullmatch(name):
        parts = split_name(found["path"])
        is_module = shown.startswith(("node:", "require(", "import ")) and len(parts) == 1
        return Mention(shown, parts, arguments=found["arguments"], is_module=is_module)
    if found := ASSIGNMENT.fullmatch(name):
        return Mention(shown, (found[1],), is_keyword=True, value=found[2])
    return Mention(shown)


def _tidy(masked: str) -> str:
    return " ".join(masked.replace(GAP, "").replace("’", "'").split())


def _mention(found: re.Match[str]) -> Mention | None:
    if found["role"]:
        return _from_role(found["role"], found["target"])
    if found["linked"]:
        return _qualified_by_link(parse_code(found["linked"]), found["url"] or found["reference"] or "")
    if code := found["literal"] or found["code"] or found["tagged"] or found["javadoc"]:
        return parse_code(code.lstrip("~"))
    if word := found["emphasised"] or found["parameter"]:
        return None if NO_PARAMETER.fullmatch(word) else Mention(word, (word,), is_keyword=True)
    if found["bare"] and not NOT_CODE.fullmatch(found["bare"]):
        return replace(parse_code(found["bare"]), marked=False)
    return None


def _kept_words(found: re.Match[str]) -> str:
    """What stays in the sentence of markup that names no code."""
    if found["role"] in WORDED_ROLES:
        return found["target"].partition("<")[0]
    return found["label"] or found["emphasised"] or found["parameter"] or found["bare"] or ""


def _from_role(role: str, target: str) -> Mention | None:
    if not CODE_ROLES.fullmatch(role):
        return None
    label, _, linked = target.partition("<")
    mention = parse_code(label.lstrip("!~"))
    mention = _qualified_by_link(mention, linked.rstrip(">").lstrip("~."))
    return replace(mention, is_module=role.endswith(":mod:"), is_keyword=role == ":paramref:")


def _qualified_by_link(mention: Mention, address: str) -> Mention:
    """A link to the reference of an API often holds the full name that its label shortens."""
    if package := GO_LINK.search(address):
        parts = split_name(f"{package[1]}.{package[2] or ''}")
    elif anchor := DOTTED_ANCHOR.search(address):
        parts = split_name(anchor[1])
    else:
        return mention
    if not mention.parts or parts[-1:] != mention.parts[-1:]:
        return mention
    is_module = bool(package and not package[2])
    is_bare = len(parts) > len(mention.parts) == 1 and mention.shown[0] not in "@."
    shown = f"{parts[-2]}.{mention.shown}" if is_bare and not is_module else mention.shown
    return replace(mention, shown=shown, parts=parts, is_module=is_module)
