"""A program that reads one PDF from standard input and prints its pages as JSON.

PDFium is not thread-safe, and a small file can make it take any amount of memory, so it gets a process of its own.
"""

import ctypes
import json
import sys
from contextlib import suppress
from itertools import groupby
from typing import Any, NamedTuple

MOST_SIZED = 20_000


def pages_of(data: bytes, most_characters: int) -> dict[str, Any]:
    import pypdfium2

    pages = []
    lines = []
    try:
        document = pypdfium2.PdfDocument(data)
        for page in document:
            text_page = page.get_textpage()
            pages.append(text_page.get_text_range())
            if len(pages) == 1:
                lines = sized_lines(text_page)
            page.close()
            if (most_characters := most_characters - len(pages[-1])) < 0:
                return {"fault": "long"}
    except pypdfium2.PdfiumError as error:
        return {"fault": "password" if "password" in str(error).lower() else "damaged"}
    about = {}
    with suppress(UnicodeDecodeError):
        about = document.get_metadata_dict()
    return {"pages": pages, "about": about, "lines": lines}


class Glyph(NamedTuple):
    character: str
    size: float
    baseline: float


def sized_lines(text_page: Any) -> list[tuple[float, str]]:
    """Each line with the usual size of its letters, and without the raised marks that point to footnotes."""
    glyphs = [_glyph(text_page, index) for index in range(min(text_page.count_chars(), MOST_SIZED))]
    lines = []
    for _, run in groupby(glyphs, key=lambda glyph: glyph.character == "\n"):
        line = list(run)
        letters = sorted((glyph for glyph in line if glyph.character.isalpha()), key=lambda glyph: glyph.size)
        if letters:
            usual = letters[len(letters) * 3 // 4]
            lines.append((usual.size, "".join(" " if _is_mark(glyph, usual) else glyph.character for glyph in line)))
    return lines


def _is_mark(glyph: Glyph, usual: Glyph) -> bool:
    return glyph.size < 0.85 * usual.size and glyph.baseline > usual.baseline + 0.2 * usual.size


def _glyph(text_page: Any, index: int) -> Glyph:
    """A letter that is set sideways, as a stamp in the margin is, has no size."""
    from pypdfium2 import raw

    matrix = raw.FS_MATRIX()
    raw.FPDFText_GetMatrix(text_page, index, matrix)
    size = abs(raw.FPDFText_GetFontSize(text_page, index) * matrix.d)
    if 0 < size <= 1:  # the bitmap fonts of old TeX papers state no size
        _, bottom, _, top = text_page.get_charbox(index)
        size = 1.4 * (top - bottom)
    baseline = ctypes.c_double()
    raw.FPDFText_GetCharOrigin(text_page, index, ctypes.c_double(), baseline)
    return Glyph(chr(min(raw.FPDFText_GetUnicode(text_page, index), sys.maxunicode)), size, baseline.value)


if __name__ == "__main__":
    with suppress(ImportError, ValueError, OSError):  # not every system has this limit
        import resource

        resource.setrlimit(resource.RLIMIT_AS, (int(sys.argv[1]), int(sys.argv[1])))
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    sys.modules["numpy"] = None  # type: ignore[assignment]  # pypdfium2 would load it, for pictures
    sys.stdout.write(json.dumps(pages_of(sys.stdin.buffer.read(), int(sys.argv[2]))))
