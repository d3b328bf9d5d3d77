"""Where a dragged thing lands, and which figure a click means."""

import numpy as np
import pytest

from guard3d import Level
from guard3d.geometry.mesh import join
from guard3d.inspector.picking import Ray, floor_in_sight, floor_to_drag_to, nearest_figure
from tests.support import FLOOR, box

CAMERA = np.array((0.0, 25.0, 20.0))


@pytest.fixture(scope="module")
def level():
    deck, crate = box((0, 10), (2.8, 3), (-5, 5)), box((-10, -6), (0, 1.2), (-2, 2))
    ramp = box((10, 19), (0, 3), (-1.5, 1.5)).ramp("-x")
    return Level(join([FLOOR.mesh(), deck.mesh(), crate.mesh(), ramp]))


def ray_to(point):
    return Ray(CAMERA, CAMERA, (point - CAMERA) / np.linalg.norm(point - CAMERA))


def test_a_drag_goes_up_a_ramp_onto_the_deck(level):
    here = np.array((19.5, 0, 0))
    for x in np.arange(19, 4.9, -0.5):
        here = floor_to_drag_to(level, ray_to(np.array((x, min(3, (19 - x) / 3), 0))), here)
    assert here == pytest.approx((5, 3, 0), abs=0.1)


def test_a_drag_keeps_to_its_storey_but_a_click_means_the_floor_in_sight(level):
    ray = ray_to(np.array((5.0, 0, -2)))
    assert floor_to_drag_to(level, ray, (4, 0, -2)) == pytest.approx((5, 0, -2), abs=0.01)
    assert floor_in_sight(level, ray)[1] == pytest.approx(3)


def test_a_drag_stays_off_the_top_of_a_crate(level):
    landed = floor_to_drag_to(level, ray_to(np.array((-8, 1.2, 0))), (-4, 0, 0))
    assert landed is None or landed[1] == 0


def test_a_drag_into_the_sky_goes_nowhere(level):
    assert floor_to_drag_to(level, ray_to(np.array((0.0, 40, 0))), (-4, 0, 0)) is None


def test_a_click_means_the_nearest_figure_and_never_one_behind_the_camera():
    feet = np.array([(np.nan, np.nan), (100, 200), (112, 200)])
    heads = feet - (0, 60)
    clicks = [(101, 170), (110, 145), (160, 170)]
    assert [nearest_figure(feet, heads, click, 9) for click in clicks] == [1, 2, None]
