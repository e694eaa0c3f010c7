from graftwork.graph.model import Edge, Node, Patch
from graftwork.pipeline.candidates.emitting import emit
from tests.conftest import embedded_only
from tests.evolution.shop import NOTES, idea_id, note


def test_retellings_become_one_idea_that_their_support_raises(shop):
    shop.evolve("jitter", "fusion", "admission")
    alone = shop.show("jitter")["evolution_score"]
    cycle = shop.evolve("jitter-post", "jitter-page")
    assert sorted(cycle["merged"]) == sorted([idea_id("jitter-post"), idea_id("jitter-page")])
    assert sorted(shop.listed()) == ["admission", "fusion", "jitter"]
    idea = shop.show("jitter")
    assert idea["support"] == 2
    assert idea["evolution_score"] > alone
    assert {other["item"] for other in idea["supporters"]} == {"article:jitter-post", "article:jitter-page"}
    assert shop.show("jitter-post")["merged_into"] == idea["id"]
    assert len(shop.engine.store.edges([idea["id"]], "in", ["SUPPORTS"])) == 2


@embedded_only
def test_ideas_does_not_repeat_itself_before_evolve(shop):
    shop.read("fusion", *(note(f"copy{n}", *NOTES["jitter"]) for n in range(30)))
    ideas = shop.call("ideas")["ideas"]
    assert sorted(idea["support"] for idea in ideas) == [0, 29]
    assert len(shop.call("evolve")["merged"]) == 29


def test_a_dismissed_idea_does_not_return_through_a_repost(shop):
    shop.evolve("jitter", "fusion")
    shop.review("jitter", "dismiss")
    shop.read("jitter-post", note("copy", *NOTES["jitter"]))
    assert shop.listed() == ["fusion"]
    shop.evolve()
    assert shop.listed() == ["fusion"]
    assert shop.listed(status="dismissed") == ["jitter"]
    assert [item["id"] for item in shop.call("inbox")["items"]] == ["article:fusion"]


@embedded_only
def test_a_bare_repost_counts_as_support(shop):
    shop.evolve("jitter")
    repost = Node("social:x:1", "SocialPost", {"name": "repost"})
    shop.engine.store.apply([Patch(repost.id, nodes=[repost], edges=[Edge(repost.id, "REPOSTS", "article:jitter")])])
    assert shop.show("jitter")["support"] == 1


@embedded_only
def test_a_link_or_a_thread_joins_items_but_an_aside_does_not(shop):
    def post(key, text, **props):
        edges = [Edge(f"article:{key}", "LINKS_TO", "article:fusion")] * ("thread" not in props)
        return note(key, "", text, "SocialPost", edges, **props)

    pointer = post("pointer", "Reciprocal ranks are a neat way to fuse keyword search with vector search")
    aside = post("aside", "Our cache evicts the wrong entries when it is full. Unrelated link below.")
    follower = post("follower", "And it took only ten lines.", thread="article:aside")
    shop.evolve("fusion", pointer, aside, follower)
    merged = {idea["item"]: idea["merged_into"] for idea in shop.call("ideas", status="merged")["ideas"]}
    assert merged == {"article:pointer": idea_id("fusion"), "article:follower": idea_id("aside")}


@embedded_only
def test_a_first_hand_telling_takes_over_from_a_relayed_one(shop):
    shop.evolve(note("jitter", text_origin="model"), note("echo", *NOTES["jitter"], text_origin="model"))
    shop.evolve(note("real", *NOTES["jitter"]))
    (idea,) = shop.call("ideas")["ideas"]
    assert (idea["item"], idea["support"]) == ("article:real", 2)
    assert idea["plan"]["evidence"]


def test_forgetting_leaves_no_word_of_an_item_and_frees_its_supporters(shop):
    from graftwork.graph.transfer import export_rows

    shop.evolve("jitter")
    shop.evolve("jitter-post")
    shop.call("forget", target="article:jitter")
    assert "fail together" not in str(list(export_rows(shop.engine.store)))
    assert shop.evolve()["analyzed"] == [idea_id("jitter-post")]


@embedded_only
def test_documents_that_only_share_a_field_stay_apart(shop):
    rules = [
        "a limit on attempts", "a deadline", "a budget for each host", "the Retry-After header", "hedged requests",
        "idempotency keys", "a queue on disk", "logging", "metrics", "a second region", "user cancellation", "tracing",
    ]  # fmt: skip
    opening = "An HTTP client retries a failed request after a delay."
    shop.read(*(note(f"n{n}", rule.capitalize(), f"{opening} We propose {rule}.") for n, rule in enumerate(rules)))
    assert shop.evolve(limit=1)["merged"] == []


@embedded_only
def test_of_two_akin_ideas_only_one_is_planned_before_the_others(shop):
    opening = "An HTTP client retries a failed request after a delay, which it doubles by exponential backoff."
    akin = [note(f"n{n}", f"Retry {rule}", f"{opening} Add {rule}.") for n, rule in enumerate(["caps", "deadlines"])]
    shop.read(*akin, "admission")
    scores = {"n0": 0.8, "n1": 0.8, "admission": 0.75}
    shop.engine.store.update({idea_id(key): {"evolution_score": score} for key, score in scores.items()})
    cycle = shop.evolve(limit=2)
    assert (cycle["merged"], cycle["waiting"]) == ([], 1)
    assert idea_id("admission") in cycle["analyzed"]


@embedded_only
def test_posts_that_only_share_a_subject_stay_apart(shop):
    tips = """set a memory limit on every pod; pin images by digest; give each team its own namespace; drain a node
    before patching it; never run containers as root; rotate the etcd certificates; spread replicas across zones; add
    a readiness probe; keep secrets in a vault; ship logs off the node; deny all ingress by default; back up volumes
    nightly; label everything with its owner; use spot instances for batch work; cache DNS lookups locally; upgrade
    one minor version at a time; lint your Helm charts; alert on restart loops; handle SIGTERM gracefully; turn on
    audit logging; prune old replica sets; reserve GPUs with taints; scale on queue length; avoid the latest tag; test
    restores every month; watch for disk pressure; shard the ingress controller; sign your manifests; cap ephemeral
    storage; prefer canary rollouts"""
    texts = [f"Kubernetes cluster tip: {' '.join(tip.split())}." for tip in tips.split(";")]
    posts = [note(f"tip{n}", "", text) for n, text in enumerate(texts)]
    cycle = shop.evolve(*posts, note("copy", "", f"RT @someone: {posts[0].text}"), limit=1)
    assert cycle["merged"] in ([idea_id("copy")], [idea_id("tip0")])


def test_an_idea_stays_in_sight_when_its_lead_is_withdrawn(shop):
    shop.evolve("jitter", "jitter-post")
    (lead,) = shop.listed()
    store = shop.engine.store
    fallen = store.node(f"article:{lead}").with_props({"action": "ingest", "claims": []})
    store.atomically(lambda: emit(store, [fallen], same_text=True))
    assert {lead, *shop.listed()} == {"jitter", "jitter-post"}


@embedded_only
def test_two_papers_that_read_alike_stay_apart(shop):
    method = " ".join(NOTES[key][1] for key in ("jitter", "jitter-page"))
    studies = {
        "mobile": "We measured it on phones, whose radios sleep between requests, over six weeks in three cities.",
        "batch": "Our trial ran on nightly jobs that share one database, and followed four hundred of them for a year.",
    }
    papers = [
        note(key, f"Full jitter for retries in {key} clients", f"{method} {told}") for key, told in studies.items()
    ]
    assert shop.evolve(*papers)["merged"] == []


@embedded_only
def test_a_claim_of_one_page_is_not_merged_into_another_page_on_its_subject(shop):
    whole = (
        "The HTTP client retries a failed request after a delay. We propose a cap on the delay of each retry, so that "
        "a failed request never waits for long."
    )
    sections = (
        "## Hedged retries\n\nThe HTTP client supports a second copy of a slow request, sent after a delay, which it "
        "counts as a retry of a failed request.\n\n## Thanks\n\nThanks to all who tried the beta release with us."
    )
    cycle = shop.evolve(note("cap", "Retries of failed requests", whole), note("guide", "Guide to retries", sections))
    assert cycle["merged"] == []
    assert len(cycle["analyzed"]) == 2
