"""Lines against triangles by brute force in float64, sharing nothing with the product."""

import numpy as np


def first_hits(mesh, starts, ends):
    """The distance to each line's first triangle (inf if none), and which answers are beyond doubt.

    A line is in doubt if it all but touches a triangle's edge, or if an end all but touches a triangle.
    """
    a, b, c = (mesh.vertices[mesh.triangles[:, corner]][None] for corner in range(3))
    starts, spans = starts[:, None], (ends - starts)[:, None]
    lengths = np.linalg.norm(spans, axis=2)
    normals = np.cross(b - a, c - a)
    with np.errstate(all="ignore"):
        normals = normals / np.linalg.norm(normals, axis=2, keepdims=True)
        shares = np.sum((a - starts) * normals, axis=2) / np.sum(spans * normals, axis=2)
        points = starts + shares[..., None] * spans
        inside = np.min(
            [
                np.sum(np.cross(q - p, points - p) * normals, axis=2) / np.linalg.norm(q - p, axis=2)
                for p, q in ((a, b), (b, c), (c, a))
            ],
            axis=0,
        )
        margins = np.minimum(inside, np.minimum(shares, 1 - shares) * lengths)
        distances = np.where(margins > 0, shares * lengths, np.inf).min(axis=1, initial=np.inf)
        return distances, ~(np.abs(margins) < 5e-3).any(axis=1)


def volume(mesh):
    """Positive if the faces of a closed mesh point outward."""
    a, b, c = (mesh.vertices - mesh.vertices.mean(axis=0))[mesh.triangles.T]
    return np.sum(a * np.cross(b, c)) / 6


def plan(mesh, columns, rows, tile_size=1, corner=(0, 0)):
    """The mesh seen from above, as rows of "#" for wall, "." for floor at y = 0 and " " for neither."""
    cells = np.array([(x + 0.43, 0, z + 0.61) for z in range(rows) for x in range(columns)])
    points = (cells + np.array([corner[0], 0, corner[1]])) * tile_size
    heights = 10 - first_hits(mesh, points + np.array([0, 10, 0]), points - np.array([0, 1, 0]))[0]
    marks = np.select([heights > 1, np.abs(heights) < 1e-9], ["#", "."], " ")
    return ["".join(row) for row in marks.reshape(rows, columns)]
