"""`ai-workspace demo`: the main job on a throwaway stack. Each step checks what it shows."""

import os
import time
from datetime import UTC, datetime
from pathlib import Path

from ai_workspace.api.documents import READ_DOCUMENT, SEARCH_DOCUMENTS
from ai_workspace.api.errors import HubError
from ai_workspace.api.health import HEALTH
from ai_workspace.api.notes import REMEMBER, SAVE_CHECKPOINT
from ai_workspace.api.recall import RECALL, Recall
from ai_workspace.cli.briefings import show_recall, show_receipt
from ai_workspace.cli.output import errors, say
from ai_workspace.cli.runs import finish_run
from ai_workspace.cli.serve import refuse_on_windows, stopped_by_signals
from ai_workspace.common.client import Client, Json

_QUOTATION = "exampleco-견적서.md"
_DOCUMENTS = {
    _QUOTATION: """\
# ExampleCo 견적서

| 항목 | 금액 |
|---|---|
| 사내 검색 도입 | 1,600,000원 |
| 사용자 교육 2회 | 400,000원 |
| 부가세 | 200,000원 |

합계 2,200,000원 (VAT 포함)
""",
    "kickoff-minutes.md": "# Kick-off minutes\n\nExampleCo wants a fixed price and a start in March.\n",
}
_TOPIC = "exampleco-proposal"
_DECISION = "Offer a fixed price, because the scope is small and settled."
_TODO = "교육 일정 정하기"
_ATTEMPTS = 30


def demo() -> None:
    """Show the main job on a throwaway stack: save, recall, catch what is outdated, search and read."""
    refuse_on_windows()

    from ai_workspace.cli.local.throwaway import OWN_SERVERS, throwaway_stack

    settings = {name: os.environ[name] for name in OWN_SERVERS if os.environ.get(name)}
    errors.print("Starting a throwaway stack.")
    with stopped_by_signals(), throwaway_stack(_DOCUMENTS, settings) as stack, stack.client() as client:
        _show_memory(client)
        if settings.get("AIW_MODEL") == "off":
            _step("4. Skipped: a question in the other language needs the model, and AIW_MODEL is off")
        else:
            _show_meaning(client)
        _show_a_doubt(client)
        _show_documents(client, stack.layout.documents)
    say("\nThe demo passed, and its stack is gone.", "bold green")


def _show_memory(client: Client) -> None:
    _step("1. Codex saves where the work stands. Sent twice, it is stored once")
    checkpoint = _checkpoint()
    first, second = (client.call(SAVE_CHECKPOINT, **checkpoint) for _ in range(2))
    show_receipt(first)
    show_receipt(second)
    _expect(first.changed and not second.changed and _memory_facts(client)["events"] == 1)

    _step("2. A tick, the server's regular upkeep, marks it as refined: worth publishing to your Git repository")
    before = _memory_facts(client)["refined_events"]
    finish_run(client, "tick")
    after = _memory_facts(client)["refined_events"]
    say(f"Refined events: {before} before the tick, {after} after it.")
    _expect((before, after) == (0, 1))

    _step("3. Another agent asks: Where did we leave off?")
    replies = [
        client.call(RECALL, query=each) for each in ("Where did we leave off?", "ExampleCo 제안서 어디까지 했지?")
    ]
    show_recall(replies[0])
    _expect(all([each.next for each in reply.results] == [checkpoint["next_context"]] for reply in replies))


def _show_meaning(client: Client) -> None:
    finish_run(client, "embed")
    for label, question, answer in (
        ("4a", "왜 고정 가격으로 제안하기로 했지?", _DECISION),
        ("4b", "Is the training scheduled yet?", _TODO),
    ):
        _step(f"{label}. A question in the other language: {question}")
        found = [match for each in _recall_by_meaning(client, question).results for match in each.matches]
        _expect(bool(found) and found[0].text == answer)
        say(f"{found[0].text} ({found[0].by}, {found[0].at})")


def _recall_by_meaning(client: Client, question: str) -> Recall:
    """On a busy machine the model can miss its deadline. Recall then goes by words alone, and gives a notice."""
    for _ in range(_ATTEMPTS):
        reply = client.call(RECALL, query=question)
        if not reply.notice:
            break
        time.sleep(1)
    return reply


def _show_a_doubt(client: Client) -> None:
    reversal = "Bill by the hour instead of a fixed price, because the scope has grown."
    _step("5. A later note reverses the decision without naming it. The old one is caught, and nothing is lost")
    show_receipt(client.call(REMEMBER, topic=_TOPIC, decisions=[reversal]))
    reply = client.call(RECALL, query=_TOPIC)
    show_recall(reply)
    doubted = [item for item in reply.results[0].decisions if item.later]
    _expect([(item.text, item.later and item.later.text) for item in doubted] == [(_DECISION, reversal)])

    _step("6. One more call settles it")
    client.call(REMEMBER, topic=_TOPIC, replaces=[doubted[0].id])
    standing = [item.text for item in client.call(RECALL, query=_TOPIC).results[0].decisions]
    say(f"Decisions now: {' '.join(standing)}")
    _expect(standing == [reversal])


def _show_documents(client: Client, folder: Path) -> None:
    _step("7. Search: ExampleCo 견적서")
    finish_run(client, "index")
    hits = client.call(SEARCH_DOCUMENTS, query="ExampleCo 견적서").results
    for hit in hits:
        say(f"{hit.filename} ({hit.match_mode})")
    _expect(bool(hits) and hits[0].filename == _QUOTATION)

    _step("8. Read the original: the amount, VAT and training sessions")
    text = client.call(READ_DOCUMENT, artifact_id=hits[0].id).text
    say(text.strip())
    _expect("2,200,000원 (VAT 포함)" in text and "교육 2회" in text)

    _step("9. Once the file is gone, the answer is not a stale copy")
    (folder / _QUOTATION).unlink()
    try:
        outcome: str = client.call(READ_DOCUMENT, artifact_id=hits[0].id).status
    except HubError as error:
        outcome = error.code
        say(f"{error.code}: {error.message}")
    _expect(outcome == "source_unavailable")


def _checkpoint() -> Json:
    return {
        "version": 1,
        "source": "codex",
        "session": "demo",
        "checkpoint": "pricing",
        "stamp": datetime.now(UTC).isoformat(),
        "kind": "confirmed_summary",
        "verified": True,
        "explicit_memory": False,
        "next_context": "Confirm the amount against the quotation.",
        "memory": {
            "topic": _TOPIC,
            "repo": "",
            "business": True,
            "sensitive": False,
            "context": [],
            "status": ["제안서 초안을 고객에게 보냈다."],
            "decisions": [_DECISION],
            "todo": [_TODO],
            "failed_approaches": [],
            "links": [],
            "completed_todo": [],
        },
    }


def _memory_facts(client: Client) -> Json:
    return client.call(HEALTH).facts["memory"]


def _step(title: str) -> None:
    say(f"\n{title}", "bold magenta")


def _expect(holds: bool) -> None:
    if not holds:
        raise HubError("The demo failed: this step did not give what it should.")
