"""The topic that the folder of an old chat or note belongs to."""

import re
from contextlib import suppress
from pathlib import Path

from ai_workspace.api.checkouts import LOCATE
from ai_workspace.api.errors import InvalidRequest
from ai_workspace.common.client import Client
from ai_workspace.connect.chats.chat import folder_name
from ai_workspace.connect.project import find_project

_INSIDE_A_PROJECT = re.compile(r"[\\/](?:\.claude[\\/]worktrees|\.worktrees)[\\/].*|(?<=[^\\/])[\\/]src[\\/]?$")


def topic_of(client: Client, dry_run: bool, folder: str) -> str:
    """Its repository's, as the hooks would find it. Failing that, the name of its project's folder."""
    outer = _INSIDE_A_PROJECT.sub("", folder)
    here = next((path for path in map(Path, (folder, outer)) if path.is_absolute() and path.is_dir()), None)
    if here and (project := find_project(here)).is_certain:
        with suppress(InvalidRequest):
            if topic := client.call(LOCATE, dry_run=dry_run, **project.described()).topic:
                return topic
    return folder_name(outer)
