import pytest

from tests.conftest import embedded_only

pytestmark = embedded_only


def test_typescript(repo):
    cart = """
        export interface Priced { price(): number }
        /** Holds goods. */
        export default class Cart implements Priced {
          constructor(private readonly till: Till) {}
          price() { return this.till.ring() }
          each(visit: (till: Till) => void) {}
        }
        export class Till { ring = () => 1 }
        export async function load(): Promise<Cart[]> {}
    """
    page = """
        import { Cart, load as fetchAll } from "@/index";
        import * as shop from "./index.js";
        class Big extends Cart { price() { return super.price() } }
        const Row = ({ cart }: { cart: Cart }) => <p>{cart.price()}</p>;
        export async function Page(unknown) {
          unknown.price();
          (await fetchAll()).forEach((cart) => cart.each((till) => till.ring()));
          { const fetchAll = other; new shop.Till() }
          return <Row />;
        }
    """
    repo.ingest(
        {
            "tsconfig.json": '{ // paths\n"compilerOptions": {"paths": {"@/*": ["./src/*"],}}}',
            "src/cart.ts": cart,
            "src/index.ts": 'export { default as Cart } from "./cart"; export * from "./cart";',
            "src/page.tsx": page,
        }
    )
    by_page = {f"Page > {name}" for name in ("load", "Cart.each", "Till.ring", "Till", "Row")}
    assert repo.links() == {"Cart.price > Till.ring", "Big.price > Cart.price", "Row > Cart.price"} | by_page
    assert repo.links("OVERRIDES") == {"Cart.price > Priced.price", "Big.price > Cart.price"}
    assert repo.symbols()["Cart"]["doc"] == "Holds goods."


def test_javascript_with_require_and_prototypes(repo):
    repo.ingest(
        {
            "route.js": """
                module.exports = Route;
                function Route() { this.reset() }
                Route.prototype.reset = function () {};
            """,
            "lib/index.js": "exports.flat = function () {}; module.exports.deep = () => {};",
            "all.js": "function a() {} module.exports = { a, b() {} };",
            "app.js": """
                const Route = require("./route"), { flat } = require("./lib"), all = require("./all");
                function main() { new Route().reset(); flat(); require("./lib").deep(); all.a(); all.b(); [].flat() }
            """,
        }
    )
    called = {f"main > {name}" for name in ("Route", "Route.reset", "flat", "deep", "a", "b")}
    assert called == {link for link in repo.links() if link.startswith("main")}
    assert repo.links("IMPORTS") == {"app.js > route.js", "app.js > lib/index.js", "app.js > all.js"}


def test_go(repo):
    main = """
        package main
        import ("fmt"; "example.com/shop/store"; "example.org/log/v2")
        func main() {
            cart, err := store.Open()
            cart.Add(); cart.Close(); fmt.Println(err)
            for _, line := range cart.Lines { line.Total() }
        }
        func shadowed(store Unknown) { store.Open() }
    """
    cart = """
        package store
        // Cart holds goods.
        type Cart struct { *Base; Lines []Line }
        type Base struct{}
        type Line struct{}
        func Open() (*Cart, error) { return &Cart{}, nil }
    """
    methods = "package store\nfunc (c *Cart) Add() { c.Close() }\nfunc (b Base) Close() {}\nfunc (Line) Total() {}"
    mod = "module example.com/shop\nrequire example.org/log/v2 v2.1.0\n"
    repo.ingest({"go.mod": mod, "main.go": main, "store/cart.go": cart, "store/methods.go": methods})
    by_main = {f"main > {name}" for name in ("Open", "Cart.Add", "Base.Close", "Line.Total")}
    assert repo.links() == {"Open > Cart", "Cart.Add > Base.Close"} | by_main
    assert "Cart > Cart.Add" in repo.links("CONTAINS")
    assert {"main.go > store/cart.go", "main.go > go:example.org/log/v2"} <= repo.links("IMPORTS")
    assert repo.symbols()["Cart"]["doc"] == "Cart holds goods."


def test_rust(repo):
    lib = """
        mod cart; mod extra;
        pub use crate::cart::{Cart as Basket, Priced};
        pub fn run(unknown: Other) -> Option<u8> {
            let basket = Basket::open()?;
            basket.price(); basket.wipe(); unknown.price();
        }
        #[cfg(test)]
        mod tests {
            use super::*;
            #[test]
            fn runs() { assert_eq!(run(1), None); }
        }
    """
    cart = """
        /// Holds goods.
        #[derive(Debug)]
        pub struct Cart { size: u8 }
        pub trait Priced { fn price(&self) -> u8; }
        impl Cart { pub fn open() -> Option<Self> { Some(Self { size: 0 }) } }
        impl Priced for Cart { fn price(&self) -> u8 { self.wipe() } }
    """
    repo.ingest(
        {
            "Cargo.toml": '[package]\nname = "my-shop"',
            "src/lib.rs": lib,
            "src/cart.rs": cart,
            "src/extra/mod.rs": "impl super::cart::Cart { pub fn wipe(&self) {} }",
            "tests/all.rs": "fn outside() { my_shop::run(); }",
        }
    )
    by_run = {"run > Cart.open", "run > Cart.price", "run > Cart.wipe"}
    assert repo.links() == {"Cart.open > Cart", "Cart.price > Cart.wipe", "runs > run", "outside > run"} | by_run
    assert repo.links("OVERRIDES") == {"Cart.price > Priced.price"}
    assert repo.symbols()["Cart"]["doc"] == "Holds goods."
    assert {test["name"] for test in repo.tool("impact", symbol="run")["tests"]} >= {"runs", "outside"}


def test_java(repo):
    cart = """
        package shop.model;
        /** Holds goods. */
        public class Cart extends Base {
            private Till till;
            @Override public void add(int a) { till.ring(); check(); }
            public void add(int a, int b) { super.add(a); }
            public static Cart open() { return new Cart(); }
        }
    """
    main = """
        package shop;
        import shop.model.Cart;
        import static shop.model.Cart.open;
        class Main { void run(java.util.List<Cart> carts, Other other) {
            var cart = open(); cart.add(1, 2); other.add(1);
            for (Cart each : carts) each.till.ring();
        } }
    """
    base = "package shop.model; class Base { void add(int a) {} void check() {} } class Till { void ring() {} }"
    repo.ingest({"src/shop/model/Cart.java": cart, "src/shop/model/Base.java": base, "src/shop/Main.java": main})
    assert repo.links() == {
        *("Cart.add > Till.ring", "Cart.add > Base.check", "Cart.add#2 > Base.add", "Cart.open > Cart"),
        *("Main.run > Cart.open", "Main.run > Cart.add#2", "Main.run > Till.ring"),
    }
    assert repo.links("OVERRIDES") == {"Cart.add > Base.add"}
    assert repo.symbols()["Cart"]["doc"] == "Holds goods."


@pytest.mark.parametrize(
    ("path", "text", "names"),
    [
        ("a.c", "typedef struct { int n; } Cart;\n/* Adds one. */\nchar *add(Cart *c) { }", "Cart add"),
        ("a.h", "class API Cart {\n // Adds one.\n void add();\n int n GUARDED_BY(m);\n};", "Cart Cart.add"),
        ("a.cpp", "namespace s {\n// Adds one.\nconst X& Cart::add(int n) { }\n}", "Cart.add"),
        ("a.cs", "class Cart {\n/// <summary>Adds one.</summary>\n[Pure]\nvoid add() { } }", "Cart Cart.add"),
        ("a.rb", "module Shop\nclass Cart\n# Adds one.\ndef add; end\nend\nend", "Shop Shop.Cart Shop.Cart.add"),
        ("a.php", "<?php\nclass Cart {\n/**\n * Adds one.\n */\nfunction add() { } }", "Cart Cart.add"),
    ],
)
def test_definitions_and_docs(repo, path, text, names):
    repo.ingest({path: text})
    assert set(repo.symbols()) == set(names.split())
    assert repo.symbols()[names.split()[-1]]["doc"] == "Adds one."


def test_indentation_that_would_crash_the_parser_is_refused(repo):
    report = repo.ingest({"m.py": "".join(" " * depth + "if x:\n#\n#\n#\n#\n" for depth in range(1200))})
    assert report["skipped_because"] == {"it is nested too deeply": 1}


@pytest.mark.parametrize("suffix", ["py", "ts", "go", "rs", "java", "cpp", "rb"])
def test_deep_nesting_is_harmless(repo, suffix):
    texts = {
        "brackets": "x = " + "f(\n" * 3000 + ")\n" * 3000,
        "chain": "x = (a" + ".b()\n" * 3000 + ")",
        "blocks": "{\n" * 3000,
        "aliases": "def v0(): ...\n" + "".join(f"v{n + 1} = v{n}\n" for n in range(1500)) + "v1500()",
        "heirs": "".join(f"class C{n + 1}(C{n}): ...\n" for n in range(300)) + "C300().m()",
    }
    report = repo.ingest({f"{name}.{suffix}": text for name, text in texts.items()})
    assert (report["added"], report["errors"]) == (len(texts), [])
