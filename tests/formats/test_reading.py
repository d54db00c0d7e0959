import gzip
import io
import os
import subprocess
import sys
import zipfile
from concurrent.futures import ThreadPoolExecutor

import pytest
from sample_files import HOUSE, error_in, file_of

import sketchwise as sw
from sketchwise.formats import reading, sources
from sketchwise.formats.finding import reopen

ROW = b'{"drawing": [[[0, 9], [0, 4]]]}\n'
FILES = {
    "dog/1.json": ROW,
    "cat/2.inkml": file_of("inkml", HOUSE),
    "cat/1.ndjson.gz": gzip.compress(ROW + ROW.replace(b"{", b'{"word": "own", ')),
    "cat/.DS_Store": b"x",
    "cat/._2.inkml": b"x",
    ".git/a.json": b"{",
    "__MACOSX/cat/2.inkml": b"x",
    "$RECYCLE.BIN/2.inkml": b"x",
    "cat/@eaDir/2.inkml/thumbnail.jpg": b"x",
    "readme.txt": b"x",
    "package.json": b'{"name": "x"}',
    "pom.xml": b"<project/>",
    "weights.bin": b"\xff" * 99,
}


def as_folder(path, files):
    for name, content in files.items():
        (path / name).parent.mkdir(parents=True, exist_ok=True)
        (path / name).write_bytes(content)
    return path


def as_zip(path, files):
    with zipfile.ZipFile(path := path.with_suffix(".zip"), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return path


def infos_in(*paths):
    return [info for batch in sw.stream(*paths) for info in batch.infos]


@pytest.mark.parametrize("make", [as_folder, as_zip])
def test_a_collection_is_read_in_order_with_labels_and_without_strays(make, tmp_path):
    sketches = sw.read(path := make(tmp_path / "set", FILES))
    assert sketches.labels == ["cat", "own", "cat", "dog"]
    assert sketches.ids == [
        f"{path}/{n}" for n in ("cat/1.ndjson.gz:1", "cat/1.ndjson.gz:2", "cat/2.inkml", "dog/1.json")
    ]
    assert reopen(sketches[2].info.source) == FILES["cat/2.inkml"]


@pytest.mark.parametrize("make", [as_folder, as_zip])
def test_a_bad_file_stays_in_its_place_and_read_raises(make, tmp_path):
    path = make(tmp_path / "set", {"a.json": ROW, "b.inkml": b"<ink>", "c.json": ROW})
    assert [bool(info.error) for info in infos_in(path)] == [False, True, False]
    with pytest.raises(sw.InputError) as raised:
        sw.read(path)
    assert str(raised.value).startswith(f"{path}/b.inkml: its XML")


def test_paths_that_give_nothing_are_errors(tmp_path):
    as_folder(tmp_path, {"strays/package.json": b"{}", "bad.zip": b"PK", "notes.txt": b"x"})
    whys = {
        "gone.png": "No such file",
        "gone": "No such",
        "strays": "no files",
        "bad.zip": "not a zip",
        "notes.txt": "kind",
    }
    for info, (name, why) in zip(infos_in(*(tmp_path / name for name in whys)), whys.items(), strict=True):
        assert info.error.startswith(f"{tmp_path / name}: ")
        assert why in info.error
    assert "no strokes" in infos_in(tmp_path / "strays" / "package.json")[0].error


def test_read_raises_the_kind_of_error_that_it_met(tmp_path):
    with pytest.raises(sw.LimitError):
        sw.read(as_folder(tmp_path, {"deep.inkml": b"<ink>" * 999}))
    with pytest.raises(sw.NoInkError):
        sw.read(as_folder(tmp_path, {"blank.ndjson": b'{"drawing": []}\n' * 2}) / "blank.ndjson")
    with pytest.raises(sw.UsageError):
        sw.read([tmp_path])


def test_names_in_an_archive_lead_nowhere_else(tmp_path):
    path = as_zip(tmp_path / "set", {"../../up/a.json": ROW, "/abs/a.json": ROW, "up\\a.json": ROW, "é/a.json": ROW})
    assert sw.read(path).labels == ["abs", "up", "up", "é"]
    assert all(id.startswith(f"{path}/") and ".." not in id for id in sw.read(path).ids)


def test_links_are_followed_once_and_odd_names_can_be_printed(tmp_path):
    folder = as_folder(tmp_path / "set", {os.fsdecode(b"caf\xe9.json"): ROW})
    (folder / "loop").symlink_to(folder)
    (folder / "linked").symlink_to(as_folder(tmp_path / "other", {"a.json": ROW}))
    os.mkfifo(folder / "pipe.json")
    assert [id.encode().rpartition(b"set/")[2] for id in sw.read(folder).ids] == [b"caf\\xe9.json", b"linked/a.json"]


def test_unpacked_size_is_limited(monkeypatch):
    monkeypatch.setattr(sources, "MAX_UNPACKED_BYTES", 2 << 20)
    assert "limit of 2 MiB" in error_in("a.xopp", gzip.compress(bytes(5 << 20)))


def test_batches_are_bounded_by_memory(tmp_path, monkeypatch):
    monkeypatch.setattr(reading, "BATCH_BYTES", 400)
    as_folder(tmp_path, {f"{number}.inkml": file_of("inkml", HOUSE) for number in range(5)})
    assert [len(batch) for batch in sw.stream(tmp_path)] == [2, 2, 1]


def test_rows_on_standard_input_are_answered_as_they_come(monkeypatch):
    readable, writable = os.pipe()
    with os.fdopen(readable) as stdin, ThreadPoolExecutor(1) as pool, os.fdopen(writable, "wb", 0) as pipe:
        monkeypatch.setattr(sys, "stdin", stdin)
        batches = sw.stream("-")
        for number in 1, 2:
            pipe.write(ROW)
            assert pool.submit(next, batches).result(20).ids == [f"stdin.ndjson:{number}"]


def test_a_small_file_needs_no_heavy_library(tmp_path):
    heavy = "{'numba', 'pyarrow', 'cv2', 'PIL', 'scipy'} & set(sys.modules)"
    script = f"import sys, sketchwise as sw; sw.convert(sys.argv[1], out=sys.argv[2]); assert not {heavy}, {heavy}"
    as_folder(tmp_path, {"a.ndjson": ROW * 3})
    subprocess.run([sys.executable, "-c", script, tmp_path / "a.ndjson", tmp_path / "b.ndjson"], check=True)


@pytest.mark.parametrize("encoding", ["cp437", "utf-8"])
def test_accents_in_an_archive_that_does_not_state_its_encoding(tmp_path, encoding):
    name = "café".encode(encoding)
    with zipfile.ZipFile(path := tmp_path / "a.zip", "w") as archive:
        archive.writestr(f"{'Q' * len(name)}/a.json", ROW)
    path.write_bytes(path.read_bytes().replace(b"Q" * len(name), name))
    assert sw.read(path).labels == ["café"]


def test_a_picture_on_standard_input_is_one_error(monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(file_of("png", HOUSE))))
    assert [len(batch.errors) for batch in sw.stream("-") if "by its name" in batch.errors[0]] == [1]
