"""A class-conditional GAN on 32 x 32 pictures.

The critic has spectral normalisation, a hinge loss and a projection on the class (Miyato and Koyama, 2018), and sees
every picture shifted (Zhao et al., 2020), so that it cannot learn a small set by heart. The artist draws each class
twice, and pays if the two are too alike (after Mao et al., 2019); otherwise it settles on one drawing a class.
"""

from dataclasses import asdict
from itertools import pairwise

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils.parametrizations import spectral_norm

from sketchwise.core.arrays import Indexes
from sketchwise.core.sketches import Sketches
from sketchwise.learning.exporting import to_onnx
from sketchwise.learning.loop import Arrays, Schedule, train_network
from sketchwise.learning.options import Options, classes_of
from sketchwise.learning.picture_nets import SIDE, SMALLEST, convolutional_decoder, jittered
from sketchwise.recognition.methods.decoder import CODES, DECODER, LOOK, thumbnails
from sketchwise.recognition.model import Model, packed

NOISE = 64  # dimensions
CLASS_WEIGHT = 3.0  # of the class in the code, so that it is not lost in the noise
CRITIC_CHANNELS = (1, 32, 64, 128)
SCHEDULE = Schedule(epochs=60, batch=64, muon_rate=0, adam_rate=5e-4, adam_betas=(0.0, 0.99))
LEAST_STEPS = 2000
VARIETY = 0.7  # two drawings of one class should differ by this share of what any two real pictures do


class _Critic(nn.Module):
    def __init__(self, classes: int) -> None:
        super().__init__()
        halvings = (spectral_norm(nn.Conv2d(before, after, 4, 2, 1)) for before, after in pairwise(CRITIC_CHANNELS))
        self.layers = nn.Sequential(*(part for layer in halvings for part in (layer, nn.LeakyReLU(0.2))), nn.Flatten())
        self.head = spectral_norm(nn.Linear(CRITIC_CHANNELS[-1] * SMALLEST**2, classes + 1))

    def forward(self, pictures: Tensor, classes: Tensor) -> Tensor:
        """Score how real each picture looks, as a sketch and as one of its class."""
        with torch.autocast(pictures.device.type, enabled=False):  # spectral norms need full precision
            scores = self.head(self.layers(4 * pictures.reshape(-1, 1, SIDE, SIDE)))
        return scores[:, -1] + scores.gather(1, classes[:, None])[:, 0]


class _Rivals(nn.Module):
    def __init__(self, classes: int) -> None:
        super().__init__()
        self.artist, self.critic = convolutional_decoder(NOISE + classes), _Critic(classes)


def fit(sketches: Sketches, valid: Sketches, options: Options) -> Model:
    (labels, classes), pictures = classes_of(sketches), thumbnails(sketches)
    kinds = len(labels) + 1  # the last is for sketches with no label
    classes, centres = classes % kinds, CLASS_WEIGHT * np.eye(kinds, NOISE + kinds, NOISE, np.float32)
    spread = np.eye(NOISE, NOISE + kinds, dtype=np.float32)

    def batch_of(chosen: Indexes, rng: np.random.Generator) -> Arrays:
        twice = np.tile(classes[chosen[::2]], 2)
        codes = centres[twice]
        codes[:, :NOISE] = rng.normal(size=(len(twice), NOISE))
        return pictures[chosen], classes[chosen], codes, twice

    def loss_of(rivals: _Rivals, real: Tensor, given: Tensor, codes: Tensor, wanted: Tensor) -> Tensor:
        """Both learn in one step: each term's gradient reaches only the one whose loss it is."""
        fake = rivals.artist(codes)
        sameness = functional.relu(VARIETY - _gaps(*fake.chunk(2)) / (_gaps(real, real.roll(1, 0)).mean() + 1e-3))
        real, fake = jittered(real, options.mirror), jittered(fake, options.mirror)
        scores = rivals.critic(torch.cat([real, fake.detach()]), torch.cat([given, wanted]))
        fixed = {name: weight.detach() for name, weight in rivals.critic.named_parameters()}
        fooling = torch.func.functional_call(rivals.critic, fixed, (fake, wanted))
        hinges = functional.relu(1 - scores[: len(real)]).mean() + functional.relu(1 + scores[len(real) :]).mean()
        return hinges - fooling.mean() + 2 * sameness.mean()

    schedule = SCHEDULE.lengthened(len(pictures), LEAST_STEPS)
    rivals, facts = train_network(lambda: _Rivals(kinds), len(pictures), batch_of, loss_of, schedule, options)
    files = {
        DECODER: to_onnx(rivals.artist, {"codes": centres[[0, 0]]}, ["pictures"]),
        CODES: packed(centres=centres, spread=spread),
    }
    return Model("gan", labels, files, {"render": asdict(LOOK)}, training=facts)


def _gaps(pictures: Tensor, others: Tensor) -> Tensor:
    """How much each pair differs, coarsely, so that mere speckle does not count."""
    return functional.avg_pool2d(pictures - others, 2).abs().mean((1, 2))
