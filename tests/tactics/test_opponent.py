import pytest

from benchmarks.opponent import faults_in
from tests.support import each_brain


@each_brain
@pytest.mark.parametrize("seed", [*range(4), 51, 127])
def test_random_tricks_bring_no_loop_no_dithering_and_no_lost_guard(brain, seed):
    assert list(faults_in(seed, brain)) == []
