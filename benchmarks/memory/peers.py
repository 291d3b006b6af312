"""Two other memory servers, each installed from PyPI into a venv of its own and run with its default search."""

import asyncio
import os
import shutil
import subprocess
import sys
import urllib.request
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import rattler
from mcp import StdioServerParameters

from ai_workspace.common.client import Json

_MODEL = "Xenova/all-MiniLM-L6-v2"
_REGISTER_MODEL = f"""
from fastembed import TextEmbedding
from fastembed.common.model_description import ModelSource, PoolingType
TextEmbedding.add_custom_model("{_MODEL}", PoolingType.MEAN, True, ModelSource(hf="{_MODEL}"), 384)
from basic_memory.cli.main import app
app(["mcp"])
"""


@dataclass(frozen=True)
class Peer:
    name: str
    server: StdioServerParameters
    write: Callable[[Json, int], tuple[str, Json]]
    recall: Callable[[str], tuple[str, Json]]


def mcp_memory_service(cache: Path, home: Path) -> Peer:
    venv = _install(cache / "mcp-memory-service", "mcp-memory-service[sqlite]==12.4.0", "tokenizers<1")
    models = home / ".cache/mcp_memory/onnx_models/all-MiniLM-L6-v2/onnx"
    models.mkdir(parents=True)
    for name in ("onnx/model.onnx", "tokenizer.json"):
        kept = cache / Path(name).name
        if not kept.exists():
            shutil.move(urllib.request.urlretrieve(f"https://huggingface.co/{_MODEL}/resolve/main/{name}")[0], kept)
        shutil.copy(kept, models)
    settings = {
        "MCP_MEMORY_STORAGE_BACKEND": "sqlite_vec",
        "MCP_MEMORY_USE_ONNX": "1",
        "MCP_MEMORY_ONNX_ALLOW_DOWNLOAD": "0",
        "MCP_MEMORY_OFFLINE": "1",
        **dict.fromkeys((f"MCP_{part}_ENABLED" for part in ("MDNS", "HTTP", "BACKUP", "QUALITY_SYSTEM")), "false"),
    }
    return Peer(
        "mcp-memory-service",
        _server(home, settings, venv / "bin/memory", "server"),
        # Without a conversation id it refuses notes that resemble earlier ones.
        lambda note, _: ("memory_store", {"content": _text(note), "conversation_id": note["topic"]}),
        lambda query: ("memory_search", {"query": query}),
    )


def basic_memory(cache: Path, home: Path) -> Peer:
    venv = _install(cache / "basic-memory", "basic-memory==0.24.1")
    settings = {
        "BASIC_MEMORY_NO_PROMOS": "1",
        "BASIC_MEMORY_AUTO_UPDATE": "false",
        "BASIC_MEMORY_FORCE_LOCAL": "true",
        "BASIC_MEMORY_LOGFIRE_ENABLED": "false",
        "BASIC_MEMORY_SEMANTIC_EMBEDDING_MODEL": _MODEL,
        "FASTMCP_CHECK_FOR_UPDATES": "off",
        "HF_HUB_DISABLE_TELEMETRY": "1",
    }
    return Peer(
        "basic-memory",
        _server(home, settings, venv / "bin/python", "-c", _REGISTER_MODEL),
        lambda note, n: ("write_note", {"title": f"Note {n}", "content": _text(note), "directory": note["topic"]}),
        lambda query: ("search_notes", {"query": query}),
    )


def _text(note: Json) -> str:
    return "\n".join(f"{note['topic']}: {note[name][0]}" for name in ("status", "decisions", "todo"))


def _install(venv: Path, *packages: str) -> Path:
    uv = Path(sys.executable).with_name("uv")
    if not venv.exists():
        python = _python_with_sqlite_extensions(venv.with_name("python"))
        subprocess.run([uv, "venv", "--quiet", "--no-project", "--python", python, venv], check=True)
    subprocess.run([uv, "pip", "install", "--quiet", "--python", venv / "bin/python", *packages], check=True)
    return venv


def _python_with_sqlite_extensions(prefix: Path) -> Path:
    """Both need that, and basic-memory needs 3.12. Many builds of Python have neither."""

    async def install() -> None:
        records = await rattler.solve(
            ["conda-forge"], ["python 3.12.*"], virtual_packages=rattler.VirtualPackage.detect()
        )
        await rattler.install(records, prefix, show_progress=False)

    if not prefix.exists():
        with ThreadPoolExecutor() as outside_the_running_loop:
            outside_the_running_loop.submit(asyncio.run, install()).result()
    return prefix / "bin/python"


def _server(home: Path, settings: dict[str, str], command: Path, *arguments: str) -> StdioServerParameters:
    home.mkdir(parents=True, exist_ok=True)
    passed_on = {name: value for name, value in os.environ.items() if name.startswith(("HF_HUB_", "SSL_", "REQUESTS_"))}
    environment = passed_on | settings | {"HOME": str(home), "ORT_DISABLE_TELEMETRY": "1"}
    return StdioServerParameters(command=str(command), args=list(arguments), env=environment, cwd=home)
