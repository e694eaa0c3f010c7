"""What a virtual environment in the project's folder records about its distributions. It is read as data."""

import re
from collections.abc import Iterator
from pathlib import Path

from graftwork.code.manifests.entries import python_name

SITES = "lib/python*/site-packages", "Lib/site-packages"
MODULE_FILE = re.compile(r"(?m)^((?:\w+/)*?)(?:__init__|(\w+))(?:\.[\w-]+)?\.(?:py|so|pyd),")
NOT_A_LIBRARY = {"test", "tests", "docs", "examples", "benchmarks", "scripts"}


def distributions(root: Path) -> Iterator[tuple[str, Path]]:
    """Each installed distribution's name, and its folder of metadata."""
    for marker in sorted(root.glob("*/pyvenv.cfg")):
        for site in SITES:
            for folder in sorted(marker.parent.glob(f"{site}/*.dist-info")):
                yield python_name(folder.name.partition("-")[0]), folder


def modules(root: Path) -> dict[str, list[str]]:
    """The modules that each distribution installs, by its RECORD."""
    return {name: found for name, folder in distributions(root) if (found := _modules(read(folder / "RECORD")))}


def read(file: Path) -> str:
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
