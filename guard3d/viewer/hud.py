"""What the player reads: the aim, meters, how the player stands with the guards, keys, and how it ended."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from panda3d.core import NodePath, TextFont

from guard3d import Level, Scene
from guard3d.draw.marks import printable
from guard3d.game.game import FULL_ALERT
from guard3d.game.state import GameState, PlayerState
from guard3d.sense.exposure import LIGHT_HEIGHT
from guard3d.viewer.lightmap import is_night
from guard3d.viewer.props import GOAL_COLOUR, SHARD_COLOUR
from guard3d.viewer.widgets import DIM, INK, WHITE, Bar, Screen, panel, polygon, triangles

LEAST_WIDTH, LEAST_HEIGHT, EDGE = 900, 720, 16
_RED, _AMBER, _GREEN = (0.9, 0.2, 0.2, 1), (0.85, 0.58, 0.12, 1), (0.2, 0.62, 0.4, 1)
_BLUE = (0.15, 0.45, 0.75, 1)
_DIAMOND = np.array([(0, -12), (8, 0), (0, 12), (-8, 0)], float)
_ENDINGS = {
    "caught": ("CAUGHT", "The alert is full. Starting again…", (1, 0.35, 0.3, 1)),
    "dead": ("KNOCKED OUT", "Starting again…", (1, 0.35, 0.3, 1)),
    "won": (
        "YOU GOT AWAY",
        "Attempt {attempts}, in {seconds:.1f} seconds. Press R to play again.",
        (*GOAL_COLOUR, 1),
    ),
}

Keys = Sequence[tuple[str, str]]


class Hud:
    """`controls` is the (key, action) pairs to list along the bottom, and `more` those only in the help."""

    def __init__(self, window: Any, scene: Scene, font: TextFont, controls: Keys, more: Keys = ()) -> None:
        self._scene, self._controls, self._more = scene, controls, more
        self.hint = ""  # a line over the controls
        self.storey = self.place = ""  # in the two corners there
        self.shows_help = False
        self.is_discreet = False  # whether to leave the view clear, with no banner and no red rim
        self._screen = Screen(window, font)
        self._layout = NodePath()
        self._health = self._flash = 0.0
        self._wording: tuple | None = None
        self._corner_texts: tuple | None = None

    def update(self, level: Level, game: GameState, dt: float, covered: int = 0) -> None:
        """`covered` is the width in pixels that a panel takes at the right."""
        if self._screen.fit(LEAST_WIDTH, LEAST_HEIGHT, covered):
            self._build(level)
        health = game.player.health if game.player else 0.0
        self._flash = max((1.0 if health < self._health else self._flash) - 2 * dt, 0.0)
        self._health = health
        self._vignette.set_alpha_scale(danger := max(self._flash, 0.6 * game.alert / FULL_ALERT))
        self._vignette.show() if danger and not self.is_discreet else self._vignette.hide()
        if game.player is not None:
            self._update_bars(level, game.player, game.alert)
        self._hold.show(game.goal_progress, f"{game.goal_progress:.0%}", (0.75, 0.6, 0.15, 1))
        for node, is_shown in (
            (self._hold_node, game.goal_progress and not game.outcome),
            (self._help, self.shows_help),
        ):
            node.show() if is_shown else node.hide()
        if self._corner_texts != (texts := (self.storey, self.place)):
            self._corner_texts = texts
            self._storey.text, self._place.text = texts
        statuses = self._statuses(level, game)
        if self._wording != (wording := (game.outcome, game.held, self.hint, statuses)):
            self._wording = wording
            self._update_wording(game)
            self._show_statuses(statuses)

    def destroy(self) -> None:
        self._screen.destroy()

    def _update_bars(self, level: Level, player: PlayerState, alert: float) -> None:
        bars, share = self._bars, player.health / getattr(self._scene.spec.player, "health", 1)
        bars["HEALTH"].show(
            share, f"{player.health:.0f}", _GREEN if share > 0.6 else _AMBER if share > 0.3 else _RED
        )
        if "ALERT" in bars:
            bars["ALERT"].show(alert / FULL_ALERT, f"{alert:.0f}", _RED if alert > 50 else _AMBER)
        if "LIGHT" in bars:
            light = level.light_at(np.add(player.position, (0, LIGHT_HEIGHT, 0)))
            bars["LIGHT"].show(light, f"{light:.0%}", (0.68, 0.58, 0.22, 1))

    def _statuses(self, level: Level, game: GameState) -> list[tuple[str, tuple[float, ...]]]:
        statuses: list[tuple[str, tuple[float, ...]]] = [("ALARM", _RED)] if game.alarm else []
        if (player := game.player) is None or self._scene.spec.player is None:
            return statuses
        x, y, z = player.position
        if player.team != self._scene.spec.player.team:
            statuses.append((f"DISGUISED: {player.team[:20]}", _BLUE))
        for zone in level.zones:
            if player.team not in zone.allowed and zone.box.distance_to((x, y + 0.05, z)) == 0:
                statuses.append((f"TRESPASSING: {zone.name[:20]}" if zone.name else "TRESPASSING", _AMBER))
                break
        return statuses + [("HIDDEN", _GREEN)] * player.hidden

    def _show_statuses(self, statuses: list[tuple[str, tuple[float, ...]]]) -> None:
        self._status_row.get_children().detach()
        behind, x = self._status_row.attach_new_node("chips"), EDGE
        for text, (red, green, blue, _) in statuses:
            width = self._screen.label(self._status_row, text, x + 9, 7, 15).get_width() * 15 + 18
            panel(behind, x, 0, width, 25, (red, green, blue, 0.95))
            x += width + 8

    def _update_wording(self, game: GameState) -> None:
        self._aim.text, self._hint.text = _aim(game, self._scene), printable(self.hint)
        for shard, is_held in zip(self._shards, game.held, strict=False):
            shard.set_color_scale((*SHARD_COLOUR, 1) if is_held else (0.45, 0.52, 0.6, 0.5))
        self._banner.hide()
        if game.outcome and self.is_discreet:
            self._aim.text = _ENDINGS[game.outcome][0]
        elif game.outcome:
            self._banner.show()
            self._headline.text, detail, self._headline.text_color = _ENDINGS[game.outcome]
            self._detail.text = detail.format(attempts=game.attempts, seconds=game.attempt_time)

    def _build(self, level: Level) -> None:
        scene, screen = self._scene, self._screen
        width, height = screen.size
        self._layout.remove_node()
        self._layout = root = screen.root.attach_new_node("layout")
        self._vignette = _vignette(root, width, height)
        panel(root, 0, height - 68, width, 68, INK, 0)
        screen.label(root, scene.title[:40], EDGE, height - 33, 24)
        self._aim = screen.label(root, "", EDGE, height - 55, 15, DIM)

        names = ["HEALTH"] + ["ALERT"] * scene.objectives.has_alert + ["LIGHT"] * is_night(level)
        self._bars = {
            name: Bar(screen, root, name, width - (EDGE + 150) - 158 * place, height - 34, 150)
            for place, name in enumerate(names if scene.spec.player is not None else [])
        }
        self._shards = [polygon(root, _DIAMOND, WHITE) for _ in scene.objectives.shards[:12]]
        for place, shard in enumerate(reversed(self._shards)):
            shard.set_pos(width - EDGE - 10 - 22 * place, height - 51, 0)
        self._build_controls(root, width)
        self._hint = screen.caption(root, "", width / 2, 84, 18, (*GOAL_COLOUR, 1), "centre")
        y = 84 if self.is_discreet else 54  # clear of a replay's timeline
        self._storey = screen.caption(root, "", EDGE, y, 14, DIM)
        self._place = screen.caption(root, "", width - EDGE, y, 14, DIM, "right")
        self._status_row, self._hold_node = root.attach_new_node("statuses"), root.attach_new_node("hold")
        self._status_row.set_y(height - 102)
        self._hold = Bar(screen, self._hold_node, "STAY IN THE RING", width / 2 - 130, 116, 260)
        self._build_help(root, width, height)

        self._banner = root.attach_new_node("banner")
        panel(self._banner, 0, height * 0.66, width, 120, (*INK[:3], 0.85), 0)
        self._headline = screen.label(self._banner, "", width / 2, height * 0.66 + 56, 48, align="centre")
        self._detail = screen.label(self._banner, "", width / 2, height * 0.66 + 22, 18, align="centre")
        self._wording = self._corner_texts = None

    def _build_help(self, parent: NodePath, width: float, height: float) -> None:
        self._help, keys = parent.attach_new_node("help"), [*self._controls, *self._more]
        top = (height + 26 * len(keys)) / 2
        panel(
            self._help, width / 2 - 280, top - 26 * len(keys) - 8, 560, 26 * len(keys) + 24, (*INK[:3], 0.93)
        )
        for row, (key, action) in enumerate(keys, 1):
            self._screen.label(self._help, key, width / 2 - 90, top - 26 * row + 10, 16, align="right")
            self._screen.label(self._help, action, width / 2 - 70, top - 26 * row + 10, 16, DIM)

    def _build_controls(self, parent: NodePath, width: float) -> None:
        row = parent.attach_new_node("controls")
        behind, x = row.attach_new_node("keys"), 10.0
        for key, action in self._controls:
            key_width = self._screen.label(row, key, x + 6, 11.5, 13).get_width() * 13 + 12
            panel(behind, x, 6, key_width, 20, (0.3, 0.35, 0.45, 0.9), 4)
            x += key_width + 5
            x += self._screen.label(row, action, x, 11.5, 13, DIM).get_width() * 13 + 13
        panel(parent, 0, 0, width, 44, INK, 0)
        row.reparent_to(parent)  # after the strip, so in front of it
        row.set_scale(scale := min(width / x, 1))
        row.set_pos((width - x * scale) / 2, 6, 0)


def _aim(game: GameState, scene: Scene) -> str:
    """What to do next, in a line."""
    if game.player is None:
        return "This scene has no player."
    if not all(game.held):
        return f"Steal the shards: {sum(game.held)} of {len(game.held)}"
    if scene.objectives.goal is not None:
        hold = f", and stay {scene.objectives.goal_hold:g} s" if scene.objectives.goal_hold else ""
        return f"Reach the gold ring{hold}. Crouch in the stripes, and you are hidden."
    return "Keep out of the cones. Crouch in the stripes, and you are hidden."


def _vignette(parent: NodePath, width: float, height: float) -> NodePath:
    """Red that fades inward from the edges."""
    unit = np.array([(0, 0), (1, 0), (1, 1), (0, 1)])
    corners = np.concatenate([unit * (width, height), 90 + unit * (width - 180, height - 180)])
    rows = [row for a, b in ((0, 1), (1, 2), (2, 3), (3, 0)) for row in (a, b, a + 4, a + 4, b, b + 4)]
    return triangles(parent, corners[rows], [(0.9, 0.05, 0.05, 0.6 * (row < 4)) for row in rows])
