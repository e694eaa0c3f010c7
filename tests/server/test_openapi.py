"""Generated requests against a real server. Nothing that they name is ever fetched."""

import re
import subprocess
import sys

from tests.conftest import embedded_only

LOCAL_OPERATIONS = (
    "list_tools|health|metrics|activity|classify|code_context|digest|evolve|graph_(search|write|analyze)|ideas|impact|"
    "inbox|interests|jobs|locate|restore|review|show|skipped|status|findNodesByName|getNodeDetails|"
    "getNeighborsByNodeId|listAvailableGraphs|searchInSurroundings|data_.*"
)
CHECKS = "not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance,ignored_auth"


@embedded_only
def test_the_server_keeps_to_its_openapi_document(filled, served):
    command = [sys.executable, "-m", "schemathesis.cli", "run", f"{served.url}/openapi.json", "--checks", CHECKS]
    command += ["--header", f"Authorization: Bearer {served.token}", "--phases", "fuzzing", "--max-examples", "10"]
    command += ["--generation-deterministic", "--suppress-health-check", "all"]
    command += ["--include-operation-id-regex", f"^({LOCAL_OPERATIONS})$"]
    result = subprocess.run(command, capture_output=True, text=True, timeout=600)
    assert result.returncode == 0, result.stdout + result.stderr
    assert int(re.search(r"Tested: (\d+)", result.stdout)[1]) > 30
