"""What is recorded about the packages that are installed in the project's folder. It is read as data."""

import re
from collections.abc import Iterator
from pathlib import Path

import orjson

from graftwork.code.dependencies.model import Dependency
from graftwork.code.manifests.entries import python_name

SITES = "lib/python*/site-packages", "Lib/site-packages"
MODULE_FILE = re.compile(r"(?m)^((?:\w+/)*?)(?:__init__|(\w+))(?:\.[\w-]+)?\.(?:py|so|pyd),")
LINK_HEADER = re.compile(r"(?mi)^(?:Project-URL: *([^,\n]*),|Home-page:) *(\S+)")
SOURCE_LABEL = re.compile(r"(?i)source|repository|\bcode\b|github")
NOT_A_LIBRARY = {"test", "tests", "docs", "examples", "benchmarks", "scripts"}


def distributions(root: Path) -> Iterator[tuple[str, Path]]:
    """Each installed distribution's name, and its folder of metadata."""
    for marker in sorted(root.glob("*/pyvenv.cfg")):
        for site in SITES:
            for folder in sorted(marker.parent.glob(f"{site}/*.dist-info")):
                yield python_name(folder.name.partition("-")[0]), folder


def modules(root: Path) -> dict[str, list[str]]:
    """The modules that each distribution installs, by its RECORD."""
    return {name: found for name, folder in distributions(root) if (found := _modules(_read(folder / "RECORD")))}


def links(root: Path, dependency: Dependency) -> list[str]:
    """The addresses in an installed package's metadata, with that of its source first."""
    folders = dict.fromkeys([root / dependency.part, root])
    found = []
    for folder in folders:
        if dependency.ecosystem == "pypi":
            found += _python_links(folder, dependency.name)
        elif dependency.ecosystem == "npm" and ".." not in dependency.name:
            found += _npm_links(_read(folder / "node_modules" / dependency.name.lstrip("/") / "package.json"))
    return found


def _python_links(root: Path, name: str) -> list[str]:
    folder = next((folder for installed, folder in distributions(root) if installed == name), None)
    headers = _read(folder / "METADATA").partition("\n\n")[0] if folder else ""
    labelled = LINK_HEADER.findall(headers)
    return [url for label, url in sorted(labelled, key=lambda pair: not SOURCE_LABEL.search(pair[0]))]


def _npm_links(manifest: str) -> list[str]:
    try:
        repository = orjson.loads(manifest)["repository"]
    except (ValueError, LookupError, TypeError):
        return []
    address = str(repository.get("url") if isinstance(repository, dict) else repository)
    return [address if ":" in address else f"github:{address}"]


def _read(file: Path) -> str:
    try:
        return file.read_text("utf-8", "replace") if file.is_file() and not file.is_symlink() else ""
    except OSError:
        return ""


def _modules(record: str) -> list[str]:
    """The outermost packages and modules. A namespace such as `google` is neither, so `google.protobuf` is one."""
    names = {(folder + module).strip("/").replace("/", ".") for folder, module in MODULE_FILE.findall(record)}
    outermost: list[str] = []
    for name in sorted(names):
        if not outermost or not name.startswith(outermost[-1] + "."):
            outermost.append(name)
    return [name for name in outermost if name[:1].isalpha() and name.partition(".")[0] not in NOT_A_LIBRARY][:20]
