import numpy as np
import pytest
import torch
from plain_drawings import house, star, wavered

import sketchwise as sw
from sketchwise.learning.compact_net import load_network
from sketchwise.learning.distilling import Teacher, judged, variants, with_scribbles
from sketchwise.learning.options import Options

LOOK = sw.RenderSettings(motion=True)


def test_the_shipped_weights_load_into_pytorch_and_agree_with_the_exported_network():
    sketches, model = sw.Sketches([house(), star()]), sw.load_model()
    logits = load_network()(torch.from_numpy(sw.render(sketches, LOOK)))[0].detach()
    confidences, places = (logits / model.settings["temperature"]).softmax(1).max(1)
    results = sw.recognize(sketches)
    assert [model.labels[at] for at in places] == [result.label for result in results]
    assert confidences.tolist() == pytest.approx([result.confidence for result in results], abs=0.08)


def test_a_pupil_learns_from_its_teacher_alone():
    labels = ("house", "star")
    sketches = sw.Sketches(wavered(sketch, seed) for seed in range(4) for sketch in (house(), star()))
    teacher = load_network()
    places = [sw.load_model().labels.index(label) for label in labels]
    teacher.head.weight.data, teacher.head.bias.data = teacher.head.weight[places], teacher.head.bias[places]
    ink = variants(sketches, 1, seed=0).span(0, 200)
    lessons = with_scribbles(judged([Teacher(teacher, LOOK)], ink, Options(device="cpu")), seed=0)
    assert lessons.probabilities[200:].tolist() == [[0.5, 0.5]] * 2
    # The lessons swap the two names, so a pupil that looked at the labels would be found out.
    swapped = lessons._replace(probabilities=np.ascontiguousarray(lessons.probabilities[:, ::-1]))
    pupil = sw.train(sketches, "compact", valid=sketches[:2], lessons=swapped, epochs=6, size=32, device="cpu")
    assert [result.label for result in sw.recognize([house(), star()], pupil)] == ["star", "house"]
