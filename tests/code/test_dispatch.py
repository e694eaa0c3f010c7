"""Calls that reach their target without naming it."""

import pytest

from graftwork.errors import NotFound
from tests.conftest import embedded_only

pytestmark = embedded_only


def direct(repo, symbol):
    return {dependent["name"] for dependent in repo.tool("impact", symbol=symbol, depth=1)["dependents"]}


def test_go_types_satisfy_interfaces_by_their_methods(repo):
    store = """
        package store
        import "io"
        type Saver interface { Save(id string) error; io.Closer }
        type Base struct{}
        func (Base) Close() error { return nil }
        type Logged struct { Base; inner Saver }
        func (l Logged) Save(id string) error { return l.inner.Save(id) }
        func Run(s Saver) { s.Save("a") }
    """
    disk = """
        package disk
        type Disk struct{}
        func (*Disk) Save(name string) (err error) { return nil }
        func (*Disk) Close() error { return nil }
        type OtherTypes struct{}
        func (OtherTypes) Save(id int) error { return nil }
        func (OtherTypes) Close() error { return nil }
        type NeverCloses struct{}
        func (NeverCloses) Save(id string) error { return nil }
    """
    repo.ingest({"go.mod": "module m", "store/store.go": store, "disk/disk.go": disk})
    assert repo.links("OVERRIDES") == {"Disk.Save > Saver.Save", "Logged.Save > Saver.Save"}
    assert direct(repo, "Disk.Save") == {"Run", "Logged.Save"}


def test_python_classes_satisfy_protocols_by_their_methods(repo):
    code = """
        from typing import Generic, Protocol
        class Hasher(Protocol):
            def digest(self, request): ...
        class Late(Generic):
            def __get__(self, holder, kind): ...
        class Crawler:
            hasher: Late[Hasher] = Late()
        def run(crawler: Crawler): crawler.hasher.digest(1)
    """
    others = """
        class Fast:
            def digest(self, request, salt=None): ...
        class NeedsMore:
            def digest(self, request, salt): ...
        class Stomach:
            def digest(self, food): ...
    """
    repo.ingest({"a.py": code, "b.py": others})
    assert repo.links("OVERRIDES") == {"Fast.digest > Hasher.digest"}
    assert direct(repo, "Fast.digest") == {"run"}


def test_a_call_through_super_reaches_no_override_and_a_delegating_call_does(repo):
    code = """
        class Base { void save() {} }
        class Disk extends Base { void save() {} }
        class Loud extends Base { void save() { super.save(); } }
        class Proxy extends Base { Base inner; void save() { inner.save(); } }
    """
    repo.ingest({"A.java": code})
    assert direct(repo, "Disk.save") == {"Proxy.save"}


def test_rust_crates_under_other_names(repo):
    app = '[package]\nname = "app"\n[dependencies]\nkit = { path = "../kit" }\nold = { package = "kit-lease" }'
    repo.ingest(
        {
            "app/Cargo.toml": app,
            "app/src/main.rs": "fn facade() { kit::lease::renew(); }\nfn renamed() { old::renew(); }",
            "kit/Cargo.toml": '[package]\nname = "kit-rs"\n[lib]\nname = "kit"\npath = "kit.rs"',
            "kit/kit.rs": "pub extern crate kit_lease as lease;",
            "lease/Cargo.toml": '[package]\nname = "kit-lease"',
            "lease/src/lib.rs": "pub fn renew() {}",
        }
    )
    assert direct(repo, "renew") == {"facade", "renamed"}


def test_java_varargs_take_any_number(repo):
    calls = "".join(f"void with{count}() {{ add({', '.join('1' * count)}); }}" for count in (0, 1, 9, 40))
    repo.ingest({"A.java": f"class A {{ void add(int first, int... rest) {{}} {calls} }}"})
    assert direct(repo, "A.add") == {"A.with1", "A.with9", "A.with40"}


def test_typescript_constants_that_a_factory_makes(repo):
    store = """
        import { create } from "zustand";
        const fs = require("fs");
        function total() {}
        /** The cart. */
        export const useCart = create(() => ({ add: () => total() })) as Store;
        export const schema = new Schema();
        export const { useList, useOne: useItem } = schema.hooks();
    """
    page = """
        import { useCart, schema, useItem } from "./store";
        function Page() { useCart(); }
        function check(value: Infer<typeof schema>) {}
        function Item() { useItem(); }
    """
    repo.ingest({"store.ts": store, "page.ts": page})
    constants = {name for name, props in repo.symbols().items() if props.get("kind") == "constant"}
    assert constants == {"useCart", "schema", "useList", "useItem"}
    assert repo.symbols()["useCart"]["doc"] == "The cart."
    assert (direct(repo, "useCart"), direct(repo, "useItem")) == ({"Page"}, {"Item"})
    assert direct(repo, "total") == {"useCart.add"}
    assert direct(repo, "schema") >= {"check", "useList", "useItem"}


def test_c_calls_go_through_the_prototype_to_the_nearest_definition(repo):
    header = "#include <errno.h>\n/* Extends it. */\nAPI int renew(int id);\n#define RENEW_ALL(n) renew(n)\n"
    unix = """
        #include "lease.h"
        static void done(void);
        int renew(int id) {
        #if FAST
          if (id) {
        #else
          if (!id) {
        #endif
            later(done);
          }
        }
        static void done(void) { renew(0); }
        void shadowed(int (*renew)(int)) { renew(1); }
    """
    repo.ingest(
        {
            "include/lease.h": header,
            "unix/lease.c": unix,
            "win/lease.c": "#include <lease.h>\nint renew(int id) {}",
            "other/errno.h": "static int renew(int id) {}",
            "main.c": '#include "lease.h"\nint main(void) { renew(1); }\nTEST(renew) { RENEW_ALL(2); }',
        }
    )
    called = {(edge.source, edge.target) for edge, _, _ in repo.store.all_edges() if edge.type == "CALLS"}
    assert {target for source, target in called if source.endswith("::done")} == {"code:unix/lease.c::renew"}
    assert len({target for source, target in called if source.endswith("::main")}) == 2
    assert repo.links("IMPORTS") == {f"{path} > include/lease.h" for path in ("main.c", "unix/lease.c", "win/lease.c")}
    assert "renew > done" in repo.links("REFERENCES")
    assert "renew > RENEW_ALL" in repo.links()
    assert direct(repo, "lease.h::renew") == {"main", "done", "RENEW_ALL"}
    assert repo.tool("code_context", symbol="renew", path="win/lease.c")["doc"] == "Extends it."


def test_cpp_methods(repo):
    header = """
        namespace shop {
        class Till;
        class Priced { public: virtual int price() const = 0; };
        class Cart : public Priced {
         public:
          explicit Cart(int size);
          int price() const override;
          void add(int a) {}
          void add(int a, int b, int c = 0) {}
          std::unique_ptr<Till> till_;
        };
        }
    """
    cart = """
        #include "cart.h"
        #include "till.h"
        namespace shop {
        Cart::Cart(int size) { add(1, 2); }
        int Cart::price() const { return till_->ring(); }
        }
    """
    main = '#include "cart.h"\nint sum(const shop::Priced& p) { return p.price(); }\nvoid make() { new shop::Cart(1); }'
    repo.ingest({"cart.h": header, "till.h": "struct Till { int ring() {} };", "cart.cc": cart, "main.cc": main})
    assert repo.links() == {"Cart.Cart > Cart.add#2", "Cart.price > Till.ring", "sum > Priced.price", "make > Cart"}
    assert (direct(repo, "Cart.price"), direct(repo, "Cart.Cart")) == ({"sum"}, {"make"})


def test_where_calls_are_not_read_the_answer_says_so(repo, cli):
    repo.ingest({"a.rb": "def pay; end", "A.java": "class Cart {}", "b.py": "def alone(): ..."})
    repo.ingest({"B.kt": "fun ship() = Cart()"})
    for tool in "impact", "code_context":
        ruby, java, python = (repo.tool(tool, symbol=name) for name in ("pay", "Cart", "alone"))
        assert (ruby["calls_read"], java["calls_read"], python["blind_spots"]) == (False, True, [])
        assert ruby["blind_spots"] == ["Calls in Ruby are not read, so what depends on this is not known."]
        assert java["blind_spots"] == ["Calls from the project's 1 Kotlin file are not read."]
    text = cli("impact", "pay").stdout
    assert "Calls in Ruby are not read" in text
    assert "Nothing" not in text
    with pytest.raises(NotFound, match="1 Kotlin file not read"):
        repo.tool("impact", symbol="ship")
