"""What the project is called and is written in, and so whether a text speaks of it or of its stack."""

import re
from collections import Counter
from dataclasses import dataclass
from urllib.parse import urlsplit

from graftwork.code import index as code_index
from graftwork.code.dependencies import installed, stored
from graftwork.code.languages import language_name
from graftwork.core import project
from graftwork.core.engine import Engine

LANGUAGE_NAMES = {
    "python": r"Python",
    "go": r"Golang|Go(?= \d|['’]s| (?:is|has|team|code|program\w*|users|developers|module\w*)\b)|(?<=[a-z,] )Go\b",
    "rust": r"Rust",
    "java": r"Java|JVM",
    "javascript": r"JavaScript|TypeScript|Node\.js",
    "typescript": r"JavaScript|TypeScript|Node\.js",
    "c": r"(?<=in )C(?![+#])",
    "cpp": r"C\+\+",
    "csharp": r"C#|\.NET",
    "php": r"PHP",
    "ruby": r"Ruby",
}
MAIN_SHARE = 0.2
TRAINING_LIBRARIES = {"torch", "tensorflow", "jax", "keras", "flax", "lightning", "scikit-learn", "xgboost", "burn"}
NOT_A_NAME = re.compile(r"v\d+|core|app|cli|lib|js|py|python|go|rs|com|org|io|net|dev|github|gitlab|src|project|main")


@dataclass(frozen=True)
class Identity:
    name: str
    """Empty if the project's manifest and folder give none that tells."""
    language: re.Pattern[str] | None
    trains_models: bool

    def mentions(self, text: str) -> int:
        """How often prose names the project. Code that calls it does not count."""
        if not self.name:
            return 0
        return len(re.findall(rf"(?i)(?<![\w./`-]){re.escape(self.name)}(?![\w`-]|\.\w)", text))

    def is_own_site(self, address: str) -> bool:
        try:
            labels = (urlsplit(address).hostname or "").split(".")
        except ValueError:
            return False
        return bool(self.name) and self.name in labels[:-1]


def current(engine: Engine) -> Identity:
    settings = project.load(engine)
    name = f"identity:{engine.code_view.name}" if engine.code_view else "identity"
    return engine.cached(name, settings.code_version, lambda: _read(engine, settings.name))


def _read(engine: Engine, folder: str) -> Identity:
    declared = {path: found.name for path, found in stored.declarations(engine.store).items() if found.name}
    if view := engine.code_view:
        declared = {path: name for path, name in declared.items() if view.sees(path)}
    package = declared[min(declared, key=lambda path: (path.count("/"), path))] if declared else folder
    languages = Counter(map(language_name, code_index.current(engine).paths))
    files = sum(count for language, count in languages.items() if language in LANGUAGE_NAMES)
    main = [names for language, names in LANGUAGE_NAMES.items() if languages[language] > MAIN_SHARE * files]
    direct = {dependency.name.lower() for dependency in installed(engine) if dependency.direct and not dependency.dev}
    return Identity(
        name=_short_name(package),
        language=re.compile(rf"(?<!\w)(?:{'|'.join(main)})(?!\w)") if main else None,
        trains_models=not direct.isdisjoint(TRAINING_LIBRARIES),
    )


def _short_name(package: str) -> str:
    """What people call `example.org/shop/v2`, `@acme/shop` or `shop-core`."""
    for segment in reversed(re.split(r"[/:]", package.lower())):
        if words := [word for word in re.split(r"[._-]", segment) if word and not NOT_A_NAME.fullmatch(word)]:
            return "-".join(words)
    return ""
