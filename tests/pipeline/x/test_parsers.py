"""Limits, and seeded properties of the parsers."""

import io
import json
from html import escape

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from graftwork.core.items import clean
from graftwork.pipeline.sources.formats import json_stream
from graftwork.pipeline.sources.formats.json_stream import Broken
from graftwork.pipeline.sources.x import saved, urls
from graftwork.pipeline.sources.x.nodes import post_item
from graftwork.pipeline.sources.x.post import Post, new_post
from tests.pipeline.x.stand_ins import page, post

seeded = settings(
    derandomize=True, database=None, deadline=None, max_examples=60, suppress_health_check=list(HealthCheck)
)
SCALARS = st.none() | st.booleans() | st.integers() | st.text(max_size=8)
VALUES = st.recursive(
    SCALARS,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=4), inner, max_size=3),
    max_leaves=6,
)
OBJECTS = st.lists(st.dictionaries(st.text(max_size=4), VALUES, max_size=3), max_size=4)
SAMPLES = [
    page(
        post(
            2,
            "@Bob see https://t.co/a",
            links={"https://t.co/a": "https://example.org"},
            quotes=1,
            replies=1,
            to="ann",
            note_tweet={"text": "whole"},
            article={"title": "t", "plain_text": "b"},
        ),
        post(3, "RT @Ann: x", reposts=1),
        included=[post(1, "quoted")],
        errors=[{"parameter": "ids", "value": "5", "title": "Not Found Error"}],
    ),
    {
        "id_str": "5",
        "full_text": "a https://t.co/a",
        "created_at": "Tue Mar 21 20:50:14 +0000 2006",
        "user": {"screen_name": "a", "name": "A"},
        "favorite_count": "1",
        "entities": {"urls": [{"url": "https://t.co/a", "expanded_url": "https://example.org"}]},
    },
]


@seeded
@given(OBJECTS, st.sampled_from([None, 0, 2]), st.integers(1, 9))
def test_objects_are_the_same_in_any_layout_and_piece_size(monkeypatch, values, indent, piece):
    monkeypatch.setattr(json_stream, "PIECE", piece)
    text = json.dumps(values, indent=indent)
    read = list(json_stream.values(io.StringIO(text)))
    assert [value for _, value in read] == values
    assert all("{" in text.split("\n")[line - 1] for line, _ in read)


@seeded
@given(OBJECTS, st.data())
def test_a_text_cut_anywhere_gives_a_prefix_and_nothing_else(values, data):
    text = json.dumps(values)
    read = [value for _, value in json_stream.values(io.StringIO(text[: data.draw(st.integers(0, len(text)))]))]
    whole = [value for value in read if not isinstance(value, Broken)]
    assert whole == values[: len(whole)] and len(read) - len(whole) <= 1


def places(value):
    for key in value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        yield value, key
        yield from places(value[key])


@settings(seeded, max_examples=600)
@given(st.sampled_from(SAMPLES), st.data(), VALUES)
def test_any_value_in_any_field_gives_a_storable_post_or_a_reason(sample, data, value):
    damaged = json.loads(json.dumps(sample))
    holder, key = data.draw(st.sampled_from(list(places(damaged))))
    holder[key] = value
    read = list(saved.posts_in(damaged))
    assert read
    for each in (each for each in read if isinstance(each, Post)):
        assert each.id.isdigit() and post_item(each, follow=True).fingerprint


@seeded
@given(st.text().filter(lambda text: "://" not in text and "pic." not in text))
def test_text_stays_text(text):
    assert new_post(1, escape(text, quote=False), {}).text == clean(text).strip()


@pytest.mark.parametrize("read", [json_stream.lines, json_stream.values])
@pytest.mark.parametrize(
    ("line", "reason"),
    [('{"a": "' + "x" * 5000 + '"}', "the limit"), ('{"a":' * 700 + "[" * 100_000, "nested too deeply")],
    ids=["huge", "deep"],
)
def test_input_past_the_limits_is_refused(monkeypatch, read, line, reason):
    if "limit" in reason:
        monkeypatch.setattr(json_stream, "MOST_CHARACTERS", 1000)
        monkeypatch.setattr(json_stream, "PIECE", 100)
    first, (number, second), *rest = read(io.StringIO(f'{{"n": 1}}\n{line}\n{{"n": 3}}'))
    assert first == (1, {"n": 1}) and number == 2 and reason in second.reason
    assert rest == ([(3, {"n": 3})] if read is json_stream.lines else [])


@pytest.mark.parametrize(
    ("url", "id"),
    [
        ("https://x.com/ann/status/12?s=20&t=a", "12"),
        ("http://mobile.Twitter.com/ann/statuses/12/", "12"),
        ("x.com/i/status/12", "12"),
        ("https://twitter.com/i/web/status/12#m", "12"),
        ("https://x.com/ann/status/12/photo/1", "12"),
        ("https://x.com/ann/article/12", "12"),
        ("https://x.com/i/article/12", ""),
        ("https://x.com/ann/status/12x", ""),
        ("https://notx.com/ann/status/12", ""),
        ("https://x.com.example.org/ann/status/12", ""),
    ],
)
def test_post_urls(url, id):
    assert urls.post_id(url) == id
