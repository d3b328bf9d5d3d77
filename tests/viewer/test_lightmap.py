import numpy as np
import pytest

from guard3d.geometry.mesh import TriangleMesh
from guard3d.level.level import Level
from guard3d.viewer.lightmap import Lightmap
from guard3d.viewer.primitives import corners_of, normals_of
from tests.support import FLOOR, box


def lit(level):
    corners = corners_of(TriangleMesh(level.vertices, level.triangles))
    lightmap = Lightmap(level, corners, normals_of(corners), np.zeros(3))
    lightmap.update()
    return lightmap


def pixels(lightmap):
    return np.frombuffer(lightmap.texture.get_ram_image(), np.uint8).astype(int)


@pytest.mark.parametrize("has_lamps", [False, True])
def test_mending_the_light_after_each_change_gives_what_measuring_afresh_does(has_lamps):
    level = Level.from_boxes([FLOOR, box((0, 0.3), (0, 3), (1, 9))])
    door, crate = level.add_door((0, 0, -1), (0.2, 3, 1)), level.add_box((8, 0, 8), (9, 2, 9))
    changes = [door.open, lambda: crate.move_to((-3, 1, 2))]
    if has_lamps:
        lamp, _ = level.add_lamp((-2, 2, 0)), level.add_lamp((10, 2, 10))
        changes += [lambda: lamp.change(radius=4), lambda: lamp.change(on=False)]
    lightmap = lit(level)
    for change in changes:
        before = pixels(lightmap)
        change()
        lightmap.update()
        assert (pixels(lightmap) != before).any()
        assert np.abs(pixels(lightmap) - pixels(lit(level))).max() <= 1


def test_a_vast_level_has_a_lightmap_of_bounded_size():
    blocks = [box((x, x + 900), (0, 50), (0, 900)) for x in range(0, 20_000, 1000)]
    assert len(pixels(lit(Level.from_boxes(blocks)))) < 1_000_000
