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
from graftwork.pipeline.sources.formats import MOST_CHARACTERS, TOO_LONG, Text, joined
from graftwork.pipeline.sources.formats.dates import stamp_of
from graftwork.pipeline.sources.formats.markup import urls_in

MEMORY = 1 << 30
SECONDS = 120
FAULTS = {
    "password": "the PDF is protected by a password",
    "damaged": "it is damaged, or not a PDF",
    "long": TOO_LONG,
    "crashed": f"the PDF is damaged, or takes more than {MEMORY >> 20} MB of memory to read, which is the limit",
}
NO_TITLE = re.compile(r"(?i)untitled.*|microsoft \w+ - .*|.*\.(docx?|dvi|tex|pdf|indd|qxd|e?ps)")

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
    pages, about = [_tidy(page) for page in found["pages"]], found["about"]
    text, places = joined([(f"page {number}", page) for number, page in enumerate(pages, 1)])
    if not text:
        raise SourceError("the PDF has no text: it is probably scanned, and needs OCR first")
    title, created = about.get("Title", ""), re.match(r"(?:D:)?(\d{8})", about.get("CreationDate", ""))
    return Text(
        "" if NO_TITLE.fullmatch(title) else title,
        text,
        about.get("Author", "").split(";"),
        stamp_of(created[1]) if created else None,
        places,
        urls_in(text),
        content_type="research_paper" if re.search(r"(?im)^abstract\b", text[:5000]) else "document",
    )


def _tidy(page: str) -> str:
    """PDFium marks a word that was broken across lines with U+0002 or U+FFFE."""
    return re.sub(r"[\x00-\x08\x0e-\x1f\ud800-\udfff\ufffe\uffff]", "", page).replace("\r\n", "\n")
