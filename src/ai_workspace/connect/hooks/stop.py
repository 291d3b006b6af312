"""The agent is about to stop: its work is reported, and it is asked to save when there is enough that is new."""

import time
from collections.abc import Iterator
from contextlib import suppress

from ai_workspace.connect import following, git, outbox, sessions, switches
from ai_workspace.connect.checkout import locate, report
from ai_workspace.connect.hooks.dialects import Event
from ai_workspace.connect.hooks.saving import request_to_save
from ai_workspace.connect.project import find_project
from ai_workspace.connect.sessions import Session
from ai_workspace.connect.wire import Api
from ai_workspace.connect.work import Work, work_since

# What counts as a stretch: this many changed files, turns with edits, or turns of talk.
_FILES, _EDITING_TURNS, _TALKING_TURNS = 5, 3, 6
# An answer this long is talk, however short the question was.
_LONG_ANSWER_BYTES = 400
_WITHOUT_A_START_SECONDS = 3600
_GIT_SHARE = 0.4


def answers(api: Api, event: Event) -> Iterator[str]:
    seconds = api.timeout * _GIT_SHARE
    project = find_project(event.folder, seconds)
    if project.main and switches.is_off_in(project.main):
        return
    outbox.send_all(api)
    checkout = locate(api, project)
    if not checkout.can_save:
        return
    began = time.time() - _WITHOUT_A_START_SECONDS
    session = sessions.load(event.session_key) or Session(
        event.session_key, api.server.url, api.server.holder, str(event.folder), began, settled=began
    )
    session = session._replace(topic=checkout.topic, skew=checkout.skew, transcript=event.text("transcript_path"))
    try:
        work: Work | None = work_since(project, min(checkout.last_save(), session.settled), seconds)
    except git.TooSlow:
        work = None
    session, why = _after_turn(session, event, work or Work([], {}), checkout.own_save)
    request = why and request_to_save(api, checkout, session, why)
    # Recorded first: if it cannot be, the agent is never asked, rather than asked at every stop.
    if session.save():
        yield request
    if work is not None:
        with suppress(git.TooSlow):
            report(api, checkout, work, seconds, is_own=True)
    following.send_chats(api, checkout, [session])


def _after_turn(session: Session, event: Event, work: Work, own_save: float) -> tuple[Session, str]:
    """Counts the turn, and gives the reason to ask, if there is one."""
    now, last_stop = time.time(), session.last_stop
    answer = event.text("last_assistant_message", "prompt_response")
    has_talked = session.was_prompted or len(answer.encode(errors="replace")) >= _LONG_ANSWER_BYTES
    if own_save > session.settled:
        session, has_talked = session.settle(own_save), False
    new = work.after(session.settled)
    this_turn = new.after(last_stop)
    session = session._replace(
        last_stop=now,
        was_prompted=False,
        talks=session.talks + has_talked,
        edits=session.edits + bool(this_turn.edits),
    )
    is_idle = not (has_talked or this_turn.commits or this_turn.edits)
    if is_idle or not event.allows_another_turn(is_first_stop=not last_stop):
        return session, ""
    why = _reason(session, new)
    return session.settle(now) if why else session, why


def _reason(session: Session, new: Work) -> str:
    if new.commits:
        return "This chat has committed work that is not in the shared work memory"
    if len(new.edits) >= _FILES or session.edits >= _EDITING_TURNS:
        return "This chat has made edits that the shared work memory does not know of"
    if session.talks >= _TALKING_TURNS:
        return "Nothing from this chat's last several turns is in the shared work memory"
    return ""
