"""Throwaway stacks, started by the real launcher."""

import os
from contextlib import contextmanager

from psycopg.conninfo import conninfo_to_dict, make_conninfo

from ai_workspace.cli.local.programs import PROGRAMS
from ai_workspace.cli.local.throwaway import OWN_SERVERS, throwaway_stack
from tests.support.hub import Hub

MEMORY_ONLY = ("postgres", "memory", "gateway")


@contextmanager
def running_hub(programs=None, **settings):
    """Yields the owner's `Hub`. TEST_PROGRAMS=postgres,memory,gateway narrows the default, for quick partial runs."""
    programs = programs or os.environ.get("TEST_PROGRAMS", ",".join(PROGRAMS)).split(",")
    own_servers = {name: os.environ[name] for name in OWN_SERVERS if os.environ.get(name)}
    # A root with no file at all counts as offline.
    documents = {"placeholder.txt": "Placeholder"}
    with throwaway_stack(documents, {"TZ": "Asia/Seoul"} | own_servers | settings, programs) as stack:
        yield Hub(stack)


def admin_conninfo(stack):
    url = stack.layout.url("postgres")
    password = (stack.home.secrets / "setup" / "admin_password").read_text()
    return make_conninfo(url, user=conninfo_to_dict(url).get("user", "postgres"), password=password)
