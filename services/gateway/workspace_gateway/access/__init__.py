"""Who is calling, and what they may do."""

from workspace_gateway.access.caller import Call, Caller, current_call, needs

__all__ = ["Call", "Caller", "current_call", "needs"]
