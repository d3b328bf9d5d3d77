"""What the view attends to: the player, unless the user has selected, panned or stepped to something else."""

import math

import numpy as np

from guard3d.arrays import Floats, Vector

JUMP = 1.0  # metres in a frame; a player who moves so far has started again


class Attention:
    """It goes back to the player whenever the player sets off."""

    def __init__(self, player: Floats) -> None:
        self.player = player  # in a scene with none, the middle of the guards
        self.selection: Floats | None = None
        self._selected: object = None
        self._was_moving = False
        self.go_to_player()

    @property
    def height(self) -> float:
        """Of the floor in hand."""
        if self._storey is not None:
            return self._storey
        return float(
            (self.selection if self._is_on_selection and self.selection is not None else self.player)[1]
        )

    @property
    def anchor(self) -> Floats | None:
        """What the camera is to have in the middle, if anything."""
        return self.selection if self._centres_selection else self._panned_to

    def go_to_player(self) -> None:
        self._storey: float | None = None
        self._panned_to: Floats | None = None
        self._is_on_selection = self._centres_selection = False

    def follow_player(self, position: Floats, is_moving: bool) -> None:
        if (is_moving and not self._was_moving) or math.dist(position, self.player) > JUMP:
            self.go_to_player()
        self.player, self._was_moving = position, is_moving

    def follow_selection(self, selected: object, position: Vector | None, is_by_user: bool) -> None:
        """The storey of something newly selected comes to hand, unless the inspector chose it."""
        if is_by_user and position and self._selected not in (None, selected):
            self._is_on_selection, self._storey = True, None
        self._selected, self.selection = selected, None if position is None else np.array(position)

    def toggle_focus(self) -> None:
        """Centre on the selection or, if that is so or there is none, go back to the player."""
        is_wanted = self.selection is not None and not self._centres_selection
        self.go_to_player()
        self._is_on_selection = self._centres_selection = is_wanted

    def pan_to(self, point: Floats) -> None:
        self._panned_to, self._centres_selection = point, False

    def step_to(self, height: float) -> None:
        self._storey = height
