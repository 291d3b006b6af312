"""One of everything that memory can store, grouped by the release that brought it."""

from tests.dashboard.support import post
from tests.memory.support import ago, recall, remember, revise, save, texts

CHAT = {
    "source": "codex",
    "project": "old",
    "session": "1",
    "messages": [{"id": "1", "speaker": "user", "text": "배포는 금요일에 하자", "at": "2026-01-05T09:00:00+09:00"}],
}
DELETED_CHAT = CHAT | {"session": "2", "messages": [CHAT["messages"][0] | {"text": "Delete this chat"}]}
REPOSITORY, NAMESAKE = ({"names": ["storefront"], "marks": [digit * 32]} for digit in "12")


def write_what_0_1_0_stores(hub, document):
    """Returns one of the two agents that wrote it."""
    codex, claude = hub.agent("codex"), hub.agent("claude-code")
    lists = {
        "context": ["고객은 ExampleCo"],
        "failed_approaches": ["Hourly billing"],
        "links": ["https://example.com/a"],
    }
    remember(codex, "제안", decisions=["Use SQLite"], todo=["견적서 보내기", "Call back", "Erase this line"], **lists)
    claude.tool("read_local_artifact", artifact_id=document)
    remember(claude, "제안", decisions=["Use PostgreSQL"], replaces=["Use SQLite"], evidence=[document], next="Wait")
    remember(claude, "제안", done=["Call back"], status=["Sent"], context=["Wrong"], request_id="kept")
    save(codex, "billing", envelope={"explicit_memory": True}, repo="billing-api", todo=["Add the rate limiter"])
    revise(hub, "retract", "제안", items=["Wrong"])
    revise(hub, "forget", "제안", items=["Erase this line"])
    revise(hub, "rename", "제안", into="고객 제안서")
    remember(codex, "invoices", todo=["Number them"])
    revise(hub, "merge", "invoices", into="billing")
    revise(hub, "stage", "고객 제안서", stage="project")
    for action in (None, "claim", "close", "cancel"):
        sent = codex.tool("workspace_handoff", action="send", topic="billing", summary=f"Review, then {action}")
        if action:
            (codex if action == "cancel" else claude).tool(
                "workspace_handoff", action=action, handoff_id=sent["handoff_id"]
            )
    hub.api("POST", "/history", CHAT)
    return claude


def write_what_0_2_0_added(hub):
    codex, claude = hub.agent("codex"), hub.agent("claude-code")
    remember(codex, "storefront", rules=["Never deploy on Friday"], preferences=["Answer in Korean"])
    remember(codex, "storefront", decisions=["Prices include VAT", "Use Stripe"], todo=["Renew the domain"])
    for action, item in (("pin", "Prices include VAT"), ("pin", "Use Stripe"), ("unpin", "Use Stripe")):
        revise(hub, action, "storefront", items=[item])
    remember(codex, "storefront", todo=["Ship the cart"], due="2027-03-01", keep=["Use Stripe"])
    remember(codex, "storefront", status=["The cart is in review"])
    remember(claude, "storefront", status=["Written over the other agent's, unseen"])
    remember(claude, "storefront", status=["Coupons are half done"], next="Test the expiry", branch="coupons")

    post(hub, "/undo", event=remember(hub, "storefront", done=["Renew the domain"])["id"])

    remember(codex, "C++", context=["The renderer"])
    remember(codex, "C#", context=["The editor"], keep=["C++"])
    revise(hub, "merge", "C#", into="C++")
    revise(hub, "unmerge", "C#")
    remember(codex, "acquisition", context=["Erase this topic"])
    revise(hub, "forget", "acquisition")

    task = codex.tool("workspace_handoff", action="send", topic="storefront", type="TASK", summary="Translate it")
    for action, more in (("claim", {}), ("claim", {}), ("close", {"summary": "Translated"})):
        claude.tool("workspace_handoff", action=action, handoff_id=task["handoff_id"], **more)

    hub.api("POST", "/history", DELETED_CHAT)
    hub.api("DELETE", "/history", {"session": DELETED_CHAT["session"]})
    codex.api("POST", "/checkouts/topic", REPOSITORY)
    work = {"branch": "search", "at": ago(), "commits": ["Add a search box"]}
    codex.api("POST", "/checkouts/work", {"topic": "storefront", "place": "3" * 32, "branches": [work]})
    hub.api("PUT", "/time-zone", {"time_zone": "Asia/Seoul"})


def known_of_what_0_2_0_added(hub):
    """The part that is in the ledger, and so in Git and in an export too."""
    reply = recall(hub, "storefront", branch="coupons", budget=32_000)
    storefront = reply["results"][0]
    return {
        "preferences": texts(reply, "preferences"),
        "rules": sorted(texts(storefront, "rules")),
        "decisions": texts(storefront, "decisions"),
        "deadlines": {item["text"]: item.get("due") for item in storefront["todo"]},
        "branch": [*texts(storefront, "status"), storefront["next"]],
        "unmerged": {name: texts(recall(hub, name)["results"][0], "context") for name in ("C++", "C#")},
        "forgotten": [each["topic"] for each in hub.api("GET", "/topics")["results"] if each["topic"] == "acquisition"],
    }
