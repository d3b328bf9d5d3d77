"""guard3d simulate"""

import json
from typing import TYPE_CHECKING, Annotated, Any

import typer

from guard3d.cli.options import RecordFile, SceneName, check_seconds
from guard3d.cli.terminal import say

if TYPE_CHECKING:
    from guard3d.scene.game import Game

DEFAULT_SECONDS = 60.0
_PLAYER_NEWS = {
    "shard": "takes a shard",
    "unlocked": "holds every shard: the door opens",
    "won": "wins",
    "caught": "is caught: the alert is full",
    "dead": "is dead",
    "restart": "starts again",
}


def simulate(
    scene: SceneName,
    seconds: Annotated[
        float, typer.Option(metavar="N", help="How long to simulate.", callback=check_seconds)
    ] = DEFAULT_SECONDS,
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON object a line.")] = False,
    record: RecordFile = None,
) -> None:
    """Run a scene with no window, and print what happens."""
    from guard3d.progress import compile_progress
    from guard3d.scene.loading import load_scene

    with compile_progress():
        game = load_scene(scene).build_game()
        _run(game, seconds, as_json)


def _run(game: "Game", seconds: float, as_json: bool) -> None:
    count = 0
    for _ in range(round(seconds / game.world.dt)):
        for happening in (*game.step(), *game.notices):
            count += 1
            if as_json:
                print(json.dumps(happening.as_dict()))
            else:
                say(describe(happening.as_dict()))
    if not as_json:
        say(_summary(game, count))


def describe(event: dict[str, Any]) -> str:
    """An event's JSON object as a line for people."""
    kind = event["kind"]
    if event["guard"] is None:
        who, what = "player", _PLAYER_NEWS[kind]
    elif kind == "transition":
        who, what = event["guard"], f"{event['from']} -> {event['to']}  ({event['rule']})"
    else:
        who, what = event["guard"], f"{kind} {event.get('target') or ''}".strip()
    return f"{event['time']:8.2f} s  {who:<12} {what}"


def _summary(game: "Game", events: int) -> str:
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
