"""The project's one training loop: CPU or CUDA, seeded, and able to go on after being killed."""

import hashlib
import logging
import math
import pickle
import time
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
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
from sketchwise.learning.muon import Muon
from sketchwise.learning.options import Options

log = logging.getLogger(__name__)
N = TypeVar("N", bound=nn.Module)
T = TypeVar("T")
Arrays = tuple[NDArray[Any], ...]
CHECKPOINT_SECONDS = 30.0
WARM_UP_STEPS = 80  # over which the learning rate rises, at most; it then falls linearly to nothing


@dataclass(frozen=True)
class Schedule:
    """A method's own choices. `Options.epochs` and `Options.minutes` override its length."""

    epochs: float
    batch: int = 256
    muon_rate: float = 0.02  # for hidden matrices and kernels; 0 leaves them to AdamW as well
    adam_rate: float = 2e-3  # for biases, norms, embeddings, and layers with "stem" or "head" in their names
    adam_betas: tuple[float, float] = (0.9, 0.99)
    rate_scale: Callable[[str], float] = lambda name: 1.0  # of AdamW's rate, by the parameter's name


def train_network(
    build: Callable[[], N],
    count: int,
    batch_of: Callable[[Indexes, np.random.Generator], Arrays],
    loss_of: Callable[..., Tensor],
    schedule: Schedule,
    options: Options,
) -> tuple[N, dict[str, Any]]:
    """Train `build()` on `count` examples; return it on the CPU, ready to predict, with the facts of the run.

    `batch_of(chosen, rng)` makes the arrays for some examples, in other threads, from that `rng` alone.
    `loss_of(network, *tensors)` is given them on the device.
    """
    device, batch = device_of(options), min(schedule.batch, count)
    steps_an_epoch = count // batch
    steps = max(1, round((options.epochs or schedule.epochs) * steps_an_epoch))
    torch.manual_seed(options.seed)
    network = build()

    @lru_cache(maxsize=2)
    def order_in(epoch: int) -> Indexes:
        return np.random.default_rng([options.seed, 0, epoch]).permutation(count)

    def arrays_at(step: int) -> Arrays:
        epoch, at = divmod(step, steps_an_epoch)
        return batch_of(order_in(epoch)[at * batch : (at + 1) * batch], np.random.default_rng([options.seed, 1, step]))

    learning = [
        (name, schedule.rate_scale(name)) for name, weight in network.named_parameters() if weight.requires_grad
    ]
    plan = (count, steps, options.minutes, schedule.muon_rate, schedule.adam_rate, learning)
    run = _name_of_run(network, arrays_at(0), plan)
    checkpoint = options.checkpoints / f"{run}.pt" if options.checkpoints else None
    network.to(device, memory_format=torch.channels_last).train()  # type: ignore[call-overload]
    optimizers = _optimizers(network, schedule, steps)
    peaks = [group["lr"] for optimizer in optimizers for group in optimizer.param_groups]
    step, seconds = _resume(checkpoint, [network, *optimizers])  # which replaces the groups
    rates = list(zip((group for optimizer in optimizers for group in optimizer.param_groups), peaks, strict=True))
    began, saved, allowed = time.monotonic() - seconds, seconds, 60 * (options.minutes or math.inf)
    losses, reported = [], 0
    for tensors in tracked(on_device(arrays_at, range(step, steps), device), "training", steps - step):
        if (done := max(step / steps, seconds / allowed)) >= 1:
            break
        for group, peak in rates:
            group["lr"] = peak * min((step + 1) / min(WARM_UP_STEPS, steps / 20), 1) * (1 - done)
        _seed(device, options.seed * 1_000_003 + step)  # so that dropout is the same after a resume
        with mixed_precision(device):
            loss = loss_of(network, *tensors)
        network.zero_grad()
        loss.backward()
        nn.utils.clip_grad_norm_(network.parameters(), 2.0)
        for optimizer in optimizers:
            optimizer.step()
        step, seconds = step + 1, time.monotonic() - began
        losses.append(loss.detach())
        if int(10 * done) > reported and seconds > 10:
            log.info("%3.0f%% trained, loss %.3f, %.0f s", 100 * done, torch.stack(losses).mean(), seconds)
            losses, reported = [], int(10 * done)
        if seconds - saved >= CHECKPOINT_SECONDS:
            _save(checkpoint, [network, *optimizers], step, saved := seconds)
    if not all(weight.isfinite().all() for weight in network.parameters()):
        raise SketchwiseError("training diverged: try another seed")
    _save(checkpoint, [network, *optimizers], step, seconds)
    hardware = torch.cuda.get_device_name(device) if device.type == "cuda" else "CPU"
    facts = {"examples": count, "epochs": round(step / steps_an_epoch, 2), "seconds": round(seconds), "on": hardware}
    return network.cpu().eval(), facts


def device_of(options: Options) -> torch.device:
    if options.device == "auto":
        return torch.device("cuda" if torch.cuda.is_available() else "cpu")
    present = ["cpu", *["cuda"] * torch.cuda.is_available(), *(f"cuda:{n}" for n in range(torch.cuda.device_count()))]
    if options.device not in present:
        raise UsageError(f"there is no device {options.device!r} here; choose from {', '.join(present)}")
    return torch.device(options.device)


def mixed_precision(device: torch.device) -> torch.autocast:
    """Work in bfloat16 where the hardware has it."""
    native = torch.cuda.is_bf16_supported(False) if device.type == "cuda" else torch.cpu._is_avx512_bf16_supported()
    return torch.autocast(device.type, torch.bfloat16, enabled=native)


def on_device(make: Callable[[T], Arrays], jobs: Iterable[T], device: torch.device) -> Iterator[list[Tensor]]:
    """Yield each job's arrays as tensors, made ahead of need in other threads."""
    on_gpu = device.type == "cuda"
    torch.backends.cudnn.benchmark = on_gpu

    def tensors_of(job: T) -> list[Tensor]:
        return [tensor.pin_memory() if on_gpu else tensor for tensor in map(torch.as_tensor, make(job))]

    for tensors in ahead(tensors_of, jobs, min(thread_count(), 10) if on_gpu else 1):
        yield [tensor.to(device, non_blocking=True) for tensor in tensors]


def _seed(device: torch.device, seed: int) -> None:
    (torch.cuda.manual_seed if device.type == "cuda" else torch.default_generator.manual_seed)(seed)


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
    if checkpoint:
        with staged(checkpoint) as file:
            torch.save(([part.state_dict() for part in parts], step, seconds), file)


def _resume(checkpoint: Path | None, parts: list[Any]) -> tuple[int, float]:
    if not (checkpoint and checkpoint.exists()):
        return 0, 0.0
    try:
        states, step, seconds = torch.load(checkpoint, map_location="cpu", weights_only=True)
    except (RuntimeError, EOFError, OSError, pickle.UnpicklingError):  # as a power cut can leave it
        log.warning("%s cannot be read, so training starts afresh", checkpoint)
        return 0, 0.0
    for part, state in zip(parts, states, strict=True):
        part.load_state_dict(state)
    log.info("going on from step %d", step)
    return step, seconds
