"""Input past the limits, in a process that has little memory and little time."""

import io
import json
import resource
import subprocess
import sys
import zipfile

from graftwork.pipeline.sources.formats import MOST_CHARACTERS
from tests.conftest import write_files

READ = """
import json, sys
from tests.engines import open_engine
from graftwork.pipeline import sources
engine = open_engine("store")
found = {name: list(sources.attempt(sources.discover(engine, name), engine)) for name in sys.argv[1:]}
print(json.dumps({name: getattr(things[-1], "reason", None) or things[-1].text for name, things in found.items()}))
"""


def limited():
    resource.setrlimit(resource.RLIMIT_AS, (500 << 20, 500 << 20))
    resource.setrlimit(resource.RLIMIT_CPU, (30, 30))


def expanding_docx(size):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("word/document.xml", size)
    return buffer.getvalue()


def test_each_is_refused_with_its_cause(tmp_path):
    aliases = "".join(f"a{n + 1}: &a{n + 1} [{', '.join([f'*a{n}'] * 9)}]\n" for n in range(12))
    entities = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 9}">' for n in range(12))
    doctype = f'<!DOCTYPE r [<!ENTITY e0 "ha">{entities}]>'
    line = "x" * (MOST_CHARACTERS + 10)
    cases = {
        "line.jsonl": (f'{{"text": "{line}"}}', "characters, which is the limit"),
        "line.json": (f'[{{"text": "{line}{line[: 1 << 24]}"}}]', "characters, which is the limit"),
        "line.csv": (f"text\n{line}", "characters, which is the limit"),
        "line.txt": (line, "characters, which is the limit"),
        "deep.json": ("[" * 200_000, "nested too deeply"),
        "deep.jsonl": ('{"a":' * 200_000, "nested too deeply"),
        "deep.ipynb": ("[" * 200_000, "nested too deeply"),
        "deep-pack.json": ('{"name": "p", "nodes": ' + "[" * 500 + "]" * 500 + "}", "nested too deeply"),
        "deep.yaml": ("nodes: " + "[" * 200_000, "nest"),
        "aliases.yaml": (f"name: p\nnodes: []\na0: &a0 [ha]\n{aliases}", "aliases expand"),
        "loop.yaml": ("name: p\nnodes: &a [*a]", "aliases expand"),
        "large.docx": (expanding_docx(bytes(70 << 20)), "unpacks to more than"),
        "tags.docx": (expanding_docx(b"<a/>" * 3_000_000), "tags, which is the limit"),
        "tags.html": ("<html>" + "<b>" * 1_000_000, "tags, which is the limit"),
        "entities.opml": (f'{doctype}<opml><outline xmlUrl="&e12;"/></opml>', "not a web address"),
        "entities.rss": (f"{doctype}<rss><channel><item><title>&e12;</title></item></channel></rss>", "entities"),
    }
    write_files(tmp_path, {name: content for name, (content, _) in cases.items()})
    done = subprocess.run([sys.executable, "-c", READ, *cases], capture_output=True, text=True, preexec_fn=limited)
    assert done.returncode == 0, done.stderr
    said = json.loads(done.stdout)
    assert {name: said[name] for name, (_, cause) in cases.items() if cause not in said[name]} == {}
