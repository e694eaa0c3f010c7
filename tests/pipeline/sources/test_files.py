import json
import os
import zlib
from dataclasses import asdict

import pytest

from graftwork.core import project
from graftwork.core.items import Ref
from graftwork.pipeline import sources
from graftwork.pipeline.ingest import ingest_found
from graftwork.pipeline.sources.folder import IGNORED
from graftwork.pipeline.sources.formats import pdf as pdf_format
from tests.conftest import write_files
from tests.pipeline.sources.samples import REMOTE, articles, counts, docx, only, pdf, places, prose, related, take, why
from tests.web_server import html_page

CODE = "def run():\n    return 1\n"


def test_a_pdf_keeps_its_page_numbers_and_loses_its_nul_characters(engine, tmp_path):
    write_files(tmp_path, {"report.pdf": pdf([prose(1, 160), "", rf"Be\000fore {prose(2, 160)}"])})
    take(engine, "report.pdf")
    report = only(engine)
    assert (report.name, report.props["published_at"]) == ("An invented report", "2024-03-01T00:00:00Z")
    assert "\0" not in report.props["text"]
    assert places(engine, report)["page 1"] == prose(1, 160)
    assert places(engine, report)["page 3"].endswith(prose(2, 160))


def test_a_pdf_of_2000_pages(engine, tmp_path):
    write_files(tmp_path, {"book.pdf": pdf([f"Leaf{number} {prose(number, 120)}" for number in range(1, 2001)])})
    assert counts(take(engine, "book.pdf")) == {"added": 1}
    assert places(engine, only(engine))["page 2000"].startswith("Leaf2000 ")


LOCK = f"/ID[<01><01>]/Encrypt<</Filter/Standard/V 1/R 2/P -4/O<{'11' * 32}>/U<{'22' * 32}>>>"


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("scan.pdf", pdf(["", ""]), "scanned"),
        ("locked.pdf", pdf(["Words"], LOCK), "password"),
        ("download.pdf", "<html><body>Not found</body></html>", "not a PDF"),
        ("old.docx", b"\xd0\xcf\x11\xe0" + bytes(100), "password"),
        ("sheet.xlsx", b"PK\x03\x04", "save the sheet as CSV"),
        ("latin.txt", "Größe".encode("latin-1"), "UTF-8"),
        ("wide.md", "# Title".encode("utf-16"), "UTF-8"),
        ("picture.png", b"\x89PNG\r\n\x1a\n\0\0\0", "binary"),
        ("empty.md", " \n", "empty"),
        ("cells.ipynb", "{}", "no list of cells"),
        ("deploy", "-----BEGIN OPENSSH PRIVATE KEY-----\ninvented", "private key"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 16 else "",
)
def test_a_file_that_cannot_be_read_fails_with_its_cause(engine, tmp_path, name, content, cause):
    write_files(tmp_path, {name: content})
    assert cause in why(take(engine, name))


def test_a_pdf_that_expands_without_end_is_refused(engine, tmp_path, monkeypatch):
    monkeypatch.setattr(pdf_format, "MEMORY", 128 << 20)
    write_files(tmp_path, {"bomb.pdf": pdf(["x"], stream=zlib.compress(b" " * (140 << 20), 1))})
    assert "memory" in why(take(engine, "bomb.pdf"))


@pytest.mark.parametrize("name", ["notes.txt", "notes.md", "notes"])
def test_text_that_mentions_pdf_or_a_models_token_is_ordinary_text(engine, tmp_path, name):
    text = "%PDF-1.7 is how such a file starts, and <|endoftext|> or [SEP] is how a model's input ends."
    write_files(tmp_path, {name: text})
    assert counts(take(engine, name, embed=True)) == {"added": 1}
    assert only(engine).props["text"] == text


def test_markdown_with_front_matter(engine, tmp_path):
    front = "---\ntitle: 1.10\nauthors: [Ada Invented, No]\ndate: 2024-03-01\n---\n"
    body = f"## First\n\n{prose(1, 160)}\n\n```sh\n# no heading\n```\n\nSecond\n------\n\n{prose(2, 400)}"
    write_files(tmp_path, {"a.md": "\ufeff" + (front + body).replace("\n", "\r\n")})
    take(engine, "a.md")
    note = only(engine)
    assert (note.name, note.props["text"], note.props["published_at"]) == ("1.10", body, "2024-03-01T00:00:00Z")
    assert related(engine, note, "CREATED_BY_PERSON") == ["ada invented", "no"]
    assert set(places(engine, note)) == {"First", "Second"}


def test_what_only_looks_like_front_matter_stays_in_the_text(engine, tmp_path):
    write_files(tmp_path, {"a.md": (text := "---\nA line between rules: one: two\n---\n\nMore.")})
    take(engine, "a.md")
    assert only(engine).props["text"] == text


def test_rst_notebooks_html_and_docx(engine, tmp_path):
    cells = [
        {"cell_type": "markdown", "source": ["# A notebook\n", "Prose."]},
        {"cell_type": "code", "source": "x = 1", "outputs": [{"data": {"image/png": "AAAA"}}]},
    ]
    word = docx(
        '<w:p><w:pPr><w:pStyle w:val="Titre1"/></w:pPr><w:r><w:t>A letter</w:t></w:r></w:p>'
        "<w:p><w:r><w:t>Ke</w:t></w:r><w:del><w:r><w:delText>gone</w:delText></w:r></w:del><w:r><w:t>pt</w:t></w:r></w:p>"
        "<w:tbl><w:tr><w:tc><w:p><w:r><w:t>R&amp;D</w:t><w:tab/><w:t>cell</w:t></w:r></w:p></w:tc></w:tr></w:tbl>",
        styles='<w:style w:styleId="Titre1"><w:name w:val="heading 1"/></w:style>',
        footnotes="<w:footnote><w:p><w:r><w:t>A note</w:t></w:r></w:p></w:footnote>",
    )
    rst = "======\nA page\n======\n\n:Author: Ada Invented\n\nProse."
    files = {"a.rst": rst, "b.ipynb": json.dumps({"cells": cells}), "c.DOCX": word, "d.html": html_page("D", prose(1))}
    assert counts(take(engine, write_files(tmp_path / "papers", files))) == {"added": 4}
    assert {name: node.props["text"] for name, node in articles(engine).items()} == {
        "A page": rst,
        "A notebook": "# A notebook\nProse.\n\n```\nx = 1\n```",
        "A letter": "# A letter\n\nKept\n\nR&D\tcell\n\nA note",
        "D": f"# D\n\n{prose(1)}",
    }


def test_a_key_in_a_notebooks_code_is_masked(engine, tmp_path):
    key = "ghp_" + "aB3x" * 9
    write_files(tmp_path, {"a.ipynb": json.dumps({"cells": [{"cell_type": "code", "source": f'token = "{key}"'}]})})
    take(engine, "a.ipynb")
    assert "token = " in only(engine).props["text"] and key not in only(engine).props["text"]


def test_changed_text_replaces_the_old_and_a_link_to_the_file_is_the_same_item(engine, tmp_path):
    write_files(tmp_path, {"note.txt": "Old text"})
    take(engine, "note.txt")
    write_files(tmp_path, {"note.txt": "New text"})
    (tmp_path / "alias.txt").symlink_to("note.txt")
    assert [counts(take(engine, name)) for name in ("note.txt", "alias.txt")] == [{"updated": 1}, {"unchanged": 1}]
    assert (only(engine).props["text"], only(engine).props["source"]) == ("New text", str(tmp_path / "note.txt"))


def test_a_folder_accounts_for_every_file_and_never_reads_keys_or_ignored_files(engine, web, tmp_path):
    write_files(tmp_path, {"outside.md": "secret"})
    files = {
        **dict.fromkeys([".env", "server.key", "credentials.json", "private/a.md", "b.draft.md"], "secret"),
        **dict.fromkeys(["paper.md", "paper (1).md"], "A paper"),
        ".gitignore": "private/\n*.draft.md\n",
        "deep/er/notes.txt": "Notes",
        "links.txt": web.url(),
        "figures.csv": "x,y\n1,2\n",
        "settings.json": '{"theme": "dark"}',
        "photo.jpg": b"\xff\xd8",
        "broken.pdf": "nothing",
    }
    folder = write_files(tmp_path / "papers", files)
    (folder / "link.md").symlink_to(tmp_path / "outside.md")
    os.mkfifo(folder / "pipe.txt")
    report = take(engine, folder)
    assert counts(report) == {"added": 2, "skipped": 13, "failed": 1}
    assert (sorted(articles(engine)), web.requests) == (["notes", "paper"], [])
    assert "folder of documents" in report["notes"][0]
    assert "never read" in why(take(engine, folder / ".env"))


def test_a_remote_caller_reads_only_inside_the_allowed_roots(engine, tmp_path, monkeypatch):
    write_files(tmp_path, {"open/a.md": "Open", "open-not/b.md": "Closed"})
    (tmp_path / "open/link.md").symlink_to(tmp_path / "open-not/b.md")
    engine.settings.flags["allowed_roots"] = [str(tmp_path / "open")]
    vars(engine.settings).pop("general")
    visitor = engine.acting_as(REMOTE)
    for target in "open-not/b.md", "open/../open-not", "open/link.md", "missing.md":
        assert "outside the allowed roots" in why(take(visitor, target))
    assert "outside the allowed roots" in why(ingest_found(visitor, [Ref("document", str(tmp_path / "open-not/b.md"))]))
    assert counts(take(visitor, "open")) == {"added": 1, "skipped": 1}


def test_an_outside_repository_is_one_item_of_its_readme_and_structure(engine, tmp_path):
    readme = "# Invented\n\n[![build](https://ci.test/b.svg)](https://ci.test)\n\nA queue with leases."
    files = {"README.md": readme, "pyproject.toml": "", "invented/leases.py": CODE, "tests/test_x.py": CODE}
    report = take(engine, write_files(tmp_path / "invented", files))
    assert counts(report) == {"added": 1} and "outside repository" in report["notes"][0]
    structure = "Languages: python.\nFolders: invented.\nModules: leases."
    assert only(engine, "Repository").props["text"] == f"# Invented\n\nA queue with leases.\n\n{structure}"
    assert engine.store.tally() == {"Repository": 1}
    take(engine, "invented", kind="folder")
    assert only(engine).name == "Invented"


@pytest.mark.parametrize(
    ("target", "kind"),
    [
        ("app", "project"),
        ("app/src", "project"),
        ("app/src/main.py", "project"),
        ("app/README.md", "project"),
        ("app/docs", "project"),
        ("app/docs/guide.md", "project"),
        ("app/docs/paper.pdf", "document"),
        ("app/papers", "folder"),
        ("app/papers/one.md", "document"),
        ("app/clone", "repository"),
        ("scripts", "repository"),
        ("saved", "folder"),
    ],
)
def test_what_a_path_is_taken_for(engine, tmp_path, target, kind):
    names = """app/src/main.py app/README.md app/docs/guide.md app/docs/paper.pdf app/papers/one.md app/papers/two.md
        app/papers/plot.py app/clone/.git/HEAD app/clone/go.mod scripts/a.sh scripts/b.py scripts/README.md
        saved/page.html saved/page_files/a.js saved/page_files/b.js"""
    write_files(tmp_path, dict.fromkeys(names.split(), "x"))
    project.change(engine, root=str(tmp_path / "app"))
    ref = sources.discover(engine, target)
    assert (ref.kind, ref.location) == (kind, str(tmp_path / ("app" if kind == "project" else target)))
    assert Ref(**json.loads(json.dumps(asdict(ref)))) == ref


def test_wrong_targets_say_what_is_wrong(engine, cli):
    causes = {"nowhere": "no such file", "ftp://a.test/x": "not a valid", "arxiv:": "search for", "pack:x": "bundled"}
    assert [target for target, cause in causes.items() if cause not in why(take(engine, target))] == []
    assert "--as takes one of" in cli("ingest", ".", "--as", "novel", status=2).stderr


def test_a_folder_says_why_it_gave_nothing(engine, tmp_path):
    write_files(tmp_path, {".git/HEAD": "", ".gitignore": "*.pdf", "papers/2024/a.pdf": pdf(["Words."])})
    (tmp_path / "empty").mkdir()
    assert take(engine, "papers")["skipped_because"] == {IGNORED: 1}
    assert counts(take(engine, "papers/2024/a.pdf")) == {"added": 1}
    assert "holds no documents" in take(engine, "empty")["notes"][-1]


def test_the_frames_of_a_saved_page_are_no_documents(engine, tmp_path):
    files = {"a.html": f"<html><body><p>{prose(1)}", "a_files/frame.html": "<html></html>", "my_files/b.md": "Mine"}
    assert counts(take(engine, write_files(tmp_path / "saved", files))) == {"added": 2, "skipped": 1}


def test_an_abstract_in_front_matter_is_text_and_an_embedded_picture_is_not(engine, tmp_path):
    picture = f"![plot](data:image/png;base64,{'iVBO' * 500})"
    files = {
        "a.md": f"---\ntitle: Paper\nabstract: What it found.\nsummary: The body.\n---\nThe body. {picture}",
        "b.ipynb": json.dumps({"cells": [{"cell_type": "markdown", "source": picture}]}),
    }
    take(engine, write_files(tmp_path / "papers", files))
    texts = sorted(node.props["text"] for node in articles(engine).values())
    assert texts == [left := "![plot](data:image/png;base64,)", f"What it found.\n\nThe body. {left}"]
