import pytest

from tests.conftest import embedded_only

pytestmark = embedded_only

SHOP = """
    from contextlib import contextmanager
    from typing import Iterator, Self

    class Cart:
        def add(self): ...
        def clear(self) -> Self: ...
        @property
        def till(self) -> "Till": ...
        def __enter__(self):
            return self

    class Till:
        def add(self): ...

    def new_cart():
        return Cart()

    @contextmanager
    def borrowed() -> Iterator[Cart]: ...
"""
HEAD = "from typing import *\nfrom shop import Cart, Till, new_cart, borrowed\nimport shop\n"


@pytest.mark.parametrize(
    ("body", "called"),
    [
        ("def f(): c = Cart(); c.add()", "Cart Cart.add"),
        ("def f(): shop.new_cart().add()", "new_cart Cart.add"),
        ("def f(c: Cart): c.add()", "Cart.add"),
        ("def f(c: 'Optional[shop.Cart]' = None): c.add()", "Cart.add"),
        ("def f(c: Cart | None): c.till.add()", "Till.add"),
        ("def f(c: Cart): c.clear().add()", "Cart.clear Cart.add"),
        ("def f(k: type[Cart]): k().add()", "Cart Cart.add"),
        ("def f(cs: list[Cart]): [c.add() for c in cs]", "Cart.add"),
        ("def f(cs: list[Cart]): cs.add()", ""),
        ("def f(d: dict[Till, Cart]):\n for t, c in d.items(): c.add()", "Cart.add"),
        ("def f(cs: list[Cart]):\n for i, c in enumerate(cs): c.add()", "Cart.add"),
        ("def f(p: tuple[Cart, Till]): a, b = p; b.add()", "Till.add"),
        ("def f():\n with borrowed() as c: c.add()", "borrowed Cart.add"),
        ("def f():\n with Cart() as c: c.add()", "Cart Cart.add"),
        ("def f(x):\n if isinstance(x, Till): x.add()\n x.clear()", "Till.add"),
        ("def f(x): assert isinstance(x, (Till, int)); x.add()", "Till.add"),
        ("def f(x):\n match x:\n  case shop.Till() as t: t.add()", "Till.add"),
        ("class Own(Cart): add = other\ndef f(o: Own): o.add()", ""),
        ("def f(x): cast(Till, x).add()", "Till.add"),
        ("def f(a: Cart, b: Till): x = a; x = b; x.add()", "Till.add"),
        ("def f(a: Cart, b: Till):\n x = a\n if b: x = b\n x.add()", "Cart.add Till.add"),
        ("def f(a: Cart, other): x = a; x = other(); x.add()", ""),
        ("def f(x): x.add()", ""),
        ("def f(new_cart): new_cart()", ""),
        ("def f(): g(lambda new_cart: new_cart())", ""),
        ("def f(xs): [new_cart() for new_cart in xs]", ""),
        ("def f(xs): [1 for new_cart in xs]; new_cart()", "new_cart"),
        ("quick = cache(new_cart)\ndef f(): quick()", "new_cart"),
        ("def f():\n from shop import Till as Cart\n Cart()", "Till"),
    ],
)
def test_what_a_function_calls(repo, body, called):
    repo.ingest({"shop.py": SHOP, "use.py": HEAD + body})
    assert {link for link in repo.links() if link.startswith("f >")} == {f"f > {name}" for name in called.split()}


def test_a_function_and_an_unknown_method_of_one_name(repo):
    repo.ingest({"m.py": "def get(n): ...\ndef one(): get(1)\ndef two(d): d.get('x')\n"})
    assert repo.links() == {"one > get"}


def test_self_and_super_follow_the_bases(repo):
    classes = """
        class Base:
            def save(self): ...
            def check(self): ...
        class Left(Base): ...
        class Right(Base):
            def save(self): super().save()
        class Both(Left, Right):
            def __init__(self): self.helper = Left()
            def run(self): self.save(); self.helper.check(); check()
            @classmethod
            def make(cls): return cls()
            @staticmethod
            def alone(other): other.run()
    """
    repo.ingest({"m.py": classes})
    assert repo.links() == {
        "Right.save > Base.save",
        "Both.__init__ > Left",
        "Both.run > Right.save",
        "Both.run > Base.check",
        "Both.make > Both",
    }
    assert repo.links("OVERRIDES") == {"Right.save > Base.save"}
    assert repo.links("INHERITS") == {"Left > Base", "Right > Base", "Both > Left", "Both > Right"}


def test_imports_and_reexports(repo):
    repo.ingest(
        {
            "src/pkg/__init__.py": "from .core import *\nfrom . import json\n",
            "src/pkg/core.py": "from .deep.impl import real as run\n",
            "src/pkg/deep/impl.py": "import json\ndef real(): json.loads()\n",
            "src/pkg/json.py": "def loads(): ...\n",
            "tests/test_it.py": "import pkg.deep.impl\ndef a(): pkg.run()\ndef b(): pkg.json.loads()\n"
            "pkg.deep.impl.real()",
        }
    )
    assert repo.links() == {"a > real", "b > loads", "tests/test_it.py > real"}
    assert "src/pkg/core.py > src/pkg/deep/impl.py" in repo.links("IMPORTS")


def test_a_project_folder_that_is_a_package(repo):
    repo.ingest({"__init__.py": "", "a.py": "def f(): ...", "b.py": "from shop.a import f\ndef g(): f()"})
    assert repo.links() == {"g > f"}


def test_references(repo):
    use = "def mark(f): ...\ndef key(): ...\n@mark\ndef f(c: Cart): sorted([], key=key); c.till\n"
    repo.ingest({"shop.py": SHOP, "use.py": HEAD + use})
    assert {"f > mark", "f > key", "f > Cart", "f > Cart.till"} <= repo.links("REFERENCES")


def test_cycles_end(repo):
    a = "from b import *\nfrom b import B, x\nclass A(B):\n def m(self): self.n(); x(); y(); f().m()"
    a += "\ndef f(): return f()"
    report = repo.ingest({"a.py": a, "b.py": "from a import *\nfrom a import A, x\nclass B(A):\n def n(self): ..."})
    assert (report["failed"], repo.links()) == (0, {"A.m > B.n", "A.m > f", "f > f"})


def test_names_and_lines_after_text_outside_ascii(repo):
    repo.ingest({"m.py": '# naïve — 🎉\ndef größe(a,\n          b):\n    """Wie groß – 🎉."""\n    return 1\n'})
    assert repo.symbols() == {
        "größe": {"name": "größe", "qualname": "größe", "path": "m.py", "line": 2, "end_line": 5}
        | {"signature": "def größe(a, b)", "doc": "Wie groß – 🎉."}
    }


def test_one_name_in_two_files_and_twice_in_one(repo):
    repo.ingest({"a/cli.py": "def main(): ...\ndef main(): ...\nmain()", "b/cli.py": "def main(): ..."})
    ids = ["code:a/cli.py::main", "code:a/cli.py::main#2", "code:b/cli.py::main"]
    assert [node.props["qualname"] for node in repo.store.nodes(ids).values()] == ["main"] * 3
    assert repo.links() == {"a/cli.py > main#2"}


def test_what_parses_is_kept(repo):
    report = repo.ingest({"m.py": "def before(): ...\n\nx = = 1\n\ndef after(): before()\n"})
    assert (report["failed"], repo.links()) == (0, {"after > before"})
