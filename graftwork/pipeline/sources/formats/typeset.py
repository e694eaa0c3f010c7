"""LaTeX, Org, AsciiDoc and subtitles, as Markdown."""

import logging
import re
from collections.abc import Sequence
from functools import cache
from itertools import groupby
from typing import Any

from graftwork.errors import SourceError
from graftwork.pipeline.sources.formats import Text, markup
from graftwork.pipeline.sources.formats.data import TOO_DEEP
from graftwork.pipeline.sources.formats.layout import grouped, inline_code
from graftwork.text.fences import fenced

logging.getLogger("pylatexenc").setLevel(logging.CRITICAL)

LONGEST_LATEX = 2_000_000
VERBATIM = re.compile(r"\\begin\{(verbatim|lstlisting|minted)\}.*\n((?s:.*?))(?:\\end\{\1\}|\Z)")
DEFINITION = re.compile(r"\\(?:newcommand\*?|def)\{?\\([A-Za-z]+)\}?\{((?:[^{}#\n]|\{[^{}#\n]{0,40}\}){0,60})\}")
SECTIONS = {"chapter": 1, "section": 2, "subsection": 3, "subsubsection": 4, "paragraph": 5}
ORG_CODE = re.compile(r"(?im)^[ \t]*#\+begin_(?:src|example) *(\w*).*\n((?s:.*?))(?:^[ \t]*#\+end_\w+|\Z)")
ORG = [
    (re.compile(r"(?m)^#(\+\w+:| ).*\n?|^[ \t]*:[A-Z_]+:.*\n?|^[ \t]*#\+(?i:begin|end)_\w+.*\n?"), ""),
    (re.compile(r"(?m)^(\*{1,6}) "), lambda stars: "#" * len(stars[1]) + " "),
    (re.compile(r"\[\[([^\[\]]+)\]\[([^\[\]]+)\]\]"), r"[\2](\1)"),
    (re.compile(r"(?<![^\s(])([=~])(\S(?:[^=~\n]{0,200}\S)?)\1(?![^\s.,;:)])"), r"`\2`"),
]
ASCIIDOC_CODE = re.compile(r"(?m)^(?:\[source,? *(\w*).*\n)?(?:-{4,}|\.{4,})\n((?s:.*?))(?:^(?:-{4,}|\.{4,})$|\Z)")
ASCIIDOC = [
    (re.compile(r"(?m)^(:!?[\w-]+!?:.*|//.*|\[.*\]|[=*_]{4,}|\|===|\+|(ifn?def|endif)::.*)$\n?"), ""),
    (re.compile(r"(?m)^(\*{1,5}|\.{1,5}) "), lambda marks: "  " * (len(marks[1]) - 1) + "- "),
    (re.compile(r"(?m)^(={1,6}) "), lambda signs: "#" * len(signs[1]) + " "),
]
CUE = re.compile(r"(?m)\AWEBVTT.*(\n.+)*|^(.*\n)?[\d:.,]+ --> .*|</?[\w.:][^<>\n]{0,200}>")


def latex(source: str) -> Text:
    if len(source) > LONGEST_LATEX:
        raise SourceError(f"it has more than {LONGEST_LATEX:,} characters, which is the limit for LaTeX")
    source = _with_own_commands(source)
    about: dict[str, Any] = {name: from_latex(_argument(source, name)) for name in ("title", "date")}
    people = re.split(r"\\[aA]nd\b|\\AND\b", _argument(source, "author"))
    about["author"] = [from_latex(person.partition("\\\\")[0]) for person in people]
    body = source.partition("\\begin{document}")[2] or source
    pieces = VERBATIM.split(body)
    parts = [from_latex(pieces[0])]
    for code, prose in zip(pieces[2::3], pieces[3::3], strict=True):
        parts += [fenced(code.rstrip()), from_latex(prose)]
    return markup.described("\n\n".join(filter(None, parts)), about)


def from_latex(source: str) -> str:
    """The words of a piece of LaTeX."""
    if not re.search(r"[\\$~%]|--|``", source):
        return source.replace("{", "").replace("}", "").strip()
    parsing, converter = _latex_reader()
    try:
        text = converter.latex_to_text(source, latex_context=parsing)
    except RecursionError:
        raise SourceError(TOO_DEEP) from None
    except (LookupError, AttributeError, TypeError, ValueError) as error:
        raise SourceError("it has LaTeX that cannot be read, such as a command without its argument") from error
    lines = [" ".join(line.split()) for line in text.split("\n")]
    return re.sub(r"\n{3,}", "\n\n", "\n".join(lines)).strip()


def org(source: str) -> Text:
    about = {name.lower(): value.strip("<>[] ") for name, value in re.findall(r"(?m)^#\+(\w+): *(.+)", source[:5000])}
    return markup.described(_rewritten(source, ORG_CODE, ORG), about)


def asciidoc(source: str) -> Text:
    source = "\n".join(line.rstrip() for line in source.split("\n"))
    fields = dict(re.findall(r"(?m)^:(author|revdate|date): *(.+)", source[:5000]))
    about = {"author": fields.get("author"), "date": fields.get("revdate") or fields.get("date")}
    if header := re.match(r"\s*(= .+\n)([^\W\d].*)\n(?:v?[\d.]+, )?(\d{4}-\d\d-\d\d.*\n)?", source[:5000]):
        about = {"author": header[2], "date": (header[3] or "")[:10] or about["date"]}
        source = header[1] + source[header.end() :]
    return markup.described(_rewritten(source, ASCIIDOC_CODE, ASCIIDOC), about)


def subtitles(source: str) -> Text:
    """What is said, without the times. Rolling captions show each line twice."""
    lines = [line.strip() for line in CUE.sub("", source).split("\n") if line.strip()]
    return markup.plain("\n".join(line for line, _ in groupby(lines)))


def _rewritten(source: str, code_block: re.Pattern[str], rules: Sequence[tuple[re.Pattern[str], Any]]) -> str:
    """`code_block` has two groups: the language and the code."""

    def prose(text: str) -> str:
        for pattern, replacement in rules:
            text = pattern.sub(replacement, text)
        return text

    pieces = code_block.split(source)
    parts = [prose(pieces[0])]
    for language, code, after in zip(pieces[1::3], pieces[2::3], pieces[3::3], strict=True):
        parts += [fenced(code.rstrip(), language or ""), prose(after)]
    return "".join(parts)


def _with_own_commands(source: str) -> str:
    """Writes out the short commands that a paper defines, such as the one for its system's name."""
    meanings = dict(DEFINITION.findall(source))
    rest = DEFINITION.sub("", source)
    written_out = re.sub(r"\\([A-Za-z]+)", lambda use: meanings.get(use[1], use[0]), rest)
    if len(written_out) > 2 * LONGEST_LATEX:
        raise SourceError("its own commands expand to far more than the file holds")
    return written_out


def _argument(source: str, command: str) -> str:
    """What stands in the braces after the command's first use."""
    start = re.search(rf"(?m)^[^%\n]{{0,200}}\\{command}(\[[^\]\n]*\])? ?\{{", source)
    if not start:
        return ""
    depth = 1
    for brace in re.finditer(r"(?<!\\)[{}]", source[start.end() :]):
        depth += 1 if brace[0] == "{" else -1
        if not depth:
            return source[start.end() : start.end() + brace.start()]
    return ""


@cache
def _latex_reader() -> tuple[Any, Any]:
    from pylatexenc import latex2text, latexwalker
    from pylatexenc.macrospec import MacroSpec

    def written(pattern: str, mark: Any = str.strip) -> Any:
        """Fills the pattern with a command's last arguments."""

        def replace(node: Any, l2tobj: Any) -> str:
            arguments = node.nodeargd.argnlist[-pattern.count("{}") :]
            return pattern.format(*(mark(l2tobj.nodelist_to_text([argument])) for argument in arguments))

        return replace

    replacements = {name: written(f"\n\n{'#' * level} {{}}\n\n") for name, level in SECTIONS.items()}
    replacements |= {"texttt": written("{}", inline_code), "frac": written("{}/{}", grouped), "item": "\n- "}
    replacements |= {"url": written("{}"), "href": written("{}"), "footnote": written(" ({})")}
    replacements |= dict.fromkeys(["maketitle", "today", "thanks", "includegraphics", "rule"], "")
    replacements |= dict.fromkeys(["cite", "citep", "citet"], "")
    writing = latex2text.get_default_latex_context_db()
    macros = [latex2text.MacroTextSpec(name, text) for name, text in replacements.items()]
    writing.add_context_category("markdown", macros, prepend=True)
    parsing = latexwalker.get_default_latex_context_db()
    arguments = {"href": "{{", "thanks": "{", "paragraph": "*[{", "rule": "[{{"}
    parsing.add_context_category("more", [MacroSpec(name, spec) for name, spec in arguments.items()], prepend=True)
    return parsing, latex2text.LatexNodes2Text(writing)
