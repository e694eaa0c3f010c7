"""Which licence a text is, and what it asks of one who takes the code. It is no legal advice."""

import re
from collections.abc import Iterable

FILE_NAME = re.compile(r"(?i)(?:un)?licen[cs]e(?:[.-][\w.-]+)?|copying(?:\.\w+)?")
OPENING = 6000
TITLE = 500
BY_TITLE = {
    "AGPL-3.0": r"affero general public license",
    "LGPL-3.0": r"lesser general public license version 3",
    "LGPL-2.1": r"(?:lesser|library) general public license",
    "GPL-3.0": r"general public license version 3",
    "GPL-2.0": r"general public license version 2",
    "MPL-2.0": r"mozilla public license,? (?:version|v\.) 2",
    "EPL-2.0": r"eclipse public license - v 2",
    "EPL-1.0": r"eclipse public license - v 1",
    "EUPL-1.2": r"european union public licence",
    "Apache-2.0": r"apache license,? version 2",
}
"""These name each other further on, so only their titles tell them apart."""
RESTRICTED = {
    "BUSL-1.1": r"business source license",
    "SSPL-1.0": r"server side public license",
    "Elastic-2.0": r"elastic license",
    "FSL-1.1": r"functional source license",
    "Commons-Clause": r"commons clause",
    "PolyForm": r"polyform \w+",
    "CC-BY-NC": r"attribution-noncommercial",
}
"""Terms that may be added to an open licence, and then override it."""
BY_WORDING = {
    "MIT": r"permission is hereby granted, free of charge, to any person",
    "BSD-3-Clause": r"redistribution and use in source and binary forms.*endorse or promote",
    "BSD-2-Clause": r"redistribution and use in source and binary forms",
    "ISC": r"permission to use, copy, modify, and(?:/or)? distribute this software for any purpose",
    "Unlicense": r"free and unencumbered software released into the public domain",
    "CC0-1.0": r"cc0 1\.0 universal",
    "Zlib": r"altered source versions must be plainly marked",
}
PERMISSIVE = {*BY_WORDING, "Apache-2.0", "0BSD", "MIT-0", "BSL-1.0"}
COPYLEFT = "AGPL", "GPL", "EUPL"
FILE_COPYLEFT = "LGPL", "MPL", "EPL"
ONLY_IDEAS = "Take the ideas, and write the code yourself."


def file_among(paths: Iterable[str]) -> str | None:
    return min(filter(FILE_NAME.fullmatch, paths), default=None)


def recognise(text: str) -> str | None:
    """Its SPDX id."""
    words = " ".join(text[:OPENING].lower().split())
    for patterns, searched in (RESTRICTED, words), (BY_TITLE, words[:TITLE]), (BY_WORDING, words):
        for name, pattern in patterns.items():
            if re.search(pattern, searched):
                return name
    return None


def warning(theirs: str | None, has_file: bool, ours: str | None) -> str | None:
    """Why their code may not be free to take into a project under our licence."""
    if theirs in PERMISSIVE:
        return None
    if theirs is None and not has_file:
        return f"It has no licence file, so its code may not be copied. {ONLY_IDEAS}"
    if theirs and theirs.startswith((*COPYLEFT, *FILE_COPYLEFT)) and theirs == ours:
        return None
    if theirs and theirs.startswith(COPYLEFT):
        return f"{theirs} forbids taking its code unless your project is released under the same terms. {ONLY_IDEAS}"
    if theirs and theirs.startswith(FILE_COPYLEFT):
        return f"Code taken from it stays under {theirs}, with your changes to it. {ONLY_IDEAS}"
    if theirs in RESTRICTED:
        return f"{theirs} is no open-source licence, and restricts the use of its code. {ONLY_IDEAS}"
    return f"Its terms are not recognised, and may forbid taking its code. {ONLY_IDEAS}"
