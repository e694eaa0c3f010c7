"""Reads `radon cc --json` on standard input, and fails if any function is too complex."""

import json
import sys

MOST = 15

too_complex = []
for path, blocks in json.load(sys.stdin).items():
    for block in blocks:
        if block["type"] != "class" and block["complexity"] > MOST:
            too_complex.append(f"{path}:{block['lineno']}: {block['name']} has a complexity of {block['complexity']}")
sys.exit("\n".join(too_complex) or 0)
