"""A user's laptop: an empty home folder, and an environment that leads to nothing of the real one's."""

import json
import os
import sys
from pathlib import Path

from tests.support.commands import attempt, run


class Machine:
    def __init__(self, home, **settings):
        self.home = home
        home.mkdir(exist_ok=True)
        self.environment = {
            "HOME": str(home),
            "PATH": os.environ["PATH"],
            "COLUMNS": "200",
            "LANG": "C.UTF-8",
        } | settings

    def attempt(self, *arguments, cwd=None, input="", **settings):
        command = [sys.executable, "-P", "-m", "ai_workspace", *arguments]
        return attempt(*command, cwd=cwd or self.home, input=input, env=self.environment | settings, timeout=90)

    def cli(self, *arguments, **options):
        done = self.attempt(*arguments, "--json", **options)
        assert done.returncode == 0, done.stdout + done.stderr
        return json.loads(done.stdout)

    def shell(self, script, folder):
        path = os.pathsep.join([str(Path(sys.executable).parent), self.environment["PATH"]])
        return run("sh", "-ec", script, cwd=folder, env=self.environment | {"PATH": path}, timeout=90)

    def git(self, folder, *arguments):
        identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com"]
        return run("git", *identity, *arguments, cwd=folder, env=self.environment)

    def repository(self, name, owner=None):
        """With an owner, it has a remote and a first commit of its own."""
        folder = self.home / (owner or "code") / name
        folder.mkdir(parents=True)
        self.git(folder, "init", "-q", "-b", "main")
        if owner:
            self.git(folder, "remote", "add", "origin", f"git@git.example:{owner}/{name}.git")
            self.commit(folder, f"Begin for {owner}", "README")
        return folder

    def commit(self, folder, subject, file="work.txt"):
        (folder / file).write_text(subject)
        self.git(folder, "add", file)
        self.git(folder, "commit", "-qm", subject)

    def hook(self, agent, moment, folder, client="", *, chat="one", settings=None, timeout="30", **event):
        """What it printed. The generous timeout keeps a busy test machine from looking like a server that is away."""
        url, token = agent if isinstance(agent, tuple) else (agent.stack.url, agent.token)
        command = [sys.executable, "-P", "-m", "ai_workspace.connect", moment, "--client", client]
        command += ["--credentials", self.credentials(url, token), *(["--timeout", timeout] if timeout else [])]
        event |= {"session_id": chat} | ({"workspace_roots": [folder]} if client == "cursor" else {"cwd": folder})
        environment = self.environment | (settings or {})
        done = attempt(*command, input=json.dumps(event, default=str), cwd=self.home, env=environment, timeout=60)
        assert (done.returncode, done.stderr) == (0, "")
        return json.loads(done.stdout) if client and done.stdout else done.stdout.strip()

    def write(self, name, content):
        path = self.home / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    def read_json(self, name):
        return json.loads((self.home / name).read_bytes())

    def credentials(self, url, token):
        return self.write("saved.json", json.dumps({"url": url, "token": token}))

    def files(self):
        found = (path for path in self.home.rglob("*") if path.is_file() and ".git" not in path.parts)
        named = {path.relative_to(self.home).as_posix(): path for path in found}
        return {name: path.read_bytes() for name, path in named.items() if not name.startswith(".local/state/")}

    def state(self):
        """All that the hooks and the bridge have kept."""
        return "".join(path.read_text() for path in (self.home / ".local/state").rglob("*") if path.is_file())
