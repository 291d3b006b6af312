"""When does the prompt hook speak, and how long does it take? Run: python -m benchmarks.memory.prompt_hook [ROUNDS]"""

import json
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from tests.connect.machine import Machine
from tests.support.hub import Hub, eventually
from tests.support.stacks import MEMORY_ONLY, running_hub

MOST_PYTHON_STARTS, MOST_UNRELATED, LEAST_RELATED = 10, 0.1, 0.7


def stored_prompts(owner: Hub) -> Iterator[tuple[str, str, str | None]]:
    """Saves the items, and gives each prompt with its topic and the item that it bears on."""
    topic = item = ""
    for line in Path(__file__).with_name("prompts.txt").read_text("utf-8").splitlines():
        mark, _, text = line.partition(" ")
        if mark == "=":
            topic = text
        elif mark.endswith(":"):
            owner.tool("workspace_remember", topic=topic, **{mark[:-1]: [item := text]})
        elif mark != "#":
            yield topic, text, item if mark == ">" else None


def hints(agent: Hub, topic: str, prompt: str) -> list[str]:
    return [
        each["text"] for each in agent.api("POST", "/checkouts/hints", {"topic": topic, "prompt": prompt})["results"]
    ]


def seconds(command: list[str], machine: Machine, given: str = "") -> float:
    began = time.perf_counter()
    subprocess.run(command, input=given.encode(), env=machine.environment, capture_output=True, check=True)
    return time.perf_counter() - began


def timed(agent: Hub, prompts: list[str], topic: str) -> tuple[float, float]:
    """The medians of an empty Python and of the command that `connect` writes, taking turns."""
    with TemporaryDirectory() as home:
        machine = Machine(Path(home))
        project = machine.repository(topic)
        machine.hook(agent, "start", project, "claude")
        command = [sys.executable, "-P", "-m", "ai_workspace.connect", "prompt", "--client", "claude"]
        command += ["--credentials", str(machine.credentials(agent.stack.url, agent.token))]
        events = [json.dumps({"session_id": "one", "cwd": str(project), "prompt": prompt}) for prompt in prompts]
        pairs = [(seconds([sys.executable, "-c", ""], machine), seconds(command, machine, each)) for each in events]
    return median(empty for empty, _ in pairs), median(hook for _, hook in pairs)


def main(rounds: int) -> int:
    with running_hub((*MEMORY_ONLY, "embedder")) as owner:
        agent, prompts = owner.agent(), list(stored_prompts(owner))
        eventually(lambda: '"waiting_for_meaning":0' in owner.request("GET", "/health").text, 120)
        answers = [(item, hints(agent, topic, prompt)) for topic, prompt, item in prompts]
        empty, hook = timed(agent, [prompt for _, prompt, _ in prompts[:rounds]], prompts[0][0])
    related = [item in said for item, said in answers if item]
    unrelated = [bool(said) for item, said in answers if not item]
    print(f"related prompts given their item: {sum(related)} of {len(related)}")
    print(f"unrelated prompts given anything: {sum(unrelated)} of {len(unrelated)}")
    print(f"the hook takes {hook * 1000:.0f} ms, {hook / empty:.1f} times an empty Python's {empty * 1000:.0f} ms")
    is_apt = sum(related) >= LEAST_RELATED * len(related) and sum(unrelated) <= MOST_UNRELATED * len(unrelated)
    return int(not is_apt or hook > MOST_PYTHON_STARTS * empty)


if __name__ == "__main__":
    sys.exit(main(int(sys.argv[1]) if sys.argv[1:] else 50))
