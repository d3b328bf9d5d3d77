"""Events that are no guard's, in words. They come as the JSON objects that recordings hold."""

from typing import Any

_PLAYER_NEWS = {
    "shard": "takes a shard",
    "unlocked": "holds every shard: the door opens",
    "won": "wins",
    "caught": "is caught: the alert is full",
    "dead": "is dead",
    "restart": "starts again",
}


def who_and_what(event: dict[str, Any]) -> tuple[str, str]:
    kind = event["kind"]
    if kind == "scene":
        return "scene", f"{event.get('name')} begins"
    if kind == "edit":
        return "edit", _edit_in_words(event.get("edit"))
    return "player", _PLAYER_NEWS.get(kind, kind)


def _edit_in_words(edit: Any) -> str:
    match edit:
        case {"edit": "SetConfig", "field": field, "value": value, "guards": guards}:
            return f"{field} = {value} for {', '.join(map(str, guards[:3])) if guards else 'all'}"
        case {"edit": "Batch", "edits": [first, *rest]}:
            return _edit_in_words(first) + f", and {len(rest)} more" * bool(rest)
        case (
            {"edit": kind, "guard": subject}
            | {"edit": kind, "name": subject}
            | {"edit": kind, "index": subject}
        ):
            return f"{kind} {subject}"
    return ""
