import json
import pickle
from dataclasses import replace

import numpy as np
import pytest
from plain_drawings import star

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


def test_a_card_saved_with_a_byte_order_mark_opens(folder):
    (folder / "model.json").write_text((folder / "model.json").read_text("utf-8"), "utf-8-sig")
    assert sw.load_model(folder).labels == MODEL.labels


def test_a_command_that_names_an_undecodable_file_is_saved(tmp_path):
    replace(MODEL, command="train caf\udce9").save(tmp_path / "model")
    assert sw.load_model(tmp_path / "model").command == r"train caf\udce9"


def test_the_current_folder_is_never_replaced(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(sw.UsageError, match="current folder"):
        MODEL.save(".")


def test_labels_or_settings_that_do_not_fit_the_network_are_refused():
    model = sw.load_model()
    with pytest.raises(sw.ModelError, match="344 labels for its 345 classes"):
        sw.recognize(star(), replace(model, labels=model.labels[1:]))
    with pytest.raises(sw.ModelError, match="do not fit its network"):
        sw.recognize(star(), replace(model, settings={**model.settings, "render": {"size": 32}}))


def test_a_model_in_use_can_be_sent_to_another_process():
    result = sw.recognize(star(), model := sw.load_model())
    assert sw.recognize(star(), pickle.loads(pickle.dumps(model))) == result
