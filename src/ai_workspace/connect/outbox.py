"""Notes written while the server was away: a file each, deleted only once the server has answered for it.

Any bridge or hook of the same agent may send them, even two at once. Each note has a request id, so it is saved once,
and nobody sends a note before the one ahead of it has been answered.
"""

import json
import os
import time
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

from ai_workspace.api.errors import Conflict, HubError, Unauthorized
from ai_workspace.common.paths import write_whole
from ai_workspace.connect import state
from ai_workspace.connect.credentials import Credentials
from ai_workspace.connect.wire import Api, Json

# Starts the request ids that the bridge makes up.
OWN_ID = "bridge-"


def add(server: Credentials, note: Json, written: float) -> int:
    """Returns how many are waiting."""
    ahead = waiting(server)
    # After the last one, even if the clock was set back.
    number = max(time.time_ns(), int(ahead[-1].name[:20]) + 1 if ahead else 0)
    dated = {"written_at": datetime.fromtimestamp(written, UTC).isoformat()} | note
    path = _folder(server) / f"{number:020}-{os.urandom(4).hex()}.json"
    write_whole(path, json.dumps(dated).encode(), folder_mode=0o700)
    return len(ahead) + 1


def waiting(server: Credentials) -> list[Path]:
    return sorted(_folder(server).glob("[0-9]*.json"))


def send_all(api: Api) -> None:
    """Raises, and keeps the rest, when the server is away or refuses the token."""
    for path in waiting(api.server):
        try:
            note = json.loads(path.read_bytes())
            api.post("/notes", note)
        except FileNotFoundError:
            continue
        except ValueError:
            _set_aside(path, "Its file is damaged.")
        except HubError as error:
            if error.http_status >= 500 or error.retryable or isinstance(error, Unauthorized):
                raise
            # Nothing else has that id, so the first try, made before the note was dated, did arrive.
            has_arrived = isinstance(error, Conflict) and str(note["request_id"]).startswith(OWN_ID)
            if not has_arrived:
                _set_aside(path, error.with_field)
        # On Windows, another sender may have it open. That one deletes it.
        with suppress(FileNotFoundError, PermissionError):
            path.unlink()


def take_refusals(server: Credentials) -> list[str]:
    """Tells once of each note that the server would not take. The note stays where it says."""
    told = []
    for reason in sorted((_folder(server) / "refused").glob("*.why")):
        with suppress(OSError):
            why = reason.read_text("utf-8")
            reason.unlink()
            told.append(
                f"A queued note was not saved. {why} It is in {reason.with_suffix('.json')}: correct and save it."
            )
    return told


def _set_aside(path: Path, why: str) -> None:
    kept = path.parent / "refused" / path.name
    with suppress(FileNotFoundError):
        write_whole(kept, path.read_bytes(), folder_mode=0o700)
        write_whole(kept.with_suffix(".why"), why.encode())


def _folder(server: Credentials) -> Path:
    return state.folder("outbox") / server.holder
