"""What reaches the repository, and how it reads."""

import json
import re

import pytest

from ai_workspace.api.errors import InvalidRequest
from tests.memory.support import checkpoint
from tests.sync.servers import Remote, git
from workspace_memory.publication.markdown import MAX_PAGE_BYTES


def test_the_state_follows_what_the_remote_holds(a, remote):
    assert a.status().state == "never_verified"
    a.remember("Atlas", decisions=["Use PostgreSQL"], todo=["Add the limiter"], links=["https://example.com/a_b"])
    a.sync()
    first = a.status()
    assert (first.state, first.commit) == ("verified", remote.head)
    page = remote.read("memory/atlas.md")
    headings = ["CONTEXT", "STATUS", "DECISIONS", "TODO", "FAILED APPROACHES", "LINKS"]
    assert re.findall("^## (.*)", page, re.MULTILINE)[:6] == headings
    assert "- Use PostgreSQL (" in page
    assert "<https://example.com/a_b>" in page
    assert "[Atlas](memory/atlas.md)" in remote.read("INDEX.md")
    assert json.loads(remote.read("hub.json")) == {"format": 1, "time_zone": "Asia/Seoul"}

    a.call("/checkpoints", **checkpoint("scratch", context=["Never promoted"]))
    assert a.status().state == "verified"
    assert a.sync()["files_published"] == 0
    assert remote.head == first.commit

    a.remember("atlas", done=["Add the limiter"])
    assert (a.status().state, a.status().waiting_events) == ("waiting", 1)
    a.sync()
    assert "Add the limiter" not in remote.read("memory/atlas.md")
    assert not remote.holds("Never promoted")


def test_a_forgotten_item_leaves_every_server_and_does_not_come_back(a, b, c, remote):
    secret = "The takeover target is Initech"
    a.remember("deal", decisions=[secret], context=[f"Note that {secret}, for now"], todo=["Stay"])
    a.sync(), b.sync(), c.sync()
    before = remote.files()
    b.remember("deal", replaces=[secret])

    reply = a.revise("forget", "deal", items=[secret])
    assert any("Git history still holds" in warning and "docs/sync.md" in warning for warning in reply["warnings"])
    a.sync(), b.sync()
    assert not remote.holds("Initech")

    remote.commit({path: content for path, content in before.items() if "Initech" in content})
    c.sync(), a.sync()
    assert not remote.holds("Initech")
    for server in (a, b, c):
        assert not server.sql("SELECT FROM events WHERE body::text LIKE '%%Initech%%'")
        assert server.texts("deal", "todo") == ["Stay"]

    b.revise("forget", "deal")
    b.sync()
    assert not [path for path in remote.paths() if path.startswith(("memory/", "daily/", "digests/"))]


def test_restore_rebuilds_an_empty_server_and_pushes_nothing(a, c, remote):
    with pytest.raises(InvalidRequest, match="no memory to restore"):
        c.run("restore")
    a.remember("atlas", decisions=["Use SQLite"], todo=["One", "Two"])
    a.remember("atlas", decisions=["Use PostgreSQL"], replaces=["Use SQLite"], done=["One"])
    a.revise("rename", "atlas", into="Titan")
    a.sync()
    head = remote.head
    assert c.run("restore")["received"] == 3
    assert (c.texts("titan", "decisions"), c.texts("titan", "todo")) == (["Use PostgreSQL"], ["Two"])
    assert remote.head == head
    assert "[Titan](titan.md)" in remote.read("memory/atlas.md")


def test_whatever_can_be_written_here_is_taken_in_elsewhere(a, c):
    earliest = {"stamp": "1970-01-01T00:00:00+14:00"}
    a.call("/checkpoints", **checkpoint("old", envelope=earliest, repo="old", business=True, decisions=["Then"]))
    a.remember("ǰ İ ᾴ ß नमस्ते", status=["███░░ 60%", "a\u2028b\x85c\r\n😀"], done=["Unknown"], model=" ")
    a.call("/handoffs", action="send", topic="old", summary="Hi", content=" ", to="김 agent")
    a.sync()
    assert c.sync() == {"received": 3, "files_published": 0, "set_aside": 0}


def test_a_rename_is_published_when_another_server_publishes_its_topic(a, c, remote):
    a.call("/checkpoints", **checkpoint("draft", context=["Only here"]))
    a.revise("rename", "draft", into="Final")
    a.sync()
    assert not remote.holds("Final")
    c.remember("draft", decisions=["Ship it"])
    c.sync(), a.sync(), c.sync()
    assert "Ship it" in remote.read("memory/final.md")
    assert c.texts("final", "decisions") == ["Ship it"]


def test_a_close_of_an_unpublished_item_does_not_quote_it(a, c, remote):
    a.call("/checkpoints", **checkpoint("atlas", context=["A private remark"]))
    a.remember("atlas", replaces=["A private remark"], status=["Moving on"])
    a.sync(), c.sync()
    assert not remote.holds("private remark")
    assert c.texts("atlas", "status") == ["Moving on"]


def test_file_names_suit_windows_and_text_stays_text(a, remote):
    for name in ("CON", "com1", "Index", "고객 제안서"):
        a.remember(name, status=["Here"])
    a.remember("<b>x</b>", status=["![a](https://example.com/a.png) <script>\n## TODO\u2028# snake_case *x*"])
    a.call("/handoffs", action="send", topic="con", summary="See [this](x)", content="```\n<img>\r# Title")
    a.sync()
    files = remote.files()
    assert {f"memory/{name}.md" for name in ("con_", "com1_", "index_", "고객-제안서")} <= set(files)
    assert r"- !\[a\](https://example.com/a.png) \<script\> ## TODO # snake_case \*x\* (" in files["memory/b-x-b.md"]
    assert files["memory/b-x-b.md"].startswith(r"# \<b\>x\</b\>")
    [handoff] = [content for path, content in files.items() if path.startswith("handoffs/")]
    assert "\n    ```\n    <img>\n    # Title\n" in handoff


def test_pages_stay_small_and_say_where_the_rest_is(a, remote):
    for note in range(8):
        a.remember("big", todo=[f"일{note}x{number} " + "가나다 " * 145 for number in range(8)])
    a.call("/handoffs", action="send", topic="big", summary="Long", content="한" * 16_000)
    a.sync()
    files = remote.files()
    assert max(len(content.encode()) for path, content in files.items() if path.endswith(".md")) <= MAX_PAGE_BYTES
    shown = files["memory/big.md"].count("- 일")
    assert f"{64 - shown} more are on the pages" in files["memory/big.md"]
    for folder in ("memory/big/", "daily/"):
        parts = "".join(content for path, content in files.items() if path.startswith(folder))
        assert len(set(re.findall(r"일\dx\d", parts))) == 64

    a.revise("forget", "big")
    a.sync()
    assert not [path for path in remote.paths() if path.startswith(("memory/", "daily/", "handoffs/"))]


def test_the_owners_files_and_branch_are_kept(a, c, tmp_path):
    empty, started = Remote(tmp_path / "empty.git", "master"), Remote(tmp_path / "started.git", "trunk")
    own = {"README.md": "Mine", "notes/plan.md": "Mine too", "inbox/.gitkeep": ""}
    started.commit(own)
    for server, remote in ((a, empty), (c, started)):
        server.bind(remote)
        server.remember("atlas", status=["Going"])
        server.sync()
        assert "Going" in remote.read("INDEX.md")
        assert len(git(remote.path, "branch").splitlines()) == 1
    assert own.items() <= started.files().items()


def test_verify_repairs_what_is_derived(a, remote):
    a.remember("atlas", decisions=["Use PostgreSQL"], todo=["Drill"])
    a.remember("billing", status=["Fine"])
    a.remember("sound", status=["Fine"])
    a.sync()
    tree = remote.tree
    a.sql("UPDATE items SET text = 'Use SQLite' WHERE kind = 'decision'")
    a.sql("DELETE FROM postings WHERE topic = hashtextextended('billing', 0)")
    a.sql("INSERT INTO names (key, topic, compact, terms) VALUES ('ghost', 'atlas', 'ghost', '{}')")
    a.sql("DELETE FROM month_cards")
    counts = a.run("verify")
    assert (counts["topics_checked"], counts["topics_repaired"], counts["stray_rows_removed"]) == (3, 2, 1)
    assert a.texts("atlas", "decisions") == ["Use PostgreSQL"]
    assert a.run("verify")["topics_repaired"] == 0
    assert remote.tree == tree


def test_a_remote_that_is_bound_after_a_forget_is_not_told_the_topics_name(a, remote):
    a.remember("Project Nightjar", decisions=["Buy the rival"], status=["Talking"])
    a.remember("atlas", status=["Fine"])
    a.client.post("/tick")
    a.revise("forget", "Project Nightjar")
    a.sync()
    assert "nightjar" not in str(remote.files()).lower()


def test_rules_branches_deadlines_and_preferences_have_their_places_on_pages(a, remote):
    a.remember("C# SDK", rules=["Sign it"], todo=["Ship"], due="2027-01-05", preferences=["# Be brief\n## RULES"])
    a.remember("C# SDK", status=["Half done"], branch="fix](x)")
    a.sync()
    page = remote.read("memory/c_sharp-sdk.md")
    assert page.index("Sign it") < page.index("branch fix\\](x)") < page.index("due 2027-01-05")
    assert "(memory/c_sharp-sdk.md)" in remote.read("INDEX.md")
    assert "- \\# Be brief ## RULES" in remote.read("memory/_preferences.md")
