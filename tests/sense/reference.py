"""Sight by brute force among boxes, sharing nothing with the product."""

import math

import numpy as np


def crosses(start, end, block):
    """Whether a segment passes through a face of a box that is not turned."""
    with np.errstate(divide="ignore"):
        crossings = np.sort((np.array([block.low, block.high]) - start) / (end - start), axis=0)
    return 0 < min(crossings[1].min(), 1) - max(crossings[0].max(), 0) < 1


def is_in_cone(config, facing, offset):
    ahead = facing / np.linalg.norm(facing)
    right = np.cross(ahead, (0, 1, 0)) / math.hypot(ahead[0], ahead[2])
    sideways = math.degrees(math.atan2(abs(offset @ right), offset @ ahead))
    upward = math.degrees(math.asin(abs(offset @ np.cross(right, ahead)) / np.linalg.norm(offset)))
    is_all_round = config.field_of_view == 360
    return is_all_round or (
        sideways <= config.field_of_view / 2 and upward <= config.vertical_field_of_view / 2
    )


def look(blocks, config, feet, facing, target, head_height):
    """The reason that the manual gives, for a target with room round it."""
    if math.dist(feet, target) > config.sight_range:
        return "range"
    eye = np.add(feet, (0, config.eye_height, 0))
    head, neck, chest, legs = (np.add(target, (0, share * head_height, 0)) for share in (1, 0.85, 0.65, 0.3))
    across = np.cross(neck - eye, (0, 1, 0))
    across *= 0.2 / np.linalg.norm(across)
    points = head, chest, legs, neck + across, neck - across
    in_cone = [is_in_cone(config, facing, point - eye) for point in (head, chest, legs, neck, neck)]
    clear = [not any(crosses(eye, point, block) for block in blocks) for point in points]
    for reason, passed in (("angle", np.array(in_cone)), ("blocked", np.logical_and(in_cone, clear))):
        if not passed[0] and passed[1:].sum() < 2:
            return reason
    return "seen"
