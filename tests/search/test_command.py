import sys

import pytest

from graftwork import cli
from tests.conftest import embedded_only
from tests.search.library import add, article

pytestmark = embedded_only


@pytest.fixture
def run(engine, location, capsys):
    text = "Filler about nothing much. " * 30 + "The \x1b[2Jheron\twades [bold]here[/bold].\n" + "More filler. " * 30
    add(
        engine, article("bird", "A 鳥 with a very long title " * 6, text), article("other", "", "A heron."), embed=False
    )

    def run(*words):
        status = cli.run(["search", "--store", location, *words])
        return status, *capsys.readouterr()

    return run


def test_piped_output_is_one_row_per_hit(run):
    status, out, err = run("wades", "here")
    [[id, score, _, place, excerpt]] = [line.split("\t") for line in out.splitlines()]
    assert (status, err, id, score, place) == (0, "", "bird", "1.00", "https://blog.example/bird")
    assert "wades [bold]here[/bold]" in excerpt and excerpt.startswith("…") and "\x1b" not in out


def test_a_terminal_gets_80_columns(run, monkeypatch):
    from rich.cells import cell_len
    from rich.text import Text

    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    monkeypatch.setenv("COLUMNS", "80")
    _, out, err = run("wades filler heron", "-n", "1")
    shown = Text.from_ansi(out).plain
    assert max(map(cell_len, shown.splitlines())) <= 80 and "\x1b[2J" not in out
    assert shown.startswith(" 1. A 鳥") and "[bold]" in shown and "--limit" in err


def test_no_match_and_bad_usage(run):
    assert run("volcano") == (0, "", "Nothing matches.\n")
    assert run("heron", "--since", "soon")[0] == run("heron", "-n", "0")[0] == 2
