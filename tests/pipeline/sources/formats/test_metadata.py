"""Titles, authors and dates, wherever a format or its conventions state them."""

import pytest

from graftwork.pipeline.sources.formats import feeds, html, markup, pdf_title
from graftwork.pipeline.sources.formats.dates import stamp_of
from graftwork.pipeline.sources.formats.names import names_in
from graftwork.pipeline.sources.formats.pdf_title import Line
from tests.conftest import write_files
from tests.pipeline.sources.samples import item, only, pdf, prose, rss, take, why

DAY = "2024-03-05T00:00:00Z"


@pytest.mark.parametrize(
    "text",
    [
        "PEP: 12\nTitle: Leases\nAuthor: Ida One <i@a.test>,\n Bo Two\nCreated: 05-Mar-2024\n\nAbstract\n===\n\nText.",
        "% Leases\n% Ida One; Bo Two\n% 5 March 2024\n\nText.",
        '---\ntitle: Leases\nauthor: ["[[Ida One]]", "[[people/b|Bo Two]]"]\npublished: 2024-03-05\n---\nText.',
        "---\nTitle: Leases\nAuthors: Ida One and Bo Two\nDate: 2024-03-05\nSeries: one: two\n---\nText.",
        "Leases\n======\n\n:Authors: Ida One, Bo Two\n:Date: 2024-03-05\n\nText.",
        "# **Leases** [![ci](a.svg)](b)\n\n- **Author:** Ida One & Bo Two\n- **Date:** 2024/3/5\n\nText.",
    ],
)
def test_fields_at_the_top_of_a_text(text):
    found = markup.markdown(text)
    assert (found.title, found.authors, found.published_at) == ("Leases", ["Ida One", "Bo Two"], DAY)
    assert "Title:" not in found.text and found.text.endswith("Text.")


@pytest.mark.parametrize(
    ("name", "text", "title"),
    [
        ("Lease renewal.md", "Some words.\n\n## To do\n\n- Try it", "Lease renewal"),
        ("Lease renewal.md", "## Why\n\nWords.\n\n## How\n\nWords.", "Lease renewal"),
        ("Lease renewal.md", "# Introduction\n\nWords.", "Lease renewal"),
        ("a.md", "## Leases\n\nWords.\n\n### Why\n\nWords.", "Leases"),
        ("a.md", '<h1 align="center">Leases</h1>\n\nWords.\n\n## Install\n\nWords.', "Leases"),
        ("2024-03-05-lease-renewal.md", "Words.", "lease renewal"),
        (f"Leases {'0a' * 16}.md", "Words.", "Leases"),
        ("One et al. - 2021 - Leases.txt", "Words.", "Leases"),
        ("leases/README.md", "Words.", "leases"),
    ],
)
def test_a_section_does_not_name_its_document(engine, tmp_path, name, text, title):
    write_files(tmp_path, {name: text})
    take(engine, name)
    assert only(engine).name == title
    assert only(engine).props.get("published_at") == (DAY if name.startswith("2024") else None)


def test_names_are_parted_only_where_each_is_whole():
    assert names_in("One, Ida; Two, Bo") == ["One, Ida", "Two, Bo"]
    assert names_in("Ida <i@a.test>, Bo Two <b@a.test>") == ["Ida", "Bo Two"]
    assert names_in("i@a.industries (Ida One)") == names_in({"given": "Ida", "family": "One"}) == ["Ida One"]


@pytest.mark.parametrize(
    ("written", "stamp"),
    [
        ("2024/3/7 09:30:00", "2024-03-07T09:30:00Z"),
        ("Sat, Dec 16 2023 02:02:33 PM", "2023-12-16T14:02:33Z"),
        ("Tue Mar 05 2024 08:00:00 GMT+0800 (CST)", DAY),
        ("Di, 05 Mar 24 01:00:00 +0100", DAY),
        ("2024年3月5日", DAY),
        *((text, None) for text in ("2024", "2024-03", "March 2024", "Thu, 01 Jan 1970 00:00:00 GMT", "03/05/2024")),
    ],
)
def test_a_date_is_right_or_absent(written, stamp):
    [entry] = feeds.from_xml(rss(item("A", more=f"<pubDate>{written}</pubDate>")).encode(), "").entries
    assert stamp_of(written) == entry.text.published_at == stamp


def test_an_entry_keeps_its_own_title():
    author = "<image>a.png</image><author><name>Ida One</name><title>Manager</title></author>"
    [entry] = feeds.from_xml(rss(item("Leases &amp; logs", more=author)).encode(), "").entries
    assert (entry.text.title, entry.text.authors) == ("Leases & logs", ["Ida One"])


def test_a_page_is_not_titled_or_dated_by_its_site():
    head = "<title>Leases — Queue 3.2.25 documentation</title>"
    body = f"<div><h1>Queue 3.2.25 documentation</h1></div><article><h1>Leases</h1><p>{prose(1, 100)}</p></article>"
    found = html.main_text(html.parse(f"<html><head>{head}</head><body>{body}</body></html>".encode()))
    assert (found.title, found.published_at) == ("Leases", None)


@pytest.mark.parametrize("stated", ["", "Microsoft Word - final.doc", "Template for authors", "Leases"])
def test_a_pdfs_first_page_overrules_junk_metadata(stated):
    top = [Line(9, "Proceedings of Queues"), Line(17, "Leases for"), Line(17, "Job Queues")]
    lines = [*top, Line(12, "Ida One and B. Two"), Line(12, "Invented University"), *[Line(10, prose(1, 10))] * 5]
    found = pdf_title.title_and_authors({"Title": stated, "Author": "Windows User"}, lines)
    assert found == ("Leases for Job Queues", ["Ida One", "B. Two"])


def test_a_scan_is_not_dated_by_the_day_it_was_made():
    about = {"CreationDate": "D:20240305120000"}
    assert [pdf_title.date(about, [f"Copyright {year}"]) for year in (1978, 2024)] == [None, DAY]


def test_a_pdf_with_unreadable_fonts_is_refused(engine, tmp_path):
    write_files(tmp_path, {"a.pdf": pdf([r"\017A;B \023C=D \027E?F " * 20])})
    assert "needs OCR" in why(take(engine, "a.pdf"))
