"""Finds what a path holds, by its contents, and reads it as records."""

import os
import re
import zipfile
import zlib
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import chain, islice
from pathlib import Path, PurePosixPath
from typing import IO

import zstandard

from ai_workspace.api.errors import InvalidRequest, NotFound
from ai_workspace.api.transfer import EXPORT_FORMAT, EXPORT_VERSION
from ai_workspace.cli.transfer import claude_memory, kit
from ai_workspace.cli.transfer.aimemory.folder import Folder, is_aimemory
from ai_workspace.cli.transfer.entries import Located
from ai_workspace.cli.transfer.reading import json_array, json_lines
from ai_workspace.cli.transfer.report import Report
from ai_workspace.common.client import Json
from ai_workspace.common.decoding import decoded
from ai_workspace.common.paths import expanded
from ai_workspace.connect.chats import chatgpt, claude_ai, claude_code, codex
from ai_workspace.connect.chats.chat import Chat, folder_name, revision_of
from ai_workspace.connect.homes import home_of

# The folders of each program's home that hold its transcripts.
_HOMES = {"codex": ("sessions", "archived_sessions"), "claude": ("projects",), "claude-memory": ()}
_ZSTD = b"\x28\xb5\x2f\xfd"
_ARRAY = re.compile(r"\s*\[(?!.*]\s*\n\{)")
# ChatGPT and Claude.ai both call the file conversations.json.
_MESSAGES_KEY = re.compile(r'"(mapping|chat_messages)"\s*:')
_FIRST_CONVERSATION_BYTES = 65_536
_UNPACK = "Unpack it, and import the folder."
_UNKNOWN = "This is not a Codex or Claude Code transcript, or an export of ChatGPT, Claude.ai or this product."


def paths_for(given: str) -> list[Path]:
    """`codex` and `claude` stand for all that those programs keep, and `claude-memory` for Claude Code's notes."""
    path = home_of(given.removesuffix("-memory")) if given in _HOMES else expanded(given)
    if not path.exists():
        raise NotFound(f"There is nothing at {path}.")
    if (path / "AIMemory").is_dir():
        return [*([path] if kit.is_kit(path) else []), path / "AIMemory"]
    if not path.is_dir() or claude_memory.is_memory_folder(path) or is_aimemory(path) or kit.is_kit(path):
        return [path]
    # A program's own folder also holds logs and lists of prompts.
    homes = [_HOMES[given]] if given in _HOMES else list(_HOMES.values())
    inner = [path / name for names in homes for name in names if (path / name).is_dir()]
    is_home = given in _HOMES or path.name in (".codex", ".claude")
    files = (each for folder in (inner if is_home else [path]) for each in folder.rglob("*"))
    found = claude_memory.folders_in(path) + sorted(
        each for each in files if each.name.endswith((".jsonl", ".jsonl.zst")) or chatgpt.FILE_NAME.fullmatch(each.name)
    )
    if not found:
        raise NotFound(f"{path} holds no transcript, chat export, AIMemory folder or Kit repository.")
    return found


@dataclass
class Reader:
    report: Report
    # Whether the server has this revision of a chat already. It raises when chat history is off.
    is_known: Callable[[str], bool]
    # Is told how far into the current file the reading is, from 0 to 1.
    on_progress: Callable[[float], None]
    topic: str | None = None
    project: str | None = None
    agents: Mapping[str, str] = field(default_factory=dict)
    # Of the folder that a chat was held in.
    topic_of: Callable[[str], str] = folder_name

    def records(self, path: Path) -> Iterator[Located]:
        try:
            yield from self._folder(path) if path.is_dir() else self._file(path)
        except OSError as error:
            self.report.skip(path.name, f"It cannot be read: {error.strerror}.")
        except (zipfile.BadZipFile, zlib.error, NotImplementedError, zstandard.ZstdError, EOFError):
            self.report.skip(path.name, "It is damaged or cut off. What came before that was read.")

    def _folder(self, path: Path) -> list[Located]:
        if claude_memory.is_memory_folder(path):
            return list(claude_memory.records(path, self.topic, self.topic_of, self.report))
        is_kit = kit.is_kit(path)
        found = list(kit.records(path, self.report)) if is_kit else []
        if is_aimemory(path) or not is_kit:
            found += Folder(path, self.topic, self.agents, self.report).records()
        if not found:
            self.report.remark("notices", path.name, "This folder holds no work to import.")
        return found

    def _file(self, path: Path) -> Iterator[Located]:
        status = path.stat()
        with path.open("rb", buffering=0) as file:
            revision = revision_of(path.name, status.st_size, status.st_mtime_ns, self.project)
            for located in self._contents(file, path.name, revision):
                yield located
                self.on_progress(os.lseek(file.fileno(), 0, os.SEEK_CUR) / status.st_size if not file.closed else 1)

    def _contents(self, file: IO[bytes], name: str, revision: str) -> Iterator[Located]:
        start = file.read(4096)
        file.seek(0)
        if start.startswith(b"PK"):
            yield from self._archive(file)
        elif start.startswith(_ZSTD):
            unpacked = zstandard.ZstdDecompressor().stream_reader(file, read_across_frames=True)
            yield from self._lines(unpacked, name, revision)
        elif ".jsonl" not in name and _ARRAY.match(decoded(start).text):
            yield from self._conversations(file, name)
        elif start:
            yield from self._lines(file, name, revision)
        else:
            self.report.skip(name, "It is empty.")

    def _archive(self, file: IO[bytes]) -> Iterator[Located]:
        with zipfile.ZipFile(file) as archive:
            names = sorted(name for name in archive.namelist() if chatgpt.FILE_NAME.fullmatch(PurePosixPath(name).name))
            if not names:
                raise InvalidRequest(
                    "This ZIP file has no conversations.json. If it holds other ZIP files, unpack it first."
                )
            for name in names:
                try:
                    member = archive.open(name)
                except NotImplementedError:
                    self.report.skip(name, f"The ZIP file uses a compression that cannot be read. {_UNPACK}")
                except RuntimeError:
                    self.report.skip(name, f"The ZIP file has a password. {_UNPACK}")
                else:
                    with member:
                        yield from self._conversations(member, name)

    def _conversations(self, file: IO[bytes], name: str) -> Iterator[Located]:
        first_key = _MESSAGES_KEY.search(decoded(file.read(_FIRST_CONVERSATION_BYTES)).text)
        file.seek(0)
        key = first_key[1] if first_key else "mapping"
        form = chatgpt if key == "mapping" else claude_ai
        for where, conversation in json_array(file, name, self.report, having=key):
            try:
                chat = form.chat_of(conversation)
                revision = revision_of(chat.session, chat.title, *form.facts(conversation), self.project)
                yield from self._chat(where, chat, form.messages(chat, conversation, self.report), revision)
            except (AttributeError, KeyError, TypeError):
                self.report.skip(where, "This conversation is not in the form that ChatGPT or Claude.ai writes.")

    def _lines(self, file: IO[bytes], name: str, revision: str) -> Iterator[Located]:
        lines = json_lines(file, name, self.report)
        head = list(islice(lines, 20))
        session = name.partition(".jsonl")[0]
        if any("event" in line or line.get("format") == EXPORT_FORMAT for _, line in head[:2]):
            yield from self._export(chain(head, lines), name)
        elif any(codex.is_codex(line) for _, line in head):
            chat = Chat("codex", "codex", session)
            yield from self._chat(name, chat, codex.messages(chat, chain(head, lines), self.report), revision)
        elif any(claude_code.is_claude_code(line) for _, line in head):
            chat = Chat("claude-code", "claude-code", session)
            yield from self._chat(name, chat, claude_code.messages(chat, chain(head, lines), self.report), revision)
        else:
            self.report.skip(name, _UNKNOWN)

    def _chat(self, where: str, chat: Chat, messages: Iterator[Json], revision: str) -> Iterator[Located]:
        if self.is_known(revision):
            self.report.counts["unchanged_sources"] += 1
            return
        # By its first message, a transcript has said where it was held.
        first = list(islice(messages, 1))
        project = self.project or (self.topic_of(chat.folder) if chat.folder and first else None)
        yield from (Located(where, record) for record in chat.records(chain(first, messages), revision, project))

    def _export(self, lines: Iterator[tuple[str, Json]], name: str) -> Iterator[Located]:
        is_whole = False
        for where, line in lines:
            is_whole = "end" in line
            if "format" in line and line.get("version") != EXPORT_VERSION:
                raise InvalidRequest("A newer release made this export. Upgrade, and import it again.")
            if "format" not in line and not is_whole:
                yield Located(where, line)
        if not is_whole:
            self.report.skip(name, "Its last line is missing, so it was cut off. What it holds was read.")
