import json

import pytest

from graftwork.core.actor import ActorContext
from graftwork.errors import UsageError
from graftwork.search.synthesis import synthesize
from tests.conftest import embedded_only
from tests.model_server import Fail
from tests.search.library import add, article

QUESTION = "How should retries with exponential backoff work?"


def lines(answer):
    return [line for theme in answer["themes"] for line in theme["lines"]]


def test_every_line_is_a_cited_sources_own_words(library, store, project):
    original = store.node("budget").props["text"]
    relayed = article("relayed", "", "Exponential backoff retries are a myth, says a model.", text_origin="model")
    add(library, relayed, article("repost", "Retry budgets", original, "https://copies.example/"))
    answer = library.call("graph_analyze", action="synthesize", query=QUESTION)
    cited = {source["citation"]: source["id"] for source in answer["sources"]}
    for line in lines(answer):
        assert any(line["quote"] in passage.text for passage in store.passages([cited[line["citation"]]]))
    quotes = [line["quote"] for line in lines(answer)]
    assert quotes.count(original) == 1 and not any("office" in quote or "myth" in quote for quote in quotes)
    assert "jitter" in cited.values() and not {"bread", "cars", "relayed"} & set(cited.values())
    assert "exponential backoff" in [theme["concept"] for theme in answer["themes"]]
    assert [person["name"] for person in answer["people"]] == ["sample author"]
    assert "computeBackoffDelay" in [code["name"] for code in answer["code"]]
    assert answer["summary"] == [] and "relayed" in answer["notes"][0]


@embedded_only
def test_sources_that_disagree_by_one_word_are_both_quoted(engine):
    claim = (
        "In the trial by J. Sample et al. the new cache {}made every one of our nightly builds on old machines faster."
    )
    texts = [claim.format(word) for word in ("", "never ")]
    add(
        engine,
        *(article(f"a{n}", "", f"Hello there.\n\n{text} Goodbye now.") for n, text in enumerate(texts)),
        embed=False,
    )
    assert sorted(line["quote"] for line in lines(synthesize(engine, "cache builds"))) == texts


@embedded_only
def test_a_question_that_nothing_speaks_to(library):
    answer = synthesize(library, "Who painted the ceiling of the chapel?")
    assert answer["themes"] == answer["sources"] == [] and answer["notes"]


@embedded_only
def test_prose_keeps_only_what_its_lines_bear_out(model_server, library):
    def draft(request):
        [n] = [int(n) for n, quote in json.loads(request.prompt)["lines"].items() if "40%" in quote]
        sentences = [
            "Random jitter on each retry delay cut server load by 40%.",
            "Random jitter on each retry delay cut server load by 4%.",
            "Random jitter on each retry delay cut server load at Initech.",
            "Random jitter on each retry delay did not cut server load.",
            "Circuit breakers and bulkheads isolate faulty dependencies from a retry.",
        ]
        claims = [{"sentence": sentence, "lines": [n]} for sentence in sentences]
        return {"claims": [*claims, {"sentence": sentences[0], "lines": [99]}]}

    model_server.script(draft, Fail(400))
    question = "What does jitter do for retry load?"
    answer = synthesize(library, question)
    assert answer["summary"] == [
        {"text": "Random jitter on each retry delay cut server load by 40%.", "citations": [1]}
    ]
    assert answer["notes"][0].startswith("5 ")

    failed = synthesize(library, question)
    assert failed["summary"] == [] and lines(failed) == lines(answer) and "no summary" in failed["notes"][0]
    synthesize(library.acting_as(ActorContext("reader", frozenset({"read"}))), question)
    synthesize(library, question, prose=False)
    assert len(model_server.requests) == 2


@embedded_only
def test_blast_radius_and_security_scan(engine, project):
    radius = engine.call("graph_analyze", action="blast_radius", node_id="computeBackoffDelay", depth=1)
    assert [dependent["id"] for dependent in radius["dependents"]] == ["code:courier/retry.py::send_with_retries"]
    scan = engine.call("graph_analyze", action="security_scan", target="courier")
    assert [(finding["path"], finding["line"]) for finding in scan["findings"]] == [("courier/retry.py", 10)]
    with pytest.raises(UsageError, match="needs node_id"):
        engine.call("graph_analyze", action="blast_radius")
