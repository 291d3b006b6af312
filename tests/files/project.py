"""A project folder that a test sets up, and an agent that works in it."""

import hashlib
from pathlib import Path
from uuid import uuid4

from tests.support.hub import eventually, fresh

SCOPES = ("files:read", "files:write", "commands:run", "memory:read")


def sha256(data):
    return hashlib.sha256(data).hexdigest()


class Project:
    def __init__(self, hub, mode="automatic", files=None, name=None, root=None):
        """With no `mode`, nothing is granted."""
        self.owner, self.agent = hub, hub.agent(scopes=SCOPES)
        self.folder = Path(root or hub.stack.layout.projects) / (name or fresh("p"))
        self.folder.mkdir()
        for path, content in (files or {"plan.md": "alpha beta beta\n"}).items():
            self.put(path, content)
        listed = self.agent.tool("projects_list")["results"]
        self.id = next(each["id"] for each in listed if each["name"] == self.folder.name)
        if mode:
            self.grant(writable=True, approvedFolders=[""], approvalMode=mode)

    def put(self, path, content):
        (self.folder / path).parent.mkdir(parents=True, exist_ok=True)
        (self.folder / path).write_bytes(content.encode() if isinstance(content, str) else content)

    def bytes(self, path="plan.md"):
        return (self.folder / path).read_bytes()

    def grant(self, **grants):
        return self.owner.api("PATCH", f"/projects/{self.id}", grants)

    def ask(self, tool, /, **arguments):
        return self.agent.attempt(tool, projectId=self.id, **arguments)

    def read(self, path="plan.md", **more):
        return self.ask("file_read", path=path, **more)

    def propose(self, tool, /, **arguments):
        return self.ask(tool, **{"requestId": str(uuid4())} | arguments)

    def change(self, tool, path="plan.md", /, **arguments):
        """Against the file as it is now."""
        return self.propose(tool, **{"path": path, "expectedHash": sha256(self.bytes(path))} | arguments)

    def patch(self, old="alpha", new="omega", path="plan.md", **more):
        return self.change("file_patch", path, edits=[{"oldText": old, "newText": new}], **more)

    def run(self, command):
        return self.propose("command_propose", command=command)

    def decide(self, job, decision="approve"):
        return self.owner.api("POST", f"/jobs/{job['id']}/{decision}")

    def job(self, job):
        """As it is now, with no wait."""
        return self.owner.api("GET", f"/jobs/{job['id']}")

    def ended(self, job):
        return eventually(lambda: (now := self.job(job))["finishedAt"] and now)

    def start(self, command):
        """In review mode: a command that runs until it is stopped, once it has printed something."""
        job = self.decide(self.run(command))
        return eventually(lambda: (now := self.job(job))["output"] and now)
