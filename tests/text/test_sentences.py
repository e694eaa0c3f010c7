import pytest

from graftwork.text.sentences import sentences


@pytest.mark.parametrize(
    "parts",
    [
        ["It is fast, e.g. BM25 vs. RRF in Smith et al. 2020.", " ", "J. Doe agrees."],
        ['He said "use ranks."', " ", "Version 1.2 did!"],
        ["Heading", "\r\n\r\n", "A line that\nwraps.", "\n", "## Next"],
        ["Steps:", "\n", "1. Take the lock.", "\n", "2. Write", "\n", "- Done"],
        ["这是一句。", "", "这是另一句！"],
    ],
)
def test_sentences_are_whole_and_exact(parts):
    text = "".join(parts)
    assert [text[start:end] for start, end in sentences(text)] == parts[::2]
