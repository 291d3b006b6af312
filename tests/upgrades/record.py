"""Keeps what this release stores and offers, for later ones to be tested on: `python -m tests.upgrades.record`.

A release's folder is never changed afterwards.
"""

import json
import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

from ai_workspace import __version__
from tests.files.project import Project
from tests.memory.support import remember, revise, save
from tests.sync.servers import Remote, git
from tests.upgrades.interfaces import interfaces
from tests.upgrades.site import known, serving

RELEASES = Path(__file__).with_name("releases")


def write_every_kind_of_event(hub, document):
    codex, claude = hub.agent("codex"), hub.agent("claude-code")
    lists = {
        "context": ["고객은 ExampleCo"],
        "failed_approaches": ["Hourly billing"],
        "links": ["https://example.com/a"],
    }
    remember(codex, "제안", decisions=["Use SQLite"], todo=["견적서 보내기", "Call back", "Erase this line"], **lists)
    remember(claude, "제안", decisions=["Use PostgreSQL"], replaces=["Use SQLite"], evidence=[document], next="Wait")
    remember(claude, "제안", done=["Call back"], status=["Sent"], context=["Wrong"], request_id="kept")
    save(codex, "billing", envelope={"explicit_memory": True}, repo="billing-api", todo=["Add the rate limiter"])
    revise(hub, "retract", "제안", items=["Wrong"])
    revise(hub, "forget", "제안", items=["Erase this line"])
    revise(hub, "rename", "제안", into="고객 제안서")
    remember(codex, "invoices", todo=["Number them"])
    revise(hub, "merge", "invoices", into="billing")
    revise(hub, "stage", "고객 제안서", stage="project")
    for action in (None, "claim", "close", "cancel"):
        sent = codex.tool("workspace_handoff", action="send", topic="billing", summary=f"Review, then {action}")
        if action:
            (codex if action == "cancel" else claude).tool(
                "workspace_handoff", action=action, handoff_id=sent["handoff_id"]
            )
    return claude


def record(folder, release):
    (folder / "projects").mkdir()
    (folder / "documents").mkdir()
    (folder / "documents" / "견적서.txt").write_text("합계 2,200,000원\n")
    with serving(folder) as hub:
        hub.finish("index")
        document = hub.tool("search_local", query="견적서")["results"][0]["id"]
        agent = write_every_kind_of_event(hub, document)
        project = Project(hub, name="website")
        project.ask("task_create", title="Reword the plan")
        job = project.patch()
        message = {"id": "1", "speaker": "user", "text": "배포는 금요일에 하자", "at": "2026-01-05T09:00:00+09:00"}
        hub.api("POST", "/history", {"source": "codex", "project": "old", "session": "1", "messages": [message]})
        hub.finish("tick")
        remote = Remote(folder / "remote.git")
        hub.api("PUT", "/sync", {"remote": str(remote.path), "confirm_private": True})
        hub.finish("sync")
        hub.api("DELETE", "/sync")
        git(remote.path, "bundle", "create", release / "repository.bundle", "--all")
        save(agent, "scratch", context=["Never promoted"])
        hub.finish("backup")
        shutil.copy(folder / "backups" / hub.api("GET", "/backups")["results"][0]["name"], release / "database.dump")
        (release / "export.jsonl").write_text(hub.cli("export").stdout)
        for name in ("documents", "projects"):
            shutil.copytree(folder / name, release / name)
        stored = {
            "refined": known(agent, ["제안", "billing", "website"]),
            "unrefined": known(agent, ["scratch"]),
            "token": agent.token,
            "document": document,
            "job": job["id"],
        }
        (release / "stored.json").write_text(json.dumps(stored, ensure_ascii=False, indent=1) + "\n")
        (release / "interfaces.json").write_text(json.dumps(interfaces(hub), ensure_ascii=False) + "\n")


if __name__ == "__main__":
    (RELEASES / __version__).mkdir(parents=True)
    with TemporaryDirectory() as scratch:
        record(Path(scratch), RELEASES / __version__)
