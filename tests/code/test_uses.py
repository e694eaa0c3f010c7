import pytest

from graftwork.code.uses import outside_uses
from tests.conftest import embedded_only

PYTHON = """\
import numpy as np
from threading import (
    Thread)
from compat import text
from pydantic import BaseModel, validator
default_app_config = "a"
class User(BaseModel):
    @validator("name", pre=True)
    def check(cls): ...
def run(given: Thread, unknown):
    given.setDaemon(True)
    Thread().isAlive()
    User.from_orm(np.float)
    User().check()
    text(unknown.connection)
    np.load("a").close()
"""
JAVASCRIPT = """\
const { parse } = require("node:url");
import express from "express";
function run(req) {
  new Buffer(parse(req._headers));
  express.static("a", { hidden: true });
}
"""
GO = """\
package main
import (old "io/ioutil"; "crypto/tls"; "net/http")
type Server struct { http.Server }
func run(s Server, r *http.Request) {
    old.ReadAll(r.Body)
    s.Close()
    _ = tls.Config{Renegotiation: 1}
}
"""
RUST = """\
use anyhow::{anyhow, Result};
use chrono::NaiveDate as Day;
#[derive(serde::Serialize)]
struct Own;
fn run(day: &Day) -> Result<()> {
    day.and_hms(1, 2, 3);
    std::mem::uninitialized();
    anyhow!("no")
}
"""
JAVA = """\
import java.util.Date;
import static org.junit.Assert.assertThat;
class Job extends Thread {
    void go(Date date) {
        date.getYear();
        stop();
        assertThat(new Integer(1), 1);
    }
}
"""
EXPECTED = {
    "a.py": """
        1 import numpy, 3 import threading.Thread, 4 import django.utils.force_text, 6 assignment default_app_config?,
        7 base pydantic.BaseModel, 8 call pydantic.validator,
        8 keyword pydantic.validator.pre, 9 override pydantic.BaseModel.check?, 11 call threading.Thread.setDaemon,
        12 call threading.Thread.isAlive, 13 call pydantic.BaseModel.from_orm, 13 attribute numpy.float,
        15 call django.utils.force_text, 15 attribute connection?, 16 call numpy.load().close?
    """,
    "a.js": """
        1 import url, 2 import express, 4 new Buffer, 4 call url.parse, 4 attribute _headers?,
        5 keyword express.static.hidden
    """,
    "a.go": """
        2 import io/ioutil, 3 base net/http.Server, 5 call io/ioutil.ReadAll, 5 attribute net/http.Request.Body,
        6 call net/http.Server.Close, 7 new crypto/tls.Config, 7 keyword crypto/tls.Config.Renegotiation
    """,
    "a.rs": """
        1 import anyhow.Result, 2 import chrono.NaiveDate, 6 call chrono.NaiveDate.and_hms,
        7 call std.mem.uninitialized, 8 macro anyhow.anyhow
    """,
    "Job.java": """
        1 import java.util.Date, 3 base java.lang.Thread, 5 call java.util.Date.getYear, 6 call java.lang.Thread.stop,
        7 call org.junit.Assert.assertThat, 7 new java.lang.Integer
    """,
}
FILES = {"a.py": PYTHON, "a.js": JAVASCRIPT, "a.go": GO, "a.rs": RUST, "Job.java": JAVA}
FILES["compat.py"] = "from django.utils import force_text as text"


@embedded_only
@pytest.mark.parametrize("path", EXPECTED)
def test_each_way_to_use_an_outside_api(repo, path):
    repo.ingest(FILES)
    uses = outside_uses(repo.engine)
    found = [use for use in uses.of(uses.names) if use.path == path]
    written = {f"{use.line} {use.kind} {use.name}{'' if use.sure else '?'}" for use in found}
    assert written >= {entry.strip() for entry in EXPECTED[path].split(",")}
    assert not [use for use in found if use.kind == "call" and use.name.endswith("check")]


@embedded_only
def test_look_ups(repo):
    repo.ingest(FILES | {"tests/test_a.py": "import numpy.floating\nnumpy.float"})
    uses = outside_uses(repo.engine)
    assert [(use.path, use.symbol_id, use.test) for use in uses.of(["numpy.float"])] == [
        ("a.py", "code:a.py::run", False),
        ("tests/test_a.py", "file:tests/test_a.py", True),
    ]
    assert uses.names_under("numpy.float") == ["numpy.float"]
    assert uses.names_ending("ioutil.ReadAll") == uses.names_ending("ReadAll") == ["io/ioutil.ReadAll"]
    assert uses.names_containing("ioutil") == ["io/ioutil", "io/ioutil.ReadAll"]
    assert [use.line for use in uses.of(uses.names_ending("connection")) if not use.sure] == [15]
    assert uses.modules["python"] == {"numpy", "threading", "pydantic", "django"}


def test_impact_and_cypher(repo):
    other = "package main\nfunc main() { run() }\nfunc guess() { open().Close() }"
    repo.ingest({"a.go": GO, "main.go": other})
    found = repo.tool("impact", symbol="ioutil.ReadAll")
    assert [(one["name"], one["relation"]) for one in found["dependents"]] == [("run", "USES"), ("main", "CALLS")]
    assert [use["line"] for use in repo.tool("impact", symbol="ioutil")["uses"]] == [2, 5]
    assert [use["sure"] for use in repo.tool("impact", symbol="http.Server.Close")["uses"]] == [True, False]
    query = "MATCH (f:File)-[u:USES]->(a:OutsideApi {name: 'io/ioutil.ReadAll'}) RETURN f.path AS p, u.lines AS l"
    assert repo.store.cypher(query, {}, 30, 10) == [{"p": "a.go", "l": [5]}]
    repo.ingest({"a.go": "package main"})
    assert repo.store.cypher(query, {}, 30, 10) == []
    assert outside_uses(repo.engine).under("io/ioutil") == []


@embedded_only
def test_the_impact_command_lists_each_line(repo, cli):
    repo.ingest({"a.go": GO, "b.py": "import json, pickle\njson.loads(pickle.loads(1))"})
    lines = ["io/ioutil.ReadAll", "", "Used (1)", "  a.go", "       5  run  calls io/ioutil.ReadAll"]
    assert cli("impact", "ReadAll").stdout.splitlines()[:5] == lines
    assert "pickle.loads  outside:python:pickle.loads" in cli("impact", "loads", status=2).stdout
    repo.ingest({"b.py": "DEBUG = True"})
    assert "match by name alone" in cli("impact", "DEBUG").stdout
