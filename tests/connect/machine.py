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

    def repository(self, name):
        folder = self.home / "code" / name
        folder.mkdir(parents=True)
        self.git(folder, "init", "-q")
        return folder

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
        return {str(path.relative_to(self.home)): path.read_bytes() for path in found}
