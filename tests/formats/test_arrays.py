"""Quick, Draw!'s .bin and .npy, and sketch-rnn's .npz."""

import io
import os
import pickle
import tracemalloc
import zipfile

import numpy as np
import pytest
from sample_files import HOUSE, error_in, opened, points_of, quickdraw_record, written

import sketchwise as sw
from sketchwise.formats import quickdraw_bin

MOVES = np.array([[1, 2, 0], [3, 0, 1], [-4, 5, 0]], np.int16)
STROKES = [[[1, 2], [4, 2]], [[0, 7]]]


def npy(array):
    np.save(file := io.BytesIO(), array)
    return file.getvalue()


def npz_of_pickle(content):
    header = io.BytesIO()
    np.lib.format.write_array_header_1_0(header, {"descr": "|O", "fortran_order": False, "shape": (1,)})
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        archive.writestr("train.npy", header.getvalue() + content)
    return packed.getvalue()


def ragged(*items):
    return np.fromiter(items, object)


def test_bin_records_across_blocks(monkeypatch):
    monkeypatch.setattr(quickdraw_bin, "BLOCK_BYTES", 23)
    content = b"".join(quickdraw_record(HOUSE, 2**63 + key) for key in range(9))
    *sound, cut = opened("full_binary_ice cream.bin", content[:-1])
    assert [(s.id, s.label) for s in sound] == [(str(2**63 + key), "ice cream") for key in range(8)]
    assert all(points_of(sketch) == points_of(sw.Sketch(HOUSE)) for sketch in sound)
    assert sound[0].fields == {"countrycode": "NZ", "recognized": True, "timestamp": 1488400896}
    assert "cut short at sketch 9" in cut.error


@pytest.mark.parametrize(
    "spell",
    [lambda a: a, lambda a: a.reshape(2, 784), lambda a: a.reshape(2, 1, 784), lambda a: a[..., None] / 255,
     lambda a: 255 - a, lambda a: a > 0, np.asfortranarray, lambda a: np.asfortranarray(a.reshape(2, 784))],
)  # fmt: skip
def test_bitmaps_as_people_keep_them(spell):
    bitmaps = np.zeros((2, 28, 28), np.uint8)
    bitmaps[0, 5:7, 3:20] = 255
    line, blank = opened("cat.npy", npy(spell(bitmaps)))
    assert np.array_equal(line.raster, bitmaps[0])
    assert (line.id, line.label) == ("cat.npy:1", "cat")
    assert blank.error.startswith("cat.npy:2: no ink")
    assert np.array_equal(np.load(io.BytesIO(written("a.npy", line))), bitmaps[:1].reshape(1, 784))


@pytest.mark.parametrize("protocol", [2, 3, 4])
@pytest.mark.parametrize("item", [MOVES, MOVES.astype(">f4"), np.asfortranarray(MOVES), MOVES.tolist()])
def test_pickles_of_each_kind(protocol, item):
    (sketch,) = opened("sheep.full.npz", npz_of_pickle(pickle.dumps(ragged(item), protocol)))
    assert (points_of(sketch), sketch.label, sketch.fields) == (STROKES, "sheep", {"split": "train"})


def test_a_pickle_from_python_2():
    def array(shape, code, content):
        dtype = (
            b"cnumpy\ndtype\nU\x02" + code + b"K\x00K\x01\x87R(K\x03U\x01<NNNJ\xff\xff\xff\xffJ\xff\xff\xff\xffK\x00tb"
        )
        start = b"cnumpy.core.multiarray\n_reconstruct\ncnumpy\nndarray\nK\x00\x85U\x01b\x87R(K\x01"
        return start + shape + dtype + b"\x89" + content + b"tb"

    inner = array(b"K\x03K\x03\x86", b"i2", b"U\x12" + MOVES.tobytes())
    assert (
        points_of(*opened("a.npz", npz_of_pickle(b"\x80\x02" + array(b"K\x01\x85", b"O8", b"]" + inner + b"a") + b".")))
        == STROKES
    )


def test_stacked_and_padded_arrays():
    padded = np.array([[1, 2, 1, 0, 0], [3, 0, 0, 1, 0], [-4, 5, 0, 1, 0], [0, 0, 0, 0, 1]], np.float32)
    np.savez(file := io.BytesIO(), test=np.array([MOVES] * 2, object), train=padded[None], scale=np.ones(2))
    assert [points_of(sketch) for sketch in opened("a.npz", file.getvalue())] == [STROKES] * 3
    assert points_of(*opened("a.npy", npy(ragged(MOVES)))) == STROKES


def test_a_bad_sketch_spoils_no_other():
    found = opened("a.npz", npz_of_pickle(pickle.dumps(ragged(MOVES[:0], MOVES, MOVES * np.nan, MOVES[0], MOVES), 4)))
    assert [points_of(sketch) for sketch in found] == [[], STROKES, [], [], STROKES]
    assert found[2].error.startswith("a.npz:3: ")


def test_a_pickle_runs_no_code(tmp_path):
    class MakesAFolder:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "marker"),)

    assert "mkdir, and only arrays" in error_in("a.npz", npz_of_pickle(pickle.dumps(ragged(MakesAFolder()), 4)))
    assert not (tmp_path / "marker").exists()


def test_numpy_reads_what_is_written_as_sketch_rnn_does():
    sketches = sw.Sketch(STROKES, label="a"), sw.Sketch(HOUSE, fields={"split": "test"})
    arrays = np.load(io.BytesIO(written("a.npz", *sketches)), allow_pickle=True)
    assert [len(arrays[split]) for split in ("train", "valid", "test")] == [1, 0, 1]
    assert (arrays["train"][0].tolist(), arrays["train"][0].dtype) == ([[1, 2, 0], [3, 0, 1], [-4, 5, 1]], np.int16)


def test_bin_infos_wait_until_they_are_asked_for(tmp_path, monkeypatch):
    monkeypatch.setattr(quickdraw_bin, "BLOCK_BYTES", 64)
    (path := tmp_path / "house.bin").write_bytes(b"".join(quickdraw_record(HOUSE, key) for key in range(9)))
    batch = sw.read(path, path)
    assert (len(batch), batch.errors, "infos" in vars(batch)) == (18, [], False)
    assert pickle.loads(pickle.dumps(batch)).ids == batch.ids == [*"012345678"] * 2
    assert (batch[-1].label, batch[-1].fields["countrycode"]) == ("house", "NZ")


def test_padding_is_not_ink():
    padded = np.array([[[1, 2, 0], [3, 0, 1], [0, 0, 0], [0, 0, 0]]], np.int16)
    assert points_of(*opened("a.npy", npy(padded))) == [[[1, 2], [4, 2]]]


def test_npz_is_written_in_flat_memory(tmp_path):
    stroke = np.zeros((2000, 2)) + 0.5
    batch = sw.Sketches([sw.Sketch([stroke], id="a" * 30, label="猫")] * 4 + [sw.Sketch(HOUSE)])
    sw.write(batch, tmp_path / "first.npz")  # so that nothing is imported while memory is watched
    tracemalloc.start()
    sw.write([batch] * 100, path := tmp_path / "a.npz")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    with np.load(path, allow_pickle=True) as arrays:
        assert peak < sum(moves.nbytes for moves in arrays["train"]) / 4
        assert [moves.dtype for moves in arrays["train"][-2:]] == [np.float64, np.int16]
        assert arrays["train_labels"].tolist() == (["猫"] * 4 + [""]) * 100


def test_a_class_is_named_alike_on_any_system():
    assert opened("cafe\u0301.BIN.GZ", quickdraw_record(HOUSE))[0].label == "caf\xe9"
