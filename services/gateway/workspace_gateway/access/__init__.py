"""Who is calling, and what they may do."""

from workspace_gateway.access.caller import Call, Caller, current_call, needs, needs_owner

__all__ = ["Call", "Caller", "current_call", "needs", "needs_owner"]
