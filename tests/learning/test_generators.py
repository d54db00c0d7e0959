import numpy as np
import pytest
from doodles import doodles
from PIL import Image

import sketchwise as sw
from sketchwise.recognition.generating import interpolate, reconstruct
from sketchwise.recognition.pen_moves import CONTEXT, fitted, moves_of, thinned

TRAIN, HELD_OUT = doodles(8), doodles(2, seed=1)


def longest_runs(raster):
    """The longest run of ink along a row, and along a column."""
    lines = (np.pad(ink > 0, ((0, 0), (1, 1))).ravel() for ink in (raster, raster.T))
    return [np.diff(np.flatnonzero(np.diff(line)))[::2].max() for line in lines]


def test_only_the_2d_ngram_learns_upright_lines(run, tmp_path):
    bars = [sw.Sketch([[(x, 0), (x, 100)] for x in (0, 20 + 3 * n, 100)]) for n in range(20)]
    flat, joint = (sw.train(bars, method) for method in ("ngram-1d", "ngram-2d"))
    assert longest_runs(sw.generate(model=flat, seed=0)[0].raster)[1] < 10
    (picture,) = sw.generate(model=joint, seed=0)
    assert picture.raster.shape == (256, 256) and longest_runs(picture.raster)[1] > 50
    joint.save(tmp_path / "model")
    assert run("generate", "--model", tmp_path / "model", "--seed", 0, "-o", tmp_path / "new.png").status == 0
    assert np.array_equal(255 - np.asarray(Image.open(tmp_path / "new.png")), picture.raster)
    assert run("sonify", tmp_path / "new.png", "-o", tmp_path / "new.wav").status == 0
    with pytest.raises(sw.UsageError, match="no classes"):
        sw.generate("cat", model=flat)
    with pytest.raises(sw.ModelError, match="finish"):
        sw.generate(model=flat, start=bars[0])
    with pytest.raises(sw.ModelError, match="blank"):
        sw.generate(model=flat, temperature=0)


@pytest.mark.parametrize("method", ["autoencoder", "deep-autoencoder", "conv-autoencoder"])
def test_autoencoders_reconstruct_interpolate_and_draw(method, run, tmp_path):
    pytest.importorskip("torch")
    learns = method == "autoencoder"  # the others take longer, and only have to run
    model = sw.train(TRAIN, method, valid=HELD_OUT, latent=32, epochs=80 if learns else 2)
    pictures = np.array([sketch.raster.ravel() for sketch in reconstruct(HELD_OUT[:3], model)], float)
    if learns:
        assert np.corrcoef(pictures[1::2], pictures[::2])[:3, 3:].argmax(1).tolist() == [0, 1, 2]
        assert model.accuracy["squared_error"] < np.mean((pictures[::2] / 255) ** 2)
    way = interpolate(HELD_OUT[:2], model, 5)
    assert np.abs([way[0].raster.ravel(), way[4].raster.ravel()] - pictures[[1, 3]]).max() <= 1
    assert [sketch.raster.shape for sketch in sw.generate("ring", 2, model=model)] == [(32, 32)] * 2
    model.save(tmp_path / "model")
    sw.write(HELD_OUT, data := tmp_path / "held-out.ndjson")
    for option, size in ("--reconstruct", (1280, 256)), ("--interpolate", (1024, 640)):
        assert (
            run("generate", "--model", tmp_path / "model", option, data, "--sheet", "-o", tmp_path / "a.png").status
            == 0
        )
        assert Image.open(tmp_path / "a.png").size == size


def test_the_gan_draws_from_its_noise_and_its_class():
    pytest.importorskip("torch")
    model = sw.train(TRAIN, "gan", epochs=3)
    ring, other, again, house = (
        sw.generate(label, model=model, seed=seed)[0].raster.tolist()
        for label, seed in (("ring", 0), ("ring", 1), ("ring", 0), ("house", 0))
    )
    assert ring == again and ring not in (other, house)
    with pytest.raises(sw.ModelError, match="autoencoder"):
        reconstruct(HELD_OUT, model)


@pytest.mark.parametrize("way", [{}, {"fine_tune": True}, {"from_scratch": True}])
def test_the_encoder_classifier(way):
    pytest.importorskip("torch")
    model = sw.train(TRAIN, "encoder", valid=HELD_OUT, latent=32, epochs=35, **way)
    assert [found.label for found in sw.recognize(HELD_OUT, model)] == HELD_OUT.labels
    assert ("autoencoder" in model.training) != ("from_scratch" in way)


def test_the_stroke_generator_learns_and_is_exported_faithfully():
    pytest.importorskip("torch")
    model = sw.train(TRAIN, "strokes", valid=HELD_OUT[:1], epochs=10)
    assert model.accuracy["nats_a_move"] < 9.5  # by chance it is 10.8
    ink = thinned(HELD_OUT[:1], 127)
    moves, context = moves_of(ink, fitted(ink), np.array([model.labels.index("ring")]))
    whole, _ = model.predictor._read(context[None])
    last, _ = model.predictor._read(context[None, -1:], model.predictor._read(context[None, :-1])[1])
    assert last[0, 0] == pytest.approx(whole[0, -1], abs=1e-3)
    surprise = -model.predictor._likelihoods(context[None, :-1], moves[None, :-1]).sum() / len(moves)
    assert surprise == pytest.approx(model.accuracy["nats_a_move"], abs=0.3)
    assert sw.generate("zigzag", 2, model=model, seed=0).labels == ["zigzag"] * 2


def test_packed_rows_hold_every_move_once():
    pytest.importorskip("torch")
    from sketchwise.learning.methods.strokes import _rows

    ink = thinned(doodles(30), 127)
    context, owners, moves = _rows(ink, np.arange(len(ink)))
    wanted = np.hstack(moves_of(ink, fitted(ink), np.arange(len(ink)))[::-1])
    packed = np.concatenate([context, moves], -1)[owners >= 0]
    assert sorted(packed.tolist()) == sorted(wanted.tolist()) and context.shape[-1] == len(CONTEXT)
    assert (owners >= 0).mean() > 0.85
