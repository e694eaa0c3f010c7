import pytest

from graftwork.code import index, parts
from graftwork.tools import execute
from tests.conftest import embedded_only, write_files

PYTHON = "".join(f"def price_{n}(basket, coupon):\n    return basket.total - coupon.rebate\n" for n in range(20))
GO = "package feeds\n" + "".join(f"func Poll{n}(feed Feed, etag string) {{ fetch(feed, etag) }}\n" for n in range(20))
SHOP = {"shop/pyproject.toml": '[project]\nname = "shop"\n', "shop/prices.py": PYTHON}
FEEDS = {"feeds/go.mod": "module feeds\n", "feeds/poll.go": GO}


def kin_in(engine, tmp_path, files):
    execute(engine, "init", {"path": str(write_files(tmp_path / "all", files)), "embed": False})
    return {folder: sorted(kin) for folder, kin in parts.current(engine).kin.items()}


@embedded_only
@pytest.mark.parametrize("folder", ["docs", "examples/blog", "tests/site", "feeds-samples"])
def test_a_manifest_that_only_serves_the_product_makes_no_part(engine, tmp_path, folder):
    files = {"go.mod": "module feeds\n", "poll.go": GO, f"{folder}/requirements.txt": "flask", f"{folder}/a.py": PYTHON}
    assert kin_in(engine, tmp_path, files) == {}


@embedded_only
def test_parts_belong_together_only_if_one_needs_or_holds_the_other(engine, tmp_path):
    till = {"till/requirements/base.txt": "shop\n", "till/till.py": PYTHON}
    client = {"feeds/client/go.mod": "module client\n", "feeds/client/client.go": GO}
    assert kin_in(engine, tmp_path, SHOP | FEEDS | till | client | {"empty/package.json": "{}"}) == {
        "feeds": ["feeds", "feeds/client"],
        "feeds/client": ["feeds", "feeds/client"],
        "shop": ["shop", "till"],
        "till": ["shop", "till"],
    }


@embedded_only
def test_maven_modules_belong_together_though_they_inherit_their_group(engine, tmp_path):
    needs = "<dependency><groupId>test.example</groupId><artifactId>core</artifactId></dependency>"
    files = {
        "core/pom.xml": "<project><artifactId>core</artifactId></project>",
        "web/pom.xml": f"<project><artifactId>web</artifactId><dependencies>{needs}</dependencies></project>",
    }
    assert kin_in(engine, tmp_path, files | {"core/a.py": PYTHON, "web/a.py": PYTHON})["web"] == ["core", "web"]


@embedded_only
def test_a_part_sees_its_own_code_and_the_common_docs(engine, tmp_path):
    kin_in(engine, tmp_path, SHOP | FEEDS | {"README.md": "# All"})
    seen = index.current(parts.within(engine, "shop"))
    assert seen.paths == ["README.md", "shop/prices.py", "shop/pyproject.toml"]
    assert seen.has("coupon") and not seen.has("etag")
    assert index.current(engine).has("etag")
