import os

import pytest

from graftwork.pipeline.sources import git
from tests.conftest import embedded_only, write_files


@embedded_only
def test_ctrl_c_ends_the_clone(engine, tmp_path, monkeypatch):
    """Git runs in a session of its own, so the terminal's signal does not reach it."""
    pid_file = tmp_path / "pid"
    programs = write_files(tmp_path / "bin", {"git": f"#!/bin/sh\necho $$ > {pid_file}\nexec sleep 10\n"})
    (programs / "git").chmod(0o755)
    monkeypatch.setenv("PATH", f"{programs}{os.pathsep}{os.environ['PATH']}")

    def interrupt_once_started(folder):
        if pid_file.exists() and pid_file.read_text():
            raise KeyboardInterrupt
        return 0

    monkeypatch.setattr(git, "_size", interrupt_once_started)
    with pytest.raises(KeyboardInterrupt):
        engine.ingest([programs.as_uri()])
    with pytest.raises(ProcessLookupError):
        os.kill(int(pid_file.read_text()), 0)
