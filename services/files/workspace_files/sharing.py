"""Gives each agent threads of its own, so that a busy one holds up neither the owner nor the others."""

import asyncio
from collections import defaultdict
from collections.abc import Callable
from typing import TypeVar

from anyio import CapacityLimiter, to_thread

from ai_workspace.api.errors import HubError

ResultT = TypeVar("ResultT")

_THREADS_EACH = 8
# Longer than a call waits for its job, and well short of the gateway's patience.
_QUEUE_SECONDS = 20


class Busy(HubError):
    code, http_status, retryable = "too_many_requests", 429, True


class Shares:
    def __init__(self) -> None:
        self._free: defaultdict[str, asyncio.Semaphore] = defaultdict(lambda: asyncio.Semaphore(_THREADS_EACH))

    async def run(self, agent: str, work: Callable[[], ResultT]) -> ResultT:
        try:
            await asyncio.wait_for(self._free[agent].acquire(), _QUEUE_SECONDS)
        except TimeoutError:
            raise Busy(f"This agent has {_THREADS_EACH} file calls under way. Wait for their answers.") from None
        try:
            # Not the default limiter, whose threads are left to the owner's routes.
            return await to_thread.run_sync(work, limiter=CapacityLimiter(1))
        finally:
            self._free[agent].release()
