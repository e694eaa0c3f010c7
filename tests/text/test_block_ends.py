import pytest

from graftwork.text.blocks import blocks


@pytest.mark.parametrize(
    ("line", "name"), [("## Using C#", "Using C#"), ("## Using F# ##", "Using F#"), ("# A #", "A")]
)
def test_a_heading_loses_only_its_closing_marks(line, name):
    [block] = blocks(f"{line}\n\nSome words.")
    assert block.headings == (name,)


@pytest.mark.parametrize("end", ["", "\n"])
def test_a_session_that_ends_the_text_keeps_its_last_line(end):
    text = f">>> total()\n42{end}"
    assert [(block.kind, text[block.start : block.end]) for block in blocks(text)] == [("code", ">>> total()\n42")]
