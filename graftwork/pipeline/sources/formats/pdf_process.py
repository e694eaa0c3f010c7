"""A program that reads one PDF from standard input and prints its pages as JSON.

PDFium is not thread-safe, and a small file can make it take any amount of memory, so it gets a process of its own.
"""

import json
import sys
from contextlib import suppress
from typing import Any


def pages_of(data: bytes, most_characters: int) -> dict[str, Any]:
    import pypdfium2

    pages = []
    try:
        document = pypdfium2.PdfDocument(data)
        for page in document:
            pages.append(page.get_textpage().get_text_range())
            page.close()
            if (most_characters := most_characters - len(pages[-1])) < 0:
                return {"fault": "long"}
    except pypdfium2.PdfiumError as error:
        return {"fault": "password" if "password" in str(error).lower() else "damaged"}
    about = {}
    with suppress(UnicodeDecodeError):
        about = document.get_metadata_dict()
    return {"pages": pages, "about": about}


if __name__ == "__main__":
    with suppress(ImportError, ValueError, OSError):  # not every system has this limit
        import resource

        resource.setrlimit(resource.RLIMIT_AS, (int(sys.argv[1]), int(sys.argv[1])))
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    sys.modules["numpy"] = None  # type: ignore[assignment]  # pypdfium2 would load it, for pictures
    sys.stdout.write(json.dumps(pages_of(sys.stdin.buffer.read(), int(sys.argv[2]))))
