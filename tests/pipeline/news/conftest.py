"""One small project in five languages, which every test of the folder reads and none changes."""

import pytest

from graftwork.pipeline.news import IDEA_WORTH, NewsItem, assess
from tests.conftest import write_files
from tests.engines import open_engine

FILES = {
    "pyproject.toml": """[project]
name = "orchard"
requires-python = ">=3.9"
dependencies = ["kettle==2.4.0", "rich==13.0.0", "ladle>=1.2", "PyYAML==5.3", "sieve-sdk==0.9.0"]
""",
    "orchard/brew.py": """import cgi
import threading
import kettle as kt
import ladle
import yaml
from kettle.legacy import boil_water
from kettle.spouts import Spout

default_pot_config = "pot"


def brew(pot, response):
    boil_water()
    kt.steep(leaves=2, wait_seconds=3)
    kt.steep(leaves=1)
    kt.pour("fast")
    kt.pour()
    Spout().whistle()
    pot.descale_now()
    pot.dump()
    response.json()
    ladle.stir()
    yaml.load("")
    threading.Thread().setDaemon(True)
    return cgi.parse_header("")
""",
    "orchard/fallback.py": """try:
    from kettle import OldLid
except ImportError:
    OldLid = None

lid = OldLid()
""",
    "orchard/chat.py": """import sieve_sdk
from sieve_sdk import Client

MODEL = "sifter-2-large"


def ask():
    return Client().beta.chat.parse()


def upload():
    answer = sieve_sdk.files.send()
    return answer.strip()
""",
    "orchard/settings.py": 'BACKEND = "kettle.backends.stove.Stove"\n',
    "tests/test_brew.py": """import kettle
from kettle.legacy import boil_water


def test_it():
    kettle.fake_kettle()
""",
    "web/package.json": '{"name": "web", "dependencies": {"trellis": "4.1.0", "trellis-dom": "4.1.0"}}',
    "words/package.json": '{"dependencies": {"snake-case": "1.0.0", "snakecase": "2.0.0"}}',
    "web/app.js": """const http = require("node:http");
const Dom = require("trellis-dom");
const app = require("trellis")();

function handle(req, db) {
  app.param("id", handle);
  Dom.render(new Buffer("a"), Buffer.from("b"));
  return [req.connection, db.connection];
}
""",
    "svc/go.mod": "module example.com/svc\n\ngo 1.22.1\n\nrequire (\n\texample.com/x/pics v0.4.0\n"
    "\texample.com/x/deep v1.0.0 // indirect\n)\n",
    "svc/main.go": """package main

import (
\t"io/ioutil"
\t"math/rand/v2"

\t"example.com/x/pics/webp"
)

func main() {
\tioutil.ReadAll(nil)
\trand.Int()
\twebp.Decode(nil)
}
""",
    "cli/Cargo.toml": '[package]\nname = "cli"\n\n[dependencies]\nargot = "=3.1.0"\nlazy_cell = "=1.0.0"\n',
    "cli/src/main.rs": """use argot::Arg;

fn main() {
    Arg::new("a").long("a").min_values(1);
}
""",
    "jvm/pom.xml": "<project><dependencies><dependency><groupId>org.broth</groupId><artifactId>broth</artifactId>"
    "<version>1.8.0</version></dependency></dependencies></project>",
    "jvm/src/Main.java": """import org.broth.Ladle;

class Main {
    void run(Ladle ladle) {
        ladle.scoopUp("a");
        ladle.scoopUp("a", 2);
    }
}
""",
}


class Reader:
    def __init__(self, engine):
        self.engine = engine

    def news(self, text, source="", **props):
        return assess(self.engine, NewsItem(text.partition("\n")[0].lstrip("# "), text, source, props))

    def ideas(self, text, **given):
        return [finding for finding in self.news(text, **given).findings if finding.worth >= IDEA_WORTH]

    def lines(self, text):
        """The code that the text's ideas touch, without manifests."""
        places = [place for finding in self.ideas(text) for place in finding.places]
        code = [place for place in places if place.path.endswith((".py", ".js", ".go", ".rs", ".java"))]
        return [FILES[place.path].split("\n")[place.line - 1].strip() for place in code]


@pytest.fixture(scope="package")
def orchard(tmp_path_factory):
    folder = tmp_path_factory.mktemp("orchard")
    engine = open_engine(str(folder / "store"))
    engine.init(path=str(write_files(folder / "project", FILES)), embed=False)
    yield Reader(engine)
    engine.close()
