import orjson
import pytest

from graftwork.core import project
from graftwork.errors import NotFound, UsageError
from graftwork.graph.model import Edge, Node, Patch
from tests.conftest import embedded_only

SHOP = {
    "shop/base.py": "class Base:\n def save(self): ...\n def commit(self): self.save()",
    "shop/cart.py": '''
        from shop.base import Base
        def rate_limit(): ...
        class Cart(Base):
            def __init__(self): rate_limit()
            def save(self):
                """Keeps it."""
                rate_limit()
    ''',
    "shop/web.py": "from shop.cart import Cart\ndef view(): Cart()\ndef route(): view()",
    "tests/test_web.py": "from shop.web import view\ndef test_view(): view()",
    "README.md": "See `Cart.save`.",
}


def names(places):
    return [place["name"] for place in places]


def test_impact_goes_to_dependents_by_depth(repo):
    repo.ingest(SHOP)
    found = repo.tool("impact", symbol="rate_limit")
    depths = {"Cart.__init__": 1, "Cart.save": 1, "Base.commit": 2, "view": 2, "route": 3}
    assert {one["name"]: one["depth"] for one in found["dependents"]} == depths
    via = [
        "tests/test_web.py::test_view",
        "shop/web.py::view",
        "shop/cart.py::Cart.__init__",
        "shop/cart.py::rate_limit",
    ]
    assert [test["via"] for test in found["tests"]] == [[f"code:{step}" for step in via]]
    assert repo.tool("impact", symbol="route")["dependents"] == []
    cut = repo.tool("impact", symbol="rate_limit", limit=1)
    assert (len(cut["dependents"]), len(cut["tests"]), cut["truncated"]) == (1, 1, True)
    of_file = repo.tool("graph_analyze", action="blast_radius", node_id="shop/cart.py", depth=1)
    assert set(names(of_file["dependents"])) == {"view", "shop/web.py", "Base.commit"}


@embedded_only
def test_ways_to_name_code(repo):
    repo.ingest(SHOP)
    save = "code:shop/cart.py::Cart.save"
    for asked in save, "Cart.save()", "shop.cart.Cart.save", "shop/cart.py:7", "./shop/cart.py::save":
        assert repo.tool("impact", symbol=asked)["target"]["id"] == save
    for asked in "cart.py", "shop.cart", str(repo.root / "shop/cart.py"):
        assert repo.tool("impact", symbol=asked)["target"]["id"] == "file:shop/cart.py"
    ambiguous = repo.tool("impact", symbol="save")
    assert (ambiguous["target"], names(ambiguous["choices"])) == (None, ["Base.save", "Cart.save"])
    with pytest.raises(NotFound, match="did you mean rate_limit"):
        repo.tool("impact", symbol="rate_lim")


@embedded_only
def test_private_names_and_overloads(repo):
    java = "class B { B() {} void m() {} void m(int a) {} void one() { m(); } void two() { m(1); new B(); } }"
    repo.ingest({"a.js": "class A { #run() {} go() { this.#run() } }", "B.java": java})
    reached = {asked: names(repo.tool("impact", symbol=asked)["dependents"]) for asked in ("A.#run", "B#m", "B.B")}
    assert reached == {"A.#run": ["A.go"], "B#m": ["B.one", "B.two"], "B.B": ["B.two"]}


@embedded_only
def test_impact_of_a_concept(repo):
    repo.ingest(SHOP)
    repo.store.apply([Patch("c", nodes=[Node("concept:rate limit", "Concept", {"name": "rate limit"})])])
    found = repo.tool("impact", symbol="Rate limits", depth=2)
    assert names(found["dependents"]) == ["rate_limit", "Cart.__init__", "Cart.save"]


def test_code_context(repo):
    repo.ingest(SHOP)
    for id, status in ("idea:1", "analyzed"), ("idea:2", "dismissed"):
        idea = Node(id, "EvolutionCandidate", {"name": "Batch it", "status": status})
        repo.store.apply([Patch(id, nodes=[idea], edges=[Edge(id, "TARGETS", "code:shop/cart.py::Cart.save")])])
    found = repo.tool("code_context", symbol="save", path="shop/cart.py")
    assert (found["signature"], found["doc"]) == ("def save(self)", "Keeps it.")
    assert found["excerpt"].split() == ["def", "save(self):", '"""Keeps', 'it."""', "rate_limit()"]
    lists = [names(found[key]) for key in ("callers", "callees", "bases", "documents")]
    assert lists == [["Base.commit"], ["rate_limit"], ["Base.save"], ["README.md"]]
    whole = repo.tool("code_context", path="shop/cart.py")
    assert ([idea["id"] for idea in whole["ideas"]], names(whole["tests"])[0]) == (["idea:1"], "test_view")
    with pytest.raises(UsageError):
        repo.tool("code_context")


@embedded_only
def test_security_scan(repo):
    token = "ghp_" + "a1B2c3" * 6  # invented
    risky = """
        import os
        def unused(c): os.system(c)
        def used(c): os.system(c)
        def caller(): used("ls")
        def known(c): os.system(c)  # nosec
    """
    config = {".bandit": "[bandit]\nskips = B605", "bandit.py": "raise SystemExit(1)", "old.py": "print 'x'"}
    leaks = {"ui.js": f"function f() {{ return '{token}' }}", ".github/ci.yml": f"\nkey: {token}", "id_rsa": token}
    repo.ingest({"run.py": risky, ".gitignore": "local.yml", "local.yml": token} | config | leaks)
    scan = repo.tool("security_scan")
    assert [(found["path"], found["line"]) for found in scan["findings"]] == [
        *(("run.py", 4), (".github/ci.yml", 2), ("run.py", 3), ("ui.js", 1), ("id_rsa", 1), ("run.py", 6))
    ]
    first = scan["findings"][0]
    assert (first["symbol"]["name"], first["reach"], first["cwe"], first["severity"]) == ("used", 1, 78, "high")
    assert (scan["scanned"], scan["not_scanned"]) == ({"python": 2}, {"javascript": 1, "python": 1})
    assert "old.py" in scan["notes"][0]
    assert token not in orjson.dumps(scan).decode()
    assert repo.tool("security_scan", target="unused")["total"] == 1
    repo.ingest({"run.py": ""})
    assert repo.tool("security_scan", target="run.py")["total"] == 0


@embedded_only
def test_the_scan_says_what_it_left_out(repo, monkeypatch):
    monkeypatch.setenv("GRAFTWORK_CODE_MAX_FILE_BYTES", "100")
    repo.ingest(dict.fromkeys(["m.py", "App.kt", "run.sh", ".ci/job.py", "vendor/v.py"], "") | {"big.py": "x\n" * 99})
    scan = repo.tool("security_scan")
    assert (scan["scanned"], scan["not_scanned"]) == ({"python": 1}, {"kotlin": 1, "shell": 1, "python": 1})
    assert [note[:28] for note in scan["notes"]] == ["1 not searched: it is over 1", "1 not searched: it is vendor"]
    repo.write({"m.py": "eval(input())", ".gitignore": "own.py", "own.py": "eval(input())"})
    assert repo.tool("security_scan", target="own.py")["notes"][0].startswith("nothing was scanned")
    assert "1 changed since the last ingest, such as m.py" in repo.tool("security_scan")["notes"][-1]


@embedded_only
def test_a_place_may_have_a_column_and_only_the_end_of_its_path(repo):
    repo.ingest({"src/m.py": "def f(): ..."})
    assert repo.tool("impact", symbol="m.py:1:5") == repo.tool("impact", symbol="f")


@embedded_only
def test_a_path_may_be_written_as_on_windows(repo):
    repo.ingest({"src/m.py": "def f(): ..."})
    project.change(repo.engine, root="C:\\Work\\shop")
    for asked in "src\\m.py:1", ".\\src\\m.py::f", "c:\\work\\shop\\src\\m.py:1:5", "C:/Work/shop/src/m.py::f":
        assert repo.tool("impact", symbol=asked)["target"]["id"] == "code:src/m.py::f"


@embedded_only
def test_the_impact_command(repo, cli):
    repo.ingest(SHOP)
    assert cli("impact", "view").stdout.splitlines() == [
        *("shop/web.py:2  view", ""),
        *("Directly (1)", "  shop/web.py", "       3  route  calls view", ""),
        *("Tests (1)", "  tests/test_web.py", "       2  test_view  calls view"),
    ]
    assert "Cart.save  shop/cart.py:6" in cli("impact", "save", status=2).stdout
