"""The memory that importing a large ChatGPT export takes, against a tenth of it.

python -m benchmarks.importing [--megabytes 1000]
"""

import argparse
import json
import os
import subprocess
import sys
import time
from contextlib import suppress
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil

from ai_workspace.common.client import Json
from benchmarks.indexing_corpus import Writer
from benchmarks.targets import Target, report
from tests.support.hub import Hub
from tests.support.stacks import MEMORY_ONLY, running_hub


def conversation(number: int, name: str) -> Json:
    """Ten turns. As in an export with browsing, most of the bytes are tool output."""
    writer, mapping, parent = Writer(number), {}, None
    for position in range(30):
        role = ("user", "tool", "assistant")[position % 3]
        text = writer.words(15) if role == "user" else writer.paragraph() * (60 if role == "tool" else 1)
        message = {
            "author": {"role": role},
            "create_time": 1_760_000_000 + 100 * number + position,
            "content": {"content_type": "text", "parts": [text]},
        }
        node = f"{number}-{position}"
        mapping[node], parent = {"id": node, "parent": parent, "message": message | {"id": node}}, node
    return {"id": f"{name}-{number}", "title": writer.words(3), "mapping": mapping, "current_node": parent}


def write_export(path: Path, megabytes: int) -> None:
    with path.open("wb") as file:
        for number in count():
            file.write((b"," if number else b"[") + json.dumps(conversation(number, str(megabytes))).encode())
            if file.tell() > megabytes * 1e6:
                break
        file.write(b"]")


def peaks(hub: Hub, path: Path) -> dict[str, float]:
    """MiB of RSS."""
    command = [sys.executable, "-m", "ai_workspace", "import", str(path), "--json"]
    started = time.monotonic()
    with subprocess.Popen(
        command, env=os.environ | {"AIW_HOME": str(hub.stack.home.path)}, stdout=subprocess.PIPE
    ) as cli:
        ids = {name: hub.stack.supervisor.call("getProcessInfo", name)["pid"] for name in ("gateway", "memory")}
        most = dict.fromkeys(("command", *ids), 0.0)
        while cli.poll() is None:
            for name, process in (ids | {"command": cli.pid}).items():
                with suppress(psutil.Error):
                    most[name] = max(most[name], psutil.Process(process).memory_info().rss / 2**20)
            time.sleep(0.05)
        added = json.loads(cli.communicate()[0])["added"]
    sizes = ", ".join(f"{name} {size:.0f}" for name, size in most.items())
    print(f"{path.stat().st_size / 1e6:.0f} MB: {added:,} messages in {time.monotonic() - started:.0f} s; MiB: {sizes}")
    return most


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--megabytes", type=int, default=1000)
    megabytes, measured = parser.parse_args().megabytes, []
    with TemporaryDirectory() as folder, running_hub(MEMORY_ONLY, AIW_COLD="true") as hub:
        for size in (megabytes // 10, megabytes):
            write_export(Path(folder, "conversations.json"), size)
            measured.append(peaks(hub, Path(folder, "conversations.json")))
    small, large = measured
    return report([Target(f"peak of {name}, large / small", large[name] / small[name], 1.5) for name in small])


if __name__ == "__main__":
    sys.exit(main())
