"""Reads the indented maps that yarn and pnpm write, with the line of each key.

Yarn's classic format is not YAML, and a YAML library takes seconds for a large lockfile and gives no lines.
"""

import re

ROW = re.compile(r"""( *)("[^"]*"|'[^']*'|[^\s#]\S*?):? +(.*)""")
HEADING = re.compile(r"( *)([^\s#].*):()")
LONG_KEY = re.compile(r"(?m)^( *)\? (.*)\n *:")
"""YAML's form for a key of over 1024 characters: a question mark before it, and its colon on the next line."""


class Outline(dict[str, "Outline"]):
    value = ""
    line = 0

    def text(self, key: str) -> str:
        return self[key].value if key in self else ""

    def part(self, key: str) -> "Outline":
        return self[key] if key in self else Outline()


def outline(text: str) -> Outline:
    text = LONG_KEY.sub(r"\1\2:\n\1 ", text)
    top = Outline()
    open_maps = [(-1, top)]
    for number, line in enumerate(text.split("\n"), 1):
        line = line.rstrip().expandtabs(2)
        if not (row := HEADING.fullmatch(line) or ROW.fullmatch(line)):
            continue
        indent = len(row[1])
        while open_maps[-1][0] >= indent:
            open_maps.pop()
        node = open_maps[-1][1].setdefault(row[2].strip("\"'"), Outline())
        node.value = row[3].strip("\"'")
        node.line = number
        open_maps.append((indent, node))
    return top
