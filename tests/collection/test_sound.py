import wave

import numpy as np
import pytest
from doodles import doodle, doodles

import sketchwise as sw
from sketchwise.collection.means import LOOK
from sketchwise.collection.sound import SoundSettings

BLOCK = sw.Sketch([[(x, 0), (x, 100)] for x in range(101)])


def spectrogram(sound, side=32):
    """Loudness at `side` pitches, highest first, and at `side` times."""
    pitches = SoundSettings().pitches
    edges = np.geomspace(pitches[-1], pitches[0], side + 1)
    columns = []
    for part in np.array_split(sound.samples.astype(float), side):
        power = np.abs(np.fft.rfft(part * np.hanning(len(part)))) ** 2
        columns.append(np.histogram(np.fft.rfftfreq(len(part), 1 / sound.rate), edges, weights=power)[0])
    return np.sqrt(np.array(columns).T[::-1])


def test_the_spectrogram_looks_like_its_sketch_and_not_like_others():
    sketches = doodles(1)
    seen = sw.render(sketches, LOOK).reshape(3, 32, 8, 32, 8).mean((2, 4)).reshape(3, -1)
    heard = [spectrogram(sound).ravel() for sound in sw.sonify(sketches)]
    alike = np.corrcoef(seen, heard)[:3, 3:]
    assert alike.diagonal().min() > 0.8 and alike[~np.eye(3, dtype=bool)].max() < 0.5


def test_equal_rises_are_equal_intervals():
    sound = sw.sonify(sw.Sketch([[(0, 100), (100, 0)]]))
    parts = np.array_split(sound.samples, 40)[5:-5:5]
    octaves = np.log2([np.abs(np.fft.rfft(part * np.hanning(len(part)), 1 << 16)).argmax() for part in parts])
    assert np.diff(octaves) == pytest.approx(5 * 5 / 40, abs=0.1)


@pytest.mark.parametrize("seconds", [0.1, 1, 7.3])
@pytest.mark.parametrize("mean", [False, True])
@pytest.mark.parametrize("sketch", [BLOCK, sw.Sketch([[(3, 3)]]), sw.Sketch([[(0, 0), (0, 9)]]), doodles(1)[1]])
def test_there_is_no_click_and_no_clipping(sketch, mean, seconds):
    sound = sw.sonify(sketch, seconds, mean=mean)
    assert sound.seconds == pytest.approx(seconds, abs=1e-4)
    assert 100 < np.abs(sound.samples).max() < 0.9 * 32767 and np.abs(sound.samples[[0, -1]]).max() < 3
    power = np.abs(np.fft.rfft(sound.samples)) ** 2  # a click would spread far above the highest note
    assert power[np.fft.rfftfreq(len(sound.samples), 1 / sound.rate) > 9000].sum() < 1e-5 * power.sum()


def test_a_consistent_class_is_louder_than_a_scattered_one():
    rng = np.random.default_rng(0)
    tidy, wild = (sw.sonify([doodle("house", rng, shake) for _ in range(40)], mean=True) for shake in (0, 25))
    assert spectrogram(tidy, 64).max() > 1.3 * spectrogram(wild, 64).max()


def test_half_the_ink_is_half_as_loud():
    flat, upright = sw.Sketch([[(0, 0), (9, 0)]]), sw.Sketch([[(0, 0), (0, 9)]])
    whole, half = (sw.sonify(group, mean=True).samples[20_000:40_000] for group in ([flat], [flat, upright]))
    assert half.std() / whole.std() == pytest.approx(0.5, abs=0.01)


def test_the_mean_sketch_is_darkest_where_the_sketches_agree():
    flat, upright = sw.Sketch([[(0, 0), (9, 0)]]), sw.Sketch([[(0, 0), (0, 9)]])
    mean = sw.mean_sketch([flat, flat, flat, upright, sw.Sketch.failed("x", "bad")]).raster
    assert mean[128, 60] == pytest.approx(3 * int(mean[60, 128]), abs=3) and mean[60, 60] == 0
    with pytest.raises(sw.InputError):
        sw.mean_sketch([])


def test_the_command_writes_a_sound_a_sketch_or_a_class(run, tmp_path):
    sketches = doodles(2)
    sw.write(sketches, data := tmp_path / "set.ndjson")
    assert run("sonify", data, "-o", tmp_path / "each", "--seconds", 0.5).status == 0
    assert len(list((tmp_path / "each").rglob("*.wav"))) == 6
    assert run("sonify", data, "-o", tmp_path / "means", "--mean").status == 0
    assert run("sonify", data, "-o", tmp_path / "ring.wav", "--mean", "--label", "ring").status == 0
    assert (tmp_path / "ring.wav").read_bytes() == (tmp_path / "means/ring.wav").read_bytes()
    with wave.open(str(tmp_path / "ring.wav")) as file:
        assert (file.getsampwidth(), file.getnframes()) == (2, 3 * 44_100)
        samples = np.frombuffer(file.readframes(file.getnframes()), np.int16)
    assert np.abs(samples - sw.sonify(sketches[::3], mean=True).samples).max() <= 1


@pytest.mark.parametrize("wrong", [("--seconds", 0), ("--seconds", "nan"), ("--seconds", 1e9), ("--label", "dog")])
def test_a_wrong_call_writes_nothing(run, tmp_path, wrong):
    sw.write(doodles(1), data := tmp_path / "set.ndjson")
    assert run("sonify", data, "-o", tmp_path / "out.wav", *wrong).status == 2
    assert list(tmp_path.iterdir()) == [data]
