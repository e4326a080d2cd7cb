import re
import runpy

import pytest

from tests.support.process import ROOT


def test_bpr_learns_as_well_as_with_numpy(capsys):
    runpy.run_path(str(ROOT / "examples" / "bpr.py"), run_name="__main__")
    ours, numpy = map(float, re.findall(r"AUC ([\d.]+) .* sampling +\d+ ms", capsys.readouterr().out))
    assert ours > 0.8 and ours == pytest.approx(numpy, abs=0.02)


def test_graphsage_learns_from_its_neighbours(capsys):
    pytest.importorskip("torch")
    runpy.run_path(str(ROOT / "examples" / "graphsage.py"), run_name="__main__")
    with_hops, without = map(float, re.findall(r"accuracy ([\d.]+)", capsys.readouterr().out))
    assert with_hops > 0.9 and without < 0.5
