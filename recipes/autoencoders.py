"""The tables and sheets of the small picture models, on Sketchy.

    python recipes/autoencoders.py errors data/sketchy-11.zip data/sketchy-125.zip --out runs/pictures
    python recipes/autoencoders.py classifiers data/sketchy-11.zip --out runs/pictures
    python recipes/autoencoders.py gan data/sketchy-11.zip --out runs/pictures

All the sketches of one photo are on the same side of the split; a fifth of the photos are held out.
"""

import zlib
from pathlib import Path
from typing import Any

import numpy as np
import torch
import typer

import sketchwise as sw
from sketchwise.collection.sheets import write_sheet
from sketchwise.learning.picture_nets import AUTOENCODERS, jittered
from sketchwise.recognition.generating import interpolate, reconstruct
from sketchwise.recognition.methods.decoder import thumbnails

LATENTS = (32, 64, 128, 256)
app = typer.Typer()


def split(data: list[Path]) -> tuple[sw.Sketches, sw.Sketches]:
    by_name = {Path(str(sketch.id)).name: sketch for batch in sw.stream(*data) for sketch in batch if not sketch.error}
    held = np.array([zlib.crc32(name.split("-")[0].encode()) % 5 == 0 for name in by_name])
    sketches = sw.Sketches(by_name.values())
    print(f"{(~held).sum():,} sketches to learn from, {held.sum():,} held out", flush=True)
    return sketches[~held], sketches[held]


def share_right(model: sw.Model, test: sw.Sketches) -> float:
    return float(
        np.mean([found.label == label for found, label in zip(sw.recognize(test, model), test.labels, strict=True)])
    )


@app.command()
def errors(
    data: list[Path],
    out: Path = Path("runs/pictures"),
    methods: str = ",".join(AUTOENCODERS),
    epochs: float = 30,
    minutes: float | None = None,
) -> None:
    """Held-out squared error a pixel of the twelve autoencoders, beside PCA. --minutes caps each network."""
    train, test = split(data)
    seen, unseen = torch.as_tensor(thumbnails(train)), thumbnails(test).reshape(len(test), -1)
    torch.manual_seed(0)  # PCA is given the same shifted and mirrored copies as the networks
    copies = torch.cat([seen, seen, jittered(seen, mirror=True), jittered(seen, mirror=True)]).flatten(1).numpy()
    axes, offsets = np.linalg.eigh(np.cov(copies.T))[1][:, ::-1], unseen - copies.mean(0)
    print(f"mean picture: {np.square(offsets).mean():.4f}")
    for latent in LATENTS:
        again = (offsets @ axes[:, :latent] @ axes[:, :latent].T + copies.mean(0)).clip(0, 1)
        print(f"PCA {latent}: {np.square(again - unseen).mean():.4f}", flush=True)
    shown = test[np.random.default_rng(0).permutation(len(test))[:24]]
    for method in methods.split(","):
        for latent in LATENTS:
            model = sw.train(train, method, valid=test, latent=latent, mirror=True, epochs=epochs, minutes=minutes)
            print(f"{method} {latent}: {model.accuracy['squared_error']:.4f}", model.training, flush=True)
            for name, made in ("reconstructed", reconstruct(shown, model)), ("between", interpolate(shown[:7], model)):
                write_sheet([made], len(made), out / f"{method}-{latent}-{name}.png", 8)


@app.command()
def classifiers(
    data: list[Path], out: Path = Path("runs/pictures"), epochs: float = 30, minutes: float | None = None
) -> None:
    """Held-out top-1 of a classifier on the encoder, from all the labels."""
    train, test = split(data)
    ways: dict[str, Any] = {"frozen": {}, "fine-tuned": {"fine_tune": True}, "from scratch": {"from_scratch": True}}
    for name, way in ways.items():  # the first two share one autoencoder, through its checkpoint
        model = sw.train(
            train, "encoder", valid=(), latent=256, mirror=True, epochs=epochs, minutes=minutes,
            checkpoints=out / "checkpoints", **way,
        )  # fmt: skip
        print(f"{name}: {share_right(model, test):.1%}", model.training, flush=True)


@app.command()
def gan(data: list[Path], out: Path = Path("runs/pictures"), epochs: float = 60, minutes: float | None = None) -> None:
    """Train the GAN, and draw a row of each class."""
    model = sw.train(split(data)[0], "gan", valid=(), mirror=True, epochs=epochs, minutes=minutes)
    model.save(out / "gan", overwrite=True)
    rows = [sw.generate(label, 12, model=model, seed=0) for label in model.labels[:20]]
    write_sheet(rows, 12 * len(rows), out / "gan.png", 12)
    print(model.training)


if __name__ == "__main__":
    app()
