"""Agents that keep writing and reading, retry as the manual tells them to, and keep account of every answer."""

import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import count
from threading import Event

import httpx2

from tests.memory.support import checkpoint, texts
from tests.support.hub import eventually, fresh

CLIENTS = 16
# Longer than the gateway's limits for a token and a service together. A call with no answer by then has hung.
HANG_SECONDS = 20
_PAUSE_SECONDS = 0.2


@dataclass(frozen=True)
class Refusal:
    code: str
    message: str
    seconds: float


class Load:
    def __init__(self, owner, urls):
        self.acknowledged, self.refusals, self.stale_reads = [], [], []
        self._owner, self._urls, self._run = owner, urls, fresh("r")
        self._rounds = [0] * CLIENTS
        self._stopping = Event()

    @contextmanager
    def running(self):
        tokens = [self._owner.agent().token for _ in range(CLIENTS)]
        with ThreadPoolExecutor(CLIENTS) as pool:
            self._clients = [pool.submit(self._work, number, token) for number, token in enumerate(tokens)]
            try:
                self.wait_for_every_client()
                yield self
            finally:
                self._stopping.set()
        self._raise_failures()

    def wait_for_every_client(self, seconds=120):
        """Until each has written and read back once more, from start to end."""
        before = list(self._rounds)

        def all_moved():
            self._raise_failures()
            return all(now >= then + 2 for now, then in zip(self._rounds, before, strict=True))

        eventually(all_moved, seconds)

    def stored(self):
        """How often the ledger holds each text of this load."""
        found, page = Counter(), {"next": "event:0"}
        while page.get("next"):
            page = self._owner.api("GET", "/export", after=page["next"], history=False)
            for record in page["records"]:
                found.update(record["event"]["body"].get("lists", {}).get("status", ()))
        return {text: times for text, times in found.items() if text.startswith(self._run)}

    def _raise_failures(self):
        for client in self._clients:
            if client.done():
                client.result()

    def _work(self, number, token):
        topic, headers = f"{self._run}-{number}", {"Authorization": f"Bearer {token}"}
        with httpx2.Client(headers=headers, timeout=HANG_SECONDS, trust_env=False) as http:
            for step in count():
                text = f"{self._run} 상태 {number}x{step}"
                if step % 4:
                    write = "workspace_remember", {"topic": topic, "status": [text], "request_id": f"step-{step}"}
                else:
                    write = "workspace_checkpoint", {"checkpoint": checkpoint(topic, status=[text])}
                if not self._until_answered(http, number + step, *write):
                    return
                self.acknowledged.append(text)
                # With replicas, this goes to the other gateway.
                recalled = self._until_answered(http, number + step + 1, "workspace_recall", {"query": topic})
                if recalled and texts(recalled["results"][0], "status") != [text]:
                    self.stale_reads.append(text)
                if step % 16 == number and (found := self._call(http, step, "search_local", {"query": "견적서"})):
                    for hit in found["results"][:1]:
                        self._call(http, step, "read_local_artifact", {"artifact_id": hit["id"]})
                self._rounds[number] += 1
                time.sleep(_PAUSE_SECONDS)

    def _until_answered(self, http, turn, tool, arguments):
        while not self._stopping.is_set():
            if reply := self._call(http, turn, tool, arguments):
                return reply
            turn += 1
            time.sleep(_PAUSE_SECONDS)
        return None

    def _call(self, http, turn, tool, arguments):
        body = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": tool, "arguments": arguments}}
        started = time.monotonic()
        try:
            answer = http.post(f"{self._urls[turn % len(self._urls)]}/mcp", json=body).json()
            reply = answer["result"]["structuredContent"] if "result" in answer else answer
        except httpx2.TransportError as error:
            reply = {"ok": False, "code": "no_answer", "message": type(error).__name__}
        if reply["ok"]:
            return reply
        self.refusals.append(Refusal(reply["code"], reply["message"], time.monotonic() - started))
        return None
