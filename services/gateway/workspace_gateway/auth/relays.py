"""The bridge and the hooks speak for a model, so the owner token is no good to them."""

from starlette.datastructures import Headers

from ai_workspace.api.errors import NotAllowed
from workspace_gateway.auth.caller import Caller

# As `ai_workspace.connect.wire` sends it. This stops a mistake, not someone who has the token and means to use it.
_RELAY = "ai-workspace"


def refuse_owner(caller: Caller, headers: Headers) -> None:
    if caller.is_owner and headers.get("User-Agent") == _RELAY:
        raise NotAllowed(
            "This is the owner token, and an agent needs its own. Run `ai-workspace connect CLIENT`, "
            "or set AIW_TOKEN to one from `ai-workspace token create NAME`."
        )
