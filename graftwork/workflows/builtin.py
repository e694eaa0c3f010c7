"""The workflows that every store has, each with its description."""

from graftwork.workflows.plan import GraphPlan, Step

SCOUTS = (
    Step("scout_x", "x_search", {"query": "${task}", "auto_ingest": True, "configured_only": True}, optional=True),
    Step("scout_arxiv", "ingest", {"targets": ["arxiv:${task}"]}, optional=True),
    Step("scout_github", "ingest", {"targets": ["github:${task}"]}, optional=True),
    Step("scout_watches", "watch", {"action": "run", "even_early": True}, optional=True),
)

BUILT_IN = {
    "x_research": (
        "Search X for the task, classify each post, and ingest them.",
        GraphPlan(
            [
                Step("search", "x_search", {"query": "${task}"}),
                Step(
                    "classify",
                    "classify",
                    {"text": "${item.text}", "title": "${item.title}", "source_type": "${item.content_type}"},
                    for_each="${search.posts}",
                ),
                # The search has left its posts in the store's cache, so this one pays for nothing.
                Step("ingest", "ingest", {"targets": ["x:${task}"]}, depends_on=["classify"]),
            ]
        ),
    ),
    "knowledge_assimilation": (
        "Scout X, arXiv, GitHub and the watches; classify and ingest what they find; analyse it; plan the best ideas.",
        GraphPlan(
            [
                *SCOUTS,
                Step("rank", "inbox", {"limit": 10}, depends_on=[scout.id for scout in SCOUTS]),
                Step("analyse", "graph_analyze", {"action": "synthesize", "query": "${task}"}, ["rank"], optional=True),
                Step("plan", "evolve", depends_on=["rank"]),
                Step("ideas", "ideas", depends_on=["plan"]),
            ]
        ),
    ),
    "self_evolution_v2": (
        "Turn the best pending candidates into plans, and list the ideas.",
        GraphPlan([Step("evolve", "evolve"), Step("ideas", "ideas", depends_on=["evolve"])]),
    ),
    "implement_accepted": (
        "Have your coding agent implement the accepted ideas that wait for it, each on a branch of its own.",
        GraphPlan(
            [
                Step("backlog", "backlog"),
                Step("implement", "implement", {"id": "${item.id}"}, for_each="${backlog.ideas}"),
            ]
        ),
    ),
}
