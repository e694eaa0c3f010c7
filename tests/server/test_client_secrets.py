"""A client's entry goes into a file of the project, so it must hold no secret, however that is spelt."""

import pytest

from graftwork import cli

PASSWORD = "made-up-password"


@pytest.mark.parametrize(
    ("name", "value", "is_passed_on"),
    [
        ("NEO4J_AUTH", f"neo4j/{PASSWORD}", False),
        ("NEO4J_dbms_ssl_policy_bolt_private__key__password", PASSWORD, False),
        ("GRAFTWORK_BROKER", f"redis://queue.example/0?password={PASSWORD}", True),
        ("GRAFTWORK_SUGGEST_NEWS", f"https://news.example/?api_key={PASSWORD}&q={{query}}", True),
    ],
    ids=["the server's login", "the server's setting", "a broker's parameter", "a service's parameter"],
)
def test_no_secret_is_written_out(name, value, is_passed_on, monkeypatch, capsys):
    monkeypatch.setenv(name, value)
    monkeypatch.setenv("NEO4J_DATABASE", "shop")
    assert cli.run(["mcp", "--print-config", "claude-code"]) == 0
    printed = capsys.readouterr().out
    assert PASSWORD not in printed
    assert (f"${{{name}}}" in printed) == is_passed_on
    assert '"NEO4J_DATABASE": "shop"' in printed
