"""Whatever the table says that a format keeps comes back from it."""

import io

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sample_files import opened, written

import sketchwise as sw
from sketchwise.formats.table import FORMATS

EXACT = ("ndjson", "json", "parquet")
COORDINATES = st.one_of(st.integers(-300, 40_000), st.floats(-1e4, 1e4))
NAMES = st.text("ab é猫<&\"'/.", min_size=1, max_size=8).filter(lambda name: name == " ".join(name.split()))
FIELDS = st.dictionaries(st.sampled_from(["writer", "parts"]), st.one_of(st.text(), st.lists(st.integers(0, 9))))


@st.composite
def sketches(draw):
    strokes = draw(
        st.lists(st.lists(st.tuples(COORDINATES, COORDINATES), min_size=1, max_size=5), min_size=1, max_size=4)
    )

    def per_point(values):
        return [draw(st.none() | st.lists(values, min_size=len(line), max_size=len(line))) for line in strokes]

    return sw.Sketch(
        strokes,
        times=per_point(st.integers(0, 10**13) | st.floats(0, 1e6)),
        pressures=per_point(st.floats(0.01, 1)),
        colors=[draw(st.sampled_from([None, "#e03131", "#1971c280"])) for _ in strokes],
        widths=[draw(st.none() | st.floats(0.5, 30)) for _ in strokes],
        id=draw(NAMES),
        label=draw(st.none() | NAMES),
        mm_per_unit=draw(st.none() | st.floats(0.01, 10)),
        ordered=draw(st.booleans()),
        fields=draw(FIELDS),
    )


def traits_of(sketch):
    return {
        "time": sketch.times,
        "pressure": sketch.pressures,
        "colour": sketch.colors,
        "width": sketch.widths,
        "label": [sketch.label],
        "size": [sketch.mm_per_unit],
        "fields": [sketch.fields, sketch.info.ordered, sketch.id],
    }


@pytest.mark.parametrize("name", EXACT)
@given(batch=st.lists(sketches(), min_size=1, max_size=3))
def test_lossless_formats(name, batch):
    for back, sketch in zip(opened(f"a.{name}", written(f"a.{name}", *batch)), batch, strict=True):
        np.testing.assert_equal(back.strokes, sketch.strokes)
        np.testing.assert_equal(traits_of(back), traits_of(sketch))


@pytest.mark.parametrize("name", ["npz", "inkml", "svg", "excalidraw"])
@given(sketch=sketches())
def test_stroke_formats(name, sketch):
    (back,) = opened(f"a.{name}", written(f"a.{name}", sketch))
    for line, drawn in zip(back.strokes, sketch.strokes, strict=True):
        assert max(np.abs(line[:, None] - drawn).max(2).min(axis).max() for axis in (0, 1)) < 1e-6
    for trait in next(row for row in FORMATS if row.name == name).keeps:
        for kept, value in zip(traits_of(back)[trait], traits_of(sketch)[trait], strict=True):
            if isinstance(value, float | np.ndarray):
                assert kept == pytest.approx(value, rel=1e-5), trait
            elif value is not None:  # a format may fill in a pen for strokes that have none
                assert kept == value, trait


@given(sketch=sketches())
@settings(max_examples=15)
def test_dxf(sketch):
    import ezdxf

    entities = list(ezdxf.read(io.StringIO(written("a.dxf", sketch).decode())).modelspace())
    assert len(entities) == len(sketch.strokes)
    ends = [
        e.dxf.location if e.dxftype() == "POINT" else e.dxf.start if e.dxftype() == "LINE" else e[0] for e in entities
    ]
    starts = np.array([line[0] for line in sketch.strokes]) * (1, -1) * (sketch.mm_per_unit or 1)
    assert np.ptp(np.array([(end[0], end[1]) for end in ends]) - starts, axis=0).max() < 1e-3


@pytest.mark.parametrize(("name", "within"), [("png", 0.03), ("npy", 0.12)])
@given(corners=st.lists(st.tuples(st.integers(0, 10), st.integers(0, 10)), min_size=2, max_size=4, unique=True))
@settings(max_examples=15)
def test_pixel_formats_keep_the_figure(name, within, corners):
    def fitted(points):
        return (points - (points.min(0) + points.max(0)) / 2) / np.ptp(points, axis=0).max()

    line = np.concatenate([np.linspace(a, b, 60) for a, b in zip(corners, corners[1:], strict=False)]) * 100  # noqa: RUF007
    (back,) = opened(f"a.{name}", written(f"a.{name}", sw.Sketch([line], widths=[2])))
    gaps = np.linalg.norm(fitted(np.argwhere(back.raster > 100)[:, ::-1])[:, None] - fitted(line), axis=2)
    assert max(gaps.min(0).max(), gaps.min(1).max()) < within
