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
    "courtyard": "f7f91163ec82194f",
    "crowd": "d2dbfa12dcc34547",
    "embassy": "e76c3e15a272f670",
    "keep": "d002c11837e9d3bb",
    "sightline": "9c9ede3ea3449329",
    "warehouse": "197d7fcb662c6a96",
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
