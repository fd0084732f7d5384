import pytest

from metrics.statistics.multiplicity import holm


def test_holm_steps_down():
    assert holm([0.04, 0.01, 0.03, 0.5]) == pytest.approx([0.09, 0.04, 0.09, 0.5])
