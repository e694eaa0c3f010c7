"""The manual's examples. Those that need an outside service, or run until stopped, are only parsed."""

import contextlib
import re
import shlex
import shutil
from dataclasses import fields

import pytest

from graftwork import Graftwork, cli, sections
from tests.cli.test_command_line import INTEREST, NOTE, PROJECT
from tests.conftest import ROOT, write_files, write_lines
from tests.jobs.posts import write_posts

PAGES = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", *sorted((ROOT / "docs").glob("*.md"))]
ONLY_PARSED = re.compile(
    r"://|\b(x|arxiv|github):| deps\b|HANDLE|RUN|\.zip|results\.jsonl|knowledge_assimilation|x_research|--only auth"
    r"|^graftwork (implement|serve|mcp|scheduler|worker|demo|reindex|ask --agent)\b"
)
ID = re.compile(r"\bID\b|\b0f69b2c2\b")
NAMES = {"Query.add_q": "retry_job", "ioutil.ReadAll": "time.sleep"}
FURTHER_FILES = {
    "papers/jitter.md": f"# Jitter\n\n{NOTE}",
    "workers/clock.py": "import time\n\n\ndef pause():\n    time.sleep(1)\n",
}


def blocks(page, *languages):
    return [
        body for language, body in re.findall(r"(?ms)^```(\w*)\n(.*?)^```$", page.read_text()) if language in languages
    ]


def commands(block):
    """Each `graftwork` command in a block, whole where a quote or a backslash carries it over several lines."""
    for found in re.findall(r"""(?m)(?:^(?:\$ )?|&& )(graftwork (?:\\\n|'[^']*'|"[^"]*"|[^\n#|>&'"])*)""", block):
        yield found.replace("\\\n", " ")


@pytest.fixture(scope="module")
def prepared(tmp_path_factory):
    folder = write_files(tmp_path_factory.mktemp("docs") / "project", PROJECT | FURTHER_FILES)
    write_posts(folder / "posts.jsonl", 3)
    write_lines(folder / "notes.jsonl", [{"text": NOTE}])
    with Graftwork(folder / ".graftwork") as engine:
        engine.init(str(folder), [INTEREST])
        engine.ingest([str(folder / "papers")])
        engine.evolve()
        idea = engine.ideas()["ideas"][0]["id"]
    return folder, shutil.copytree(folder, folder.with_name("pristine")), idea


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_examples_run(page, prepared, monkeypatch, capsys):
    folder, pristine, idea = prepared
    for block in blocks(page, "sh", "console", "python"):
        shutil.rmtree(folder)
        monkeypatch.chdir(shutil.copytree(pristine, folder))
        if block in blocks(page, "python"):
            exec(block, {})
        for line in commands(block):
            arguments = [NAMES.get(word, word) for word in shlex.split(ID.sub(idea, line))[1:]]
            if ONLY_PARSED.search(line):
                assert cli._parser(arguments).parse_args(arguments).command
            else:
                assert cli.run(arguments) == 0, f"{line}\n{capsys.readouterr()}"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_config_examples_are_valid(page, tmp_path, capsys):
    for block in blocks(page, "toml"):
        write_files(tmp_path / "config/graftwork", {"config.toml": block})
        with contextlib.chdir(tmp_path):
            assert cli.run(["doctor", "--only", "config"]) == 0, f"{block}\n{capsys.readouterr()}"


def prose(page):
    return re.sub(r"(?ms)^(`{3,}).*?^\1$", "", page.read_text())


def anchors(page):
    """The anchors that GitHub gives to a page's headings."""
    headings = re.findall(r"(?m)^#+ (.*)", prose(page))
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", [*PAGES, ROOT / "CHANGELOG.md"], ids=lambda page: page.name)
def test_the_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", re.sub(r"`[^`]*`", "", prose(page))):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            assert anchor in anchors(target), f"{path}#{anchor}"


def test_the_readme_lists_every_page():
    readme = (ROOT / "README.md").read_text()
    assert [page.name for page in (ROOT / "docs").glob("*.md") if f"(docs/{page.name})" not in readme] == []


def test_every_setting_is_in_the_manual():
    manual = "".join(page.read_text() for page in PAGES)
    names = [f"{section.SECTION}.{field.name}".lstrip(".") for section in sections.every() for field in fields(section)]
    assert [name for name in names if not re.search(rf"`{re.escape(name)}[` ]", manual)] == []
