"""Sight and hearing alone, for a game that has its own guards."""

from guard3d import Box, Level, VisionSensor

wall, crate = Box((4, 0, 2), (4.2, 3, 6)), Box((4, 0, -1), (5, 1.2, 1))
sensor = VisionSensor(Level.from_boxes([wall, crate]), sight_range=12, field_of_view=90)
feet, facing = (0, 0, 0), (1, 0, 0)

for place, target, crouching in [
    ("standing behind the crate", (6, 0, 0), False),
    ("crouching behind the crate", (6, 0, 0), True),
    ("behind the wall", (6, 0, 4), False),
    ("behind the guard", (-3, 0, 0), False),
    ("far off", (20, 0, 0), False),
]:
    print(f"{place}: {sensor.look(feet, facing, target, crouching).reason}")

print("a sprint behind the guard is heard:", sensor.can_hear(feet, (-3, 0, 0), loudness=1))
