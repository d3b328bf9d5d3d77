"""Each bundled scene's run is pinned, so that behaviour cannot drift unnoticed.

After a change that is meant to alter behaviour, `python -m tests.test_pinned_runs` prints the new table.
"""

import hashlib
import json

import numpy as np
import pytest

from guard3d import load_scene
from guard3d.scene.loading import bundled_scenes

PINNED = {
    "courtyard": "73c33c9b9f9b28d4",
    "crowd": "f39cb825c11304ed",
    "embassy": "67756312f7a286fd",
    "keep": "2dfdde13e68503b1",
    "sightline": "37dbf631571abf0b",
    "warehouse": "fba356d3921b51cd",
}


def digest_of_run(name):
    """A hash of every event, and of every guard twice a second, to the millimetre."""
    game, digest = load_scene(name).build_game(), hashlib.sha256()
    world = game.world
    for tick in range(1200 if len(world.guards) > 100 else 5400):
        for event in [*game.step(), *game.notices]:
            digest.update(json.dumps(event.as_dict(), sort_keys=True).encode())
        if tick % 30 == 0:
            for values in (world.positions, world.facings, world.awareness, game.player.position):
                digest.update(np.rint(values * 1000).astype("<i8").tobytes())
            digest.update(" ".join(world.states).encode())
    return digest.hexdigest()[:16]


@pytest.mark.parametrize("name", bundled_scenes())
def test_a_bundled_scene_runs_as_it_was_pinned(name):
    assert digest_of_run(name) == PINNED[name]


if __name__ == "__main__":
    for name in bundled_scenes():
        print(f'    "{name}": "{digest_of_run(name)}",')
