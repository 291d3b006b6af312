"""The yardstick: a plain `unstructured.partition.auto` loop, in an environment of its own with its spaCy model."""

import asyncio
import json
import os
import subprocess
import sys
from importlib.metadata import version
from pathlib import Path

import rattler
import rattler.package_streaming

_MODEL = "spacy-model-en_core_web_sm"
# The first file of each type loads its libraries. That time is left out, in the loop's favour.
_LOOP = """
import json, sys, time
from unstructured.partition.auto import partition
paths = json.load(sys.stdin)
for path in {path.rpartition(".")[2]: path for path in paths}.values():
    partition(path)
wall, cpu = time.perf_counter(), time.process_time()
for path in paths:
    assert partition(path)
print(json.dumps([time.perf_counter() - wall, time.process_time() - cpu]))
"""


def time_plain_loop(paths: list[Path], cache: Path) -> tuple[float, float]:
    """Seconds on the clock, and of CPU."""
    python, model = _install(cache)
    environment = os.environ | {"PYTHONPATH": str(model), "DO_NOT_TRACK": "1", "UNSTRUCTURED_DISABLE_NOTICE": "1"}
    output = subprocess.check_output(
        [python, "-c", _LOOP], input=json.dumps(paths, default=str), env=environment, text=True
    )
    wall, cpu = json.loads(output.splitlines()[-1])
    return wall, cpu


def _install(cache: Path) -> tuple[Path, Path]:
    python, model, done = cache / "venv/bin/python", cache / "model", cache / "installed"
    if not done.exists():
        uv, wanted = (
            [sys.executable, "-m", "uv", "--quiet"],
            f"unstructured[docx,pptx,xlsx,md]=={version('unstructured')}",
        )
        subprocess.run([*uv, "venv", "--clear", "--python", sys.executable, cache / "venv"], check=True)
        subprocess.run([*uv, "pip", "install", "--python", python, wanted], check=True)
        asyncio.run(_install_model(model))
        done.touch()
    return python, model / "site-packages"


async def _install_model(folder: Path) -> None:
    """From conda-forge, or else unstructured would fetch it from GitHub in the middle of the loop."""
    [records] = await rattler.Gateway().query(["conda-forge"], ["noarch"], [f"{_MODEL} 3.8.*"], recursive=False)
    await rattler.package_streaming.download_and_extract(rattler.Client(), records[-1].url, folder)
