"""compose.yaml's own commands, run as plain processes. Only addresses and ports are changed."""

import os
import re
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import yaml

from graftwork.graph.model import where
from tests import services
from tests.conftest import ROOT, provided
from tests.engines import open_engine
from tests.jobs.posts import write_posts
from tests.workers.test_fleet import until

TEXT = (ROOT / "compose.yaml").read_text()
SERVICES = yaml.safe_load(re.sub(r"\$\{\w+:\?[^}]*\}", "made-up-secret", TEXT))["services"]


def test_ports_are_on_loopback_and_no_password_is_built_in():
    assert all(port.startswith("127.0.0.1:") for service in SERVICES.values() for port in service.get("ports", ()))
    assert all("healthcheck" in service for service in SERVICES.values())
    assert not re.search(r"\$\{\w+(:-|\})", TEXT)
    assert "\nUSER graftwork\n" in (ROOT / "Dockerfile").read_text()


def test_each_service_has_its_own_image_and_the_hosts_keys_and_budget():
    for name in "worker", "scheduler", "server":
        assert "image" not in SERVICES[name]
        passed_on = {name for name, value in SERVICES[name]["environment"].items() if value is None}
        assert passed_on >= {"X_BEARER_TOKEN", "XAI_API_KEY", "GRAFTWORK_LLM_PROVIDER", "GRAFTWORK_BUDGET_DAILY_USD"}


class ComposedRedis(services.Redis):
    def command(self):
        name, *options = SERVICES["redis"]["command"]
        return [services.program(name), *options, "--bind", "127.0.0.1", "--port", str(self.port)]

    def ping(self):
        name, *options = SERVICES["redis"]["healthcheck"]["test"][1:]
        environment = os.environ | SERVICES["redis"]["environment"]
        subprocess.run([name, "-p", str(self.port), *options], env=environment, check=True, capture_output=True)


def test_the_services_carry_a_watch_from_the_scheduler_to_the_graph(neo4j_url, tmp_path):
    engine, port = open_engine(neo4j_url), str(services.free_port())
    engine.call("watch", action="add", target=write_posts("posts.jsonl", 5), every="1h")
    with provided(ComposedRedis, tmp_path / "redis") as broker, ExitStack() as stack:
        given = {name: value for name, value in SERVICES["worker"]["environment"].items() if value}
        env = given | os.environ | {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}
        env["GRAFTWORK_BROKER"] = given["GRAFTWORK_BROKER"].replace("redis:6379", f"127.0.0.1:{broker.port}")
        env |= {"GRAFTWORK_STORE": neo4j_url, "GRAFTWORK_SERVER_HOST": "127.0.0.1", "GRAFTWORK_SERVER_PORT": port}
        processes = {
            name: subprocess.Popen(SERVICES[name]["command"], env=env) for name in ("worker", "scheduler", "server")
        }
        for process in processes.values():
            stack.callback(process.kill)
        until(lambda: engine.call("watch")["watches"][0]["last_success"])
        for name in "worker", "server":
            check = [part.replace("8765", port) for part in SERVICES[name]["healthcheck"]["test"][1:]]
            until(lambda check=check: subprocess.run(check, env=env, capture_output=True).returncode == 0, 30)
        for name in "worker", "scheduler":
            processes[name].terminate()
            assert processes[name].wait(90) == 0
    assert engine.store.count(where("SocialPost")) == 5
    engine.close()
