"""Schemathesis over the OpenAPI spec: no request gets a 500, and every reply is as the spec says."""

import sys

import pytest

from ai_workspace.cli.local.programs import PROGRAMS
from tests.files.project import Project
from tests.fuzz.mutations import DEPTH
from tests.memory.support import remember
from tests.support.commands import CHECKOUT, clean_environment, run
from tests.support.hub import eventually
from tests.support.stacks import running_hub

pytestmark = pytest.mark.timeout(600 * DEPTH)

CONFIG = """
[checks]
enabled = false
not_a_server_error = {enabled = true, expected-statuses = ["2xx", "3xx", "4xx", "503"]}
response_schema_conformance.enabled = true
content_type_conformance.enabled = true
"""


def test_generated_requests(tmp_path):
    (tmp_path / "projects").mkdir()
    (tmp_path / "schemathesis.toml").write_text(CONFIG)
    # With no runner and no tick, no made-up command is run and no made-up remote is called.
    programs = [name for name in PROGRAMS if name != "runner"]
    settings = {"AIW_COLD": "true", "AIW_PROJECTS": str(tmp_path / "projects"), "AIW_TICK_SECONDS": "864000"}
    with running_hub(programs, **settings) as hub:
        remember(hub, "0", todo=["0"])
        hooks = {"SCHEMATHESIS_HOOKS": "tests.fuzz.hooks", "FUZZ_PROJECT": Project(hub).id, "PYTHONPATH": CHECKOUT}

        def generate(*selection):
            return run(
                *(sys.executable, "-m", "schemathesis.cli", "run", f"{hub.stack.url}/openapi.json", *selection),
                *(f"--header=Authorization: Bearer {hub.token}", "--seed=1", "--generation-database=none"),
                *("--phases=coverage,fuzzing", f"--max-examples={5 * DEPTH}", "--suppress-health-check=all"),
                *("--no-color", "--warnings=off", "--no-shrink"),
                cwd=tmp_path,
                env=clean_environment(NO_PROXY="*", **hooks),
                timeout=600 * DEPTH,
            )

        # These go last: after them a sync run would have a remote, and the file tools would be paused.
        last = "^PUT /api/v1/(sync|pause)$"
        summaries = [generate(f"--exclude-name-regex={last}")]
        eventually(lambda: all(each["finished_at"] for each in hub.api("GET", "/runs")["results"]))
        summaries.append(generate(f"--include-name-regex={last}"))
        print(*summaries, sep="\n")
        assert not [log.name for log in hub.stack.home.logs.iterdir() if '"A request failed"' in log.read_text()]
