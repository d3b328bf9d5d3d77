import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

from guard3d.errors import Guard3DError
from guard3d.geometry.grid import read_grid
from guard3d.geometry.raycast import Raycaster
from tests.geometry.reference import plan, volume

ROOM = ["#####", "#...#", "#.#.#", "###.."]


def test_columns_run_along_x_and_rows_along_z():
    mesh = read_grid("\n".join(ROOM), tile_size=2, wall_height=4)
    assert plan(mesh, 5, 4, tile_size=2) == ROOM
    assert mesh.vertices.min(axis=0).tolist() == [0, -0.2, 0]
    assert mesh.vertices.max(axis=0).tolist() == [10, 4, 8]


@pytest.mark.parametrize(
    "text",
    [
        "\r\n".join(ROOM) + "\r\n",
        "\r".join(ROOM),
        "\ufeff" + "\n".join(ROOM),
        "\n\n" + "".join(f"    {row}  \n" for row in ROOM) + "\n    ",
        "".join(f"\t\t{row}\t\n" for row in ROOM),
        "#####\n#   #\n# # #\n###",
        "#####\n#\xa0\xa0\xa0#\n#.#.#\n###.",
    ],
    ids=["crlf", "cr", "bom", "indented", "tabs", "ragged", "no-break spaces"],
)
def test_a_grid_reads_the_same_however_it_was_typed(text):
    assert np.array_equal(read_grid(text).vertices, read_grid("\n".join(ROOM)).vertices)


def test_spaces_beyond_the_shared_indent_and_blank_rows_are_floor():
    assert plan(read_grid("    ##\n\n  ####"), 4, 3) == ["..##", "....", "####"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("###\n#P#", "row 2, column 2 is 'P'"),
        ("###\n#\t#", r"row 2, column 2 is '\\t'"),
        ("\t###\n    #.#", "tabs and spaces"),
        ("\t###\n #.#", "tabs and spaces"),
        (" \n\n", "empty"),
        (None, "must be text"),
        ("#" * 3000 + "\n#" * 3000, "over the limit"),
        ("#" * 20_000_000, "over the limit"),
    ],
    ids=lambda value: str(value)[:12],
)
def test_an_unclear_grid_is_refused_with_the_cause(text, message):
    with pytest.raises(Guard3DError, match=message):
        read_grid(text)


def test_straight_walls_become_one_block_each():
    hall = ["#" * 50, *["#" + "." * 48 + "#"] * 48, "#" * 50]
    assert len(read_grid("\n".join(hall)).triangles) == 12 * (4 + 1)


@given(arrays(bool, array_shapes(min_dims=2, max_dims=2, max_side=9)), st.sampled_from([0.3, 1, 2.5]))
def test_the_blocks_fill_exactly_the_wall_cells(cells, tile_size):
    rows = ["".join(row) for row in np.where(cells, "#", ".")]
    mesh = read_grid("\n".join(rows), tile_size)
    assert plan(mesh, *cells.shape[::-1], tile_size) == rows
    assert volume(mesh) == pytest.approx((3 * cells.sum() + 0.2 * cells.size) * tile_size**2)


@given(st.text("#. \t\r\nx\ufeff\x0c\x85é", max_size=30))
def test_any_text_gives_its_walls_or_a_one_line_refusal(text):
    try:
        mesh = read_grid(text)
    except Guard3DError as error:
        assert len(str(error).splitlines()) == 1
    else:
        width, _, depth = mesh.vertices.max(axis=0)
        assert volume(mesh) == pytest.approx(3 * text.count("#") + 0.2 * width * depth)


def test_sight_does_not_pass_where_wall_cells_meet_at_a_corner():
    rays = Raycaster(read_grid("..#\n.#.\n#..", tile_size=0.7))
    starts = np.random.default_rng(0).uniform((0, 1, 0), (0.7, 2, 0.7), (5000, 3))
    for corner in ((0.7, 1.5, 1.4), (1.4, 1.5, 0.7)):
        assert not rays.clear(starts, starts + 1.5 * (corner - starts)).any()
