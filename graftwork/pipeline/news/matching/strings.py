"""Finds the names that code gives in strings: settings, a service's models, and the dotted paths of classes."""

import re
from collections import defaultdict
from functools import cached_property

from graftwork.code.kinds import is_test
from graftwork.code.uses import Use
from graftwork.pipeline.news.matching.scope import Scope
from graftwork.pipeline.news.matching.surroundings import Surroundings
from graftwork.pipeline.news.reading.phrases import Api

SETTING = r"[A-Z][A-Z0-9]*(?:_[A-Z0-9]+)+"
MODEL = r"[a-z]+(?:-[a-z]+)*-\d[\w.-]*"
DOTTED = r"\w+(?:\.\w+){2,}"
QUOTED = re.compile(rf"""["']({SETTING}|{MODEL}|{DOTTED})["']""")
SETTINGS_FILE = re.compile(r"(?:^|/)(?:settings|config|conf)\b")


class Strings:
    """Only the files that import the package are searched, and files of settings."""

    def __init__(self, scope: Scope, surroundings: Surroundings) -> None:
        self._scope = scope
        self._surroundings = surroundings

    def naming(self, api: Api) -> list[Use]:
        name = api.mention.shown
        if self._scope.package.runtime:
            return []
        if re.fullmatch(MODEL, name):
            return self._starting(name, "-")  # a family of models stands for its members
        if not api.whole:
            return []
        if re.fullmatch(SETTING, name):
            return self._quoted.get(name, [])
        is_path = len(api.mention.parts) > 1 and self._scope.is_rooted(api.mention.parts)
        return self._starting(".".join(api.mention.parts), ".") if is_path else []

    def _starting(self, name: str, separator: str) -> list[Use]:
        names = [quoted for quoted in self._quoted if quoted == name or quoted.startswith(name + separator)]
        return [use for quoted in names for use in self._quoted[quoted]]

    @cached_property
    def _quoted(self) -> dict[str, list[Use]]:
        recorded = self._scope.stack.uses
        settings = filter(SETTINGS_FILE.search, recorded.files_using(recorded.names))
        found = defaultdict(list)
        for path, text in sorted(self._surroundings.sources({*self._scope.importers, *settings}).items()):
            line = 1
            counted_to = 0
            for string in QUOTED.finditer(text):
                line += text.count("\n", counted_to, string.start())
                counted_to = string.start()
                found[string[1]].append(Use(string[1], path, line, "", "string", is_test(path), sure=True))
        return dict(found)
