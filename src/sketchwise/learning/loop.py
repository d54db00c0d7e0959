"""The one training loop: CPU or CUDA, in one process or several, seeded, and able to go on after being killed."""

import hashlib
import io
import logging
import math
import os
import pickle
import time
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from datetime import timedelta
from functools import lru_cache
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from sketchwise.core.arrays import Indexes
from sketchwise.core.errors import SketchwiseError, UsageError
from sketchwise.core.files import staged
from sketchwise.core.progress import tracked
from sketchwise.core.threads import ahead, thread_count
from sketchwise.learning.dealing import Deck
from sketchwise.learning.muon import Muon
from sketchwise.learning.options import Options
from sketchwise.learning.team import Team, add_up, agree, first_bytes, first_value, joined, team

log = logging.getLogger(__name__)
N = TypeVar("N", bound=nn.Module)
T = TypeVar("T")
Arrays = tuple[NDArray[Any], ...]
CHECKPOINT_SECONDS = 30.0
WARM_UP_STEPS = 80  # over which the learning rate rises, at most; it then falls linearly to nothing
FORGETTING = 10  # batch norm's running means cover at most a tenth of the steps so far, or a short run's would be stale
LEAST_SHARE = 16  # examples of a batch in one process; with fewer, batch norm costs accuracy (Wu and He, 2018)
LONG_RUN = 3600.0  # seconds, from which the user is told early what to expect


@dataclass(frozen=True)
class Schedule:
    """A method's own choices. `Options.epochs` and `Options.minutes` override its length."""

    epochs: float
    batch: int = 256
    muon_rate: float = 0.02  # for hidden matrices and kernels; 0 leaves them to AdamW as well
    adam_rate: float = 2e-3  # for biases, norms, embeddings, and layers with "stem" or "head" in their names
    adam_betas: tuple[float, float] = (0.9, 0.99)
    rate_scale: Callable[[str], float] = lambda name: 1.0  # of AdamW's rate, by the parameter's name

    def lengthened(self, count: int, least_steps: int) -> "Schedule":
        """Return the schedule with enough epochs of `count` examples to take that many steps."""
        return replace(self, epochs=max(self.epochs, least_steps / max(count // self.batch, 1)))


@joined()
def train_network(
    build: Callable[[], N],
    examples: int | Deck,
    batch_of: Callable[[Indexes, np.random.Generator], Arrays],
    loss_of: Callable[..., Tensor],
    schedule: Schedule,
    options: Options,
) -> tuple[N, dict[str, Any]]:
    """Train `build()` on so many examples, or a deck; return it on the CPU, ready to predict, with the run's facts.

    `batch_of(chosen, rng)` makes the arrays for some examples, in other threads, from that `rng` alone.
    `loss_of(network, *tensors)` is given them on the device. A team shares each batch, and takes the same steps.
    """
    count, own = examples if isinstance(examples, int) else len(examples), team()
    device, batch = device_of(options), min(schedule.batch, count)
    sharing, twins = _sharing(own, batch)
    steps_an_epoch = count // batch
    steps = max(1, round((options.epochs or schedule.epochs) * steps_an_epoch))
    torch.manual_seed(options.seed)
    network = build()

    @lru_cache(maxsize=2)
    def order_in(epoch: int) -> Indexes:
        return np.random.default_rng([options.seed, 0, epoch]).permutation(count)

    def share_at(step: int, sharing: Team) -> Indexes:
        """Return this process's places in the run. They go round the team, whether or not a batch divides evenly."""
        return np.arange(step * batch + (sharing.rank - step * batch) % sharing.size, (step + 1) * batch, sharing.size)

    def arrays_at(step: int, sharing: Team = sharing, rank: int = own.rank) -> Arrays:
        places, rng = share_at(step, sharing), np.random.default_rng([options.seed, 1, step, rank])
        if isinstance(examples, Deck):  # which holds this process's share alone, and shuffles it
            return batch_of(places // sharing.size, rng)
        epoch = step // steps_an_epoch
        return batch_of(order_in(epoch)[places - epoch * steps_an_epoch * batch], rng)

    learning = [
        (name, schedule.rate_scale(name)) for name, weight in network.named_parameters() if weight.requires_grad
    ]
    plan = (count, steps, options.minutes, schedule.muon_rate, schedule.adam_rate, learning)
    agree("data or options", repr((plan, batch, options.seed, bool(options.checkpoints))))
    if isinstance(examples, Deck):  # its first batch would depend on the size of the team, which may change
        run = _name_of_run(network, (), (plan, batch, examples.digest, options.size, options.rotate, options.mirror))
    else:
        run = _name_of_run(network, arrays_at(0, Team(), 0), plan)
    checkpoint = options.checkpoints / f"{run}.pt" if options.checkpoints else None
    network.to(device, memory_format=torch.channels_last).train()  # type: ignore[call-overload]
    optimizers = _optimizers(network, schedule, steps)
    peaks = [group["lr"] for optimizer in optimizers for group in optimizer.param_groups]
    step, seconds = _resume(checkpoint, [network, *optimizers])  # which replaces the groups
    rates = list(zip((group for optimizer in optimizers for group in optimizer.param_groups), peaks, strict=True))
    momenta = {
        layer: layer.momentum for layer in network.modules() if isinstance(layer, nn.BatchNorm1d | nn.BatchNorm2d)
    }
    began, saved, allowed = time.monotonic() - seconds, seconds, 60 * (options.minutes or math.inf)
    _follow_leader(network)
    losses, reported, first_step, first_second = torch.zeros((), device=device), (0, step), step, seconds
    for tensors in tracked(on_device(arrays_at, range(step, steps), device), "training", steps - step):
        if (done := max(step / steps, seconds / allowed)) >= 1:
            break
        for group, peak in rates:
            group["lr"] = peak * min((step + 1) / min(WARM_UP_STEPS, steps / 20), 1) * (1 - done)
        for layer, momentum in momenta.items():
            layer.momentum = momentum and max(momentum, min(FORGETTING / (step + 1), 1))
        _seed(device, (options.seed * 1_000_003 + step) * own.size + own.rank)  # the same dropout after a resume
        with mixed_precision(device):
            loss = loss_of(network, *tensors)
        network.zero_grad()
        loss.backward()
        if own.size > 1:
            weight = len(share_at(step, sharing)) / batch / twins
            add_up([loss := loss.detach().float(), *_learnt_in_a_step(network)], weight)
        nn.utils.clip_grad_norm_(network.parameters(), 2.0)
        for optimizer in optimizers:
            optimizer.step()
        step, seconds = step + 1, first_value(time.monotonic() - began)  # one clock sets every process's rate
        losses += loss.detach()
        if int(10 * done) > reported[0] and seconds > 10:
            log.info("%3.0f%% trained, loss %.3f, %.0f s", 100 * done, losses / (step - reported[1]), seconds)
            losses, reported = torch.zeros_like(losses), (int(10 * done), step)
        if seconds - saved >= CHECKPOINT_SECONDS:
            left = (seconds - first_second) / (step - first_step) * (steps - step)
            if saved == first_second and left > LONG_RUN and not options.minutes:
                log.info("about %s to go; --minutes sets a limit", timedelta(minutes=round(left / 60)))
            _save(checkpoint, [network, *optimizers], step, saved := seconds)
    for layer, momentum in momenta.items():
        layer.momentum = momentum
    _follow_leader(network)
    if not all(weight.isfinite().all() for weight in network.parameters()):
        raise SketchwiseError("training diverged: try another seed")
    _save(checkpoint, [network, *optimizers], step, seconds)
    hardware = name_of(device)
    facts = {"examples": count, "epochs": round(step / steps_an_epoch, 2), "seconds": round(seconds), "on": hardware}
    return network.cpu().eval(), facts | ({"processes": own.size} if own.size > 1 else {})


def device_of(options: Options) -> torch.device:
    name = options.device if options.device != "auto" else "cuda" if torch.cuda.is_available() else "cpu"
    if team().size > 1 and name.startswith("cuda"):
        if name != "cuda":
            raise UsageError("each process takes a GPU of its own: choose among them with CUDA_VISIBLE_DEVICES")
        name = f"cuda:{os.environ['LOCAL_RANK']}"
    present = ["cpu", *["cuda"] * torch.cuda.is_available(), *(f"cuda:{n}" for n in range(torch.cuda.device_count()))]
    if name not in present:
        raise UsageError(f"there is no device {name!r} here; choose from {', '.join(present)}")
    if name.startswith("cuda:"):
        torch.cuda.set_device(name)  # seeding and nccl go by the current one
    return torch.device(name)


def name_of(device: torch.device) -> str:
    return torch.cuda.get_device_name(device) if device.type == "cuda" else "CPU"


def mixed_precision(device: torch.device) -> torch.autocast:
    """Work in bfloat16 where the hardware has it."""
    native = torch.cuda.is_bf16_supported(False) if device.type == "cuda" else torch.cpu._is_avx512_bf16_supported()
    return torch.autocast(device.type, torch.bfloat16, enabled=native)


def on_device(make: Callable[[T], Arrays], jobs: Iterable[T], device: torch.device) -> Iterator[list[Tensor]]:
    """Yield each job's arrays as tensors, made ahead of need in other threads."""
    on_gpu = device.type == "cuda"
    torch.backends.cudnn.benchmark = on_gpu

    def tensors_of(job: T) -> list[Tensor]:
        with torch.cuda.device(device if on_gpu else -1):  # a new thread would use the first GPU
            return [tensor.pin_memory() if on_gpu else tensor for tensor in map(torch.as_tensor, make(job))]

    for tensors in ahead(tensors_of, jobs, min(thread_count(), 10) if on_gpu else 1):
        yield [tensor.to(device, non_blocking=True) for tensor in tensors]


def _sharing(own: Team, batch: int) -> tuple[Team, int]:
    """Return which of how many shares of a batch this process takes, and how many processes take that one.

    >>> [(*share, twins) for share, twins in (_sharing(Team(rank, 3), 40) for rank in range(3))]
    [(0, 2, 2), (1, 2, 1), (0, 2, 2)]
    """
    shares = min(max(batch // LEAST_SHARE, 1), own.size)
    return Team(own.rank % shares, shares), len(range(own.rank % shares, own.size, shares))


def _seed(device: torch.device, seed: int) -> None:
    (torch.cuda.manual_seed if device.type == "cuda" else torch.default_generator.manual_seed)(seed)


def _learnt_in_a_step(network: nn.Module) -> Iterator[Tensor]:
    """Yield what differs with a process's share of the batch: the gradients, and batch norm's running means."""
    yield from (weight.grad for weight in network.parameters() if weight.grad is not None)
    for layer in network.modules():
        if layer.training and getattr(layer, "running_mean", None) is not None:
            yield from (layer.get_buffer(name) for name in ("running_mean", "running_var"))


def _follow_leader(network: nn.Module) -> None:
    """Machines of different kinds round differently, so the same steps are not quite enough for the same weights."""
    add_up([value for value in network.state_dict().values() if value.is_floating_point()], float(team().rank == 0))


def _optimizers(network: nn.Module, schedule: Schedule, steps: int) -> list[torch.optim.Optimizer]:
    hidden: list[Tensor] = []
    groups: dict[tuple[float, float], list[Tensor]] = {}
    for name, weight in network.named_parameters():
        if not weight.requires_grad:
            continue
        if schedule.muon_rate and weight.ndim > 1 and not any(word in name for word in ("stem", "head", "embed")):
            hidden.append(weight)
        else:
            rate_and_decay = schedule.adam_rate * schedule.rate_scale(name), 0.05 * (weight.ndim > 1)
            groups.setdefault(rate_and_decay, []).append(weight)
    adam = [{"params": weights, "lr": rate, "weight_decay": decay} for (rate, decay), weights in groups.items()]
    optimizers: list[torch.optim.Optimizer] = [torch.optim.AdamW(adam, betas=schedule.adam_betas, fused=True)]
    if hidden:  # decay forgets over about a sixth of the run, however long that is
        optimizers.append(Muon(hidden, schedule.muon_rate, min(0.1, 6 / (schedule.muon_rate * steps))))
    return optimizers


def _name_of_run(network: nn.Module, first_batch: Arrays, plan: object) -> str:
    """Name a checkpoint after what the run began with, so that no other run picks it up."""
    digest = hashlib.sha256(repr(plan).encode())
    for array in (*first_batch, *(weight.detach().flatten()[:256].numpy() for weight in network.parameters())):
        digest.update(array.tobytes())
    return digest.hexdigest()[:16]


def _save(checkpoint: Path | None, parts: list[Any], step: int, seconds: float) -> None:
    if checkpoint and team().rank == 0:
        with staged(checkpoint) as file:
            torch.save(([part.state_dict() for part in parts], step, seconds), file)


def _resume(checkpoint: Path | None, parts: list[Any]) -> tuple[int, float]:
    """The leader reads the checkpoint for all, as other machines may not see its folder."""
    content = checkpoint.read_bytes() if checkpoint and team().rank == 0 and checkpoint.exists() else b""
    if not (content := first_bytes(content)):
        return 0, 0.0
    try:
        states, step, seconds = torch.load(io.BytesIO(content), map_location="cpu", weights_only=True)
    except (RuntimeError, EOFError, OSError, ValueError, pickle.UnpicklingError):  # as a power cut can leave it
        log.warning("%s cannot be read, so training starts afresh", checkpoint)
        return 0, 0.0
    for part, state in zip(parts, states, strict=True):
        part.load_state_dict(state)
    log.info("going on from step %d", step)
    return step, seconds
