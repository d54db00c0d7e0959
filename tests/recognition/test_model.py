import json

import numpy as np
import pytest

import sketchwise as sw
from sketchwise.recognition.model import SHIPPED, packed

MODEL = sw.Model("compact", ("tea & café", "../up"), {"w.npz": packed(w=np.arange(3))}, {"size": 2}, "made so")


@pytest.fixture
def folder(tmp_path):
    MODEL.save(tmp_path / "model")
    return tmp_path / "model"


def edit_card(folder, **changes):
    card = folder / "model.json"
    card.write_text(json.dumps(json.loads(card.read_bytes()) | changes))


def test_a_saved_model_opens_whole(folder):
    again = sw.load_model(folder)
    assert (again.labels, again.settings, again.command, again.hash) == (
        MODEL.labels,
        {"size": 2},
        "made so",
        MODEL.hash,
    )
    assert again.arrays("w.npz")["w"].tolist() == [0, 1, 2]


def test_nothing_is_overwritten_unasked(folder):
    other = sw.Model("compact", ("a", "b"), {})
    with pytest.raises(sw.UsageError, match="already holds a model"):
        other.save(folder)
    (folder / "notes.txt").touch()
    with pytest.raises(sw.UsageError, match=r"notes\.txt"):
        other.save(folder, overwrite=True)
    assert sw.load_model(folder).labels == MODEL.labels
    (folder / "notes.txt").unlink()
    other.save(folder, overwrite=True)
    assert sw.load_model(folder).labels == ("a", "b")


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"format": 2}, "newer sketchwise"),
        ({"method": "os.system"}, "does not have"),
        ({"labels": 3}, "damaged"),
        ({"files": {"../secret": ""}}, "damaged"),
        ({"files": {"w.npz": "0"}}, r"w\.npz is missing, or is not the file"),
    ],
)
def test_a_damaged_or_newer_folder_is_refused(folder, changes, message):
    edit_card(folder, **changes)
    with pytest.raises(sw.ModelError, match=message):
        sw.load_model(folder)


def test_a_model_for_another_job_is_refused(folder):
    with pytest.raises(sw.ModelError, match="one that draws sketches is needed"):
        sw.load_model(folder, "generate")


def test_the_shipped_recogniser_is_small_and_has_every_class():
    assert sum(file.stat().st_size for file in (SHIPPED / "quickdraw").iterdir()) < 12e6
    assert len(sw.load_model().labels) == 345
