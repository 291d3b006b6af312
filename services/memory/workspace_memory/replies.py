from fastapi import Response
from pydantic import BaseModel
from pydantic_core import to_json

from ai_workspace.common.client import Json


def reply(body: BaseModel | Json) -> Response:
    """Leaves out what is absent, and spares FastAPI a second trip to a thread to check a reply that we just built."""
    return Response(to_json(body, exclude_none=True, by_alias=True), media_type="application/json")
