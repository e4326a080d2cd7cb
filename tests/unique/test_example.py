import runpy

import numpy as np
import pytest

from tests.support.process import ROOT


def test_the_click_log_is_encoded_as_with_polars():
    pytest.importorskip("polars")
    (ours, our_test), (theirs, their_test) = runpy.run_path(str(ROOT / "examples" / "click_log.py"))["main"](
        90_000, 9000
    )
    for name, codes in ours.items():
        np.testing.assert_array_equal(codes, theirs[name])
        assert 0.3 < np.mean(codes >= 0) < 0.95
    assert abs(our_test.size - their_test.size) <= 3
