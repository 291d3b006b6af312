"""What a caller is told about an exception.

The module that brings in a library registers that library's exceptions, so a service loads only those that it uses.
"""

import logging
from functools import singledispatch

from ai_workspace.api.errors import HubError
from ai_workspace.common.server.logs import request_id

log = logging.getLogger(__name__)


@singledispatch
def as_hub_error(error: BaseException) -> HubError:
    """An unexpected one is logged here."""
    log.error("A request failed", exc_info=error)
    return HubError(f"The server failed. The owner can find the cause in its log, under request {request_id.get()}.")


@as_hub_error.register
def _our_own(error: HubError) -> HubError:
    return error


def expected_kinds() -> list[type[Exception]]:
    return [kind for kind in as_hub_error.registry if issubclass(kind, Exception)]
