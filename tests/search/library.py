"""The documents side of a stack, as its owner uses it."""

import json
import os
import subprocess
import sys
from contextlib import contextmanager

import httpx2

from ai_workspace.common.client import Client
from ai_workspace.common.server.database import connect
from workspace_search.settings import SearchSettings

QUOTATION = "ExampleCo 견적서\n공급가 2,000,000원, VAT 200,000원\n합계 2,200,000원 (VAT 포함)\n사용자 교육 2회\n"


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)


class Library:
    def __init__(self, hub):
        self.hub = hub
        layout = hub.stack.layout
        self.settings = SearchSettings(
            secrets_dir=layout.home.secrets / "search",
            database_url=layout.url("postgres"),
            exclude=layout.settings.get("AIW_EXCLUDE", ""),
        )
        self.internal = Client(layout.url("search"), self.settings.internal_secret, unreachable="Search is down.")
        key = self.settings.secret("meilisearch_key")
        self.meilisearch = httpx2.Client(
            base_url=layout.url("meilisearch"), headers={"Authorization": f"Bearer {key}"}, trust_env=False
        )

    def index(self, folder=None, files=None):
        write(folder, files or {})
        return self.hub.finish("index")["counts"]

    def search(self, query, where, **options):
        """`where` is a folder directly inside the root `documents`, or the text of the `folder` input."""
        folder = where if isinstance(where, str) else f"documents/{where.name}"
        return self.hub.tool("search_local", query=query, folder=folder, **{"limit": 20} | options)

    def hits(self, query, where, **options):
        return self.search(query, where, **options)["results"]

    def names(self, query, where, **options):
        return [hit["filename"] for hit in self.hits(query, where, **options)]

    def id_of(self, query, where):
        return self.hits(query, where)[0]["id"]

    def read(self, artifact_id, **options):
        return self.hub.attempt("read_local_artifact", artifact_id=artifact_id, **options)

    def skipped(self, folder):
        rows = self.hub.api("GET", "/index/skipped", folder=f"documents/{folder.name}")["results"]
        return {row["filename"]: row["reason"] for row in rows}

    def root(self, label):
        return next((root for root in self.hub.api("GET", "/index")["roots"] if root["label"] == label), None)

    def fingerprint(self, artifact_id):
        return self.internal.post("/fingerprints", {"ids": [artifact_id]})["results"][0]

    def sql(self, statement, *values):
        """For what no user can see: that purged text is really gone, and who holds a job."""
        with connect(self.settings.conninfo) as connection:
            cursor = connection.execute(statement, values or None)
            return cursor.fetchall() if cursor.description is not None else None

    def holds_text(self, word):
        found = self.sql("SELECT FROM passages WHERE strpos(text, %s) > 0", word)
        return bool(found or self.sql("SELECT FROM spellings WHERE word = %s", word))

    def last_upload(self):
        return self.meilisearch.get("/tasks", params={"limit": 1}).json()["results"][0]["uid"]

    def published_since(self, upload):
        """How many passages Meilisearch has been sent."""
        tasks = self.meilisearch.get("/tasks", params={"limit": 1000}).json()["results"]
        return sum(task["details"].get("receivedDocuments", 0) for task in tasks if task["uid"] > upload)

    @contextmanager
    def another_indexer(self, **settings):
        program = json.loads((self.hub.stack.home.run / "indexer.json").read_text())
        environment = os.environ | self.hub.stack.layout.settings | program["environment"] | settings
        with subprocess.Popen([sys.executable, "-m", "workspace_search.indexer"], env=environment) as process:
            try:
                yield process
            finally:
                process.terminate()
