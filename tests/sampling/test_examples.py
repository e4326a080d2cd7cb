import re
import runpy

import numpy as np
import pytest

from tests.support.process import ROOT


def test_bpr_learns_as_well_as_with_numpy(capsys):
    runpy.run_path(str(ROOT / "examples" / "bpr.py"), run_name="__main__")
    ours, numpy = map(float, re.findall(r"AUC ([\d.]+) .* sampling +\d+ ms", capsys.readouterr().out))
    assert ours > 0.8 and ours == pytest.approx(numpy, abs=0.02)


def test_two_hop_reaches_as_much_as_with_numpy(capsys):
    runpy.run_path(str(ROOT / "examples" / "two_hop.py"), run_name="__main__")
    ours, numpy = np.array(re.findall(r"(\d+) nodes and (\d+) edges in [\d.]+ ms", capsys.readouterr().out), int)
    np.testing.assert_allclose(ours, numpy, rtol=0.02)


@pytest.mark.parametrize("hop", ["fastrand_hop", "numpy_hop"])
def test_two_hop_labels_lead_back_to_real_edges(hop):
    example, rng, seeds = runpy.run_path(str(ROOT / "examples" / "two_hop.py")), np.random.default_rng(0), [70, 3, 999]
    indptr, indices = graph = example["make_graph"](rng)
    nodes, layers = example["minibatch"](example[hop], graph, np.array(seeds), rng)
    assert nodes[:3].tolist() == seeds and len(set(nodes)) == len(nodes)
    for k, (offsets, labels) in zip(example["FANOUTS"], layers, strict=True):
        for node, drawn in zip(nodes, np.split(nodes[labels], offsets[1:-1]), strict=False):
            neighbors = indices[indptr[node] : indptr[node + 1]]
            assert len(drawn) == min(k, len(neighbors)) and np.isin(drawn, neighbors).all()
