"""Stand-ins for OSV, deps.dev and GitHub, on loopback. They follow the services' own documentation."""

import json
import re
import time
from contextlib import ExitStack
from urllib.parse import unquote

from graftwork.code.dependencies import Dependency, osv
from tests.web_server import Reply, WebServer

NOT_FOUND = Reply({"message": "Not Found"}, 404)


class Services(ExitStack):
    def __init__(self):
        super().__init__()
        self.advisories = []
        self.packages = {}
        """By name: its versions, oldest first, and its repository."""
        self.releases = {}
        """By repository: its releases, newest first."""
        self.files = {}
        """By repository and then by path."""
        self.page = 1000
        self.requests_left = 60
        self.osv = self._serve(self._osv)
        self.insights = self._serve(self._insights)
        self.api = self._serve(self._api)
        self.raw = self._serve(self._raw)

    @property
    def variables(self):
        servers = {"DEPS_OSV": self.osv, "DEPS_INSIGHTS": self.insights, "GITHUB_API": self.api, "GITHUB_RAW": self.raw}
        return {f"GRAFTWORK_{name}": server.url() for name, server in servers.items()}

    def heard(self):
        """Everything that any of them was sent since the last call."""
        sent = []
        for server in self.osv, self.insights, self.api, self.raw:
            sent += [unquote(request.target) + request.body.decode() for request in server.requests]
            server.requests.clear()
        return "\n".join(sent)

    def _serve(self, route):
        server = self.enter_context(WebServer())
        server.routes["*"] = route
        return server

    def _osv(self, request):
        if request.path.startswith("/v1/vulns/"):
            return next((each for each in self.advisories if request.path.endswith("/" + each["id"])), NOT_FOUND)
        asked = json.loads(request.body)
        if request.path == "/v1/query":
            return self._page_of(asked, whole=True)
        if len(asked["queries"]) > 1000:
            return Reply({"code": 3, "message": "Too many queries."}, 400)
        return {"results": [self._page_of(query, whole=False) for query in asked["queries"]]}

    def _page_of(self, query, whole):
        package = query["package"]
        name = package.get("name") or package["purl"].removeprefix("pkg:cargo/")
        asked = Dependency(package.get("ecosystem", "cargo").lower(), name, query.get("version"))
        found = [record for record in self.advisories_of(name) if osv.parse(record).affecting(asked)]
        start = int(query.get("page_token", 0))
        page = found[start : start + self.page]
        brief = [{"id": record["id"], "modified": record["modified"]} for record in page]
        answer = {"vulns": page if whole else brief} if page else {}
        return answer | ({"next_page_token": str(start + self.page)} if start + self.page < len(found) else {})

    def advisories_of(self, name):
        return self.advisories

    def _insights(self, request):
        system, name, version = re.fullmatch(
            r"/v3/systems/(\w+)/packages/([^/]+)(/versions/.+)?", request.path
        ).groups()
        if unquote(name) not in self.packages:
            return Reply("package not found", 404)
        versions, repository = self.packages[unquote(name)]
        if version:
            related = {"projectKey": {"id": f"github.com/{repository}"}, "relationType": "SOURCE_REPO"}
            return {"links": [], "relatedProjects": [related] if repository else []}
        key = {"system": system.upper(), "name": unquote(name)}
        newest = [each for each in versions if re.fullmatch(r"v?[\d.]+", each)][-1]
        return {"versions": [{"versionKey": key | {"version": each}, "isDefault": each == newest} for each in versions]}

    def _api(self, request):
        is_allowed = self.requests_left > 0
        self.requests_left -= is_allowed
        limits = {"X-RateLimit-Remaining": self.requests_left, "X-RateLimit-Reset": int(time.time()) + 3000}
        if not is_allowed:
            return Reply({"message": "API rate limit exceeded"}, 403, limits)
        repository, rest = re.fullmatch(r"/repos/([^/]+/[^/]+)/(.+)", request.path).groups()
        if rest != "releases":
            tree = [{"path": path, "type": "blob"} for path in self.files.get(repository, ())]
            return Reply({"tree": tree}, 200, limits)
        size = int(request.query["per_page"])
        end = size * int(request.query["page"])
        return Reply(self.releases.get(repository, [])[end - size : end], 200, limits)

    def _raw(self, request):
        repository, _, path = unquote(request.path[1:]).partition("/HEAD/")
        return self.files.get(repository, {}).get(path) or Reply("404: Not Found", 404)


def release(tag, body=None, **more):
    body = f"- The notes of the release {tag}, at some length." if body is None else body
    return {"tag_name": tag, "body": body, "html_url": f"https://forge.test/releases/{tag}"} | more


def advisory(id, name, fixed, ecosystem="PyPI"):
    ranges = [{"type": "ECOSYSTEM", "events": [{"introduced": "0"}, {"fixed": fixed}]}]
    affected = [{"package": {"ecosystem": ecosystem, "name": name}, "ranges": ranges}]
    return {"id": id, "modified": "2024-01-01T00:00:00Z", "summary": f"A flaw in {name}", "affected": affected}
