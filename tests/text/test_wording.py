from graftwork.text.wording import spellings, wording


def test_a_matching_word_is_shown_with_its_digits():
    text = "Ranking by BM25"
    assert spellings(text, wording(text).terms) == ["ranking", "BM25"]
