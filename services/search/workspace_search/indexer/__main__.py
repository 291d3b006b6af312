"""Runs an indexer. With --check, says by its exit status whether the one in this container is alive."""

import sys

from workspace_search.indexer import liveness

if sys.argv[1:] == ["--check"]:
    sys.exit(0 if liveness.is_alive() else 1)
if sys.argv[1:]:
    sys.exit("usage: python -m workspace_search.indexer [--check]")

# Imported late, so that the check stays cheap.
from ai_workspace.common.server.main import run_service
from workspace_search.indexer.worker import run_indexer
from workspace_search.settings import SearchSettings

run_service(SearchSettings, run_indexer)
