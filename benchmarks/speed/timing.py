"""Runs commands, and measures their wall time and the peak memory of all their processes together."""

import os
import shutil
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import suppress
from pathlib import Path
from statistics import median
from typing import NamedTuple

SCRATCH = tempfile.TemporaryDirectory()


class Timing(NamedTuple):
    seconds: float
    megabytes: float

    def __str__(self):
        return f"{self.seconds:.2f} s" + (f", {self.megabytes:.0f} MB" if self.seconds > 0.5 else "")


def timed(*command, **options):
    peak, done = [0], threading.Event()

    def sample():
        while not done.wait(0.1):
            peak[0] = max(peak[0], _resident(process.pid))

    started = time.perf_counter()
    quiet = {"stdin": subprocess.DEVNULL, "stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE}
    process = subprocess.Popen(list(map(str, command)), **quiet, **options)
    threading.Thread(target=sample, daemon=True).start()
    errors = process.communicate()[1]
    done.set()
    if process.returncode:
        raise SystemExit(f"{command} failed: {errors.decode()}")
    return Timing(time.perf_counter() - started, peak[0] / 1e6)


def middle(measure, times=3):
    timings = [measure() for _ in range(times)]
    return Timing(*map(median, zip(*timings, strict=True)))


def beside(name, ours, theirs, other):
    print(f"{name}: {ours}; {other} {theirs}; {theirs.seconds / ours.seconds:.2f}x its speed", flush=True)


def seconds_for(work):
    """In this process."""
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def _resident(pid):
    total = 0
    with suppress(OSError):
        total += int(Path(f"/proc/{pid}/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE")
        for children in Path(f"/proc/{pid}/task").glob("*/children"):
            total += sum(map(_resident, children.read_text().split()))
    return total


class Setup:
    """A scratch folder with a copy of some code, a new store and no config."""

    def __init__(self, code=None, store=None, **variables):
        home = Path(tempfile.mkdtemp(dir=SCRATCH.name))
        self.folder, self.store = home / "project", store or str(home / "store")
        shutil.copytree(code, self.folder) if code else self.folder.mkdir()
        inherited = {name: value for name, value in os.environ.items() if not name.startswith("GRAFTWORK_")}
        self.env = inherited | {"GRAFTWORK_STORE": self.store, "XDG_CONFIG_HOME": str(home / "config")} | variables
        self.command = str(Path(sys.executable).with_name("graftwork"))

    def run(self, *arguments):
        return timed(self.command, *arguments, cwd=self.folder, env=self.env)

    def start(self, *arguments):
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        return subprocess.Popen([self.command, *map(str, arguments)], cwd=self.folder, env=self.env, **quiet)
