"""Throwaway stacks, started by the real launcher."""

import os
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from ai_workspace.local.home import Home
from ai_workspace.local.programs import PROGRAMS
from ai_workspace.local.stack import Stack
from tests.support.hub import Hub

MEMORY_ONLY = ("postgres", "memory", "gateway")


@contextmanager
def running_hub(programs=None, **settings):
    """Yields the owner's `Hub`. TEST_PROGRAMS=postgres,memory,gateway narrows the default, for quick partial runs."""
    programs = programs or os.environ.get("TEST_PROGRAMS", ",".join(PROGRAMS)).split(",")
    with TemporaryDirectory(prefix="aiw-test-") as scratch:
        documents = Path(scratch, "documents")
        documents.mkdir()
        # A root with no file at all counts as offline.
        (documents / "placeholder.txt").write_text("Placeholder")
        defaults = {"AIW_PORT": "0", "AIW_DOCUMENTS": str(documents), "TZ": "Asia/Seoul"}
        with Stack(Home(Path(scratch, "home")), defaults | settings, programs) as stack:
            yield Hub(stack)
