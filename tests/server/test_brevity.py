from graftwork.server import brevity


def test_cutting_keeps_ids_whole_and_marks_cut_lists():
    id = "file:" + "deep/" * 100
    cut = brevity.fit({"rows": [{"id": id, "text": "word " * 500}] * 50, "truncated": False}, 500)
    assert cut["truncated"] and cut["rows"][0]["id"] == id and cut["rows"][0]["text"].endswith("…")
    assert f"lists to {len(cut['rows'])}: rows" in cut["shortened"]
    assert len(brevity.fit({"text": "word " * 5000}, 500)["text"]) in range(1000, 1750)
    assert brevity.fit({"rows": [1], "truncated": False}, 500) == {"rows": [1], "truncated": False}
