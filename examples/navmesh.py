"""Paths alone: round a wall, through a door, and what happens when that is locked."""

from guard3d import Box, Level

floor = Box((-10, -0.2, -10), (10, 0, 10))
walls = [Box((0, 0, -10), (0.3, 3, 4)), Box((0, 0, 6), (0.3, 3, 10))]
level = Level.from_boxes([floor, *walls])
door = level.add_door((0, 0, 4), (0.3, 3, 6))

for door.locked in False, True:
    path = level.navmesh.find_path((-5, 0, 0), (5, 0, 0))
    print(f"locked={door.locked}: {path.status}, {path.length:.0f} m")
    print(path.points.round(2))

print("the floor under (3, 1.5, 2):", level.navmesh.snap((3, 1.5, 2)))
