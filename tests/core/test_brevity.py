from graftwork.core import brevity


def test_cutting_keeps_ids_whole_and_marks_cut_lists():
    id = "file:" + "deep/" * 100
    cut = brevity.fit({"rows": [{"id": id, "text": "word " * 500}] * 50, "truncated": False}, 1750, "Ask again.")
    assert cut["truncated"] and cut["rows"][0]["id"] == id and cut["rows"][0]["text"].endswith("…")
    assert cut["shortened"].endswith("lists: rows. Ask again.")
    assert len(brevity.fit({"text": "word " * 5000}, 1750, "")["text"]) in range(1000, 1750)
    assert brevity.fit({"rows": [1], "truncated": False}, 1750, "") == {"rows": [1], "truncated": False}


def test_five_ideas_get_briefer_before_one_is_dropped():
    words, symbol = "word " * 400, {"id": "code:app/cache.py::Cache.evict", "path": "app/cache.py", "line": 7}
    plan = {
        "markdown": words,
        "evidence": [{"quote": words}] * 3,
        "targets": [symbol | {"excerpt": words}] * 3,
        "dependents": [symbol] * 10,
        "checks": [words] * 4,
    }
    cut = brevity.fit({"ideas": [{"why": words, "plan": plan}] * 5, "truncated": False}, 7000, "")
    assert len(cut["ideas"]) == 5 and not cut["truncated"] and "dependents" in cut["shortened"]
    last = cut["ideas"][-1]["plan"]
    assert last["targets"][0]["id"] == symbol["id"] and len(last["evidence"][0]["quote"]) > 200
