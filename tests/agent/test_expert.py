import threading

import pytest

from graftwork import agent
from graftwork.access import spend
from graftwork.agent import citations, conversation
from graftwork.errors import UsageError
from graftwork.graph.model import Node, Patch
from tests.agent.conftest import ask, caller, calls, orchestrate, save
from tests.conftest import embedded_only
from tests.model_server import COST, Call, Fail

WRITE = Call(
    "graph_write", {"action": "add_node", "node_id": "planted", "node_type": "Note", "properties": {"name": "x"}}
)
LOOK = Call("findNodesByName", {"name": "retry"})


def test_it_searches_first_and_its_citations_are_numbered(engine, note, model_server):
    model_server.script(Call("getNodeDetails", {"nodeId": note}), f"It caps retries <cite>{note}</cite>.")
    run = ask(engine)
    assert "A retry budget caps retries" in model_server.requests[0].prompt
    assert (run["status"], run["answer"], run["notes"]) == ("done", "It caps retries [1].", [])
    assert [(each["id"], each["name"]) for each in run["citations"]] == [(note, "Retry budgets")]
    assert run["cost_usd"] == spend.today(engine) == 2 * COST
    assert calls(engine.store, run) == [("graph_search", "allow", "done"), ("getNodeDetails", "allow", "done")]
    assert orchestrate(engine, "status", run_id=run["run_id"]) == run


@embedded_only
def test_a_bad_citation_may_be_mended_once(engine, note, model_server):
    model_server.script("So <cite>article:made-up</cite>.", f"So <cite>{note}</cite>.")
    assert ask(engine)["answer"] == "So [1]."
    assert "article:made-up" in model_server.requests[1].said_by("user")[-1]


@embedded_only
def test_a_citation_must_both_exist_and_have_been_read(engine, note, model_server):
    engine.store.apply([Patch("unread", nodes=[Node("unread", "Note", {"name": "Unread"})])])
    model_server.always(f"A <cite>made-up</cite>, B <cite>unread</cite>, C <cite>{note}</cite>.")
    run = ask(engine)
    assert (run["status"], run["answer"]) == ("partial", "A [unverified], B [unverified], C [1].")
    assert [each["id"] for each in run["citations"]] == [note]


@embedded_only
def test_a_number_that_the_model_wrote_is_not_taken_for_a_citation(store):
    store.apply([Patch("a", nodes=[Node("a", "Note", {"name": "A"})])])
    text, _, _ = citations.checked(store, "One <cite>a</cite>. Two [1]. Code: `xs[1]`, ys[2], `f([3])`.", ["a"])
    assert text == "One [1]. Two [unverified]. Code: `xs[1]`, ys[2], `f([3])`."


def test_a_long_result_keeps_its_later_hits():
    text = citations.shown({"results": [{"id": f"hit-{n}", "text": "word " * 9000} for n in range(10)]})
    assert "hit-9" in text
    assert len(text) <= citations.LONGEST_RESULT


@embedded_only
def test_without_a_model_or_the_right_to_pay_it_quotes_and_says_so(engine, cli, note, request):
    said = cli("ask", "What is a retry budget?")
    assert "“A retry budget caps retries at a tenth of all requests.” [1]" in said.stdout
    assert "No language model is configured" in said.stderr
    with pytest.raises(UsageError, match="no language model"):
        agent.carry_out(engine, "Summarise retry budgets.")
    model = request.getfixturevalue("model_server")
    run = ask(caller(engine, "read"))
    assert (run["handled_by"], run["citations"][0]["id"], model.requests) == ("extract", note, [])
    assert "spend right" in run["notes"][0]


@embedded_only
def test_the_command_prints_the_answer_and_its_sources(cli, note, model_server):
    model_server.script(f"It caps \x1b[2Jretries <cite>{note}</cite>.")
    lines = cli("ask", "what", "is", "a", "retry", "budget").stdout.splitlines()
    assert lines[0] == "It caps [2Jretries [1]."
    assert lines[2].startswith("[1] Retry budgets  ")


@embedded_only
def test_the_expert_cannot_be_talked_into_writing_or_fetching(engine, note, model_server):
    fetch, query = Call("browse_x_post", {"url": model_server.url}), Call("graph_query", {"cypher": "CREATE (:Note)"})
    model_server.script([WRITE, fetch, Call("the task's own words")], query, "I could not.")
    before = engine.store.tally()
    run = ask(engine)
    assert not {"graph_write", "browse_x_post"} & set(model_server.requests[0].tools)
    denied = [(name, "deny", "denied") for name in ("graph_write", "browse_x_post", "unknown")]
    assert calls(engine.store, run)[1:4] == denied
    assert calls(engine.store, run)[4][2] != "done"
    assert engine.store.tally().keys() - before.keys() == {"AgentTemplate", "Prompt", "RunTrace", "ToolCall"}


@embedded_only
@pytest.mark.parametrize(
    ("tier", "rights", "writes"),
    [("read_write", ["write"], True), ("read_only", ["write", "admin"], False), ("full", [], False)],
)
def test_writing_takes_both_the_template_and_the_caller(engine, note, model_server, tier, rights, writes):
    save(engine, "scribe", toolset_ids=["graph", "graph-write"], execution_tier=tier)
    model_server.script(WRITE, "Done.")
    run = ask(caller(engine, "read", "spend", *rights), agent="scribe")
    assert bool(engine.store.node("planted")) == writes
    assert [each["why"] for each in run["unbound"]] == ([] if writes else ["unauthorised"])


@embedded_only
def test_an_agent_reads_no_file_that_a_remote_caller_could_not(engine, note, model_server, tmp_path):
    (tmp_path / "private.md").write_text("A private remark.")
    save(engine, "scout", toolset_ids=["sources"], execution_tier="full")
    model_server.script(Call("graph_ingest", {"action": "ingest", "target_path": str(tmp_path / "private.md")}), "No.")
    ask(engine, agent="scout")
    assert "allowed" in model_server.requests[1].said_by("tool")[0]
    assert engine.store.tally()["Article"] == 2


@embedded_only
def test_it_is_warned_of_the_step_limit_and_stopped_there(engine, note, model_server, monkeypatch):
    monkeypatch.setenv("GRAFTWORK_AGENT_MAX_STEPS", "3")
    model_server.always(LOOK)
    run = ask(engine)
    assert (run["status"], len(model_server.requests)) == ("failed", 3)
    assert "max_steps" in run["error"]
    assert [conversation.LAST_STEP in text for text in model_server.requests[2].said_by("tool")] == [False, True]


@embedded_only
def test_it_stops_before_a_request_could_pass_the_spend_limit(engine, note, model_server, monkeypatch):
    monkeypatch.setenv("GRAFTWORK_AGENT_MAX_USD", "0.025")
    monkeypatch.setenv("GRAFTWORK_LLM_MAX_OUTPUT_TOKENS", "100")
    model_server.always(LOOK)
    run = ask(engine)
    assert "max_usd" in run["error"]
    assert 0 < run["cost_usd"] == len(model_server.requests) * COST <= 0.025


@embedded_only
def test_a_model_that_hangs_ends_at_the_time_limit(engine, note, model_server, monkeypatch):
    monkeypatch.setenv("GRAFTWORK_AGENT_MAX_SECONDS", "0.5")
    released = threading.Event()
    model_server.always(lambda _: released.wait(60) and "Late.")
    run = ask(engine)
    released.set()
    assert "max_seconds" in run["error"]


@embedded_only
def test_a_failed_model_is_a_failed_run(engine, note, model_server):
    model_server.script(Fail(404))
    run = ask(engine)
    assert (run["status"], run["answer"], run["cost_usd"]) == ("failed", "", 0)
    assert "404" in run["error"]


@embedded_only
def test_malformed_replies_are_survived(engine, note, model_server):
    model_server.script([Call("graph_search", [1]), Call("graph_search", {"top_k": 0})], "", "Half \ud83d a pair.")
    run = ask(engine)
    assert run["answer"] == "Half  a pair."
    assert calls(engine.store, run)[1:] == [("graph_search", "allow", "invalid")] * 2
