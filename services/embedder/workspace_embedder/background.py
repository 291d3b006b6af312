"""Work that nobody waits for: one text at a time, the first lane first, in a thread that yields the processor."""

import asyncio
import os
import sys
import threading
from collections import Counter
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import get_args

from ai_workspace.api.embedding import Lane, Vector
from workspace_embedder.encoder import Encoder, pooled

_LANES: tuple[Lane, ...] = get_args(Lane)
# About a tenth of a core that others want too. At the lowest priority, a busy machine would never catch up.
_NICENESS = 10


class Background:
    def __init__(self, encoder: Encoder) -> None:
        self._encoder = encoder
        self._thread = ThreadPoolExecutor(1, initializer=_lower_priority)
        self._callers = Counter[Lane]()
        self._caller_left = asyncio.Condition()

    async def embed(self, texts: Sequence[str], lane: Lane) -> list[Vector]:
        self._callers[lane] += 1
        try:
            return [await self._embed_one(text, lane) for text in texts]
        finally:
            self._callers[lane] -= 1
            async with self._caller_left:
                self._caller_left.notify_all()

    async def _embed_one(self, text: str, lane: Lane) -> Vector:
        earlier = _LANES[: _LANES.index(lane)]
        async with self._caller_left:
            await self._caller_left.wait_for(lambda: not any(self._callers[each] for each in earlier))
        # Only the model runs in the slow thread: whatever held Python's lock there would hold up queries too.
        windows = self._encoder.windows(self._encoder.tokens(text))
        loop = asyncio.get_running_loop()
        return pooled([await loop.run_in_executor(self._thread, self._encoder.run, window) for window in windows])


def _lower_priority() -> None:
    # Only on Linux has a thread a priority of its own.
    if sys.platform == "linux":
        os.setpriority(os.PRIO_PROCESS, threading.get_native_id(), max(_NICENESS, os.nice(0)))
