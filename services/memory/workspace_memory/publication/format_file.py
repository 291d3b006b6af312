"""hub.json: the repository's format version, and the time zone that its days are in. No I/O."""

import json
from zoneinfo import ZoneInfo

from ai_workspace.api.errors import InvalidRequest
from ai_workspace.api.zones import zone_named
from workspace_memory.publication.event_file import json_object

REPOSITORY_FORMAT = 1


def write(zone: ZoneInfo) -> str:
    return json.dumps({"format": REPOSITORY_FORMAT, "time_zone": zone.key}, indent=1) + "\n"


def read(content: bytes) -> ZoneInfo:
    data = json_object(content)
    if data.get("format") != REPOSITORY_FORMAT:
        raise InvalidRequest(f"This release knows only format {REPOSITORY_FORMAT}. Upgrade this server.")
    try:
        return zone_named(data.get("time_zone"))
    except ValueError:
        raise InvalidRequest("Set time_zone to a name such as Asia/Seoul or UTC.") from None
