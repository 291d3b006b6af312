"""Follows chats that no stop hook has closed: a long turn, or a client that was killed."""

import time
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from ai_workspace.api.errors import HubError
from ai_workspace.connect import git, sessions, switches
from ai_workspace.connect.checkout import Checkout, locate, report
from ai_workspace.connect.project import find_project
from ai_workspace.connect.sessions import Session
from ai_workspace.connect.wire import Api
from ai_workspace.connect.work import work_since

_MOST_FOLDERS = 3
_MOST_CHATS = 5
_IDLE_SECONDS = 3 * 3600


def follow_own_chats(api: Api, since: float) -> None:
    """For the bridge, which outlives a killed client. It looks only where this agent's hooks have run."""
    active = sessions.active_since(max(since, time.time() - _IDLE_SECONDS))
    own = [session for session in active if session.holder == api.server.holder]
    with suppress(HubError):
        for checkout in report_folders(api, own, api.timeout):
            send_chats(api, checkout, own)


def report_folders(api: Api, chats: Iterable[Session], seconds: float) -> list[Checkout]:
    checkouts = []
    for folder in map(Path, list(dict.fromkeys(chat.folder for chat in chats if chat.topic))[:_MOST_FOLDERS]):
        if folder.is_dir() and not switches.is_off_in(folder):
            with suppress(git.TooSlow):
                checkouts.append(checkout := locate(api, find_project(folder, seconds)))
                work = work_since(checkout.project, checkout.last_save(), seconds)
                report(api, checkout, work, seconds, is_own=False)
    return checkouts


def send_chats(api: Api, checkout: Checkout, chats: Iterable[Session]) -> None:
    """No transcript is opened unless the server keeps chats."""
    if not (checkout.can_save and checkout.known["keeps_chats"]):
        return

    from ai_workspace.connect.chats.growing import send_new_lines

    here = (chat for chat in chats if chat.topic == checkout.topic and not switches.is_off_in(Path(chat.folder)))
    for transcript in list(dict.fromkeys(chat.transcript for chat in here if chat.transcript))[:_MOST_CHATS]:
        # A chat that cannot be read or stored costs only itself, and is tried again.
        with suppress(OSError, HubError):
            send_new_lines(api, checkout.topic, Path(transcript))
