import pytest

from graftwork.pipeline.news.reading.entries import entries_in
from graftwork.text.blocks import blocks


def going(text):
    """What the text says goes as a whole, as `verb name`."""
    entries = [entry for entry in entries_in(text, blocks(text)) if entry.verb != "changes"]
    said = [f"{entry.verb} {'.'.join(api.mention.parts)}" for entry in entries for api in entry.apis if api.whole]
    return list(dict.fromkeys(said))


def only_api(text):
    (api,) = [api for entry in entries_in(text, blocks(text)) for api in entry.apis]
    return api


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("`a.old` is deprecated in favor of `a.new`.", ["deprecates a.old"]),
        ("Removed :func:`!a.old` (:gh:`12`). Use :func:`a.new` instead.", ["removes a.old"]),
        ("The `one()` and `two()` methods of `Pot` were removed.", ["removes one", "removes two"]),
        ("`a.old` will be removed in 3.0.", ["deprecates a.old"]),
        ("- *(parser)* Rename `Arg::old` to `Arg::new`", ["renames Arg.old"]),
        ("Deprecated `Pot#fill()` in lieu of `Pot#top()`.", ["deprecates Pot.fill"]),
        ("The old_name() helper is deprecated, use new_name().", ["deprecates old_name"]),
        ("[`Read`](/pkg/io/ioutil/#Read) is now deprecated.", ["deprecates io.ioutil.Read"]),
        ("`a.old` is slow. It is now deprecated.", ["deprecates a.old"]),
        ("Calling `a.old()` now emits a `DeprecationWarning`.", ["deprecates a.old"]),
        ("Seal support (`Seal`, `TimedSeal`) is deprecated.", ["deprecates Seal", "deprecates TimedSeal"]),
        ("The compatibility import of `a.b.Pot` in `a.c` is removed.", ["removes a.c.Pot"]),
        ("The `Pot` class has deprecated the `lid_size` attribute.", ["deprecates lid_size"]),
        ("`a.read` now calls `a.slurp`, instead of `a.sip` which is deprecated.", ["deprecates a.sip"]),
        ("`run()` no longer accepts the `delay` argument.", ["removes delay"]),
        ("`Markup` should be imported from `markupsafe`.", ["moves Markup"]),
        ("- ⚠️ [Breaking] Remove `a.old` and related helpers", ["removes a.old"]),
        ("* :pep:`1`: Remove the :mod:`!old` module.", ["removes old"]),
        ("`Pot` no longer has a `fill` method.", ["removes fill"]),
        ("Enforced deprecation of `Pot.fill`.", ["removes Pot.fill"]),
        ("The following are removed:\n\n- `a.one`\n- `a.two` - Use `a.three`.", ["removes a.one", "removes a.two"]),
        ("## Deprecated\n\n- `a.old` in favor of `a.new`", ["deprecates a.old"]),
        ("## Deprecated\n\n### X12: `a.old`\n\nPrefer `a.new` over `a.old`.", ["deprecates a.old"]),
        ("| Version 1 | Version 2 |\n| --- | --- |\n| `old()` | `new()` |", ["renames old"]),
        ("| Removed | Instead |\n| --- | --- |\n| product | Use `a.prod`. |", ["removes product"]),
        ("These are deprecated:\n\n| `a` | `b` |\n| `c` | `d` |", [f"deprecates {name}" for name in "abcd"]),
    ],
)
def test_what_goes_is_told_from_what_is_only_named(text, expected):
    assert going(text) == expected


@pytest.mark.parametrize(
    "text",
    [
        "Added `a.new`, which is faster than `a.old`.",
        "Passing a file to `a.read()` is deprecated.",
        "Calling `a.exit()` with a string is deprecated.",
        "Removed the fallback to ASCII in `a.read`.",
        "The gap between the `a.Query` class and the `a.Select` class has been removed.",
        "`crawl` no longer accepts a `Spider` instance.",
        "## Removals\n\n- `a.each`: in previous versions, errors were hidden. Now they are raised.",
        "Removed `on` from the list of reserved words.",
        "`a.pop()` now returns whether the key was removed.",
        "`a.old` is not deprecated.",
        "`a.old` may be removed one day.",
        "- docs: remove `a.read()` from the tutorial",
        "- Remove uses of `a.old`.",
        "## Deprecated\n\n- Add `a.new`.",
        "## Deprecated\n\n- `a.io`:\n\n  - Nothing yet.",
        "The following methods are deprecated:\n\n- `a.Pot`\n  - Nothing yet.",
        "`Pot.lid` moved from `str | None` to `str`.",
        "## Removed\n\nUse one of these instead:\n\n- `a.new`",
        "## C API\n\n`a_old` is removed.",
        "### `a.old`\n\n`a.old` was deprecated. The deprecation was revoked.",
        "## 2.0\n\n- `Pot.lid` is no longer deprecated.\n\n## 1.0\n\n- Deprecated `pot.lid`.",
    ],
)
def test_nothing_goes_as_a_whole(text):
    assert going(text) == []


def test_an_argument_is_known_by_its_function():
    for text in "The *delay* parameter of :func:`a.run` is removed.", "The delay argument of `a.run` is removed.":
        api = only_api(text)
        assert (api.member, api.is_keyword, api.owners[0].parts) == ("delay", True, ("a", "run"))


def test_lists_of_old_and_new_names_are_paired():
    text = "`one()` and `two()` are deprecated in favor of `uno()` and `dos()`."
    (entry,) = entries_in(text, blocks(text))
    assert [[new.shown for new in api.replacements] for api in entry.apis] == [["uno()"], ["dos()"]]


def test_a_heading_names_the_module():
    assert only_api("## [net/mail](/pkg/net/mail/)\n\n`Parse` is deprecated.").context[0].parts == ("net", "mail")


def test_a_long_paragraph_is_quoted_by_its_sentence():
    text = "Some words here. " * 100 + "The `a.old` function is removed. " + "More words. " * 5
    (entry,) = entries_in(text, blocks(text))
    assert text[entry.start : entry.end] == "The `a.old` function is removed."


def test_private_use_characters_in_a_text_are_no_mentions():
    assert going("Removed \ue000 \ue005. Removed `a.old`.") == ["removes a.old"]
