"""The private indexes that package managers are set to use, by the project's files, the user's and the environment.

These files may also hold tokens. Only the settings that name an index are taken from them, and of those only the host.
"""

import os
import re
from collections.abc import Collection, Iterator
from fnmatch import fnmatchcase
from pathlib import Path
from typing import NamedTuple

from graftwork.code.dependencies.includes import included_indexes
from graftwork.code.dependencies.lockfiles.outline import outline
from graftwork.code.dependencies.model import Dependency
from graftwork.code.dependencies.resolving import FIXTURE
from graftwork.code.manifests import origins
from graftwork.code.manifests.jvm import GRADLE_REPOSITORY
from graftwork.code.manifests.python import INDEX_VARIABLES

NPM_REGISTRY = re.compile(r"""(?im)^[ \t]*"?(?:--)?(?:(@[^\s:]+):)?registry"?[ \t=]+["']?([^\s"']+)""")
NPM_VARIABLES = re.compile(r"(?i)npm_config_(?:(@.+):)?registry|yarn_(?:npm_registry_server|registry)")
BUN_SCOPES = re.compile(r"(?ms)^\[install\.scopes\](.*?)(?=^\[|\Z)")
PYTHON_INDEXES = re.compile(r"(?m)^[ \t]*(?:(?:extra[-_])?index[-_]url|find[-_]links|url)[ \t]*[=:](.*(?:\n[ \t]+.*)*)")
URL = re.compile(r"[a-z]+://[^\s\"',|]+")
GRADLE_SCRIPTS = (
    ".gradle/init.gradle*",
    ".gradle/init.d/*.gradle*",
    "gradle/*.gradle*",
    "buildSrc/src/main/*/*.gradle*",
    "build-logic/src/main/*/*.gradle*",
    "build-logic/*/src/main/*/*.gradle*",
)
"""Scripts that give their repositories to the builds that apply them."""
GO_PRIVATE = "GOPRIVATE", "GONOPROXY", "GONOSUMDB"
SYSTEM_FOLDERS = "/etc", "/etc/xdg", "/usr/etc", "/usr/local/etc", "/Library/Application Support"


class Rule(NamedTuple):
    ecosystem: str
    pattern: str
    """A glob for the first steps of a name, such as `@acme`. Empty for whatever no lockfile traces elsewhere."""
    origin: str

    def applies(self, dependency: Dependency) -> bool:
        if dependency.ecosystem != self.ecosystem:
            return False
        if not self.pattern:
            return not dependency.traced
        steps = dependency.name.split("/")[: self.pattern.count("/") + 1]
        return fnmatchcase("/".join(steps).lower(), self.pattern.lower())


def configured(root: Path | None, manifests: Collection[str]) -> list[Rule]:
    """The rules of this machine, and of the project's folders if it can see them."""
    folders = {Path.home()}
    rules: list[Rule] = []
    if root:
        folders |= {root, *root.parents}
        for path in manifests:
            folders.update((root / path).parents)
        rules += _included(root, manifests)
    rules += [*_npm(sorted(folders)), *_python(sorted(folders)), *_go(), *_maven(sorted(folders))]
    return sorted({rule for rule in rules if rule.origin})


def _npm(folders: list[Path]) -> Iterator[Rule]:
    for file in _npm_files(folders):
        for scope, url in NPM_REGISTRY.findall(_text(file)):
            yield Rule("npm", scope, origins.of_index(url))
    for name, url in os.environ.items():
        if setting := NPM_VARIABLES.fullmatch(name):
            yield Rule("npm", setting[1] or "", origins.of_index(url))
    for folder in folders:
        yield from _yarn_and_pnpm(folder)
        scopes = "".join(BUN_SCOPES.findall(_text(folder / "bunfig.toml")))
        for scope in re.findall(r"""(?m)^["']?@?([\w.-]+)["']? *=""", scopes):
            yield Rule("npm", f"@{scope}", origins.named_index("that bunfig.toml names"))


def _npm_files(folders: list[Path]) -> Iterator[Path]:
    for folder in folders:
        yield from (folder / ".npmrc", folder / ".yarnrc", folder / "bunfig.toml")
    yield from (Path(folder, "npmrc") for folder in SYSTEM_FOLDERS)
    yield from (folder / "pnpm/rc" for folder in _config_folders())
    for name, value in os.environ.items():
        if name.lower() in ("npm_config_userconfig", "npm_config_globalconfig"):
            yield Path(value)


def _yarn_and_pnpm(folder: Path) -> Iterator[Rule]:
    yarn = outline(_text(folder / ".yarnrc.yml"))
    for scope, settings in {"": yarn, **yarn.part("npmScopes")}.items():
        if url := settings.text("npmRegistryServer"):
            yield Rule("npm", scope and f"@{scope}", origins.of_index(url))
    for scope, registry in outline(_text(folder / "pnpm-workspace.yaml")).part("registries").items():
        yield Rule("npm", "" if scope == "default" else scope, origins.of_index(registry.value))


def _python(folders: list[Path]) -> Iterator[Rule]:
    settings = [value for name, value in os.environ.items() if INDEX_VARIABLES.fullmatch(name)]
    for file in _python_files(folders):
        settings += PYTHON_INDEXES.findall(_text(file))
    yield Rule("pypi", "", origins.of_indexes(URL.findall(" ".join(settings))))


def _included(root: Path, manifests: Collection[str]) -> list[Rule]:
    lists = {root / path for path in manifests if path.endswith((".txt", ".in")) and not FIXTURE.search(path)}
    return [Rule("pypi", "", origin) for origin in included_indexes(lists, _text)]


def _python_files(folders: list[Path]) -> Iterator[Path]:
    config_folders = [*_config_folders(), *map(Path, SYSTEM_FOLDERS)]
    yield from (folder / "uv.toml" for folder in folders)
    yield from (folder / "uv/uv.toml" for folder in config_folders)
    yield from (folder / "pdm.toml" for folder in folders)
    yield from (folder / "pdm/config.toml" for folder in config_folders)
    named = os.environ.get("PIP_CONFIG_FILE", "")
    if named == os.devnull:  # pip's way to turn off all of its files
        return
    yield Path(named)
    environments = [folder / name for folder in folders for name in (".venv", "venv", ".pip")]
    for folder in (*environments, *config_folders, *(folder / "pip" for folder in config_folders)):
        yield from (folder / "pip.conf", folder / "pip.ini")


def _go() -> Iterator[Rule]:
    files = [Path(os.environ.get("GOENV", "")), *(folder / "go/env" for folder in _config_folders())]
    settings = dict(re.findall(r"(?m)^(GO\w+)=(.*)", "\n".join(map(_text, files))))
    settings |= {name: value for name, value in os.environ.items() if name.startswith("GO") and value}
    for name in GO_PRIVATE:
        patterns = [pattern.strip(" /") for pattern in settings.get(name, "").split(",")]
        yield from (Rule("go", pattern, f"what {name} names") for pattern in patterns if pattern)
    # Go tells the public checksum database of every other module, whichever proxy serves it, unless that is off.
    if settings.get("GOSUMDB") == "off":
        yield Rule("go", "", origins.of_indexes(URL.findall(settings.get("GOPROXY", ""))))


def _maven(folders: list[Path]) -> Iterator[Rule]:
    urls = re.findall(r"<url>\s*([^<\s]+)", re.sub(r"(?s)<!--.*?-->", "", _text(Path.home() / ".m2/settings.xml")))
    for folder in folders:
        for file in _gradle_files(folder):
            urls += GRADLE_REPOSITORY.findall(_text(file))
    yield Rule("maven", "", origins.of_indexes(urls))


def _gradle_files(folder: Path) -> Iterator[Path]:
    yield from (folder / "settings.gradle", folder / "settings.gradle.kts")
    for pattern in GRADLE_SCRIPTS:
        yield from folder.glob(pattern)


def _config_folders() -> list[Path]:
    named = [os.environ[name] for name in ("XDG_CONFIG_HOME", "APPDATA") if os.environ.get(name)]
    return [*map(Path, named), Path.home() / ".config", Path.home() / "Library/Application Support"]


def _text(file: Path) -> str:
    return file.read_text("utf-8-sig", "replace") if os.path.isfile(file) and os.access(file, os.R_OK) else ""
