import json

import pytest

from graftwork.graph.model import Patch
from graftwork.pipeline.sources import records
from graftwork.pipeline.sources.formats.dates import stamp_of
from tests.conftest import write_files, write_lines
from tests.pipeline.sources.samples import articles, counts, only, related, take, why
from tests.web_server import Reply

CLEAN = {"007": ("Café", 'One, "two"; three\nfour'), "8": ("NA", "1.10")}
ROWS = [{"id": id, "title": title, "text": text} for id, (title, text) in CLEAN.items()]


def table(header="id,title,text", separator=","):
    rows = [header.split(","), ["007", "Café", '"One, ""two""; three\nfour"'], ["8", "NA", "1.10"]]
    return "".join(separator.join(row) + "\n" for row in rows)


FORMS = {
    "plain.csv": table(),
    "semicolons.csv": table(separator=";"),
    "tabs.csv": table(separator="\t"),
    "tabs.tsv": table(separator="\t"),
    "pipes.csv": table(separator="|"),
    "spaces.csv": table(separator=", "),
    "windows.CSV": "\ufeff" + table().replace("\n", "\r\n"),
    "mac.csv": table().replace("\n", "\r"),
    "capitals.csv": table(' ID ,"Title",TEXT'),
    "abstract.csv": table("id,title,Abstract"),
    "hint.csv": "sep=;\n" + table(separator=";"),
    "titled.csv": 'Title\n"Reading list, by title",,\n,,\n\n' + table() + ",,\n\n",
    "joined.csv": table() + "id,title,text\n",
    "lines.jsonl": "\ufeff" + "\r\n\r\n".join(map(json.dumps, ROWS)),
    "lines.json": "\n".join(map(json.dumps, ROWS)),
    "array.json": json.dumps(ROWS, indent=2),
    "array.jsonl": json.dumps(ROWS),
    "envelope.json": json.dumps({"title": "My list", "items": ROWS}),
    "references.json": json.dumps([{"id": i, "title": t, "abstract": a, "cites": ROWS} for i, (t, a) in CLEAN.items()]),
    "numbers.json": json.dumps(ROWS[:1])[:-1] + ', {"ID": 8, "Title": "NA", "text": 1.10, "url": NaN}]',
}


@pytest.mark.parametrize("name", FORMS)
def test_each_way_of_saving_gives_the_clean_result(engine, tmp_path, name):
    write_files(tmp_path, {name: FORMS[name]})
    assert counts(take(engine, name)) == {"added": 2}
    assert {n.props["record_id"]: (n.name, n.props["text"]) for n in articles(engine).values()} == CLEAN


@pytest.mark.parametrize(
    ("name", "content", "kept", "place", "cause"),
    [
        ("a.csv", "name,notes\nx,y\n", 0, "", "no header names a title or a text"),
        ("a.csv", "title,Title\nx,y\n", 0, "", "two columns are named title"),
        ("a.csv", table().encode("utf-16"), 0, "", "CSV UTF-8"),
        ("a.csv", table().encode("cp1252"), 1, "line 2", "CSV UTF-8"),
        ("a.csv", "title,text\na,b\nc,d, e\n", 1, "line 3", "more cells than the header"),
        ("a.csv", 'title,text\na,b\nc,"d\ne,f\n', 1, "lines 3 to 4", "quotation mark"),
        ("a.csv", "id,text\n1,a\n1,b\n", 1, "line 3", "same id, 1"),
        ("a.jsonl", '{"text": "a"}\n{"text": \n{"text": "b"}', 2, "line 2", "not JSON"),
        ("a.jsonl", '{"text": "a"}\n{"id": 1}', 1, "line 2", "neither a title nor a text"),
        ("a.jsonl", '{"text": {"a": 1}}', 0, "line 1", "text is not text"),
        ("a.json", '[{"text": "a"},\n{"text": "b', 1, "line 2", "nothing after it was read"),
    ],
    ids=range(11),
)
def test_a_fault_is_named_and_the_rest_is_kept(engine, tmp_path, name, content, kept, place, cause):
    write_files(tmp_path, {name: content})
    report = take(engine, name)
    assert report["added"] == kept and cause in why(report) and report["errors"][0]["item"].endswith(place)


def test_distinct_ids_stay_distinct_and_equal_content_without_ids_is_one_item(engine):
    write_lines("a.jsonl", [{"id": 2**70, "text": "same"}, {"id": 2**70 + 1, "text": "same"}, {"text": "same"}])
    write_lines("b.jsonl", [{"text": "same"}])
    assert counts(take(engine, "a.jsonl", "b.jsonl")) == {"added": 3, "unchanged": 1}


def test_optional_fields(engine):
    row = {
        "text": "Half \ud83d",
        "url": "https://a.test/",
        "authors": ["A One", {"name": "B Two"}],
        "date": "1 March 2024",
    }
    take(engine, write_lines("a.jsonl", [row]))
    node = only(engine)
    assert [node.props[key] for key in ("text", "url", "published_at")] == ["Half", row["url"], "2024-03-01T00:00:00Z"]
    assert related(engine, node, "CREATED_BY_PERSON") == ["a one", "b two"]


def test_an_unclear_date_is_kept_as_text_and_pointed_out(engine):
    report = take(engine, write_lines("a.jsonl", [{"text": "a", "date": "01/02/2024"}]))
    assert "line 1" in report["notes"][0] and "01/02/2024" in report["notes"][0]
    assert only(engine).props["date"] == "01/02/2024" and "published_at" not in only(engine).props


def test_dates():
    same = ["2024-03-14", "20240314", "14.03.2024", "3/14/2024", "14/3/2024", "2024/03/14", "Mar 14, 2024", 1710374400]
    assert {stamp_of(date) for date in [*same, "Wed, 13 Mar 2024 19:00:00 EST"]} == {"2024-03-14T00:00:00Z"}
    assert stamp_of("01.02.2024") == "2024-02-01T00:00:00Z"
    assert {stamp_of(date) for date in ["01/02/2024", "14 March", "soon", "45365", "2024-13-45", None]} == {None}


def test_an_unchanged_file_is_not_parsed_again_while_its_items_are_stored(engine, monkeypatch):
    path = write_lines("a.jsonl", ROWS)
    take(engine, path)
    with monkeypatch.context() as patched:
        patched.setattr(records, "read", None)
        assert counts(take(engine, path)) == {"unchanged": 2}
    engine.store.apply([Patch(articles(engine)["NA"].id)])
    assert counts(take(engine, path)) == {"added": 1, "unchanged": 1}
    write_lines("a.jsonl", [ROWS[0] | {"text": "Changed"}])
    assert counts(take(engine, path)) == {"updated": 1}
    assert len(articles(engine)) == 2


def test_a_failure_is_reported_each_time(engine):
    path = write_lines("a.jsonl", [{"text": "a"}, {}])
    assert [take(engine, path)["failed"] for _ in range(2)] == [1, 1]


def test_a_record_file_at_a_url(engine, web):
    web.routes["/list.csv"] = table()
    assert counts(take(engine, web.url("/list.csv"))) == {"added": 2}


@pytest.mark.parametrize(
    ("media_type", "body"),
    [("text/csv", "title\nA\nB"), ("application/json", '[{"title": "A"}, {"title": "B"}]')],
)
def test_an_export_whose_address_has_no_suffix(engine, web, media_type, body):
    web.routes["/export"] = Reply(body, 200, {"Content-Type": f"{media_type}; charset=utf-8"})
    take(engine, web.url("/export?format=any"))
    assert sorted(articles(engine)) == ["A", "B"]


def test_records_that_have_nodes_inside_are_no_pack(engine):
    take(engine, write_lines("a.json", [{"items": [{"title": "Issue", "labels": {"nodes": ["bug"]}}]}]))
    assert list(articles(engine)) == ["Issue"]
