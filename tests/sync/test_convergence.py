"""Three servers, with skewed clocks and different time zones, against one repository."""

import os
import posixpath
import random
import re
from contextlib import suppress

import pytest

from ai_workspace.api.errors import Conflict, NotAllowed, NotFound
from ai_workspace.api.publication import event_path
from tests.memory.support import checkpoint
from tests.sync.servers import Remote, git
from workspace_memory.store.derived import ITEM_COLUMNS

TOPICS = ["atlas", "billing", "con", "index", "고객 제안서", "Zephyr Launch"]
SEEDS = range(int(os.environ.get("TEST_SYNC_SEEDS", 2)))


class Play:
    def __init__(self, seed):
        self.chance, self.count, self.forgotten = random.Random(seed), 0, []

    def text(self):
        self.count += 1
        return f"사실 number {self.count} ends"

    def topic(self):
        return self.chance.choice(TOPICS)

    def item(self, server, *kinds):
        statement = "SELECT id, topic, text, event FROM items WHERE kind = ANY(%s) AND text <> '' ORDER BY text, at"
        rows = server.sql(statement, [*kinds])
        if not rows:
            raise NotFound("None yet.")
        return self.chance.choice(rows)

    def note(self, server):
        names = self.chance.sample(["context", "status", "decisions", "todo", "failed_approaches", "rules"], 2)
        more = self.chance.choice(
            [{}, {"branch": "side"}, {"todo": [self.text()], "due": "2027-01-05"}, {"preferences": [self.text()]}]
        )
        said = {name: [self.text()] for name in names} | more
        server.call(
            "/notes",
            self.chance.choice(["codex", "claude"]),
            topic=self.topic(),
            next=self.chance.choice(["", self.text()]),
            **said,
        )

    def pin(self, server):
        server.revise(self.chance.choice(["pin", "pin", "unpin"]), items=[self.item(server, "decision", "rule")["id"]])

    def keep(self, server):
        item = self.item(server, "decision", "todo")
        server.remember(item["topic"], keep=[item["id"]])

    def unmerge(self, server):
        merges = server.sql("SELECT topic FROM events WHERE type = 'merge' ORDER BY at")
        server.revise("unmerge", merges[-1]["topic"] if merges else "still")

    def quiet_checkpoint(self, server):
        """A TODO is promoted once a second session turns up, and context alone never is."""
        lists = {self.chance.choice(["todo", "context"]): [self.text()]}
        ids = {"session": f"s{self.chance.randrange(3)}", "checkpoint": f"c{self.count}"}
        topic = self.chance.choice([*TOPICS[:4], "quiet", "still"])
        server.call("/checkpoints", **checkpoint(topic, self.chance.randrange(120), ids, **lists))

    def close(self, server):
        item = self.item(server, "todo", "decision", "context", "next")
        server.remember(item["topic"], done=[item["id"]], replaces=[item["id"]])

    def quote(self, server):
        item = self.item(server, "decision")
        if "█" not in item["text"] and item["text"].startswith("사실"):
            server.remember(item["topic"], context=[f"As said, {item['text'].upper()} holds"])

    def retract(self, server):
        server.revise("retract", items=[self.item(server, "status", "decision", "handoff")["id"]])

    def forget(self, server):
        item = self.item(server, "todo", "decision", "status", "handoff")
        if self.chance.random() < 0.15:
            server.revise("forget", item["topic"])
        else:
            server.revise("forget", items=[item["id"]])
        self.forgotten.append(item["text"])

    def rename(self, server):
        server.revise("rename", self.chance.choice([*TOPICS, "quiet"]), into=f"Name {self.chance.randrange(4)}")

    def merge(self, server):
        server.revise("merge", self.chance.choice([*TOPICS, "still"]), into=self.topic())

    def stage(self, server):
        server.revise("stage", self.topic(), stage=self.chance.choice(["project", "archive", "auto"]))

    def hand_off(self, server):
        server.call("/handoffs", action="send", topic=self.topic(), summary=self.text(), content=self.text())

    def answer(self, server):
        action, by = self.chance.choice(["claim", "claim", "close", "reply"]), self.chance.choice(["claude", "aside"])
        said = {"summary": self.text()} if action == "reply" else {}
        server.call("/handoffs", by, action=action, handoff_id=self.item(server, "handoff")["event"], **said)

    def tick(self, server):
        server.client.post("/tick")

    def sync(self, server):
        server.sync()

    def step(self, server):
        weights = {
            self.note: 8,
            self.quiet_checkpoint: 7,
            self.close: 5,
            self.answer: 5,
            self.hand_off: 3,
            self.sync: 6,
        }
        weights |= dict.fromkeys([self.forget, self.retract, self.quote, self.rename, self.pin, self.merge], 2)
        weights |= dict.fromkeys([self.keep, self.unmerge, self.stage, self.tick], 1)
        [action] = self.chance.choices(list(weights), list(weights.values()))
        with suppress(*(() if action == self.sync else (NotFound, Conflict, NotAllowed))):
            action(server)


def refined_state(server):
    """Without the topics that were forgotten whole, which reach only a repository that had them."""
    refined = """SELECT id FROM events WHERE refined AND topic IN (
        SELECT key FROM names JOIN topic_cards USING (topic) WHERE card IS NOT NULL)"""
    return [
        server.sql(f"SELECT id, digest, type, at, topic, by, body FROM events WHERE id IN ({refined}) ORDER BY id"),
        server.sql(f"SELECT {ITEM_COLUMNS} FROM items WHERE event IN ({refined}) ORDER BY id"),
        server.sql(f"SELECT * FROM handoffs WHERE id IN ({refined}) ORDER BY id"),
    ]


@pytest.mark.parametrize("seed", SEEDS)
def test_servers_that_wrote_apart_converge(a, b, c, remote, tmp_path, seed):
    play, servers = Play(seed), [a, b, c]
    git(remote.path, "config", "receive.denyNonFastForwards", "true")
    for _ in range(130):
        play.step(play.chance.choice(servers))

    for _ in range(6):
        if not any([sum(server.sync().values()) for server in servers]):  # noqa: C419
            break
    else:
        pytest.fail("The servers keep changing the tree.")

    assert refined_state(a) == refined_state(b) == refined_state(c)
    assert {(each.status().state, each.status().commit) for each in servers} == {("verified", remote.head)}
    files = remote.files()
    live = {event_path(row["id"]) for row in refined_state(a)[0]}
    of_forgotten_topics = {path for path in files if path.startswith("events/")} - live
    assert live <= files.keys() and not any("사실" in files[path] for path in of_forgotten_topics)
    unrefined = "SELECT text FROM items WHERE event IN (SELECT id FROM events WHERE NOT refined) AND text LIKE '사실%%'"
    private = [row["text"] for server in servers for row in server.sql(unrefined)]
    assert private
    assert play.forgotten
    assert not [text for text in (*private, *play.forgotten) for content in files.values() if text in content]
    for path, content in files.items():
        for link in re.findall(r"\]\(([^)]+)\)", content) if path.endswith(".md") else ():
            assert posixpath.normpath(posixpath.join(posixpath.dirname(path), link)) in files, (path, link)

    # Each server, alone and from nothing, writes the very tree that they built together step by step.
    for number, server in enumerate(servers):
        alone = Remote(tmp_path / f"alone-{number}.git")
        alone.commit({"hub.json": files["hub.json"]})
        server.bind(alone)
        counts = server.run("verify")
        assert alone.files() == {path: files[path] for path in files.keys() - of_forgotten_topics}
        assert (counts["topics_repaired"], counts["stray_rows_removed"], counts["events_damaged"]) == (0, 0, 0)
