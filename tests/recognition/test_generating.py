import numpy as np
import pytest
from PIL import Image

import sketchwise as sw
from sketchwise.recognition.pen_moves import point_counts, thinned

WALLS = sw.Sketch(
    [[(1000, 500), (1000, 560), (1070, 560), (1070, 500), (1000, 500)]],
    times=[[0, 1, 2, 3, 4]], colors=["#e03131"], widths=[2.0], mm_per_unit=0.5,
)  # fmt: skip


def test_the_shipped_generator_is_small_and_knows_many_classes():
    model = sw.load_model(None, "generate")
    assert sum(map(len, model.files.values())) < 8e6 and len(model.labels) >= 30
    assert {"cat", "bicycle", "house", "fish", "tree"} <= set(model.labels)


def test_what_it_draws_is_recognised():
    drawn = sw.Sketches.join(sw.generate(label, 6, seed=0) for label in ("house", "fish", "tree"))
    right = [sketch.label in dict(sw.recognize(sketch).guesses) for sketch in drawn]
    assert np.mean(right) >= 0.7 and drawn.ink.points.min() >= 0 and drawn.ink.points.max() <= 255


def test_a_seed_fixes_the_drawing_and_is_in_its_id():
    first, other = sw.generate("Star")[0], sw.generate("star")[0]
    again = sw.generate("star", seed=int(first.id.split("-")[1]))[0]
    assert first.ink.points.tolist() == again.ink.points.tolist() != other.ink.points.tolist()


def test_a_lower_temperature_draws_more_alike():
    cold, hot = (sw.embed(sw.generate("house", 6, temperature=heat, seed=0)) for heat in (0.2, 1.5))
    assert (cold @ cold.T).mean() > (hot @ hot.T).mean()


def test_a_begun_house_gets_its_roof():
    finished = sw.generate("house", 8, start=WALLS, seed=0)
    for sketch in finished:
        assert sketch.strokes[0].tolist() == WALLS.strokes[0].tolist() and sketch.times[0].tolist() == [0, 1, 2, 3, 4]
        assert len(sketch.strokes) > 1 and set(sketch.colors) == {"#e03131"} and sketch.mm_per_unit == 0.5
    left, top, right, _ = np.median([sketch.bounds for sketch in finished], 0)
    assert 420 < top < 490 and left > 960 and right < 1110


@pytest.mark.parametrize("strokes", [[[(5, 5)]], [[(0, 0), (9, 0)]], np.random.default_rng(0).random((200, 9, 2))])
def test_any_beginning_can_be_finished(strokes):
    (sketch,) = sw.generate(start=sw.Sketch(strokes), seed=0)
    assert len(sketch.strokes) > len(strokes) and sketch.label


def test_only_long_sketches_are_thinned_further():
    turn = np.linspace(0, 60, 2000)
    spiral, dots = np.c_[turn * np.cos(turn), turn * np.sin(turn)], [[(n, n % 7)] for n in range(300)]
    ink = thinned(sw.Sketches([sw.Sketch([spiral]), WALLS, sw.Sketch(dots)]), 100)
    assert point_counts(ink)[1:].tolist() == [5, 100] and 50 < point_counts(ink)[0] <= 100
    assert np.ptp(ink.span(0, 1).points, axis=0).max() > 240


def test_the_command(run, tmp_path):
    assert run("generate", "--label", "star", "-n", 3, "--seed", 1, "-o", tmp_path / "new.ndjson").status == 0
    assert sw.read(tmp_path / "new.ndjson").ink.points.tolist() == sw.generate("star", 3, seed=1).ink.points.tolist()
    assert run("generate", "--label", "star", "-n", 2, "--sheet", "-o", tmp_path / "sheet.png").status == 0
    assert Image.open(tmp_path / "sheet.png").size == (256, 128)
    sw.write(WALLS, begun := tmp_path / "begun.ndjson")
    assert len(run("generate", "--start", begun, "--label", "house", "-o", "-").rows[0]["drawing"]) > 1
    assert run("generate", "--start", begun, "-o", begun).status == 2 and len(sw.read(begun)[0].strokes) == 1


@pytest.mark.parametrize("wrong", [("--label", "kat"), ("--temperature", -1), ("--temperature", "nan"), ("--sheet",)])
def test_a_wrong_call_writes_nothing(run, tmp_path, wrong):
    assert run("generate", "-o", tmp_path / "new.ndjson", *wrong).status == 2 and not list(tmp_path.iterdir())


@pytest.mark.parametrize("more", [(), ("--sheet",)])
def test_a_begun_drawing_in_a_folder_is_not_replaced(run, tmp_path, more):
    sw.write(WALLS, begun := tmp_path / "begun.png")
    before = begun.read_bytes()
    assert run("generate", "--start", tmp_path, "--label", "house", "-o", begun, *more).status == 2
    assert begun.read_bytes() == before
