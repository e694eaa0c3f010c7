import pytest

from graftwork.code.presence import check, copied_share
from tests.conftest import embedded_only, write_files
from tests.engines import open_engine

GUIDE = (
    "Each feed is refreshed in the background by a pool of workers, which take the feeds that are due in small batches "
    "and write the new entries to the database in one transaction."
)
FILES = {
    "README.md": "# Reader\n\nA feed reader.\n",
    "docs/guide.md": f"# Guide\n\n{GUIDE}\n",
    "ROADMAP.md": "# Roadmap\n\n- Export articles to EPUB books with `export_epub`.\n",
    "CHANGELOG.md": "# 1.1\n\n- Removed `legacy_sync`.\n",
    "reader/forms.py": "import wtforms\n\nAPI_TOKEN = 'ghp_" + "x7Kq" * 9 + "'\n",
    "reader/log.py": '''class Logger:
    def WithOptions(self):
        """This is necessarily lazy."""


class SugaredLogger:
    def flush(self):
        pass
''',
    "reader/storage.py": "def by_id(s, query, userID):\n    return s.fetchUser(query, userID)\n",
    "reader/fetch.py": '''"""Downloads feeds."""

MAX_BODY_SIZE = 1024


def send_again(request, attempts):
    """Retry failed requests with exponential backoff."""
    # TODO: honour the Retry-After header
    for attempt in range(attempts):
        if request.retry(backoff=2**attempt):
            return
''',
}


@pytest.fixture(scope="module")
def reader(tmp_path_factory):
    folder = tmp_path_factory.mktemp("presence")
    engine = open_engine(folder / "store")
    engine.call("init", path=str(write_files(folder / "reader", FILES)))
    yield engine
    engine.close()


def one(engine, claim, close=True):
    (presence,) = check(engine, [claim], close)
    for term, path, line, text in presence.found:
        assert term in text
        assert text == FILES[path].split("\n")[line - 1].strip()
    return presence


@pytest.mark.parametrize(
    ("claim", "path", "line"),
    [
        ("Add the `MAX_BODY_SIZE` setting.", "reader/fetch.py", 3),
        ("Add `Logger.WithOptions`.", "reader/log.py", 2),
        ("`RetryMiddlewareFactory` retries failed requests with exponential backoff.", "reader/fetch.py", 7),
        ("Acmebot retries failed requests with exponential backoff.", "reader/fetch.py", 7),
    ],
)
def test_what_is_there_is_shown_by_its_line(reader, claim, path, line):
    presence = one(reader, claim)
    assert presence.already_there
    assert presence.found[0][1:3] == (path, line)


@pytest.mark.parametrize(
    "claim",
    [
        "User queries",
        "Add `WithLazy` to `Logger`.",
        "Add `SugaredLogger.WithOptions`.",
        "Honour the Retry-After header.",
        "Add `export_epub` to export articles to EPUB books.",
        "Add `legacy_sync`.",
        "Retry failed requests with exponential backoff and full jitter.",
        "Jitter spreads the retries of failed requests with exponential backoff.",
        "Add the `MAX_BODY` setting.",
    ],
)
@pytest.mark.parametrize("close", [False, True])
def test_a_like_word_a_wish_or_another_class_is_no_evidence(reader, claim, close):
    presence = one(reader, claim, close)
    assert not presence.already_there
    assert {mention.term for mention in presence.found} <= {"Logger", "SugaredLogger"}


@pytest.mark.parametrize(
    ("claim", "missing"),
    [
        ("Add `acme.log.Logger.WithOptions`.", []),
        ("`acme --offline` reads the stored feeds.", ["--offline"]),
        ("`acme` now retries failed requests.", []),
        ("Download feeds with `zstd.decompress`.", ["zstd.decompress"]),
        ("`brotli` will be used for feeds.", ["brotli"]),
    ],
)
def test_a_rivals_own_name_is_not_what_the_project_lacks(reader, claim, missing):
    assert one(reader, claim).missing[:1] == missing


def test_only_what_no_line_has_is_called_missing(reader):
    presence = one(reader, "Validate forms with WTForms, and keep them in `FormCache` behind a Bloom filter.")
    assert presence.found[0][:3] == ("wtforms", "reader/forms.py", 1)
    assert presence.missing[:2] == ["FormCache", "Bloom"]
    assert "Retry-After" not in one(reader, "Honour the Retry-After header.").missing


def test_what_is_lacking_is_newer_than_what_is_there(reader):
    claims = ["Push updates arrive through WebSub.", "Failed requests are retried with exponential backoff."]
    for close in False, True:
        lacking, there = check(reader, claims, close)
        assert lacking.novelty > 0.8 > 0.4 > there.novelty


def test_odd_claims_and_secrets_give_no_evidence(reader):
    for claim in "", "the", "`", "`--`", "日本語", "\ud83d", "x" * 100_000, "Add `ghp_" + "x7Kq" * 9 + "`.":
        assert one(reader, claim).found == []


def test_the_share_of_a_text_that_the_docs_have(reader):
    assert copied_share(reader, f"**{GUIDE}**") == (1.0, "docs/guide.md")
    assert copied_share(reader, "Workers refresh each feed, and entries go to a database.") == (0.0, "")
    assert 0.3 < copied_share(reader, f"{GUIDE} {' '.join(reversed(GUIDE.split()))}")[0] < 0.6


def test_without_vectors_no_model_is_loaded(engine, tmp_path, monkeypatch):
    engine.call("init", path=str(write_files(tmp_path / "reader", FILES)), embed=False)
    monkeypatch.setattr(engine, "load_embedder", None)
    assert one(engine, "Add `Logger.WithOptions`.").already_there


@embedded_only
def test_with_no_project_everything_is_new(engine):
    assert check(engine, ["Anything."]) == [(1.0, False, [], [])]
    assert copied_share(engine, GUIDE) == (0.0, "")
