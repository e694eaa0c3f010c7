"""The GitHub Actions recipe. Its shell steps run as they are written; `gh` and the cache are stand-ins."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from tests.conftest import ROOT, write_files, write_lines
from tests.evolution.shop import FILES, NOTES

RECIPE = ROOT / "docs" / "github-actions.yml"
GH = """#!/bin/sh
case "$1 $2" in
  "api --paginate") cat "$ISSUES"/*.md 2> /dev/null; exit 0 ;;
  "issue create")
    number=$(ls "$ISSUES" | wc -l)
    if [ "$number" -ge "$MOST_ISSUES" ]; then echo "HTTP 502" >&2; exit 1; fi
    { printf '%s\\n' "$6"; cat "$8"; } > "$ISSUES/$number.md" ;;
  "label create") ;;
  *) exit 2 ;;
esac
"""


def needs(program):
    if not shutil.which(program):
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"NOT TESTED: {program} is not on the PATH")


def test_actionlint_finds_no_fault():
    needs("actionlint")
    subprocess.run(["actionlint", RECIPE], check=True)


class Runner:
    def __init__(self, folder):
        self.folder = folder
        self.cache = folder / "cache"
        self.issues = write_files(folder, {"issues/.keep": ""}) / "issues"
        graftwork = f'#!/bin/sh\nexec {sys.executable} -P -m graftwork "$@"\n'
        for program in write_files(folder / "bin", {"gh": GH, "graftwork": graftwork, "pip": "#!/bin/sh\n"}).iterdir():
            program.chmod(0o755)

    def run(self, watches, most_issues=99):
        """Run the job in a fresh checkout. Returns the name of the step that failed it, if one did."""
        workspace = self.folder / "workspace"
        shutil.rmtree(workspace, ignore_errors=True)
        write_files(workspace, FILES)
        variables = os.environ | {
            "PATH": f"{self.folder / 'bin'}{os.pathsep}{os.environ['PATH']}",
            "GITHUB_WORKSPACE": str(workspace),
            "GITHUB_REPOSITORY": "example/shop",
            "GITHUB_STEP_SUMMARY": str(self.folder / "summary.md"),
            "TMPDIR": str(self.folder),
            "WATCHES": "".join(f"{watch}\n" for watch in watches),
            "ISSUES": str(self.issues),
            "MOST_ISSUES": str(most_issues),
        }
        failed = set()
        for step in yaml.safe_load(RECIPE.read_text())["jobs"]["ideas"]["steps"]:
            if "uses" in step:
                self._use(step["uses"], workspace / ".graftwork")
            elif "if" not in step or any(step["if"] == f"steps.{id}.outcome == 'failure'" for id in failed):
                given = variables | dict.fromkeys(step.get("env", ()), "dummy")
                if subprocess.run(["bash", "-eo", "pipefail", "-c", step["run"]], cwd=workspace, env=given).returncode:
                    if not step.get("continue-on-error"):
                        return step["name"]
                    failed.add(step["id"])
        return None

    def _use(self, action, store):
        if action.startswith("actions/cache/restore") and self.cache.exists():
            shutil.copytree(self.cache, store)
        if action.startswith("actions/cache/save"):
            shutil.rmtree(self.cache, ignore_errors=True)
            shutil.copytree(store, self.cache)

    def opened(self):
        return [path.read_text() for path in sorted(self.issues.glob("*.md"))]


def test_each_idea_gets_one_issue_whatever_goes_wrong(tmp_path):
    needs("jq")
    runner = Runner(tmp_path)
    rows = [{"id": key, "title": NOTES[key][0], "text": NOTES[key][1]} for key in ("jitter", "fusion", "bread")]
    rows[0]["title"] += ' "$(touch pwned)"'
    notes = write_lines("my notes.jsonl", rows)

    assert runner.run([notes], most_issues=1) == "Open an issue for each new idea"
    assert len(runner.opened()) == 1 and not runner.cache.exists()

    assert runner.run([tmp_path / "missing.jsonl", notes]) == "Report a failing source"
    issues = runner.opened()
    assert len(issues) == 2 and sum("shop/retry.py" in issue for issue in issues) == 1

    assert runner.run([notes]) is None
    assert runner.opened() == issues and not list(tmp_path.rglob("pwned"))
    latest = max(tmp_path.glob("tmp.*/digest.json"), key=lambda path: Path(path).stat().st_mtime)
    assert json.loads(latest.read_text())["ideas"] == []
