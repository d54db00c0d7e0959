"""What one server holds: its models and its lanes, and which lane a request belongs in."""

import asyncio
import logging
import secrets
from collections import OrderedDict
from collections.abc import AsyncIterator, Callable, Iterable
from contextlib import ExitStack, asynccontextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, TypeVar, cast

from starlette.requests import Request

from sketchwise.apps.server import jobs, warming
from sketchwise.apps.server.bodies import Body
from sketchwise.apps.server.gathering import Gatherer
from sketchwise.apps.server.lanes import Lane, ProcessLane
from sketchwise.apps.server.settings import Limits, RefusalError
from sketchwise.core.errors import UsageError
from sketchwise.core.threads import thread_count
from sketchwise.recognition.model import Model, ModelLike, load_model

log = logging.getLogger(__name__)
T = TypeVar("T")
MOST_THREADS, MOST_PROCESSES = 8, 4  # in one lane


class Service:
    """Call its methods from the event loop only."""

    def __init__(self, models: Iterable[Path] = (), limits: Limits | None = None) -> None:
        self.limits = limits = limits or Limits()
        self.folders: dict[str, Path] = {}
        for folder in models:
            if (job := load_model(folder).job) in self.folders:
                raise UsageError(f"{self.folders[job]} and {folder} do the same job: serve one of them")
            self.folders[job] = folder
        processes = max(1, min(MOST_PROCESSES, thread_count() // 2))
        self.guesses = Lane(min(MOST_THREADS, thread_count()), limits.guesses_waiting)
        self._gatherer: Gatherer[Body, jobs.Reply] = Gatherer(self.guesses, jobs.recognize_each)
        self.strokes: Lane = ProcessLane(processes, limits.strokes_waiting, limits.job_seconds)
        self.files: Lane = ProcessLane(processes, limits.files_waiting, limits.job_seconds)
        self.ready = asyncio.Event()  # set once strokes can be tidied without a wait, or else after a while
        self.warm = False  # whether every feature has been compiled
        self._taught: OrderedDict[str, Model] = OrderedDict()

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        """Warm the workers in the background, and stop them at the end."""
        task = asyncio.create_task(self._warm_workers())
        asyncio.get_running_loop().call_later(self.limits.ready_seconds, self.ready.set)
        try:
            yield
        finally:
            task.cancel()
            for lane in self.guesses, self.strokes, self.files:
                lane.close()

    async def do(self, request: Request, lane: Lane, job: Callable[..., T], **options: Any) -> T:
        """Run `job` on the request's body: in `lane` if that is a few strokes, or else with the files.

        The lane for guesses takes only `jobs.recognize`, which it does in batches.
        """
        with ExitStack() as held:
            body, large = await self._body(request, lambda: held.enter_context(self.files.place()))
            body = replace(body, options=tuple(options))
            lane = self.files if large or body.is_upload else lane
            if not large:  # a large body took its place as it came in
                held.enter_context(lane.place())
            if lane is self.guesses:
                return cast(T, await self._gatherer.run(body, **options))
            return await lane.run(partial(job, body, **options))

    def classifier(self, name: str | None) -> ModelLike:
        """Return the taught model of this name, or with None the one that is served."""
        return self.folders.get("classify") if name is None else self.taught(name)

    def taught(self, name: str) -> Model:
        if name not in self._taught:
            raise RefusalError(404, "there is no such model, or it has made way for newer ones: train it again")
        self._taught.move_to_end(name)
        return self._taught[name]

    def keep(self, model: Model) -> str:
        """Hold a taught model under a name that other clients cannot guess."""
        self._taught[name := secrets.token_hex(16)] = model
        while len(self._taught) > self.limits.taught_models:
            self._taught.popitem(last=False)
        return name

    def forget(self, name: str) -> None:
        self.taught(name)
        del self._taught[name]

    async def _body(self, request: Request, make_room: Callable[[], object]) -> tuple[Body, bool]:
        """Return the body and whether it is large. `make_room` is called before a large one is taken in."""
        chunks, size, large = [], 0, False

        def admit(size: int) -> None:
            nonlocal large
            if size > self.limits.body_bytes:
                raise RefusalError(413, f"the body is past the limit of {self.limits.body_bytes / 2**20:g} MiB")
            if size > self.limits.small_bytes and not large:
                make_room()
                large = True

        admit(int(request.headers.get("content-length", 0)))
        try:
            async with asyncio.timeout(self.limits.body_seconds):
                async for chunk in request.stream():
                    admit(size := size + len(chunk))
                    chunks.append(chunk)
        except TimeoutError:
            raise RefusalError(408, f"the body did not arrive in {self.limits.body_seconds:g} seconds") from None
        return Body(request.headers.get("content-type", ""), b"".join(chunks)), large

    async def _warm_workers(self) -> None:
        # One after another: a core stays free for guesses, and no kernel is compiled twice.
        for lane, steps in (self.strokes, warming.for_strokes(self.folders)), (self.files, warming.for_files()):
            for step in steps:
                try:
                    await lane.run(step)
                except Exception as fault:  # the other features still work
                    log.warning("note: a feature could not be prepared: %s", fault)
                self.ready.set()
        self.warm = True
