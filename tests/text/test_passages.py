from graftwork.text.passages import split


def test_a_short_text_stays_whole_unless_it_has_pages():
    text = "First page.\n\nSecond page."
    assert split(text, [(0, "Opening"), (13, "Close")]) == [(text, "Opening")]
    assert split(text, [(0, "page 1"), (13, "page 3")]) == [("First page.", "page 1"), ("Second page.", "page 3")]


def test_a_long_text_loses_nothing_and_each_passage_names_its_line():
    lines = [f"Líne {n} says 🙂 a little." for n in range(1, 400)]
    passages = split("\n".join(lines))
    assert "\n".join(text for text, _ in passages).splitlines() == lines
    assert len(passages) > 1 and all(text.startswith(f"Líne {place.split()[1]} ") for text, place in passages)
