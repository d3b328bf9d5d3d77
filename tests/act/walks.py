"""Small levels, and watching guards walk on them."""

from functools import partial

import numpy as np
from scipy.spatial.distance import pdist

from guard3d import BakeSettings
from tests import support
from tests.support import box

RADIUS = 0.4
SETTINGS = BakeSettings(agent_radius=RADIUS)
level_with = partial(support.level_with, agent_radius=RADIUS)


def wall_with_gaps(*gaps, thickness=0.3):
    """A wall across the floor at x=0, with openings between the given pairs of z."""
    ends = [-20, *(z for gap in gaps for z in gap), 20]
    return [box((0, thickness), (0, 3), piece) for piece in zip(ends[::2], ends[1::2], strict=True)]


def send(world, start, goal, **config):
    guard = world.add_guard([start], facing=(1, 0, 0), **{"walk_speed": 3} | config)
    guard.move_to(goal)
    return guard


class Walk:
    """What happened in some seconds: `.trail` is (ticks + 1, guards, 3)."""

    def __init__(self, world, seconds):
        self.dt, self.events, trail = world.dt, [], [world.positions.copy()]
        for _ in range(round(seconds / world.dt)):
            self.events += world.step()
            trail.append(world.positions.copy())
        self.trail = np.array(trail)

    def of(self, guard):
        return self.trail[:, guard.index]

    def count(self, kind, guard=None):
        return sum(event.kind == kind and guard in (None, event.guard) for event in self.events)

    @property
    def top_speed(self):
        """On the ground plan."""
        return np.linalg.norm(np.diff(self.trail[..., ::2], axis=0), axis=2).max() / self.dt

    @property
    def nearest(self):
        """The least distance that any two guards came to."""
        return min(pdist(positions).min() for positions in self.trail)

    def longest_within(self, gap):
        """The longest time for which any two guards stayed nearer than the gap."""
        longest = runs = 0
        for positions in self.trail:
            runs = (runs + 1) * (pdist(positions) < gap)
            longest = max(longest, runs.max())
        return longest * self.dt

    def rests_for(self, seconds):
        return (self.trail[-round(seconds / self.dt) - 1 :] == self.trail[-1]).all()


def distance(a, b):
    return np.linalg.norm(np.subtract(a, b), axis=-1)


def gap_to(block, points):
    """How far points are from a box, on the ground plan."""
    points = np.asarray(points)
    return distance(np.clip(points, block.low, block.high)[..., ::2], points[..., ::2])
