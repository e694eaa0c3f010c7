import pytest

from graftwork.code.dependencies import versions
from graftwork.pipeline.news.advisories.ranges import range_in


@pytest.mark.parametrize(
    ("text", "affected", "safe"),
    [
        ("Foo before 1.2.3 leaks.", "0.1 1.2.2", "1.2.3 2.0"),
        ("Foo through 5.6.3 leaks.", "5.6.3", "5.6.4"),
        ("Foo v3.8.4 and earlier leak.", "3.8.4", "3.8.5"),
        ("Foo 1.1.0 allows theft.", "1.0 1.1.0", "1.1.1"),
        ("Fixed in 1.8.2, 1.7.4, 1.6.2.", "1.5 1.7.3 1.8.0", "1.6.2 1.7.5 1.9"),
        ("Foo 3.2 before 3.2.19 and 4.1 before 4.1.9 leak.", "3.2.1 4.1", "3.1 3.2.20 4.0 4.1.9"),
        ("Versions 0.13.5 and later and prior to 0.27.0 leak.", "0.13.5", "0.13.4 0.27.0"),
        ("Affected: >= 2.0.0, < 2.0.6", "2.0.5", "1.9 2.0.6"),
        ("Upgrade to version 6.5.3 or 7.0.1.", "6.5.2 7.0.0", "6.9.0 7.0.1"),
        ("On Python before 3.11.4 it leaks. Version 2.1 fixes it.", "2.0", "2.2 3.0"),
    ],
)
def test_versions_are_read_from_prose(text, affected, safe):
    spans = range_in(text, "pypi", is_own_name=lambda name: False).spans
    every = f"{affected} {safe}".split()
    assert [v for v in every if any(versions.within("pypi", v, span) for span in spans)] == affected.split()


def record(id, name, fixed, ecosystem="PyPI", specific=None, **more):
    ranges = [{"type": "ECOSYSTEM", "events": [{"introduced": "0"}, {"fixed": fixed}]}]
    entry = {"package": {"ecosystem": ecosystem, "name": name}, "ranges": ranges, "ecosystem_specific": specific}
    return {"id": id, "details": "Kettle is a library. A long spout leaks secrets.", "affected": [entry], **more}


def from_record(orchard, *arguments, **more):
    advisory = record(*arguments, **more)
    return orchard.news(f"# {advisory['id']}\n\n{advisory['details']}", advisory=advisory)


def test_an_advisory_in_range_names_the_fix_and_the_manifest(orchard):
    (finding,) = from_record(orchard, "PYSEC-2030-1", "kettle", "2.4.1").findings
    assert finding.name == "Upgrade kettle to 2.4.1: A long spout leaks secrets (PYSEC-2030-1)"
    assert finding.why == "The project has kettle 2.4.0, an affected version."
    assert ("pyproject.toml", 4, "") in finding.places


def test_it_ranks_higher_and_is_urgent_when_the_flawed_api_is_used(orchard):
    text = "# CVE-2030-1\n\nPyYAML before 5.4 runs code in `yaml.{}`."
    (used,) = orchard.ideas(text.format("load"))
    (unused,) = orchard.ideas(text.format("load_all"))
    assert used.worth > unused.worth and (used.urgent, unused.urgent) == (True, False)
    assert used.places[0][:2] == ("orchard/brew.py", 23)


def test_go_advisories_rank_by_symbol_and_then_by_package(orchard):
    def worth(package, symbol):
        specific = {"imports": [{"path": f"example.com/x/pics/{package}", "symbols": [symbol]}]}
        return from_record(orchard, "GO-2030-1", "example.com/x/pics", "0.5.0", "Go", specific).findings[0].worth

    assert worth("webp", "Decode") > worth("webp", "Encode") > worth("tiff", "Decode")


def test_a_transitive_dependency_counts(orchard):
    assert orchard.ideas("# GO-2030-2: Panic in example.com/x/deep/zip\n\nIt panics. Fixed in 1.0.1.")


def test_the_standard_library_counts_where_its_package_is_imported(orchard):
    text = "# GO-2030-3: Panic in {0}\n\nIt panics.\n\nAffected module: std, packages {0}; fixed in 1.21.9, 1.22.2."
    assert orchard.ideas(text.format("io/ioutil"))[0].replacement == "Go 1.22.2"
    assert orchard.ideas(text.format("archive/tar")) == []


def test_with_no_pin_it_says_that_the_range_allows_it(orchard):
    (finding,) = orchard.ideas("# CVE-2030-2: Leak in ladle\n\nFixed in 1.5.")
    assert "ladle >=1.2 with no pin, and that range allows" in finding.why and not finding.urgent


@pytest.mark.parametrize(
    ("text", "why"),
    [
        ("# CVE-2030-3\n\nKettle before 2.4.0 leaks.", "kettle 2.4.0, which is outside the affected versions"),
        ("# CVE-2030-3: Leak in ladle\n\nFixed in 1.1.", "ladle >=1.2, which is outside"),
        ("# CVE-2030-3: WITHDRAWN: Leak in kettle\n\nKettle before 9.0 leaks.", "withdrawn"),
        ("# CVE-2030-3\n\nSamovar before 9.0 leaks when used with Kettle 2.4.", "Samovar, which the project does not"),
        ("# CVE-2030-3\n\nKettle Rich before 99.0 leaks.", "does not use"),
        ("# CVE-2030-3\n\nRich text in Samovar before 99.0 leaks.", "does not use"),
        ('# RUSTSEC-2030-1\n\n```toml\npackage = "lazycell"\npatched = []\n```\n\nIt is malware.', "does not use"),
    ],
)
def test_any_other_advisory_is_quiet_as_a_whole_and_says_why(orchard, text, why):
    news = orchard.news(text)
    assert news.findings == [] and why in news.why_quiet and news.watch
    assert [span[:2] for span in news.quiet] == [(0, len(text))]


def test_rustsec_lists_the_safe_versions(orchard):
    text = '# RUSTSEC-2030-2\n\n```toml\npackage = "argot"\npatched = [{}]\nunaffected = ["< 2.0.0"]\n```\n\nIt leaks.'
    assert orchard.ideas(text.format('">= 3.2.0"'))
    assert not orchard.ideas(text.format('"^3.0.5", ">= 4.1.0"'))


def test_aliases_share_an_identity_and_other_advisories_do_not(orchard):
    first = from_record(orchard, "PYSEC-2030-1", "kettle", "3.0", aliases=["CVE-2030-5"]).findings[0]
    (retold,) = orchard.ideas("# CVE-2030-5\n\nKettle before 3.0 leaks.")
    (other,) = orchard.ideas("# CVE-2030-6\n\nKettle before 3.0 leaks, by an incomplete fix for CVE-2030-5.")
    assert first.identity == retold.identity != other.identity
    assert other.identity not in first.aliases and first.identity not in other.aliases


def test_a_security_release_gives_one_idea_for_each_flaw(orchard):
    text = "# Kettle security releases issued: 3.0.1 and 2.4.2\n\nPlease upgrade.\n\n"
    text += "## CVE-2030-7: Leak in `kettle.pour()`\n\nIt leaks.\n\n## CVE-2030-8: Slow lids\n\nThey stall.\n"
    assert [finding.name for finding in orchard.ideas(text)] == [
        "Upgrade kettle to 2.4.2: Leak in kettle.pour() (CVE-2030-7)",
        "Upgrade kettle to 2.4.2: Slow lids (CVE-2030-8)",
    ]


def test_a_changelogs_fix_counts_unless_our_branch_has_it(orchard):
    text = "# Kettle changelog\n\n## 3.0.1\n\n- Fixed CVE-2030-9.\n\n## {}\n\n- Fixed CVE-2030-9.\n"
    assert orchard.ideas(text.format("2.4.1"))[0].replacement == "kettle 2.4.1"
    assert orchard.ideas(text.format("2.4.0")) == []


def test_a_releases_fixes_without_ids_are_one_idea(orchard):
    (finding,) = orchard.ideas("# Kettle 2.5.0\n\n## Security\n\n- Escape the lid.\n- Limit the spout.\n")
    assert finding.identity in from_record(orchard, "PYSEC-2030-1", "kettle", "2.5.0").findings[0].aliases


@pytest.mark.parametrize(("fixed", "upgrades"), [("2.0", []), ("2.5", ["kettle 2.5"])])
def test_a_namesake_in_another_ecosystem_does_not_lend_its_versions(orchard, fixed, upgrades):
    advisory = record("GHSA-2222-3333-4444", "kettle", "9.0.0", "npm")
    advisory["affected"] += record("", "kettle", fixed)["affected"]
    news = orchard.news("# A long spout leaks secrets", advisory=advisory)
    assert [finding.replacement for finding in news.findings] == upgrades
