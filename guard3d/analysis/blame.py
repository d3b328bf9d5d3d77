"""Where a ghost is stopped, and by whom."""

from collections.abc import Sequence

import numpy as np

from guard3d.analysis.coverage import STEP
from guard3d.analysis.errands import Errand, walks
from guard3d.analysis.patrols import Patrols, Watched
from guard3d.arrays import Points, Vector
from guard3d.checks import as_point
from guard3d.navigation.navmesh import NavMesh
from guard3d.scene.scene import Scene

_WATCH, _AHEAD = 60.0, 2.0  # the seconds of patrol and the metres of the way on that are looked at


def stopping_place(
    scene: Scene, navmesh: NavMesh, reached: Points, left: Sequence[Errand]
) -> tuple[Vector, str | None]:
    """Of the places reached, the nearest to any errand that is left; and who watches the way on the most."""
    lengths = np.array([walks(navmesh, reached, np.array(errand.spot)) for errand in left])
    errand, place = np.unravel_index(lengths.argmin(), lengths.shape)
    corners = navmesh.find_path(reached[place], left[int(errand)].spot).points
    along = np.append(0, np.linalg.norm(np.diff(corners, axis=0), axis=1).cumsum())
    way_on = np.column_stack([np.interp(np.linspace(0, _AHEAD, 9), along, axis) for axis in corners.T])

    patrols, watched = Patrols(scene, STEP), Watched(way_on)
    blame = np.zeros(len(patrols.names))
    for _, bodies in patrols.run_to(round(_WATCH / STEP)):
        for row, config in enumerate(patrols.configs):
            _, points = watched.seen(patrols.level, bodies[:, row], np.full(len(bodies), config), False)
            gap = np.linalg.norm(bodies["position"][:, row] - reached[place], axis=1).min()
            blame[row] += patrols.minds(row, way_on)[points].sum() + 1 / (
                1 + gap
            )  # or the nearest, who hears
    return as_point(reached[place].round(2), "place"), patrols.names[blame.argmax()] if len(blame) else None
