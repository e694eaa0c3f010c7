"""BibTeX and RIS files, as the rows of a record file."""

import logging
import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from graftwork.errors import SourceError
from graftwork.pipeline.sources.formats.dates import date_from_parts
from graftwork.pipeline.sources.formats.names import given_name_first
from graftwork.pipeline.sources.formats.rows import Row
from graftwork.pipeline.sources.formats.typeset import from_latex

logging.getLogger("bibtexparser").setLevel(logging.CRITICAL)

MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
RIS_LINE = re.compile(r"([A-Z][A-Z0-9])\s{1,2}[-–—](?:\s(.*)|$)")


def from_bibtex(text: str) -> Iterator[Row]:
    from bibtexparser.entrypoint import parse_string
    from bibtexparser.model import DuplicateBlockKeyBlock, DuplicateFieldKeyBlock, Entry, ParsingFailedBlock

    for block in parse_string(text).blocks:
        place = f"line {(block.start_line or 0) + 1}"
        is_repeat = isinstance(block, DuplicateBlockKeyBlock | DuplicateFieldKeyBlock)
        entry = block.ignore_error_block if isinstance(block, ParsingFailedBlock) and is_repeat else block
        if isinstance(entry, ParsingFailedBlock):
            yield place, SourceError("the BibTeX entry is broken; a brace, a comma or an equals sign may be missing")
        elif isinstance(entry, Entry):
            fields = {field.key.lower(): str(field.value) for field in entry.fields}
            if is_repeat:
                fields = {key: _unenclosed(value) for key, value in fields.items()}
            try:
                yield place, _bibtex_row(fields)
            except SourceError as error:
                yield place, error


def _unenclosed(value: str) -> str:
    """The library leaves an entry with a repeated key as it was written."""
    return value[1:-1] if value[:1] + value[-1:] in ("{}", '""') else value


def _bibtex_row(fields: dict[str, str]) -> dict[str, Any]:
    from bibtexparser.middlewares.names import split_multiple_persons_names

    authors = []
    for name in split_multiple_persons_names(fields.get("author") or fields.get("editor", "")):
        is_organisation = name.startswith("{") and name.endswith("}") and name.count("{") == 1
        if name != "others":
            authors.append(_words(name) if is_organisation else given_name_first(_words(name)))
    month = fields.get("month", "").lower()[:3]
    month = str(MONTHS.index(month) + 1) if month in MONTHS else month
    return _row(
        _words(fields.get("title") or fields.get("booktitle", "")),
        _words(fields.get("abstract", "")),
        authors,
        fields.get("date") or date_from_parts([fields.get("year", "").strip("{}"), month, fields.get("day", "")]),
        re.sub(r"\\url|[\\{}]", "", fields.get("url", "")),
        re.sub(r"[\\{}]", "", fields.get("doi", "")),
    )


def _words(latex: str) -> str:
    """Exporters leave % and & bare, and sometimes $, where LaTeX would drop them or the rest of the line."""
    bare = "%&#$" if len(re.findall(r"(?<!\\)\$", latex)) % 2 else "%&#"
    return " ".join(from_latex(re.sub(rf"(?<!\\)[{bare}]", r"\\\g<0>", latex)).split())


def from_ris(text: str) -> Iterator[Row]:
    tags: dict[str, list[str]] = defaultdict(list)
    place = ""
    last = ""
    for number, line in enumerate(text.split("\n"), 1):
        tagged = RIS_LINE.match(line.strip("\ufeff \t"))
        if not tagged:
            if tags and line.strip():
                tags[last][-1] += f" {line.strip()}"
            continue
        last = tagged[1]
        if tags and last in ("TY", "ER"):
            yield place, _ris_row(tags)
            tags = defaultdict(list)
        if last != "ER":
            place = place if tags else f"line {number}"
            tags[last].append(tagged[2] or "")
    if tags:
        yield place, SourceError("the record is cut short: it has no ER line")


def _ris_row(tags: dict[str, list[str]]) -> dict[str, Any]:
    def first(*names: str) -> list[str]:
        return next((tags[name] for name in names if any(tags.get(name, ()))), [""])

    dates = [date_from_parts(re.split(r"[/-]", first(name)[0])) for name in ("DA", "PY", "Y1")]
    return _row(
        " ".join(first("TI", "T1", "CT", "BT")),
        "\n\n".join(first("AB", "N2")),
        [given_name_first(name) for name in first("AU", "A1", "ED")],
        max(dates, key=len),
        first("UR")[0].partition(";")[0],
        first("DO")[0],
    )


def _row(title: str, abstract: str, authors: list[str], date: str, url: str, doi: str) -> dict[str, Any]:
    people = [{"name": name} for name in authors]
    return {"title": title, "abstract": abstract, "author": people, "issued": date, "url": url, "doi": doi}
