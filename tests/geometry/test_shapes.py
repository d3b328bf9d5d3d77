import pickle

import numpy as np
import pytest

from guard3d.errors import Guard3DError
from guard3d.geometry.shapes import RISES, Box
from tests.geometry.reference import volume

CRATE = Box((1, 0, 2), (3, 1, 8))


def test_yaw_turns_a_box_about_its_centre_from_z_toward_x():
    turned = Box(CRATE.low, CRATE.high, yaw=30)
    near_end, far_end = turned.corners()[:2]
    assert far_end - near_end == pytest.approx([3, 0, 27**0.5])
    assert turned.corners().mean(axis=0) == pytest.approx(CRATE.centre)
    assert volume(turned.mesh()) == pytest.approx(12)


@pytest.mark.parametrize("rises", RISES)
def test_a_ramp_is_half_of_its_box_with_its_top_on_the_named_side(rises):
    ramp, axis = CRATE.ramp(rises), "xyz".index(rises[1])
    corners = ramp.vertices[np.unique(ramp.triangles)]
    assert volume(ramp) == pytest.approx(6)
    assert set(corners[corners[:, 1] == 1, axis]) == {(CRATE.high if rises[0] == "+" else CRATE.low)[axis]}


def test_a_box_moves_into_a_new_box():
    assert CRATE.moved_to((0, 0, 0), yaw=5) == Box((-1, -0.5, -3), (1, 0.5, 3), 5)


def test_a_pickled_box_is_the_same_key():
    assert pickle.loads(pickle.dumps(CRATE)) in {CRATE}


def test_a_box_with_its_corners_swapped_is_refused():
    with pytest.raises(Guard3DError, match="is above high"):
        Box(CRATE.high, CRATE.low)
