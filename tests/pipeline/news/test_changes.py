import pytest

from graftwork.pipeline.news import IDEA_WORTH

KETTLE = "# Kettle 3.0\n\n"
NODE = "# Node.js 22.0.0\n\n"


@pytest.mark.parametrize(
    ("text", "lines"),
    [
        (KETTLE + "`Spout.whistle()` is removed.", ["Spout().whistle()"]),
        (KETTLE + "The `wait_seconds` argument of `steep` is removed.", ["kt.steep(leaves=2, wait_seconds=3)"]),
        (KETTLE + "Calling `kettle.pour()` without arguments is deprecated.", ["kt.pour()"]),
        (KETTLE + "`kettle.pour('fast')` is deprecated.", ['kt.pour("fast")']),
        (KETTLE + "`Pot.descale_now()` is deprecated.", ["pot.descale_now()"]),
        (KETTLE + "## Changes to `Pot`\n\n| V2 | V3 |\n|--|--|\n| `dump()` | `tip()` |", ["pot.dump()"]),
        (KETTLE + "The `default_pot_config` variable is deprecated.", ['default_pot_config = "pot"']),
        (KETTLE + "`kettle.backends.stove` is removed.", ['BACKEND = "kettle.backends.stove.Stove"']),
        (KETTLE + "## Breaking changes\n\n- `kettle.pour` now returns a cup.", ['kt.pour("fast")', "kt.pour()"]),
        ("# sieve-sdk 1.0.0\n\n- deprecate older sifter-2 models", ['MODEL = "sifter-2-large"']),
        ("# sieve-sdk 1.0.0\n\n- **client:** move parse out of beta", ["return Client().beta.chat.parse()"]),
        (
            "# What's new in Python 3.11\n\nThe `cgi` module is deprecated.",
            ["import cgi", 'return cgi.parse_header("")'],
        ),
        ("# sieve-sdk 1.0.0\n\n`sieve_sdk.files` is removed.", ["answer = sieve_sdk.files.send()"]),
        ("# Python 3.10\n\n- `threading.Thread.setDaemon` => `daemon`", ["threading.Thread().setDaemon(True)"]),
        (NODE + "`new Buffer()` is deprecated.", ['Dom.render(new Buffer("a"), Buffer.from("b"));']),
        (NODE + "`request.connection` is deprecated.", ["return [req.connection, db.connection];"]),
        ("# Trellis 5.0\n\n`TrellisDOM.render` is removed.", ['Dom.render(new Buffer("a"), Buffer.from("b"));']),
        ("# Go 1.16 Release Notes\n\n## Deprecation of io/ioutil\n\nIt moved.", ['"io/ioutil"', "ioutil.ReadAll(nil)"]),
        ("# argot 4.0.0\n\n- Replace `Arg::min_values` with `Arg::num`", ['Arg::new("a").long("a").min_values(1);']),
        ("# broth 1.9.0\n\n- Deprecated `Ladle#scoopUp(String, int)`.", ['ladle.scoopUp("a", 2);']),
        ("# A tip\n\nDid you know that `kettle.pour()` is deprecated?", []),
        ("# A tip\n\n`kettle.spouts.Spout.whistle` is deprecated now.", ["Spout().whistle()"]),
    ],
)
def test_an_entry_is_joined_to_the_lines_that_it_touches(orchard, text, lines):
    assert orchard.lines(text) == lines


@pytest.mark.parametrize(
    "text",
    [
        KETTLE + "`kettle.brew` is deprecated. Use `kettle.steep` instead.",
        KETTLE + "The `strength` argument of `kettle.steep` is removed.",
        KETTLE + "Passing a float to `kettle.steep` is deprecated.",
        KETTLE + "`Lid.whistle()` is removed.",
        KETTLE + "`kettle.Spout` has moved to `kettle.spouts.Spout`.",
        KETTLE + "`kettle.spouts` is deprecated, except for `Spout`.",
        KETTLE + "The `json()` method of `Pot` is removed.",
        KETTLE + "`ladle.stir` is removed.",
        KETTLE + "`kettle.OldLid` is removed.",
        KETTLE + "`kettle.pour` now uses less memory.",
        "# Kettle 2.0\n\n## Breaking changes\n\n- `kettle.pour` now returns a cup.",
        "# Kettle Extras 3.0\n\n`kettle.pour` is removed.",
        "# Trellis 5.0\n\n- Deprecate `app.param(fn)`",
        "# Go 1.23 Release Notes\n\nThe `math/rand` package is deprecated.",
        "# argot 3.0.0\n\n- Removed `Arg::min_values`",
        "# Rich pickings\n\nThe next time, `load` was removed.",
    ],
)
def test_what_does_not_touch_the_project_is_no_idea(orchard, text):
    assert orchard.ideas(text) == []


def test_a_finding_says_the_change_and_lists_every_use_with_tests_last(orchard):
    text = KETTLE + "- Added `brew`.\n- Removed `kettle.legacy.boil_water`. Use `kettle.boil` instead.\n"
    (finding,) = orchard.ideas(text)
    assert finding.name == "kettle 3.0 removes kettle.legacy.boil_water: use kettle.boil"
    assert text[finding.start : finding.end] == "Removed `kettle.legacy.boil_water`. Use `kettle.boil` instead."
    assert (finding.change, finding.version, finding.replacement) == ("removal", "2.4.0", "kettle.boil")
    assert [(place.path, place.line) for place in finding.places] == [
        ("orchard/brew.py", 6),
        ("orchard/brew.py", 13),
        ("pyproject.toml", 4),
        ("tests/test_brew.py", 2),
    ]


def test_removals_lead_and_tests_and_guarded_uses_trail(orchard):
    entries = ["Removed `kettle.OldLid`.", "Removed `kettle.fake_kettle`.", "Deprecated `kettle.pour`."]
    findings = orchard.news(KETTLE + "\n".join(f"- {e}" for e in [*entries, "Removed `kettle.steep`."])).findings
    assert [finding.name.rpartition(".")[2] for finding in findings] == ["steep", "pour", "fake_kettle", "OldLid"]
    assert findings[-1].worth < IDEA_WORTH and "already allows for it" in findings[-1].why


def test_a_removal_is_urgent_only_if_the_declared_range_can_bring_it(orchard):
    assert orchard.ideas("# ladle 2.0\n\n`ladle.stir` is removed.")[0].urgent
    assert not orchard.ideas(KETTLE + "`kettle.pour` is removed.")[0].urgent


def test_an_old_deprecation_is_still_news(orchard):
    assert orchard.lines("# Kettle 2.1\n\n`Spout.whistle` is deprecated.") == ["Spout().whistle()"]


def test_a_history_tells_each_change_once_and_keeps_its_keys_as_it_grows(orchard):
    older = "## 3.0\n\n- Removed `kettle.pour`.\n\n## 2.5\n\n- Deprecated `kettle.pour`.\n\n"
    older += "## 1.0\n\n- Removed `kettle.steep`.\n"
    (before,) = orchard.ideas(f"# Kettle changelog\n\n{older}")
    (after,) = orchard.ideas(f"# Kettle changelog\n\n## 3.1\n\n- Fixed a leak.\n\n{older}")
    assert (before.name, before.key) == ("kettle 3.0 removes kettle.pour", after.key)


def test_only_the_same_change_of_the_same_api_has_one_identity(orchard):
    texts = [
        KETTLE + "`kettle.pour` is deprecated.",
        "# Migrating to Kettle 3\n\n- Deprecated `kt.pour()`, which was slow.",
        KETTLE + "`kettle.steep` is deprecated.",
        KETTLE + "`kettle.pour` is removed.",
    ]
    first, retold, *others = [orchard.ideas(text)[0].identity for text in texts]
    assert first == retold and len({first, *others}) == 3


def test_only_features_of_later_releases_are_left_for_other_ideas(orchard):
    entries = ["Added `whisk`.", "Fixed a leak.", "Removed `kettle.toast`."]
    listing = "".join(f"- {entry}\n" for entry in entries)
    text = f"# Kettle changelog\n\n## 3.0\n\n{listing}\n## 2.0\n\n- Added `grate`.\n"
    news = orchard.news(text)
    assert [text[span.start : span.end] for span in news.quiet] == [*entries[1:], "Added `grate`."]
    assert news.quiet[-1].why == "It is news of 2.0, and the project has kettle 2.4.0."
    assert "not seen to use" in news.why_quiet


@pytest.mark.parametrize("code", ["`~`", "` `", "[`lid`](/pkg/./)"])
def test_code_or_a_link_that_names_nothing_does_not_hide_the_change(orchard, code):
    assert orchard.lines(f"{KETTLE}`kettle.pour()` now rejects {code}.") == ['kt.pour("fast")', "kt.pour()"]


@pytest.mark.parametrize("name", ["snake-case", "snakecase"])
def test_two_packages_that_differ_by_a_hyphen_each_get_their_own_notes(orchard, name):
    assert orchard.news("# 3.0.0\n\nIt is faster.", package=name, ecosystem="npm").about.name == name
    assert orchard.news(f"# {name} 3.0.0\n\nIt is faster.").about.name == name
