"""A machine with the base install and Claude Code's settings, whose commands run as that client would run them."""

import json
import sys

from tests.connect.machine import Machine
from tests.support.commands import run
from tests.support.hub import fresh

UV = (sys.executable, "-m", "uv")


class Laptop(Machine):
    def __init__(self, home):
        super().__init__(home)
        self.programs = home / "venv/bin"
        run(*UV, "venv", "--python", sys.executable, home / "venv")

    def install(self, clone):
        options = ("--python", self.programs / "python", "--reinstall-package", "ai-workspace-hub")
        run(*UV, "pip", "install", *options, "-c", clone / "requirements.lock", clone)

    def ai_workspace(self, *arguments, **options):
        return json.loads(run(self.programs / "ai-workspace", *arguments, "--json", env=self.environment, **options))

    def hooks(self):
        return self.read_json(".claude/settings.json")["hooks"]

    def briefing(self, project):
        command = self.hooks()["SessionStart"][0]["hooks"][0]["command"]
        event = json.dumps({"session_id": fresh(), "cwd": str(project)})
        said = run("sh", "-c", f"{command} --timeout 30", input=event, env=self.environment)
        return json.loads(said)["hookSpecificOutput"]["additionalContext"]

    async def call(self, tool, **arguments):
        from mcp import Client, StdioServerParameters

        entry = self.read_json(".claude.json")["mcpServers"]["ai-workspace"]
        bridge = StdioServerParameters(command=entry["command"], args=entry["args"], env=self.environment)
        async with Client(bridge) as client:
            return (await client.call_tool(tool, arguments)).structured_content
