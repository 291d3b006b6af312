"""A server whose folders have the same names for its owner wherever the test puts them."""

from contextlib import contextmanager

from ai_workspace.cli.local.home import Home
from ai_workspace.cli.local.programs import PROGRAMS
from ai_workspace.cli.local.stack import Stack
from tests.support.hub import Hub


def settings_for(folder):
    return {
        "TZ": "Asia/Seoul",
        "AIW_PORT": "0",
        "AIW_COLD": "true",
        "AIW_BACKUPS": str(folder / "backups"),
        "AIW_DOCUMENTS": str(folder / "documents"),
        "AIW_DOCUMENTS_HOST_PATH": "/volume1/documents",
        "AIW_PROJECTS": str(folder / "projects"),
        "AIW_PROJECTS_HOST_PATH": "/volume1/projects",
        # Nothing is to expire, however much later the test runs.
        "AIW_JOURNAL_DAYS": "3650",
        "AIW_TICK_SECONDS": "864000",
    }


@contextmanager
def serving(folder, programs=None):
    programs = programs or [name for name in PROGRAMS if name not in ("flower", "runner")]
    with Stack(Home(folder / "home"), settings_for(folder), programs) as stack:
        yield Hub(stack)


def known(hub, topics):
    """What an agent learns of the topics, without what changes as time passes."""

    def lasting(result):
        items = {
            name: result.get(name) for name in ("context", "status", "decisions", "todo", "failed_approaches", "links")
        }
        handoffs = [(each["handoff_id"], each["summary"]) for each in result.get("handoffs", ())]
        return {
            "topic": result["topic"],
            # A next step that a later status overtook is still given, under another name.
            "next": result.get("next") or result.get("earlier_next", {}).get("text"),
            "handoffs": sorted(map(list, handoffs)),
            **{
                name: [[each[key] for key in ("id", "text", "by", "at")] for each in items[name] or ()]
                for name in items
            },
        }

    return {topic: lasting(hub.tool("workspace_recall", query=topic, budget=32_000)["results"][0]) for topic in topics}


def events(hub):
    page = hub.api("GET", "/export", history=False)
    found = list(page["records"])
    while page.get("next"):
        page = hub.api("GET", "/export", history=False, after=page["next"])
        found += page["records"]
    return {record["event"]["id"]: record["event"] for record in found}
