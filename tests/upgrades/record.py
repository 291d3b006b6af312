"""Keeps what this release stores and offers, for later ones to be tested on: `python -m tests.upgrades.record`.

A release's folder is never changed afterwards.
"""

import json
import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

from ai_workspace import __version__
from tests.files.project import Project
from tests.memory.support import save
from tests.sync.servers import Remote, git
from tests.upgrades.interfaces import interfaces
from tests.upgrades.site import known, serving
from tests.upgrades.writes import known_of_what_0_2_0_added, write_what_0_1_0_stores, write_what_0_2_0_added

RELEASES = Path(__file__).with_name("releases")


def record(folder, release):
    (folder / "projects").mkdir()
    (folder / "documents").mkdir()
    (folder / "documents" / "견적서.txt").write_text("합계 2,200,000원\n")
    with serving(folder) as hub:
        hub.finish("index")
        document = hub.tool("search_local", query="견적서")["results"][0]["id"]
        agent = write_what_0_1_0_stores(hub, document)
        write_what_0_2_0_added(hub)
        project = Project(hub, name="website")
        project.ask("task_create", title="Reword the plan")
        job = project.patch()
        hub.finish("tick")
        remote = Remote(folder / "remote.git")
        hub.api("PUT", "/sync", {"remote": str(remote.path), "confirm_private": True})
        hub.finish("sync")
        hub.api("DELETE", "/sync")
        git(remote.path, "bundle", "create", release / "repository.bundle", "--all")
        save(agent, "scratch", context=["Never promoted"])
        hub.finish("embed")
        hub.finish("backup")
        shutil.copy(folder / "backups" / hub.api("GET", "/backups")["results"][0]["name"], release / "database.dump")
        (release / "export.jsonl").write_text(hub.cli("export").stdout)
        for name in ("documents", "projects"):
            shutil.copytree(folder / name, release / name)
        stored = {
            "refined": known(agent, ["제안", "billing", "website"]),
            "unrefined": known(agent, ["scratch"]),
            "since_0_2_0": known_of_what_0_2_0_added(agent),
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
