import numpy as np
import pytest
import torch
from torch import nn

import sketchwise as sw
from sketchwise.learning import loop
from sketchwise.learning.muon import Muon
from sketchwise.learning.options import Options

INPUTS = np.random.default_rng(0).normal(size=(128, 4)).astype(np.float32)
CLASSES = (INPUTS[:, 0] * INPUTS[:, 1] > 0).astype(np.int64)


def trained(killed_after=None, **options):
    steps = []

    def batch_of(chosen, rng):
        return INPUTS[chosen] + rng.normal(0, 0.01, (len(chosen), 4)).astype(np.float32), CLASSES[chosen]

    def loss_of(network, inputs, classes):
        if len(steps) == killed_after:
            raise KeyboardInterrupt
        steps.append(1)
        return nn.functional.cross_entropy(network(inputs), classes)

    def build():
        return nn.Sequential(nn.Linear(4, 32), nn.ReLU(), nn.Dropout(0.1), nn.Linear(32, 2))

    schedule = loop.Schedule(epochs=20, batch=32, muon_rate=0.1)
    network, _ = loop.train_network(build, 128, batch_of, loss_of, schedule, Options(device="cpu", **options))
    return network(torch.from_numpy(INPUTS)).detach().numpy(), len(steps)


def test_it_learns_and_the_seed_decides_the_result():
    first, again, other = (trained(seed=seed)[0] for seed in (0, 0, 1))
    assert (first.argmax(1) == CLASSES).mean() > 0.9
    assert np.array_equal(first, again)
    assert not np.array_equal(first, other)


def test_a_killed_run_goes_on_to_the_very_same_weights(tmp_path, monkeypatch):
    monkeypatch.setattr(loop, "CHECKPOINT_SECONDS", 0)
    with pytest.raises(KeyboardInterrupt):
        trained(killed_after=50, checkpoints=tmp_path)
    resumed, steps = trained(checkpoints=tmp_path)
    assert steps == 30
    assert np.array_equal(resumed, trained()[0])
    assert trained(checkpoints=tmp_path, seed=1)[1] == 80  # another run does not pick that checkpoint up


def test_a_missing_device_is_a_wrong_call():
    with pytest.raises(sw.UsageError, match="no device 'cuda:99'"):
        loop.device_of(Options(device="cuda:99"))


def test_muon_steps_evenly_in_every_direction():
    torch.manual_seed(0)
    kernel = nn.Parameter(torch.zeros(8, 4, 3, 3))
    kernel.grad = torch.randn(8, 4, 3, 3) * torch.logspace(0, -1.5, 8)[:, None, None, None]
    Muon([kernel], lr=1, weight_decay=0).step()
    assert torch.linalg.svdvals(kernel.detach().flatten(1)).tolist() == pytest.approx([1] * 8, abs=0.35)


@pytest.mark.parametrize("kept", [0, 0.5])
def test_a_checkpoint_cut_short_is_passed_over(tmp_path, kept):
    trained(checkpoints=tmp_path)
    (file,) = tmp_path.iterdir()
    file.write_bytes(file.read_bytes()[: int(kept * file.stat().st_size)])
    assert trained(checkpoints=tmp_path)[1] == 80


def test_a_short_run_leaves_batch_norm_with_the_statistics_of_the_data():
    faint = INPUTS / 100  # as sparse ink is, next to the variance of 1 that the layer starts with
    network, _ = loop.train_network(
        lambda: nn.Sequential(nn.BatchNorm1d(4), nn.Linear(4, 2)), 128, lambda chosen, rng: (faint[chosen],),
        lambda network, inputs: network(inputs).square().mean(), loop.Schedule(20, 128), Options(device="cpu"),
    )  # fmt: skip
    assert network[0].running_var.numpy() == pytest.approx(faint.var(0), rel=0.05) and network[0].momentum == 0.1
