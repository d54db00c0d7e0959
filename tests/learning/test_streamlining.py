import numpy as np
import torch
from drawn_symbols import symbols

import sketchwise as sw
from sketchwise.learning.compact_net import CompactNet, NetShape
from sketchwise.learning.exporting import to_int8, to_onnx
from sketchwise.learning.streamlining import streamlined
from sketchwise.learning.tapping import with_cells
from sketchwise.recognition.runtime import Network


def test_the_streamlined_network_answers_as_before():
    torch.manual_seed(0)
    network = CompactNet(4, NetShape(stem=8, widths=(8, 8), blocks=(0, 0), features=16)).eval()
    torch.nn.init.normal_(network.stem[1].bias, std=0.1)
    given = {"pixels": sw.render(symbols(2), sw.RenderSettings(32, pen=0.05, motion=True))}
    names = ["logits", "features", "middle"]
    graph = with_cells(to_int8(to_onnx(network, given, names), [given]))
    faster = streamlined(graph)
    assert b"pair_planes" in faster
    for before, after in zip(Network(graph)(*names, **given), Network(faster)(*names, **given), strict=True):
        assert np.ptp(before) > 0
        assert np.allclose(before, after, atol=0.01 * np.ptp(before))
