"""Inputs that nothing was tuned to: sentences from the standard library's docstrings, and released packages."""

import ast
import json
import random
import re
import shutil
import subprocess
import sys
import sysconfig
import tempfile
import warnings
from functools import cache
from pathlib import Path

CACHE = Path(tempfile.gettempdir(), "graftwork-benchmarks")
CACHE.mkdir(exist_ok=True)


@cache
def sentences():
    found, library = [], Path(sysconfig.get_path("stdlib"))
    warnings.simplefilter("ignore")
    for path in sorted([*library.glob("*.py"), *library.glob("[a-k]*/*.py"), *library.glob("[u-z]*/*.py")]):
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Module | ast.ClassDef | ast.FunctionDef):
                text = " ".join((ast.get_docstring(node) or "").split())
                found += [s for s in re.split(r"(?<=\.) ", text) if 40 < len(s) < 200 and ">>>" not in s]
    return [sentence for sentence in dict.fromkeys(found) if "://" not in sentence]  # a post's links would be fetched


def texts(count, shortest, longest):
    """Distinct texts whose lengths are spread between the two."""
    chance, made = random.Random(count), set()
    while len(made) < count:
        text, length = "", chance.randint(shortest, longest)
        while len(text) < length:
            text += chance.choice(sentences()) + " "
        if (text := text[:length].rpartition(" ")[0]) not in made:
            made.add(text)
            yield text


def posts(count):
    def post(number, text):
        author = {"id": str(number % 997), "username": f"sample_{number % 997}", "name": "Invented sample"}
        id = str(18 * 10**17 + number)
        return {"id": id, "text": text, "author_id": author["id"], "author": author, "edit_history_tweet_ids": [id]}

    return _lines(f"x-posts-{count}", (post(*pair) for pair in enumerate(texts(count, 80, 280))))


def records(count, shortest, longest):
    rows = ({"id": str(number), "text": text} for number, text in enumerate(texts(count, shortest, longest)))
    return _lines(f"records-{count}-{longest}", rows)


def changelog(releases):
    """About 1,000 characters in each release."""
    entries = texts(8 * releases, 80, 180)
    lines = ["# Changelog"]
    for number in range(releases, 0, -1):
        lines += ["", f"## {number // 100}.{number % 100}.0"]
        for heading in "Added", "Fixed":
            lines += ["", f"### {heading}", "", *(f"- {next(entries)}" for _ in range(4))]
    path = CACHE / f"changelog-{releases}.md"
    path.write_text("\n".join(lines))
    return path


def pdf(pages):
    """About 2,400 characters on each page."""
    objects = ["<</Type/Catalog/Pages 2 0 R>>", "", "<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>"]
    for text in texts(pages, 2300, 2500):
        lines = re.findall(r".{1,90}(?: |$)", re.sub(r"[^ -'*-[\]-~]", "", text))
        stream = "BT /F 10 Tf 14 TL 50 780 Td " + " ".join(f"({line}) '" for line in lines) + " ET"
        objects.append(f"<</Length {len(stream)}>>stream\n{stream}\nendstream")
        resources = "/MediaBox[0 0 595 842]/Resources<</Font<</F 3 0 R>>>>"
        objects.append(f"<</Type/Page/Parent 2 0 R{resources}/Contents {len(objects)} 0 R>>")
    objects[1] = f"<</Type/Pages/Count {pages}/Kids[{' '.join(f'{5 + 2 * i} 0 R' for i in range(pages))}]>>"
    parts, table, size = ["%PDF-1.4\n"], ["0000000000 65535 f \n"], 9
    for number, body in enumerate(objects, 1):
        table.append(f"{size:010} 00000 n \n")
        parts.append(f"{number} 0 obj\n{body}\nendobj\n")
        size += len(parts[-1])
    ending = f"trailer\n<</Size {len(table)}/Root 1 0 R>>\nstartxref\n{size}\n%%EOF\n"
    (path := CACHE / f"{pages}.pdf").write_text("".join([*parts, f"xref\n0 {len(table)}\n", *table, ending]))
    return path


def package(name, version):
    """The Python files of a released package."""
    if not (root := CACHE / f"{name}-{version}").exists():
        with tempfile.TemporaryDirectory() as site:
            options = "-q", "--no-deps", "--no-compile", "--ignore-requires-python", "--target", site
            subprocess.run([sys.executable, "-m", "pip", "install", *options, f"{name}=={version}"], check=True)
            for file in Path(site, name).rglob("*.py"):
                (root / file.relative_to(site)).parent.mkdir(parents=True, exist_ok=True)
                shutil.copy(file, root / file.relative_to(site))
    return root


def _lines(name, rows):
    if not (path := CACHE / f"{name}.jsonl").exists():
        path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path
