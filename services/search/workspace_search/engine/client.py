"""The few calls made to Meilisearch, all of which 1.5 and the current release answer alike."""

import json
import time
from collections.abc import Sequence
from typing import Any

import httpx2

from ai_workspace.common.errors import Unavailable
from workspace_search.settings import SearchSettings

Json = dict[str, Any]

_TASK_SECONDS = 1800
# An agent is waiting.
_SEARCH_SECONDS = 10


class EngineError(Unavailable):
    """`cause` is Meilisearch's own error code, or `unreachable`."""

    def __init__(self, cause: str) -> None:
        super().__init__(Unavailable.service("meilisearch").message)
        self.cause = cause


class Engine:
    def __init__(self, settings: SearchSettings) -> None:
        self._name = f"{settings.stack_name}_passages"
        self._index = f"/indexes/{self._name}"
        self._http = httpx2.Client(
            base_url=settings.meilisearch_url,
            headers={"Authorization": f"Bearer {settings.secret('meilisearch_key')}"},
            timeout=httpx2.Timeout(20, connect=2),
            # A proxy set for the internet must not be handed the key.
            trust_env=False,
            # Loading the system's certificates costs memory that plain HTTP has no use for.
            verify=settings.meilisearch_url.startswith("https:"),
        )

    def is_up(self) -> bool:
        try:
            return bool(self._call("GET", "/version", timeout=1.5))
        except EngineError:
            return False

    def search(self, queries: Sequence[Json]) -> list[Json]:
        if not queries:
            return []
        body = {"queries": [{"indexUid": self._name, **query} for query in queries]}
        return list(self._call("POST", "/multi-search", body, timeout=_SEARCH_SECONDS)["results"])

    def document(self, document_id: int) -> Json | None:
        try:
            return self._call("GET", f"{self._index}/documents/{document_id}", timeout=3)
        except EngineError as error:
            if error.cause in ("index_not_found", "document_not_found"):
                return None
            raise

    def count(self) -> int:
        return int(self._call("GET", f"{self._index}/stats", timeout=3)["numberOfDocuments"])

    def recreate(self, settings: Json) -> None:
        # The deletion fails if there is no index, which is as good.
        self._call("DELETE", self._index)
        created = self._call("POST", "/indexes", {"uid": self._name, "primaryKey": "id"})
        self.wait([created["taskUid"], self._call("PATCH", f"{self._index}/settings", settings)["taskUid"]])

    def add(self, documents: Sequence[str]) -> int:
        """Takes each document as JSON text, and returns the task to wait for."""
        content = f"[{','.join(documents)}]".encode()
        return int(self._call("POST", f"{self._index}/documents?primaryKey=id", content, timeout=120)["taskUid"])

    def delete(self, document_ids: Sequence[int]) -> int:
        return int(self._call("POST", f"{self._index}/documents/delete-batch", list(document_ids))["taskUid"])

    def wait(self, tasks: Sequence[int]) -> None:
        """A write is accepted at once and can still fail in its task."""
        started = time.monotonic()
        for task in tasks:
            while (state := self._call("GET", f"/tasks/{task}"))["status"] in ("enqueued", "processing"):
                waited = time.monotonic() - started
                if waited > _TASK_SECONDS:
                    raise EngineError("task_timeout")
                time.sleep(min(0.01 + waited / 10, 0.5))
            if state["status"] != "succeeded":
                raise EngineError(state["error"]["code"] if state.get("error") else state["status"])

    def _call(self, method: str, path: str, body: Any = None, *, timeout: float = 20) -> Json:
        try:
            reply = self._http.request(
                method,
                path,
                content=body if body is None or isinstance(body, bytes) else json.dumps(body),
                headers={"Content-Type": "application/json", "Accept-Encoding": "identity"},
                timeout=httpx2.Timeout(timeout, connect=min(timeout, 2)),
            )
            answer: Json = reply.json()
        except (httpx2.TransportError, ValueError):
            raise EngineError("unreachable") from None
        if reply.is_error:
            raise EngineError(str(answer.get("code", reply.status_code)))
        return answer
