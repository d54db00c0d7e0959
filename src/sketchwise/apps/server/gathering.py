"""Answering in one batch the requests that pile up while a lane is busy. A lone request never waits for others."""

import asyncio
from collections.abc import Callable, Hashable, Sequence
from functools import partial
from typing import Any, Generic, TypeVar

from sketchwise.apps.server.lanes import Lane

T = TypeVar("T")
R = TypeVar("R")
MOST_AT_ONCE = 16


class Gatherer(Generic[T, R]):
    """`work` takes a list and options, and returns a result or an exception for each item."""

    def __init__(self, lane: Lane, work: Callable[..., Sequence[R | Exception]]) -> None:
        self._lane, self._work = lane, work
        self._waiting: dict[tuple[tuple[str, Any], ...], list[tuple[T, asyncio.Future[R]]]] = {}  # by their options
        self._tasks: set[asyncio.Task[None]] = set()

    async def run(self, item: T, **options: Hashable) -> R:
        future = asyncio.get_running_loop().create_future()
        self._waiting.setdefault(tuple(options.items()), []).append((item, future))
        self._tasks = {task for task in self._tasks if not task.done()}
        if len(self._tasks) < self._lane.width:
            self._tasks.add(asyncio.create_task(self._drain()))
        return await future

    async def _drain(self) -> None:
        while self._waiting:
            queue = self._waiting.pop(options := next(iter(self._waiting)))
            if rest := queue[MOST_AT_ONCE:]:
                self._waiting[options] = rest  # at the back, so that other options get their turn
            items, futures = zip(*queue[:MOST_AT_ONCE], strict=True)
            try:
                outcomes = await self._lane.run(partial(self._work, items, **dict(options)))
            except Exception as fault:
                outcomes = [fault] * len(items)
            for future, outcome in zip(futures, outcomes, strict=True):
                if future.cancelled():
                    continue
                if isinstance(outcome, Exception):
                    future.set_exception(outcome)
                else:
                    future.set_result(outcome)
