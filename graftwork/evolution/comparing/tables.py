"""A comparison as Markdown, for an issue. Outside text in it is inert."""

from collections.abc import Iterator, Sequence

from graftwork.evolution.comparing.shapes import Citation, Comparison, Gap, Licence
from graftwork.evolution.documents import prose
from graftwork.text import inert

SOURCES_SHOWN = 4
NO_GAPS = "Nothing was found that it has and the project lacks."
NO_PLACE = "no place stands out"


def markdown(comparison: Comparison) -> str:
    return "\n".join(_lines(comparison)) + "\n"


def licence_sentence(licence: Licence) -> str:
    name = licence["name"] or (f"see {licence['path']}" if licence["path"] else "none found")
    return f"Licence: {name}."


def _lines(comparison: Comparison) -> Iterator[str]:
    at = f" at {inert.code(comparison['commit'][:7])}" if comparison["commit"] else ""
    yield f"# What {inert.inline(comparison['repository'])} has that we lack"
    yield ""
    yield f"Read from {inert.source(comparison['source'])}{at}. {inert.inline(licence_sentence(comparison['licence']))}"
    if warning := comparison["licence"]["warning"]:
        yield ""
        yield f"**Warning:** {inert.inline(warning)}"
    yield ""
    gaps = [
        [str(rank), prose(gap["name"]), _sources(gap["sources"]), _where(gap), inert.code(gap["id"])]
        for rank, gap in enumerate(comparison["ideas"], 1)
    ]
    yield from _table(["", "They have", "Their sources", "Where it would go", "Idea"], gaps) if gaps else [NO_GAPS]
    shared = [
        [prose(one["name"]), _sources(one["sources"]), inert.code("{path}:{line}".format(**one["evidence"]))]
        for one in comparison["shared"]
    ]
    if shared:
        yield from ("", "## What we both have", "")
        yield from _table(["Both have", "Their sources", "Ours"], shared)
    if comparison["left_out"]:
        yield from ("", "## Left out", "")
        yield from (f"- {inert.inline(sentence)}" for sentence in comparison["left_out"])


def _table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> Iterator[str]:
    for cells in header, ["---"] * len(header), *rows:
        # A bar ends a cell even inside code.
        yield "| " + " | ".join(cell.replace("\\|", "|").replace("|", "\\|") for cell in cells) + " |"


def _sources(citations: Sequence[Citation]) -> str:
    shown = []
    for citation in citations[:SOURCES_SHOWN]:
        place = inert.code(f"{citation['path']}:{citation['line']}")
        address = inert.source(citation["url"] or "")
        shown.append(f"[{place}]({address})" if address.startswith("<") else place)
    more = len(citations) - len(shown)
    return ", ".join(shown) + (f" and {more} more" if more else "")


def _where(gap: Gap) -> str:
    place = inert.code("{path}:{line}".format(**gap["where"])) if gap["where"] else NO_PLACE
    return f"{place} (for {inert.code(gap['part'])})" if gap["part"] else place
