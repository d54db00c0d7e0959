"""`sonify`: a sketch as sound. Left to right is time, height is pitch, and ink is loudness."""

import base64
import io
import math
import wave
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from os import PathLike
from typing import Any, Literal, overload

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from sketchwise.collection.means import LOOK, ink_sum, sound_only
from sketchwise.core.arrays import Floats
from sketchwise.core.errors import UsageError
from sketchwise.core.results import Failure, answer, as_batch
from sketchwise.core.sketch import Sketch
from sketchwise.core.sketches import Sketches
from sketchwise.formats.outputs import Output
from sketchwise.imaging.render import render

SHORTEST, LONGEST = 0.1, 60.0  # seconds


@dataclass(frozen=True)
class SoundSettings:
    seconds: float = 3.0
    rate: int = 44_100  # samples a second
    lowest: float = 220.0  # hertz, at the bottom of the picture: the note A3
    octaves: int = 5
    notes: int = 24  # in an octave: quarter tones
    quickest: float = 0.01  # seconds in which a note may swell or fade; any quicker would click
    loudest: float = 0.89  # the share of full scale that no sample passes
    mean_gain: float = 0.2  # the amplitude, as a share of full scale, of a note that every sketch of a mean has

    def __post_init__(self) -> None:
        if not SHORTEST <= self.seconds <= LONGEST:
            raise UsageError(f"seconds must be from {SHORTEST:g} to {LONGEST:g}, not {self.seconds}")

    @property
    def pitches(self) -> Floats:
        """In hertz, from the top of the picture to its bottom."""
        return self.lowest * 2 ** (np.arange(self.octaves * self.notes, -1, -1) / self.notes)


@dataclass(frozen=True, eq=False)
class Sound:
    """One channel of 16-bit samples. It plays itself in a notebook."""

    id: str | None
    samples: NDArray[np.int16]
    rate: int

    @property
    def seconds(self) -> float:
        return len(self.samples) / self.rate

    @property
    def wav(self) -> bytes:
        """The content of a WAV file."""
        with wave.open(content := io.BytesIO(), "wb") as file:
            file.setparams((1, 2, self.rate, len(self.samples), "NONE", ""))
            file.writeframes(self.samples.tobytes())
        return content.getvalue()

    def save(self, path: str | PathLike[str]) -> None:
        with Output(path).file() as file:
            file.write(self.wav)

    def to_json(self) -> dict[str, Any]:
        return {"id": self.id, "seconds": round(self.seconds, 3), "rate": self.rate}

    def _repr_html_(self) -> str:
        return f'<audio controls src="data:audio/wav;base64,{base64.b64encode(self.wav).decode()}"></audio>'


@overload
def sonify(sketches: Sketch, seconds: float = 3.0, *, mean: bool = False) -> Sound: ...
@overload
def sonify(sketches: Iterable[Sketch], seconds: float = 3.0, *, mean: Literal[True]) -> Sound: ...
@overload
def sonify(
    sketches: Iterable[Sketch], seconds: float = 3.0, *, mean: Literal[False] = False
) -> list[Sound | Failure]: ...
def sonify(
    sketches: Sketch | Iterable[Sketch], seconds: float = 3.0, *, mean: bool = False
) -> Sound | list[Sound | Failure]:
    """Play each sketch from left to right, or with `mean` all of them at once.

    A sketch is as loud as it can be. Every mean has the same gain, so one whose sketches agree is louder and clearer.

    >>> sonify(Sketch([[(0, 9), (9, 0)]]), seconds=2).seconds
    2.0
    """
    settings = SoundSettings(seconds)
    if mean:
        batch = sound_only(as_batch(sketches))
        return sound_of_mean(ink_sum(batch, LOOK) / len(batch), settings)

    def sounds(batch: Sketches) -> list[Sound]:
        return [_sound(one.ids[0], render(one, LOOK)[0, ..., 0] / 255, settings, None) for one in batch.batches(1)]

    return answer(sketches, sounds)


def sound_of_mean(ink: Floats, settings: SoundSettings, id: str | None = None) -> Sound:
    """`ink` is the share of the sketches that have ink at each pixel."""
    return _sound(id, ink, settings, settings.mean_gain)


def _sound(id: str | None, ink: Floats, settings: SoundSettings, gain: float | None) -> Sound:
    """Each row is a steady tone. Each column is a grain of those tones, which fades into the next."""
    length = round(settings.seconds * settings.rate)
    columns = min(ink.shape[1], int(settings.seconds / settings.quickest) - 1)
    hop = length // (columns + 1)
    phases, tones, fade = _tones(settings, columns, hop)
    levels = np.asarray(
        Image.fromarray(ink.astype(np.float32)).resize((columns, len(tones) // 2), Image.Resampling.BOX)
    )
    grains = (np.tile(levels.T, 2) * phases) @ tones
    peaks = np.maximum(np.abs(grains).max(1, keepdims=True), 1e-9)
    # Two fades add up to 1, so no sample is louder than its grains; a grain of a mean that is too loud is turned down.
    grains *= settings.loudest / peaks.max() if gain is None else np.minimum(gain, settings.loudest / peaks)
    grains *= fade
    mixed = np.zeros(length, np.float32)
    mixed[: columns * hop] = grains[:, :hop].ravel()
    mixed[hop : (columns + 1) * hop] += grains[:, hop:].ravel()
    return Sound(id, np.rint(mixed * 32767).astype(np.int16), settings.rate)


@lru_cache(maxsize=2)
def _tones(settings: SoundSettings, columns: int, hop: int) -> tuple[Floats, Floats, Floats]:
    """Return each tone's phase where each grain begins, the tones over one grain, and a grain's fade.

    Phases and tones each hold both parts of sin(a + b) = sin a cos b + cos a sin b.
    """
    speeds = 2 * math.pi * settings.pitches / settings.rate
    scattered = np.random.default_rng(0).uniform(0, 2 * math.pi, len(speeds))  # in step, the tones would click
    begun, within = np.outer(hop * np.arange(columns), speeds) + scattered, np.outer(speeds, np.arange(2 * hop))
    fade = np.sin(np.arange(2 * hop) * (math.pi / (2 * hop))) ** 2
    phases, tones = np.hstack([np.sin(begun), np.cos(begun)]), np.vstack([np.cos(within), np.sin(within)])
    return phases.astype(np.float32), tones.astype(np.float32), fade.astype(np.float32)
