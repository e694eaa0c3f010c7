"""Text with no breaks in it, and text in a title's place."""

from itertools import pairwise

import pytest

from graftwork.core.items import Item
from graftwork.pipeline.patches import passages_of
from graftwork.pipeline.sources import x
from graftwork.text import passages


@pytest.mark.parametrize("unit", ["ACGT", "word ", "One more sentence. ", "租约", "a\n"])
def test_a_long_line_is_split_in_pieces_and_loses_nothing(unit):
    text = unit * (100_000 // len(unit))
    cuts = [0, *passages._cuts_in_long_paragraphs(text), len(text)]
    assert max(end - start for start, end in pairwise(cuts)) < 3 * passages.STRETCH
    assert "".join(" ".join(passage for passage, _ in passages.split(text)).split()) == "".join(text.split())


def test_a_huge_title_becomes_text_so_that_passages_do_not_each_carry_it():
    title = "word " * 5000
    item = Item("a", "Article", title, "Body.", "a.csv")
    assert item.text == f"{title.strip()}\n\nBody."
    assert {len(passage.title) for passage in passages_of(item)} == {150}


@pytest.mark.parametrize("target", ["X:\\papers\\a.pdf", "x:/papers", "X:papers\\a.pdf"])
def test_a_path_on_drive_x_is_no_search(target):
    assert x.discover_name(target) is None
