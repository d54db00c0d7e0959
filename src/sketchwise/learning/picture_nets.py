"""Small networks between 32 x 32 pictures, (pictures, 32, 32) from 0 to 1, and short codes."""

from collections.abc import Callable
from itertools import pairwise

import torch
from torch import Tensor, nn
from torch.nn import functional

from sketchwise.recognition.methods.decoder import LOOK

SIDE = LOOK.size
DENSE = (SIDE * SIDE, 512, 384)  # widths of the deep autoencoder, from the picture inward
CHANNELS = (32, 64, 128)  # of the convolutions, each of which halves the picture
SMALLEST = SIDE >> len(CHANNELS)
LEAK = 0.1  # the slope, while learning, of an output that lies beyond paper or ink


class Autoencoder(nn.Module):
    def __init__(self, encoder: nn.Module, decoder: nn.Module) -> None:
        super().__init__()
        self.encoder, self.decoder = encoder, decoder

    def forward(self, pictures: Tensor) -> Tensor:
        return self.decoder(self.encoder(pictures))


def simple(latent: int) -> Autoencoder:
    """One hidden layer: the code itself."""
    return Autoencoder(nn.Sequential(nn.Flatten(), nn.Linear(SIDE * SIDE, latent), nn.ELU()), _dense_decoder(latent))


def deep(latent: int) -> Autoencoder:
    encoder = nn.Sequential(nn.Flatten(), *_dense(DENSE), nn.Linear(DENSE[-1], latent))
    return Autoencoder(encoder, _dense_decoder(latent, *DENSE[:0:-1]))


def convolutional(latent: int) -> Autoencoder:
    return Autoencoder(convolutional_encoder(latent), convolutional_decoder(latent))


AUTOENCODERS: dict[str, Callable[[int], Autoencoder]] = {
    "autoencoder": simple,
    "deep-autoencoder": deep,
    "conv-autoencoder": convolutional,
}


def convolutional_encoder(latent: int) -> nn.Sequential:
    halvings = (_normed(nn.Conv2d(before, after, 4, 2, 1, bias=False)) for before, after in pairwise((1, *CHANNELS)))
    return nn.Sequential(
        nn.Unflatten(1, (1, SIDE)), *halvings, nn.Flatten(), nn.Linear(CHANNELS[-1] * SMALLEST**2, latent)
    )


def convolutional_decoder(latent: int) -> nn.Sequential:
    widths = (*CHANNELS[::-1], CHANNELS[0] // 2)
    doublings = (_normed(nn.ConvTranspose2d(before, after, 4, 2, 1, bias=False)) for before, after in pairwise(widths))
    spread = [nn.Linear(latent, widths[0] * SMALLEST**2), nn.Unflatten(1, (widths[0], SMALLEST, SMALLEST)), nn.GELU()]
    return nn.Sequential(*spread, *doublings, _Ink(nn.Conv2d(widths[-1], 1, 3, padding=1), sigmoid=True))


def jittered(pictures: Tensor, mirror: bool) -> Tensor:
    """Shift each picture by up to two whole pixels, which blurs nothing, and perhaps flip it. Gradients pass."""
    count, steps = len(pictures), torch.arange(SIDE, device=pictures.device)
    rows, columns = steps + torch.randint(5, (2, count, 1), device=pictures.device)
    if mirror:
        columns = torch.where(torch.rand(count, 1, device=pictures.device) < 0.5, columns.flip(1), columns)
    padded = functional.pad(pictures, (2, 2, 2, 2))
    return padded.take_along_dim(rows[:, :, None], 1).take_along_dim(columns[:, None], 2)


class _Ink(nn.Module):
    """The last layer of a decoder, which starts near blank paper.

    After dense layers, clipping learns far sooner than a sigmoid, which is flat wherever there is paper.
    """

    def __init__(self, layer: nn.Linear | nn.Conv2d, sigmoid: bool = False) -> None:
        super().__init__()
        self.head, self.sigmoid = layer, sigmoid

    def forward(self, hidden: Tensor) -> Tensor:
        scores = self.head(hidden).float().reshape(-1, SIDE, SIDE)
        if self.sigmoid:
            return (scores - 1.5).sigmoid()
        levels = 0.3 * scores + 0.08
        return levels.clamp(0, 1).lerp(levels, LEAK) if self.training else levels.clamp(0, 1)


def _dense(widths: tuple[int, ...]) -> list[nn.Module]:
    return [
        nn.Sequential(nn.Linear(before, after, bias=False), nn.BatchNorm1d(after), nn.GELU())
        for before, after in pairwise(widths)
    ]


def _dense_decoder(*widths: int) -> nn.Sequential:
    return nn.Sequential(*_dense(widths), _Ink(nn.Linear(widths[-1], SIDE * SIDE)))


def _normed(layer: nn.Conv2d | nn.ConvTranspose2d) -> nn.Sequential:
    return nn.Sequential(layer, nn.BatchNorm2d(layer.out_channels), nn.GELU())
