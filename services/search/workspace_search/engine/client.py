"""The few calls made to Meilisearch, all of which 1.5 and the current release answer alike."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any
from urllib.parse import urlsplit

from meilisearch import Client
from meilisearch.errors import MeilisearchApiError, MeilisearchError
from requests import RequestException

from ai_workspace.api.errors import Unavailable
from workspace_search.engine import layout
from workspace_search.settings import SearchSettings

Json = dict[str, Any]

_TASK_MILLISECONDS = 1_800_000


class EngineError(Unavailable):
    """`cause` is Meilisearch's own error code, or `unreachable`."""

    def __init__(self, cause: str) -> None:
        super().__init__(Unavailable.service("meilisearch").message)
        self.cause = cause


class Engine:
    def __init__(self, settings: SearchSettings) -> None:
        self._name = f"{settings.stack_name}_passages"
        self._url, self._key = settings.meilisearch_url.rstrip("/"), settings.secret("meilisearch_key")
        # The client has no other switch for these. A proxy set for the internet must not be handed the key.
        os.environ.update(no_proxy=urlsplit(self._url).hostname or "*", NETRC=os.devnull)

    def is_up(self) -> bool:
        try:
            with self._client(seconds=2) as client:
                return bool(client.get_version())
        except EngineError:
            return False

    def search(self, queries: Sequence[Json]) -> list[Json]:
        if not queries:
            return []
        body = {"queries": [{"indexUid": self._name, **query} for query in queries]}
        with self._client(layout.SEARCH_SECONDS) as client:
            # Not `multi_search`, which always sends a field that 1.5 refuses.
            return list(client.http.post(client.config.paths.multi_search, body)["results"])

    def document(self, document_id: int) -> Json | None:
        try:
            with self._client(seconds=3) as client:
                return dict(client.index(self._name).get_document(document_id))
        except EngineError as error:
            if error.cause in ("index_not_found", "document_not_found"):
                return None
            raise

    def count(self) -> int:
        with self._client(seconds=3) as client:
            return client.index(self._name).get_stats().number_of_documents

    def recreate(self) -> None:
        with self._client() as client:
            settings = layout.settings_for(client.get_version()["pkgVersion"])
            # The deletion fails if there is no index, which is as good.
            client.delete_index(self._name)
            created = client.create_index(self._name, {"primaryKey": "id"})
            self.wait([created.task_uid, client.index(self._name).update_settings(settings).task_uid])

    def add(self, documents: Sequence[str]) -> int:
        """Takes each document as JSON text, and returns the task to wait for."""
        content = f"[{','.join(documents)}]".encode()
        with self._client(seconds=120) as client:
            return client.index(self._name).add_documents_raw(content, "id", "application/json").task_uid

    def delete(self, document_ids: Sequence[int]) -> int:
        with self._client() as client:
            return client.index(self._name).delete_documents(list(document_ids)).task_uid

    def wait(self, tasks: Sequence[int]) -> None:
        """A write is accepted at once and can still fail in its task."""
        with self._client() as client:
            for task in (client.wait_for_task(each, _TASK_MILLISECONDS) for each in tasks):
                if task.status != "succeeded":
                    raise EngineError(task.error["code"] if task.error else task.status)

    @contextmanager
    def _client(self, seconds: int = 20) -> Iterator[Client]:
        """One for each call: it holds no connection, and threads that shared one would change each other's headers."""
        try:
            yield Client(self._url, self._key, timeout=seconds)
        except MeilisearchApiError as error:
            raise EngineError(str(error.code or error.status_code)) from None
        except (MeilisearchError, RequestException):
            raise EngineError("unreachable") from None
