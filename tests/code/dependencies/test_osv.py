"""Which versions an advisory touches."""

import pytest

from graftwork.code.dependencies import Dependency, osv
from graftwork.code.manifests import origins
from graftwork.errors import SourceError

SAMPLED = "0.9.0 1.0.0 1.5.0 2.0.0 2.5.0 3.0.0"


def advisory(*events, kind="SEMVER", ecosystem="npm", name="left", **more):
    ranges = [{"type": kind, "events": [dict([event.split()]) for event in events]}]
    entry = {"package": {"ecosystem": ecosystem, "name": name}, "ranges": ranges}
    return osv.parse({"id": "TEST-1", "affected": [entry | more]})


@pytest.mark.parametrize(
    ("record", "affected"),
    [
        (advisory("introduced 0", "fixed 1.5.0"), "0.9.0 1.0.0"),
        (advisory("introduced 2.5.0"), "2.5.0 3.0.0"),
        (advisory("introduced 1.0.0", "last_affected 2.0.0"), "1.0.0 1.5.0 2.0.0"),
        (advisory("last_affected 2.0.0", "introduced 2.0.0"), "2.0.0"),
        (advisory("fixed 3.0.0", "fixed 1.5.0", "introduced 2.5.0", "introduced 1.0.0"), "1.0.0 2.5.0"),
        (advisory("introduced 1.0.0", "introduced 2.0.0", "fixed 2.0.0", "fixed 2.5.0"), "1.0.0 1.5.0 2.0.0"),
        (advisory("introduced 0", "fixed 1.0.0", "introduced 2.0.0", "fixed 2.0.0"), "0.9.0"),
        (advisory("introduced 1.0.0", "limit 2.0.0"), "1.0.0 1.5.0"),
        (advisory("introduced 0", "fixed 12ab34", kind="GIT", versions=["1.5.0", "v3.0.0"]), "1.5.0 3.0.0"),
        (advisory("introduced 0", database_specific={"last_known_affected_version_range": "< 1.0.0"}), "0.9.0"),
        (advisory("introduced 0", name="right"), ""),
        (advisory("introduced 0", ecosystem="PyPI"), ""),
    ],
)
def test_ranges(record, affected):
    assert [v for v in SAMPLED.split() if record.affecting(Dependency("npm", "left", v))] == affected.split()


def test_an_unpinned_dependency_is_affected_if_its_range_allows_it():
    record = advisory("introduced 0", "fixed 2.0", "introduced 3.0", "fixed 3.1", ecosystem="PyPI", name="Py_Left")
    assert not record.affecting(Dependency("pypi", "py-left", None, ">=2,<3"))
    ours = Dependency("pypi", "py-left", None, ">=2")
    assert record.affecting(ours).fix_for(ours) == "3.1"


def test_go_symbols_the_runtime_and_packages_of_the_workspace():
    imports = {"imports": [{"path": "net/http", "symbols": ["Client.Do"]}]}
    record = advisory("introduced 1.21.0-0", "fixed 1.21.4", ecosystem="Go", name="stdlib", ecosystem_specific=imports)
    assert record.affecting(Dependency("go", "go", "1.21.3", runtime=True)).symbols == ("net/http.Client.Do",)
    assert not record.affecting(Dependency("go", "go", "1.21.4", runtime=True))
    assert not advisory("introduced 0").affecting(Dependency("npm", "left", "1.0.0", origin=origins.PATH))


def test_rust_functions_severity_and_withdrawal():
    entry = {
        "package": {"ecosystem": "crates", "name": "odd_clock"},
        "versions": ["0.1.0"],
        "ecosystem_specific": {"affects": {"functions": ["odd_clock::Clock::now"]}},
    }
    severity = [{"type": "CVSS_V3", "score": "CVSS:3.1/AV:N/AC:L/PR:N/UI:N/S:U/C:H/I:H/A:H"}]
    record = {"id": "TEST-2", "affected": [entry], "severity": severity}
    ours = Dependency("cargo", "odd-clock", "0.1.0")
    assert osv.parse(record).affecting(ours).symbols == ("odd_clock.Clock.now",)
    assert (osv.parse(record).severity, osv.parse(record).score) == ("critical", 9.8)
    assert not osv.parse(record | {"withdrawn": "2024-01-01T00:00:00Z"}).affecting(ours)
    with pytest.raises(SourceError, match="not a valid OSV record"):
        osv.parse({"id": "TEST-3", "affected": [{"package": {"name": "no ecosystem"}}]})
