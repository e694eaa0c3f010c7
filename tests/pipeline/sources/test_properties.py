"""Seeded property tests of the parsers."""

import csv
import io
import json
from contextlib import suppress
from types import SimpleNamespace
from unittest.mock import patch

import orjson
from hypothesis import given, settings
from hypothesis import strategies as st

from graftwork.core.items import Item, Ref
from graftwork.errors import SourceError
from graftwork.pipeline.sources import ids, records
from graftwork.pipeline.sources.formats import data, html, json_stream, markup, packs, rows
from graftwork.pipeline.sources.formats.dates import stamp_of

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=100)
texts = st.text(st.sampled_from("ab1 ,;|\t\"'\\\n{}[]é😀"), max_size=12)
keys = st.sampled_from("id type node_type title text content url author date source target nodes properties".split())  # noqa: SIM905
values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False) | texts,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(keys, inner, max_size=5),
    max_leaves=10,
)


def pieces(*parts):
    return st.lists(st.sampled_from(parts), max_size=25).map("".join)


@seeded
@given(st.lists(values, max_size=5), st.integers(1, 9), st.sampled_from([None, 1]))
def test_streamed_json_equals_json_read_whole_wherever_the_pieces_end(members, piece, indent):
    text = json.dumps([member for member in members if not isinstance(member, list)], indent=indent)
    with patch.object(json_stream, "PIECE", piece):
        streamed = json_stream.values(io.StringIO(text), decoder=json_stream.AS_WRITTEN)
        assert [value for _, value in streamed] == json_stream.AS_WRITTEN.decode(text)


@seeded
@given(
    st.lists(st.tuples(texts, texts), max_size=5), st.sampled_from(rows.SEPARATORS), st.sampled_from(["", "List\n\n"])
)
def test_a_table_reads_back_as_it_was_written(cells, separator, above):
    csv.writer(file := io.StringIO(), delimiter=separator, lineterminator="\n").writerows([("Title", "Text"), *cells])
    found = [
        [cell.strip() for cell in row.values()] for _, row in rows.from_table(io.StringIO(above + file.getvalue()))
    ]
    assert found == [[title.strip(), text.strip()] for title, text in cells if (title + text).strip()]


@seeded
@given(st.lists(st.dictionaries(keys, values, max_size=5), min_size=1, max_size=4))
def test_every_line_of_a_record_file_is_an_item_or_a_failure(lines):
    file = io.BytesIO("\n".join(map(json.dumps, lines)).encode())
    found = list(records.in_file(SimpleNamespace(has_store=False), file, ".jsonl", Ref("records", "a.jsonl")))
    assert sum(isinstance(one, Item) or one.times for one in found) == len(lines)
    assert all(one.fingerprint for one in found if isinstance(one, Item))


@seeded
@given(st.lists(values, max_size=4), st.lists(values, max_size=4), st.booleans())
def test_every_node_and_edge_of_a_pack_is_kept_or_named_as_a_fault(nodes, edges, is_json):
    nodes = [{"id": n, "type": "a"} | node if isinstance(node, dict) else node for n, node in enumerate(nodes)]
    pack = packs.parse(json.dumps({"name": "p", "nodes": nodes, "edges": edges}, ensure_ascii=False).encode(), is_json)
    assert len(pack.nodes) + len(pack.edges) + len(pack.faults) == len(nodes) + len(edges)
    assert orjson.dumps([pack.nodes, pack.edges], list)


@seeded
@given(
    pieces("a: ", "- ", "\n", " ", "&x ", "*x", "<<: ", "[", "]", "{", "}", "!!int ", "!!set ", "1.", ".", "-", "? ")
)
def test_yaml_loads_or_is_refused(text):
    with suppress(SourceError):
        assert data.load_yaml(text) == data.load_yaml(text)


@seeded
@given(pieces("# ", "Title", "\n", "\n", "===", "---", "+++", "```", "a: b", " ", "\0"))
def test_each_heading_stands_where_its_place_says(text):
    found = markup.markdown(text)
    assert found.places == sorted(found.places, key=lambda place: place[0])
    assert all(name in found.text[start:].split("\n")[0] for start, name in found.places if name != "start")


@seeded
@given(pieces("<p>", "</p>", "<pre>", "</pre>", "<b>", "<br>", "<td>", "<!--x-->", "w", " ", "\n", "&lt;"))
def test_a_fragment_loses_no_text(text):
    assert html.fragment(text).text.count("w") == text.count("w")


@seeded
@given(
    pieces("http://", "a.test", "/", "?", "#", "&", "=", "%", "%ff", ":", "[", "@", "é", "\ud800", "utm_x", "9", ".")
)
def test_any_address_has_an_id_that_tracking_does_not_change(rest):
    for url in rest, f"https://a.test/{rest}":
        assert ids.url_id(url).startswith("article:")
    assert ids.url_id(url) == ids.url_id(ids.without_tracking(url)) == ids.url_id(f"{url}#part")


@seeded
@given(pieces("2024", "03", "1", "99", "-", "/", ".", ":", " ", "T", "Z", "+", "March", "PM", "EST"))
def test_a_date_gives_a_stamp_that_reads_back_or_nothing(text):
    stamp = stamp_of(text)
    assert stamp is None or stamp_of(stamp) == stamp
