"""From manifests and lockfiles to the project's dependencies."""

import json

import pytest

from graftwork.code import manifests
from graftwork.code.dependencies import installed, lockfiles, resolving, stored
from graftwork.code.dependencies.versions import Span
from graftwork.code.manifests import origins
from graftwork.core import project
from graftwork.graph.transfer import export_rows
from tests.conftest import embedded_only, write_files

PUBLIC = "https://registry.example.org"
PRIVATE = "https://robot:hunter2hunter2@packages.corp.test"
CORP = "the index packages.corp.test"
CRATES = "registry+https://github.com/rust-lang/example-index"

PYPROJECT = """[project]
name = "shop"
requires-python = ">=3.11"
dependencies = [
  "PyYAML>=5",
  "ledger",
]
[dependency-groups]
dev = ["pytest"]
"""
UV_LOCK = f"""version = 1
[[package]]
name = "iniconfig"
version = "2.0.0"
source = {{ registry = "{PUBLIC}/simple" }}
[[package]]
name = "ledger"
version = "0.3"
source = {{ registry = "{PRIVATE}/simple" }}
wheels = [
    {{ url = "{PRIVATE}/ledger.whl" }},
]
[[package]]
name = "pytest"
version = "8.0.0"
source = {{ registry = "{PUBLIC}/simple" }}
dependencies = [{{ name = "iniconfig" }}]
[[package]]
name = "pyyaml"
version = "5.3.1"
source = {{ registry = "{PUBLIC}/simple" }}
[[package]]
name = "shop"
version = "1"
source = {{ editable = "." }}
"""
PACKAGE_JSON = json.dumps({"dependencies": {"left": "^1.0.0", "old": "npm:right@^1"}, "devDependencies": {"@a/b": "2"}})
NPM_LOCKS = {
    "package-lock.json": json.dumps(
        {
            "packages": {
                "": json.loads(PACKAGE_JSON),
                "node_modules/@a/b": {"version": "2.0.0", "dependencies": {"deep": "1"}},
                "node_modules/deep": {"version": "1.0.0", "resolved": f"{PRIVATE}/deep/-/deep-1.0.0.tgz"},
                "node_modules/left": {"version": "1.2.0", "resolved": f"{PUBLIC}/left/-/left-1.2.0.tgz"},
                "node_modules/old": {"name": "right", "version": "1.1.0", "dependencies": {"left": "1.0.1"}},
                "node_modules/old/node_modules/left": {"version": "1.0.1"},
            }
        }
    ),
    "npm-shrinkwrap.json": json.dumps(
        {
            "dependencies": {
                "@a/b": {"version": "2.0.0", "requires": {"deep": "1"}},
                "deep": {"version": "1.0.0", "resolved": f"{PRIVATE}/deep/-/deep-1.0.0.tgz"},
                "left": {"version": "1.2.0"},
                "old": {
                    "version": "npm:right@1.1.0",
                    "requires": {"left": "1.0.1"},
                    "dependencies": {"left": {"version": "1.0.1"}},
                },
            }
        }
    ),
    "classic/yarn.lock": f"""# yarn lockfile v1
"@a/b@2", "@a/b@^2.0.0":
  version "2.0.0"
  dependencies:
    deep "1"
deep@1:
  version "1.0.0"
  resolved "{PRIVATE}/deep/-/deep-1.0.0.tgz#abc"
left@1.0.1:
  version "1.0.1"
left@^1.0.0:
  version "1.2.0"
  resolved "{PUBLIC}/left/-/left-1.2.0.tgz#abc"
"old@npm:right@^1":
  version "1.1.0"
  dependencies:
    left "1.0.1"
""",
    "berry/yarn.lock": """__metadata:
  version: 8
"@a/b@npm:2, @a/b@npm:^2.0.0":
  version: 2.0.0
  dependencies:
    deep: "npm:1"
"deep@npm:1":
  version: 1.0.0
  resolution: "deep@npm:1.0.0::__archiveUrl=https%3A%2F%2Fpackages.corp.test%2Fdeep.tgz"
"left@npm:1.0.1":
  version: 1.0.1
"left@npm:^1.0.0":
  version: 1.2.0
"left@patch:left@npm%3A^1.0.0#optional!builtin<compat/left>":
  version: 1.2.0
  resolution: "left@patch:left@npm%3A1.2.0#optional"
"old@npm:right@^1":
  version: 1.1.0
  dependencies:
    left: "npm:1.0.1"
"root@workspace:.":
  version: 0.0.0-use.local
""",
    "9/pnpm-lock.yaml": f"""lockfileVersion: '9.0'
importers:
  .:
    dependencies:
      left:
        specifier: ^1.0.0
        version: 1.2.0(peer@1.0.0)
      old:
        specifier: npm:right@^1
        version: right@1.1.0
    devDependencies:
      '@a/b':
        specifier: '2'
        version: 2.0.0
packages:
  '@a/b@2.0.0':
    resolution: {{integrity: sha512-a}}
  deep@1.0.0:
    resolution: {{integrity: sha512-a, tarball: {PRIVATE}/deep/-/deep-1.0.0.tgz}}
  left@1.0.1:
    resolution: {{integrity: sha512-a}}
  left@1.2.0:
    resolution: {{integrity: sha512-a}}
  right@1.1.0:
    resolution: {{integrity: sha512-a}}
snapshots:
  '@a/b@2.0.0':
    dependencies:
      deep: 1.0.0
  left@1.2.0(peer@1.0.0): {{}}
  right@1.1.0:
    dependencies:
      left: 1.0.1
""",
    "5/pnpm-lock.yaml": """lockfileVersion: 5.4
dependencies:
  left: 1.2.0_peer@1.0.0
  old: /right/1.1.0
devDependencies:
  '@a/b': 2.0.0
packages:
  /@a/b/2.0.0:
    dependencies:
      deep: 1.0.0
  packages.corp.test/deep/1.0.0:
    dev: true
  /left/1.0.1:
    dev: false
  /left/1.2.0_peer@1.0.0:
    dev: false
  /right/1.1.0:
    dependencies:
      left: 1.0.1
""",
}


@pytest.fixture(autouse=True)
def example_is_public(monkeypatch):
    monkeypatch.setattr(origins, "PUBLIC_REGISTRIES", {"example"})


def resolved(files):
    declared = {}
    for path, text in files.items():
        read = lockfiles.locked if lockfiles.is_lockfile(path) else manifests.declaration
        declared[path] = read(path, text)
    return resolving.resolve(declared)


def brief(dependency):
    words = [dependency.part and f"{dependency.part}:", dependency.name, dependency.version or dependency.requirement]
    words += ["dev" * dependency.dev, "" if dependency.direct else f"via {','.join(dependency.via)}"]
    return " ".join(" ".join([*words, dependency.origin and f"from {dependency.origin}"]).split())


def briefs(files):
    return set(map(brief, resolved(files)))


def test_uv():
    found = resolved({"pyproject.toml": PYPROJECT, "uv.lock": UV_LOCK})
    assert list(map(brief, found)) == [
        f"ledger 0.3 from {CORP}",
        "python >=3.11",
        "pyyaml 5.3.1",
        "pytest 8.0.0 dev",
        "iniconfig 2.0.0 dev via pytest",
    ]
    assert (found[2].manifest, found[2].line, found[2].locked_at) == ("pyproject.toml", 5, ("uv.lock", 19))


def test_a_lockfile_decides_even_against_its_manifest():
    assert "pyyaml 5.3.1" in briefs({"pyproject.toml": PYPROJECT.replace(">=5", ">=6"), "uv.lock": UV_LOCK})


def test_poetry_and_pipenv():
    manifest = '[tool.poetry.dependencies]\npython = "^3.9"\nFlask = "^2"\nown = {git = "https://git.test/own"}'
    lock = """[[package]]\nname = "Flask"\nversion = "2.0.1"\n[package.dependencies]\nJinja2 = ">=3"
[[package]]\nname = "jinja2"\nversion = "3.0.0"\n[package.source]\ntype = "legacy"\nurl = "%s/simple"\n"""
    assert briefs({"pyproject.toml": manifest, "poetry.lock": lock % PRIVATE}) == {
        "python ^3.9",
        "flask 2.0.1",
        f"jinja2 3.0.0 via flask from {CORP}",
        "own from a repository or URL",
    }
    sources = [{"name": "open", "url": PUBLIC}, {"name": "corp", "url": PRIVATE}]
    lock = {"default": {"flask": {"version": "==2.0.1"}}, "develop": {"own": {"version": "==1", "index": "corp"}}}
    files = {"Pipfile": '[packages]\nflask = "*"', "Pipfile.lock": json.dumps({"_meta": {"sources": sources}} | lock)}
    assert briefs(files) == {"flask 2.0.1", f"own 1 dev via from {CORP}"}


def test_a_pipfile_may_have_extras_in_a_name():
    assert briefs({"Pipfile": '[packages]\n"requests[socks]" = "==2.0"'}) == {"requests 2.0"}


def test_pins_and_constraints():
    compiled = """flask==2.0.1 \\\n    --hash=sha256:ab\n    # via -r requirements/base.in
jinja2==3.0.0\n    # via\n    #   -c constraints.txt\n    #   flask\n"""
    files = {
        "requirements/base.in": "Flask>=2\nrich\n-e git+https://git.test/own#egg=own",
        "requirements/base.txt": compiled,
        "requirements/test.txt": "pytest ==8.0 ; python_version > '3'",
        "constraints.txt": "rich==13.0.0\nidna==3.4",
        "docs/requirements.txt": "flask<2",
        "tests/data/old/requirements.txt": "flask==0.1",
    }
    assert briefs(files) == {
        "flask 2.0.1",
        "jinja2 3.0.0 via flask",
        "rich 13.0.0",
        "idna 3.4 via",
        "pytest 8.0 dev",
        "own from a repository or URL",
        "docs: flask <2 dev",
    }


def test_an_extra_index_makes_private_whatever_no_lockfile_traces():
    files = {"requirements.txt": f"--extra-index-url {PRIVATE}/simple\n", "requirements-dev.txt": "own==1"}
    assert briefs(files) == {f"own 1 dev from {CORP}"}
    assert briefs(files | {"requirements.txt": f"-i {PUBLIC}/simple\n"}) == {"own 1 dev"}


@pytest.mark.parametrize(
    "options",
    [
        f"--trusted-host packages.corp.test --extra-index-url {PRIVATE}",
        f"-i {PUBLIC} --extra-index-url={PRIVATE}  # -f https://old.corp.test",
        f"--no-index --find-links {PRIVATE}",
        f"--pre \\\n  --index-url \\\n  {PRIVATE}",
        f"--extra-index {PRIVATE}",
    ],
)
def test_an_index_is_found_anywhere_among_a_lines_options(options):
    assert briefs({"requirements.txt": f"{options}\nown==1"}) == {f"own 1 from {CORP}"}


@pytest.mark.parametrize(
    "settings",
    [
        f'[tool.uv]\nextra-index-url = ["{PRIVATE}"]',
        f'[tool.uv.pip]\nindex-url = "{PRIVATE}"',
        f'[[tool.rye.sources]]\nname = "corp"\nurl = "{PRIVATE}"',
        f'[tool.hatch.envs.default.env-vars]\nSITE = "https://a.test"\nPIP_EXTRA_INDEX_URL = "{PUBLIC} {PRIVATE}"',
    ],
)
def test_each_tools_index_in_a_pyproject_is_found(settings):
    assert briefs({"pyproject.toml": f'[project]\ndependencies = ["own==1"]\n{settings}'}) == {f"own 1 from {CORP}"}


@pytest.mark.parametrize("lockfile", NPM_LOCKS)
def test_every_npm_lockfile_gives_the_same(lockfile):
    assert briefs({"package.json": PACKAGE_JSON, lockfile.rpartition("/")[2]: NPM_LOCKS[lockfile]}) == {
        "left 1.2.0",
        "right 1.1.0",
        "@a/b 2.0.0 dev",
        "left 1.0.1 via right",
        f"deep 1.0.0 dev via @a/b from {CORP}",
    }


def test_a_yarn_entry_with_a_very_long_heading():
    lock = '? "left@npm:^1.0.0, left@npm:^1.1.0"\n:\n  version: 1.2.0\n? "right@npm:1"\n:\n  version: 1.1.0\n'
    assert briefs({"package.json": '{"dependencies": {"left": "^1.1.0"}}', "yarn.lock": lock}) == {
        "left 1.2.0",
        "right 1.1.0 via",
    }


def test_a_pnpm_lockfile_that_a_formatter_has_laid_out():
    lock = f"""lockfileVersion: "9.0"
packages:
  deep@1.0.0:
    resolution:
      {{
        integrity: sha512-a,
        tarball: {PRIVATE}/deep/-/deep-1.0.0.tgz,
      }}
  ? left@1.2.0
  : resolution:
      {{ tarball: {PRIVATE}/left/-/left-1.2.0.tgz }}
"""
    assert briefs({"pnpm-lock.yaml": lock}) == {f"deep 1.0.0 via from {CORP}", f"left 1.2.0 via from {CORP}"}


def test_each_part_of_a_workspace_has_its_own_versions():
    parts = {
        "a": {"name": "a", "dependencies": {"left": "*", "b": "*"}},
        "b": {"name": "b", "dependencies": {"left": "*"}},
    }
    tree = {"": {}, **parts, "node_modules/b": {"link": True}}
    tree |= {"node_modules/left": {"version": "2.0.0"}, "b/node_modules/left": {"version": "1.0.0"}}
    files = {f"{name}/package.json": json.dumps(part) for name, part in parts.items()}
    files |= {"package-lock.json": json.dumps({"packages": tree}), "demo/package.json": '{"dependencies":{"left":"2"}}'}
    assert briefs(files) == {"a: left 2.0.0", "a: b * from a path or workspace", "b: left 1.0.0", "demo: left 2"}


def test_cargo():
    crates = [("app", "0.1.0", "", ["rand 0.8.5", "old"]), ("rand", "0.7.3", CRATES, []), ("rand", "0.8.5", CRATES, [])]
    crates += [("old", "1.0.0", f"sparse+{PRIVATE}/", ["rand 0.7.3"])]
    tables = [f'[[package]]\nname="{n}"\nversion="{v}"\nsource="{s}"\ndependencies={d}\n' for n, v, s, d in crates]
    files = {
        "Cargo.toml": '[workspace.package]\nrust-version = "1.70"\n[workspace.dependencies]\nrand = "0.8"',
        "app/Cargo.toml": '[dependencies]\nrand.workspace = true\n[dependencies.new]\npackage = "old"\nversion = "1"',
        "Cargo.lock": "".join(tables),
    }
    assert briefs(files) == {
        "rust >=1.70",
        "rand 0.8.5",
        "app: rand 0.8.5",
        f"app: old 1.0.0 from {CORP}",
        "rand 0.7.3 via old",
    }


def test_go():
    text = """module shop.test/app\ngo 1.21\ntoolchain go1.22.3
require (\n\ta.test/kept v1.0.0 // indirect; since (a while)\n\ta.test/forked v1.0.0\n\ta.test/local v1.0.0\n)
require a.test/raised v1.0.0
replace (\n\ta.test/forked => b.test/fork v1.1.0\n\ta.test/local => ../local\n\ta.test/kept v0.9.0 => ./kept\n)
replace a.test/raised v1.0.0 => a.test/raised v1.0.5"""
    assert briefs({"go.mod": text}) == {
        "go 1.22.3",
        "a.test/kept v1.0.0 via",
        "b.test/fork v1.1.0",
        "a.test/local v1.0.0 from a path or workspace",
        "a.test/raised v1.0.5",
    }


def test_maven_and_gradle():
    def asked(group, name, more=""):
        return f"<dependency><groupId>{group}</groupId><artifactId>{name}</artifactId>{more}</dependency>\n"

    managed = asked("org.log", "core", "<version>${log.version}</version>")
    listed = asked("org.log", "core") + asked("com.shop.base", "own", "<version>${unset}</version>")
    pom = f"""<project><groupId>com.shop.web</groupId>
<properties><log.version>2.14.1</log.version><java.version>1.8</java.version></properties>
<dependencyManagement><dependencies>{managed}</dependencies></dependencyManagement>
<dependencies>{listed}<!-- {asked("a", "b")} --></dependencies></project>"""
    assert briefs({"pom.xml": pom}) == {
        "org.log:core 2.14.1",
        "com.shop.base:own from the project's own organisation",
        "java [8,)",
    }
    child = f"<project><dependencies>{asked('org.log', 'core')}{asked('org.else', 'unknown')}</dependencies></project>"
    inside = [each for each in resolved({"pom.xml": pom, "web/pom.xml": child}) if each.part == "web"]
    assert [(each.version, each.may_be_in(Span())) for each in inside] == [(None, False), ("2.14.1", True)]
    gradle = """val log = "2.14.1"\nimplementation("org.log:core:$log")
testImplementation group: 'junit', name: 'junit', version: '4.12'\njvmToolchain(17)"""
    assert briefs({"build.gradle": gradle}) == {"org.log:core 2.14.1", "junit:junit 4.12 dev", "java [17,)"}


@pytest.mark.parametrize(
    ("block", "origin"),
    [
        (f"maven {{\n  credentials {{\n    username user\n  }}\n  url '{PRIVATE}'\n}}", CORP),
        (f'maven {{ name = "${{team}}"; url = URI("{PRIVATE}") }}', CORP),
        (f'maven {{ url(uri("{PRIVATE}")) }}', CORP),
        (f'maven(url = "{PRIVATE}")', CORP),
        (f'maven("{PRIVATE}")', CORP),
        ("maven { url corpUrl }", "the index that is configured"),
        ("publications { maven(MavenPublication) { from components.java } }", ""),
    ],
)
def test_gradles_repositories(block, origin):
    (found,) = resolved({"build.gradle": f"{block}\nimplementation 'org.log:core:1.0'"})
    assert found.origin == origin


@pytest.mark.parametrize(
    "group", ["group 'com.shop.web'", 'group = "com.shop"', "allprojects { group = 'com.shop.web' }"]
)
@pytest.mark.parametrize("build", ["build.gradle", "web/build.gradle"])
def test_gradles_own_group_covers_the_builds_below_and_an_excluded_group_is_not_it(group, build):
    asked = """implementation("com.shop.base:own:1.0")
implementation("com.shopping:cart:1.0")
implementation("org.log:core:2.0!!") { exclude(group = "org.log") }
tasks.register("pack") {\n  group = "build"\n}"""
    files = {"build.gradle": f"{group}\n"}
    files[build] = files.get(build, "") + asked
    assert {(each.name, each.version, each.origin) for each in resolved(files)} == {
        ("com.shop.base:own", "1.0", origins.ORGANISATION),
        ("com.shopping:cart", "1.0", ""),
        ("org.log:core", "2.0", ""),
    }


def test_a_module_takes_a_versions_variable_from_the_nearest_build_above(engine, tmp_path):
    properties = "<project><properties><log.version>{}</log.version></properties></project>"
    module = """<project><dependencies><dependency><groupId>org.log</groupId><artifactId>core</artifactId>
<version>${log.version}</version></dependency></dependencies></project>"""
    files = {
        "maven/pom.xml": properties.format("2.14.1"),
        "maven/web/pom.xml": module,
        "maven/new/pom.xml": properties.format("2.17.0"),
        "maven/new/web/pom.xml": module,
        "alone/pom.xml": module,
        "gradle/build.gradle": "ext { logVersion = '2.15.0' }",
        "gradle/web/build.gradle": 'implementation "org.log:core:$logVersion"',
    }
    engine.init(str(write_files(tmp_path / "app", files)), embed=False)
    assert {each.part: each.version for each in installed(engine)} == {
        "maven/web": "2.14.1",
        "maven/new/web": "2.17.0",
        "alone": None,
        "gradle/web": "2.15.0",
    }


def test_setup_py_is_read_without_being_run():
    text = """BASE = ['a>1']
setup(install_requires=BASE + ['b', read()], extras_require={'test': 'c'}, python_requires='>=3')"""
    assert briefs({"setup.py": text}) == {"a >1", "b", "c dev", "python >=3"}


@pytest.mark.parametrize(
    "text",
    [
        "NEEDS: list[str] = ['a>1']\nsetup(install_requires=[*NEEDS, 'b'])",
        "needs = ['a>1']\nneeds += ['b']\nsetup(install_requires=needs)",
        "needs = ['a>1']\nneeds = needs + ['b']\nsetup(install_requires=needs)",
        "needs = []\nneeds.extend(['a>1'])\nif old:\n    needs.append('b')\nsetup(install_requires=needs)",
        "setup(install_requires='a>1 b'.split())",
        "setup(install_requires='a>1\\n' + 'b\\n')",
        "setup(install_requires='a >1\\nb\\n'.strip().split('\\n'))",
        "options = dict(install_requires=['a>1'], extras_require=dict(fast=['b']))\nsetup(**options)",
        "setup(install_requires=['a>1', 'b', 'shop-' + 'core', 'c==%s' % version])",
        "needs = ['a>1', 'b']\n" + "needs = needs + needs\n" * 80 + "setup(install_requires=needs)",
    ],
)
def test_setup_py_may_build_its_list_in_steps(text):
    assert briefs({"setup.py": text}) == {"a >1", "b"}


@embedded_only
def test_import_names(engine, tmp_path):
    names = "PyYAML pyOpenSSL django-filter django-redis redis python-dateutil pytest-asyncio pyzmq odd cloud-thing"
    site = ".venv/lib/python3.12/site-packages"
    files = {
        "requirements.txt": names.replace(" ", "\n"),
        "app.py": "import asyncio, redis, zmq, django_filters, dateutil.parser",
        ".venv/pyvenv.cfg": "",
        f"{site}/odd-1.0.dist-info/RECORD": "even/__init__.py,,\neven/more.py,,\ntests/a.py,,\n../../../bin/odd.py,,",
        f"{site}/cloud_thing-1.0.dist-info/RECORD": "cloud/thing/__init__.py,,\ncloud/thing/v1/a.py,,",
    }
    engine.init(str(write_files(tmp_path / "app", files)), embed=False)
    found = {dependency.name: " ".join(dependency.import_names) for dependency in installed(engine)}
    assert [found[name.lower()] for name in names.split()] == [
        *("yaml", "OpenSSL", "django_filters", "django_redis", "redis", "dateutil", "pytest_asyncio", "zmq"),
        *("even", "cloud.thing"),
    ]


def test_a_lockfile_moves_the_code_version_and_its_passwords_are_not_stored(engine, tmp_path):
    def ingest(lock):
        write_files(root, {"uv.lock": lock})
        notes = engine.init(str(root), embed=False)["notes"]
        assert "hunter2" not in json.dumps([notes, *export_rows(engine.store)], default=str)
        return notes, project.load(engine).code_version, {d.name: d.version for d in installed(engine)}["pyyaml"]

    root = write_files(tmp_path / "app", {"pyproject.toml": PYPROJECT, ".gitattributes": "uv.lock linguist-generated"})
    _, before, version = ingest(UV_LOCK + "#" * 3_000_000)
    assert version == "5.3.1"
    _, after, version = ingest(UV_LOCK.replace("5.3.1", "6.0.1"))
    assert version == "6.0.1" and after != before
    notes, _, version = ingest(UV_LOCK.replace('/simple" }', "/simple }"))
    assert version is None and notes == [
        "uv.lock: its versions are left out, since it is not a valid lockfile (line 5)"
    ]


def test_a_manifests_description_is_stored(engine, tmp_path):
    root = write_files(tmp_path / "app", {"web/package.json": '{"description": "Sells things."}'})
    engine.init(str(root), embed=False)
    assert stored.declarations(engine.store)["web/package.json"].description == "Sells things."
