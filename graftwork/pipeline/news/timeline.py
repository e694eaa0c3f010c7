"""Where the project stands among the releases that a text tells of."""

from collections.abc import Iterable

from graftwork.code.dependencies import versions
from graftwork.pipeline.news.packages import Package, series_of, standing

LEAST_RELEASES_OF_A_HISTORY = 3
RECENT_SERIES = 6
"""A project that sets no oldest version is taken to be on one of the newest few series, such as 3.1 or 3.0."""


class Timeline:
    def __init__(self, package: Package, releases: Iterable[str] = ()) -> None:
        self.package = package
        self.releases = set(releases)
        self.is_history = len(self.releases) >= LEAST_RELEASES_OF_A_HISTORY
        """The text covers many releases, so a later one may have undone a change or reused a name."""
        self._assumed = "" if package.has_oldest_version else self._oldest_recent_series()
        self._past: dict[str, bool] = {}

    def is_past(self, release: str) -> bool:
        if release not in self._past:
            is_long_ago = bool(self._assumed) and versions.compare(self.package.ecosystem, release, self._assumed) == -1
            self._past[release] = is_long_ago or self.package.is_past(release)
        return self._past[release]

    @property
    def standing(self) -> str:
        return standing(self.package.label, self.package.principal[0])

    def _oldest_recent_series(self) -> str:
        ecosystem = self.package.ecosystem
        series = {".".join(series_of(release)) for release in self.releases}
        known = [each for each in series if versions.sort_key(ecosystem, each) is not None]
        known.sort(key=lambda each: versions.sort_key(ecosystem, each))
        return known[-RECENT_SERIES] if len(known) > RECENT_SERIES else ""
