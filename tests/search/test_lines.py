import pytest

from graftwork.pipeline.sources.ids import url_id
from tests.conftest import embedded_only, write_files
from tests.search.library import add, article, found, search

FILES = {
    "README.md": "# Courier\n\nSet `MAX_BODY_SIZE` to cap a download.\n",
    "courier/settings.py": 'MAX_BODY_SIZE = 1024\nAPI_TOKEN = "ghp_' + "x7Kq" * 9 + '"\n',
    "courier/net/download.py": """class Downloader:
    def start(self, settings):
        self.pool = []
        self.limit = settings["MAX_BODY_SIZE"]

    def finish(self):
        self.max_body_size_warning = 1
        raise ValueError("the peer closed the connection early")
""",
    "tests/test_download.py": "def test_max_body_size_is_kept():\n    assert MAX_BODY_SIZE\n",
}


@pytest.fixture
def courier(engine, tmp_path):
    engine.call("init", path=str(write_files(tmp_path / "courier", FILES)), embed=False)
    return engine


def places(engine, query, **options):
    hits = search(engine, query, mode="keyword", **options)
    return [(hit["metadata"]["title"], hit["metadata"]["line"]) for hit in hits if "lines" in hit["metadata"]]


def test_a_name_is_found_in_bodies_with_its_lines_and_tests_come_last(courier):
    listed = places(courier, "MAX_BODY_SIZE")
    assert set(listed[:2]) == {("Downloader.start", 4), ("courier/settings.py", 1)}
    assert listed[2:] == [("README.md", 3), ("test_max_body_size_is_kept", 2)]
    assert places(courier, "MAX_BODY_SIZE", labels=["Class"]) == [("Downloader", 4)]
    assert places(courier, "MAX_BODY_SIZE", sources=["net"]) == [("Downloader.start", 4)]
    assert ("Downloader.start", 4) in places(courier, "who reads MAX_BODY_SIZE here?")


@embedded_only
def test_a_message_is_found_word_for_word_and_a_secret_never(courier):
    hit = search(courier, '"peer closed the connection"')[0]
    assert (hit["metadata"]["title"], hit["metadata"]["match_line"]) == ("Downloader.finish", 8)
    assert hit["content"] == 'raise ValueError("the peer closed the connection early")'
    assert search(courier, "ghp_" + "x7Kq" * 9) == []
    assert "x7Kq" not in search(courier, "API_TOKEN")[0]["content"]


@embedded_only
def test_a_hit_tells_the_line_of_its_match(engine):
    filler = "".join(f"Line {number} says nothing much at all.\n" for number in range(1, 971))
    add(
        engine,
        article("long", "Notes", f"{filler}Quokkas smile.\n"),
        article("short", "S", "One.\nWombats dig."),
        embed=False,
    )
    assert [search(engine, word)[0]["metadata"]["match_line"] for word in ("quokka", "wombat")] == [971, 2]


@embedded_only
def test_nonsense_finds_nothing_but_a_synonym_does(library, project):
    for mode in "hybrid", "semantic", "keyword", "dci", "analogy":
        assert [found(library, query, mode=mode) for query in ("asdfghjkl", "xqzv blorf", "?!")] == [[], [], []], mode
    assert found(library, "car")[0] == "cars"


def test_whatever_a_hit_shows_as_its_source_is_a_filter(courier, tmp_path):
    notes = write_files(tmp_path / "reading" / "notes", {"one.md": "A download can be resumed."})
    courier.call("ingest", targets=[str(notes)], embed=False)
    relayed = article("relayed", "Downloads", "A download.", "/kept/list.jsonl#", url="https://www.Site.example/a")
    local = article("local", "Downloads", "Another download.", "http://localhost:8123/")
    local.group = url_id("https://feeds.example/all.xml")
    add(courier, relayed, local, embed=False)

    def origins(source):
        return {hit["metadata"]["source"].rpartition("/")[2] for hit in search(courier, "download", sources=[source])}

    for source in "notes", "notes ", "reading/notes/", "one.md", str(notes), f"{notes}/one.md, line 1":
        assert origins(source) == {"one.md"}, source
    for source in "net", "courier/net", "./courier/net/download.py:4", str(tmp_path / "courier/courier/net"):
        assert origins(source) == {"download.py"}, source
    for source in "localhost:8123", "localhost", "http://localhost:8123/loc", "https://feeds.example/all.xml":
        assert origins(source) == {"local"}, source
    assert origins("site.example") == origins("www.site.example/") == {"list.jsonl#relayed"}
    assert origins(str(tmp_path)) >= {"one.md", "download.py"}
    assert origins("note") == origins("localhost:81") == origins("ite.example") == set()
