"""The soak of benchmarks/soak.py, cut short."""

import pytest

from benchmarks import soak
from benchmarks.levels import OUTSIDE_LEVELS
from tests.support import needs_shared


@pytest.mark.parametrize("build", [soak.plain_building, soak.far_building, soak.building_with_stray_triangle])
def test_a_throng_keeps_moving_in_a_building(build):
    outcome = soak.soak(build(40), seconds=60)
    assert outcome.passes, outcome


@needs_shared
@pytest.mark.parametrize("name", OUTSIDE_LEVELS)
def test_a_throng_keeps_moving_on_a_real_level(name):
    outcome = soak.soak(soak.outside_level(name), seconds=60)
    assert outcome.passes, outcome


def test_a_throng_of_three_sizes_keeps_moving():
    outcome = soak.soak(soak.plain_building(40), seconds=60, is_mixed=True)
    assert outcome.passes, outcome
