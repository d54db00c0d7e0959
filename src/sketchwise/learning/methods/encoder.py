"""A classifier on the convolutional autoencoder's encoder: frozen, fine-tuned, or with no autoencoder at all."""

from dataclasses import asdict, replace

import torch
from torch import Tensor, nn
from torch.nn import functional

from sketchwise.core.sketches import Sketches
from sketchwise.imaging.render import render
from sketchwise.learning.calibration import best_temperature
from sketchwise.learning.classifying import LABEL_SMOOTHING
from sketchwise.learning.exporting import to_onnx
from sketchwise.learning.loop import Schedule, train_network
from sketchwise.learning.methods.autoencoder import train_autoencoder
from sketchwise.learning.options import Options, classes_of
from sketchwise.learning.picture_nets import convolutional_encoder, jittered
from sketchwise.recognition.methods.decoder import LOOK, thumbnails
from sketchwise.recognition.methods.network import NETWORK
from sketchwise.recognition.model import Model

HIDDEN = 512
SCHEDULE = Schedule(epochs=30, batch=128, muon_rate=0.01)
FINE_TUNING = replace(SCHEDULE, muon_rate=0.005)  # gentler, so that what the autoencoder learnt is not washed out
LEAST_STEPS = 300


class _Classifier(nn.Module):
    def __init__(self, encoder: nn.Module, latent: int, classes: int, frozen: bool) -> None:
        super().__init__()
        self.encoder, self.frozen = encoder.requires_grad_(not frozen), frozen
        self.hidden = nn.Sequential(nn.LayerNorm(latent), nn.Linear(latent, HIDDEN), nn.GELU(), nn.Dropout(0.3))
        self.head = nn.Linear(HIDDEN, classes)

    def forward(self, pixels: Tensor) -> tuple[Tensor, Tensor]:
        """Take the renderer's pixels, and brighten them as `thumbnails` does. Return logits and features."""
        self.encoder.train(self.training and not self.frozen)  # frozen includes its running means
        pictures = pixels[..., 0].float()
        features = self.hidden(self.encoder(pictures / pictures.amax((1, 2), keepdim=True).clamp(min=1)))
        return self.head(features), features


def fit(sketches: Sketches, valid: Sketches, options: Options) -> Model:
    (labels, classes), pixels = classes_of(sketches), render(sketches, LOOK)
    frozen, pretrained, notes = not (options.fine_tune or options.from_scratch), None, {}
    if not options.from_scratch:
        options = replace(options, minutes=options.minutes and options.minutes / 2)
        autoencoder, notes["autoencoder"] = train_autoencoder("conv-autoencoder", thumbnails(sketches), options)
        pretrained = autoencoder.encoder

    def build() -> _Classifier:
        return _Classifier(pretrained or convolutional_encoder(options.latent), options.latent, len(labels), frozen)

    def loss_of(network: _Classifier, batch: Tensor, wanted: Tensor) -> Tensor:
        logits, _ = network(jittered(batch[..., 0], options.mirror)[..., None])
        return functional.cross_entropy(logits.float(), wanted, label_smoothing=LABEL_SMOOTHING)

    network, facts = train_network(
        build, len(pixels), lambda chosen, rng: (pixels[chosen], classes[chosen]), loss_of,
        (FINE_TUNING if options.fine_tune else SCHEDULE).lengthened(len(pixels), LEAST_STEPS), options,
    )  # fmt: skip
    temperature = 1.0
    if valid:
        with torch.inference_mode():
            logits = torch.cat([network(torch.as_tensor(render(part, LOOK)))[0] for part in valid.batches(256)])
        temperature = best_temperature(logits.numpy(), classes_of(valid, labels)[1])
    files = {NETWORK: to_onnx(network, {"pixels": pixels[[0, 0]]}, ["logits", "features"])}
    settings = {"render": asdict(LOOK), "temperature": temperature, "latent": options.latent}
    return Model("encoder", labels, files, settings, training=facts | notes)
