"""A repository at a git URL. It is cloned without a work tree, so none of its hooks, filters or links take effect."""

import os
import re
import signal
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from urllib.parse import unquote, urlsplit

from graftwork.core.engine import Engine
from graftwork.core.items import Found, Ref
from graftwork.errors import SourceError, TransientError
from graftwork.graph.model import digest
from graftwork.pipeline.sources import files, network, politeness
from graftwork.pipeline.sources.fetcher import Web, is_trusted
from graftwork.pipeline.sources.formats.dates import stamp_of
from graftwork.pipeline.sources.ids import host_of, is_web, repository_id, site_of
from graftwork.pipeline.sources.repository import README_BYTES, describe, readme_among

SECONDS = 300
LARGEST = 500 << 20
LARGEST_LISTING = 32 << 20
PASSING = re.compile(r"(?i)could not resolve|timed out|failed to connect|connection re|error: (5\d\d|429)|early EOF")


def read(ref: Ref, engine: Engine) -> Iterator[Found]:
    url = ref.location
    parts = urlsplit(url if "://" in url else "ssh://" + url.replace(":", "/", 1))
    options = _options(engine, url)
    with tempfile.TemporaryDirectory(prefix="graftwork-") as scratch:
        git = partial(_git, scratch, _environment(engine, scratch))
        clone = ["clone", "--quiet", "--bare", "--template=", "--depth=1", f"--filter=blob:limit={5 * README_BYTES}"]
        git([*options, *clone, "--", url, "clone"], LARGEST)
        inside = [*options, "--git-dir=clone"]
        if not (date := git([*inside, "log", "--all", "-1", "--format=%ct", "--no-show-signature"])):
            raise SourceError("the repository is empty")
        entries = git([*inside, "ls-tree", "-rz", "HEAD"]).decode(errors="replace").split("\0")
        paths = [entry.partition("\t")[2] for entry in entries if entry.startswith("100")]  # no links or submodules
        name = readme_among(paths)
        readme = git([*inside, "cat-file", "blob", f"HEAD:{name}"]) if name else b""
    path = unquote(parts.path).strip("/").removesuffix(".git")
    site = site_of(url) if is_web(url) else parts.hostname
    id = repository_id(site, path) if site else f"repository:{digest(str(Path(unquote(parts.path)).resolve()))}"
    address = parts._replace(netloc=parts.netloc.rpartition("@")[2]).geturl() if is_web(url) else url
    item = describe(id, "/".join(path.split("/")[-2 if site else -1 :]), readme, paths, ref, address)
    item.url = address if is_web(url) else None
    item.published_at = stamp_of(date.decode())
    yield item


def _options(engine: Engine, url: str) -> list[str]:
    """A remote caller gets only http and https, on a public address."""
    settings = ["protocol.allow=never", f"core.hooksPath={os.devnull}", "credential.interactive=false"]
    protocols = ["http", "https"] if engine.actor.remote else ["http", "https", "ssh", "git"]
    if url.lower().startswith("file://"):
        files.readable(engine, unquote(urlsplit(url).path))
        protocols = [] if engine.actor.remote else ["file"]  # a repository can name objects that lie elsewhere
    if engine.actor.remote:
        if not re.fullmatch(r"https?://[A-Za-z0-9.-]+(:\d+)?/[\w./~%+-]*", url):
            raise SourceError("a remote caller may clone only from a plain http or https address")
        settings += ["http.followRedirects=false"]
        if not is_trusted(engine, url, ""):
            settings.append(f"http.curloptResolve={host_of(url)}:{_checked_address(url)}")
    if is_web(url):
        web = engine.settings.read(Web)
        politeness.wait_turn(engine, host_of(url), web.pause, web.patience)
    settings += [f"protocol.{name}.allow=always" for name in protocols]
    return [word for setting in settings for word in ("-c", setting)]


def _checked_address(url: str) -> str:
    host, _, port = host_of(url).rpartition(":")
    try:
        address = network.public_addresses(host, int(port))[0]
    except OSError as error:
        raise TransientError(f"{host} cannot be reached: {error.strerror}") from error
    return f"[{address}]" if ":" in address else address


def _environment(engine: Engine, scratch: str) -> dict[str, str]:
    """The operator's git settings and credentials serve the operator alone."""
    kept = ("GIT_SSL",) if engine.actor.remote else ("GIT_SSL", "GIT_SSH", "GIT_CONFIG_")
    given = {name: value for name, value in os.environ.items() if name[:4] != "GIT_" or name.startswith(kept)}
    given |= {"HOME": scratch, "XDG_CONFIG_HOME": scratch, "GIT_CONFIG_NOSYSTEM": "1"} if engine.actor.remote else {}
    return given | {"GIT_TERMINAL_PROMPT": "0", "GIT_ASKPASS": "", "GIT_NO_LAZY_FETCH": "1", "LC_ALL": "C"}


def _git(scratch: str, environment: dict[str, str], arguments: list[str], largest: int = LARGEST_LISTING) -> bytes:
    """Run git in a scratch folder, and stop it if it takes too long or writes too much."""
    output, errors = Path(scratch, "output"), Path(scratch, "errors")
    with output.open("wb") as out, errors.open("wb") as err:
        limit, deadline = _size(scratch) + largest, time.monotonic() + SECONDS
        try:
            process = subprocess.Popen(
                ["git", *arguments],
                cwd=scratch,
                env=environment,
                stdin=subprocess.DEVNULL,
                stdout=out,
                stderr=err,
                start_new_session=True,
            )
        except FileNotFoundError:
            raise SourceError("git is not installed, and a git URL needs it") from None
        while process.poll() is None:
            if time.monotonic() > deadline or _size(scratch) > limit:
                os.killpg(process.pid, signal.SIGKILL) if os.name == "posix" else process.kill()
                process.wait()
                raise SourceError(f"it takes more than {SECONDS} s or {largest >> 20} MB, which is the limit")
            with suppress(subprocess.TimeoutExpired):
                process.wait(0.2)
    if process.returncode:
        said = errors.read_text(errors="replace")
        line = next(iter(re.findall(r"(?m)^fatal: (.+)", said)), said[-300:])
        raise (TransientError if PASSING.search(said) else SourceError)(f"git: {line}")
    return output.read_bytes()


def _size(folder: str) -> int:
    total = 0
    for parent, _, names in os.walk(folder):
        for name in names:
            with suppress(OSError):
                total += os.path.getsize(os.path.join(parent, name))
    return total
