"""The processes that `torchrun` starts to train one model. Without it a process is a team of one, and needs no PyTorch.

Only plain numbers and bytes pass between them, never pickles.
"""

import itertools
import logging
import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, redirect_stderr, suppress
from datetime import timedelta
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from sketchwise.core.errors import SketchwiseError, UsageError

if TYPE_CHECKING:
    from torch import Tensor

PATIENCE = timedelta(minutes=30)  # for the slowest process to catch up
_FAULT = "fault"  # the store's key for why a process stopped
_meetings = itertools.count()


class Team(NamedTuple):
    rank: int = 0  # 0 leads: it alone prints and writes
    size: int = 1


class _Line(NamedTuple):
    groups: dict[str, Any]  # by the type of device whose tensors they carry
    store: Any


_open_lines: list[_Line] = []  # one at most


def team() -> Team:
    if "TORCHELASTIC_RUN_ID" not in os.environ:  # other launchers set RANK too, for jobs that are not one training
        return Team()
    return Team(int(os.environ["RANK"]), int(os.environ["WORLD_SIZE"]))


@contextmanager
def joined() -> Iterator[Team]:
    """Keep a line open to the other processes. If one fails inside the block, all do. Blocks may be nested."""
    own = team()
    if own.size == 1 or _open_lines:
        yield own
        return
    with ExitStack() as stack:
        if own.rank:
            stack.enter_context(_quiet())
        line = stack.enter_context(_connected(own))
        try:
            yield own
            first_value(0)  # nobody goes on to save until all have come this far
        except BaseException as fault:
            why = str(fault) if isinstance(fault, SketchwiseError | OSError) else repr(fault)
            with suppress(RuntimeError):  # the store may have gone with another machine
                line.store.compare_set(_FAULT, "", f"process {own.rank} failed: {why}".encode(errors="replace"))
            raise


def add_up(tensors: Sequence["Tensor"], weight: float = 1.0) -> None:
    """Replace each tensor by its sum over the team, in which this process's counts `weight` times."""
    if _open_lines:
        import torch

        with torch.no_grad():
            flat = torch.cat([tensor.reshape(-1) for tensor in tensors]).mul_(weight)
            _exchange("allreduce", flat)
            for tensor, total in zip(tensors, flat.split([tensor.numel() for tensor in tensors]), strict=True):
                tensor.copy_(total.view(tensor.shape))


def first_value(value: float) -> float:
    """Return the leader's value, once every process has asked."""
    if not _open_lines:
        return value
    import torch

    add_up([total := torch.tensor(value, dtype=torch.float64)], float(team().rank == 0))
    return float(total)


def first_bytes(content: bytes) -> bytes:
    """Return the leader's bytes."""
    if not _open_lines:
        return content
    import torch

    size = int(first_value(len(content)))
    buffer = bytearray(size if team().rank else content)
    if size:
        _exchange("broadcast", torch.frombuffer(buffer, dtype=torch.uint8), root=0)
    return bytes(buffer)


def agree(what: str, description: str) -> None:
    """Raise unless every process describes its `what` as the leader does."""
    if first_bytes(description.encode()) != description.encode():
        raise UsageError(f"its {what} and those of process 0 differ: give every process the same, and they share them")
    first_value(0)  # so that those who do agree stop here too


def _exchange(operation: str, tensor: "Tensor", **arguments: Any) -> None:
    try:  # no name for the group: a traceback would keep it open
        getattr(_open_lines[0].groups[tensor.device.type], operation)(tensor, **arguments).wait()
    except RuntimeError as fault:
        why, store = f"the other processes cannot be reached: {fault}", _open_lines[0].store
        with suppress(RuntimeError):
            why = store.get(_FAULT).decode() if store.check([_FAULT]) else why
        raise SketchwiseError(why) from None


@contextmanager
def _connected(own: Team) -> Iterator[_Line]:
    """Closing the line is what wakes the others if this process fails, and lives on.

    The groups are our own, so a script's are left alone. Nor could PyTorch's default group be closed: modules that an
    optimiser imports keep it, and its threads then abort the process if they are still at work when Python exits.
    """
    import torch

    distributed: Any = torch.distributed  # its types leave out the stores

    if sys.platform == "linux" and os.environ.get("LOCAL_WORLD_SIZE") == str(own.size):
        os.environ.setdefault("GLOO_SOCKET_IFNAME", "lo")
        os.environ.setdefault("NCCL_SOCKET_IFNAME", "lo")
    meeting = f"sketchwise/{os.environ.get('TORCHELASTIC_RESTART_COUNT')}/{next(_meetings)}"  # old keys stay there
    store = distributed.PrefixStore(meeting, next(distributed.rendezvous("env://"))[0])
    groups = {"cpu": distributed.ProcessGroupGloo(distributed.PrefixStore("cpu", store), *own, PATIENCE)}
    groups["cuda"] = groups["cpu"]
    if torch.cuda.is_available() and distributed.is_nccl_available():
        groups["cuda"] = distributed.ProcessGroupNCCL(distributed.PrefixStore("cuda", store), *own, PATIENCE)
    _open_lines.append(_Line(groups, store))
    try:
        yield _open_lines[0]
    finally:
        _open_lines.clear()
        while groups:  # dropping one ends its threads and closes its sockets
            groups.popitem()[1].shutdown()


@contextmanager
def _quiet() -> Iterator[None]:
    log = logging.getLogger("sketchwise")
    level = log.level
    log.setLevel(logging.CRITICAL)
    try:
        with Path(os.devnull).open("w") as nowhere, redirect_stderr(nowhere):
            yield
    finally:
        log.setLevel(level)
