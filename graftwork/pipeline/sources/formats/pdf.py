"""PDF files, with the place where each page starts."""

import json
import os
import re
import subprocess
import sys
import threading
from pathlib import Path
from typing import Any

from graftwork.errors import SourceError
from graftwork.pipeline.sources.formats import MOST_CHARACTERS, TOO_LONG, Text, joined, pdf_title
from graftwork.pipeline.sources.formats.markup import urls_in

MEMORY = 1 << 30
SECONDS = 120
FAULTS = {
    "password": "the PDF is protected by a password",
    "damaged": "it is damaged, or not a PDF",
    "long": TOO_LONG,
    "crashed": f"the PDF is damaged, or takes more than {MEMORY >> 20} MB of memory to read, which is the limit",
}

_running = threading.Semaphore(os.cpu_count() or 1)


def read(data: bytes) -> Text:
    program = Path(__file__).with_name("pdf_process.py")
    command = [sys.executable, "-P", str(program), str(MEMORY), str(MOST_CHARACTERS)]
    try:
        with _running:
            done = subprocess.run(command, input=data, capture_output=True, timeout=SECONDS)
    except subprocess.TimeoutExpired:
        raise SourceError(f"the PDF takes more than {SECONDS} s to read, which is the limit") from None
    found: dict[str, Any] = {"fault": "crashed"} if done.returncode else json.loads(done.stdout)
    if "fault" in found:
        raise SourceError(FAULTS[found["fault"]])
    pages = [_tidy(page) for page in found["pages"]]
    text, places = joined([(f"page {number}", page) for number, page in enumerate(pages, 1)])
    if not text:
        raise SourceError("the PDF has no text: it is probably scanned, and needs OCR first")
    if _is_garbled("".join(found["pages"][:5])):
        raise SourceError("the PDF's fonts do not say which letters they draw, so it needs OCR first")
    lines = [pdf_title.Line(size, " ".join(_tidy(words).split())) for size, words in found["lines"]]
    title, authors = pdf_title.title_and_authors(found["about"], lines)
    return Text(
        title,
        text,
        authors,
        pdf_title.date(found["about"], pages),
        places,
        urls_in(text),
        content_type="research_paper" if re.search(r"(?im)^abstract\b", text[:5000]) else "document",
    )


def _is_garbled(text: str) -> bool:
    """Such text is full of control characters, and has few words."""
    controls = len(re.findall(r"[\x03-\x08\x0e-\x1f\x7f-\x9f]", text))
    in_words = sum(map(len, re.findall(r"\b[^\W\d][^\W\dA-Z]{2,}\b", text)))
    return controls > 0.02 * len(text) and in_words < 0.2 * len(text)


def _tidy(page: str) -> str:
    """PDFium marks a word that was broken across lines with U+0002 or U+FFFE."""
    return re.sub(r"[\x00-\x08\x0e-\x1f\ud800-\udfff\ufffe\uffff]", "", page).replace("\r\n", "\n")
