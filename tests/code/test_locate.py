from graftwork.text.terms import terms
from tests.conftest import embedded_only, write_files
from tests.evolution.shop import FILES


def best(engine, text):
    file = engine.call("locate", text=text)["files"][0]
    return file["path"], file["symbols"][0]


def test_names_and_prose_give_the_same_terms():
    assert terms("parseHTTPHeader") == terms("parse_http_header")
    assert terms("parsing the HTTP headers") == terms("parse_http_header")[:3]


def test_a_change_is_found_by_meaning_by_name_and_by_body(shop):
    assert best(shop.engine, "Wait longer between attempts") == ("shop/retry.py", "retry_delay")
    assert best(shop.engine, "Crash in `merge_rankings`") == ("shop/search.py", "merge_rankings")
    assert best(shop.engine, "A capacity of zero raises an error") == ("shop/memcache.py", "ResponseCache.put")


@embedded_only
def test_it_follows_the_code(shop):
    shop.call("locate", text="retry")
    shop.edit({"shop/tax.py": "def vat(price):\n    return price / 5\n"})
    assert best(shop.engine, "Round the VAT") == ("shop/tax.py", "vat")


@embedded_only
def test_it_works_with_no_store_no_vectors_and_odd_text(engine, tmp_path, monkeypatch):
    assert engine.call("locate", text="anything") == {"files": []}
    engine.call("init", path=str(write_files(tmp_path / "shop", FILES)), embed=False)
    monkeypatch.setattr(engine, "load_embedder", None)
    assert best(engine, "exponential backoff") == ("shop/retry.py", "retry_delay")
    assert [engine.call("locate", text=text)["files"] for text in ('"*', "zzzz", "日本語")] == [[], [], []]
