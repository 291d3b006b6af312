"""The words of the request to save."""

from contextlib import suppress

from ai_workspace.api.errors import HubError
from ai_workspace.common.briefing import one_line
from ai_workspace.connect.checkout import Checkout, server_time
from ai_workspace.connect.sessions import Session
from ai_workspace.connect.wire import Api, Json

_DOUBTS_SHOWN = 5
_CHARACTERS = 160
_WHOLE_TOPIC = 32_000


def where_to_save(checkout: Checkout) -> str:
    branch = checkout.project.branch
    return f'the topic "{checkout.topic}"' + (f' and the branch "{branch}"' if branch else "")


def request_to_save(api: Api, checkout: Checkout, session: Session, why: str) -> str:
    lines = [
        f"{why}. If it reached a decision, finished a step or ruled an approach out, call workspace_remember with "
        f"{where_to_save(checkout)}, the status and the next step. If not, just go on. This work is asked about once."
    ]
    with suppress(HubError):
        if doubts := _doubts(api, checkout, session):
            lines.append(
                "Your notes may have outdated these. Settle each by its id, with `done`, `replaces` or `keep`:"
            )
            lines += [
                f"- [{item['id']}] {item['text'][:_CHARACTERS]} (you wrote: {item['later']['text'][:_CHARACTERS]})"
                for item in doubts[:_DOUBTS_SHOWN]
            ]
            lines += [f"- and {len(doubts) - _DOUBTS_SHOWN} more"] if len(doubts) > _DOUBTS_SHOWN else []
    return "\n".join(map(one_line, lines))


def _doubts(api: Api, checkout: Checkout, session: Session) -> list[Json]:
    """The items that a note of this chat may have finished or reversed."""
    if checkout.own_save < session.started:
        return []

    def recalled(**options: str) -> Json:
        results = api.get("/recall", query=checkout.topic, budget=_WHOLE_TOPIC, **options)["results"]
        return next((each for each in results if each["topic"] == checkout.topic), {})

    log = recalled(depth="log", since=server_time(session.started, checkout.skew)).get("log", ())
    own = {change.get("id") for change in log if change["by"] == checkout.known["agent"]}
    items = (item for entries in recalled().values() if isinstance(entries, list) for item in entries)
    return [item for item in items if isinstance(item, dict) and "later" in item and item["later"]["id"] in own]
