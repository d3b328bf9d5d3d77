"""Running a game with no window, and printing what happens."""

import json
from typing import Any

from guard3d.cli.terminal import say
from guard3d.event_text import who_and_what
from guard3d.game.game import Game


def run_headless(game: Game, seconds: float, as_json: bool) -> None:
    count = 0
    for _ in range(round(seconds / game.world.dt)):
        for event in game.as_dicts(game.step()):
            count += 1
            print(json.dumps(event)) if as_json else say(describe(event))
    if not as_json:
        say(_summary(game, count))


def describe(event: dict[str, Any]) -> str:
    """An event's JSON object as a line for people."""
    who, what = who_and_what(event)
    return f"{event['time']:8.2f} s  {who:<12} {what}"


def _summary(game: Game, events: int) -> str:
    parts = [
        f"{game.scene.name}: {game.world.time:g} s",
        f"guards {len(game.world.guards):,}",
        f"events {events:,}",
    ]
    if game.player is not None:
        parts.append(f"health {game.health:g}/{game.max_health:g}")
    if len(game.shards):
        parts.append(f"shards {game.held.sum()}/{len(game.shards)}")
    if game.attempts > 1:
        parts.append(f"attempt {game.attempts}")
    return ", ".join([*parts, game.outcome] if game.outcome else parts)
