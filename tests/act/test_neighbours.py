import numpy as np
import pytest

from guard3d import Level, World
from guard3d.navigation.crowd.state import MAX_NEIGHBOURS
from tests.support import FLOOR


@pytest.mark.parametrize("spread", [2, 5, 15])
def test_each_agent_lists_the_nearest_in_order(spread):
    places = np.random.default_rng(spread).uniform(-spread, spread, (60, 3)) * (1, 0, 1)
    world = World(Level(FLOOR.mesh()))
    world.add_guards(places[:, None])
    world.step()
    agents = world._simulation.roster.crowd.agents
    for place, agent in zip(places, agents, strict=True):
        distances = np.linalg.norm(places - place, axis=1)
        nearest = [index for index in distances.argsort()[1:] if distances[index] < 8 * 0.3]
        assert agent["neighbours"][: agent["neighbour_count"]].tolist() == nearest[:MAX_NEIGHBOURS]
