"""Events in words. They come as the JSON objects that `simulate --json` prints and recordings hold."""

from typing import Any

_PLAYER_NEWS = {
    "shard": "takes a shard",
    "unlocked": "holds every shard: the door opens",
    "alarm": "hears the alarm go off",
    "won": "wins",
    "caught": "is caught: the alert is full",
    "dead": "is dead",
    "restart": "starts again",
}


def plain(text: str) -> str:
    """A user's text on one line, with control characters spelt out so that nothing obeys them."""
    return "".join(character if character.isprintable() else ascii(character)[1:-1] for character in text)


def describe(event: dict[str, Any]) -> str:
    who, what = who_and_what(event)
    return f"{event['time']:8.2f} s  {who:<12} {what}"


def who_and_what(event: dict[str, Any], arrow: str = "->") -> tuple[str, str]:
    kind, guard = event["kind"], event["guard"]
    if kind == "transition":
        return guard or "", f"{event.get('from')} {arrow} {event.get('to')}  ({event.get('rule')})"
    if guard is not None:
        about = (str(event[key]) for key in ("target", "clue", "action") if key in event)
        return guard, " ".join(["responded to" if kind == "responded" else kind, *about])
    if kind == "scene":
        return "scene", f"{event.get('name')} begins"
    if kind == "edit":
        return "edit", _edit_in_words(event.get("edit"))
    return "player", _PLAYER_NEWS.get(kind, kind)


def _edit_in_words(edit: Any) -> str:
    match edit:
        case {"edit": "SetConfig", "field": field, "value": value, "guards": guards}:
            return f"{field} = {value} for {', '.join(guards[:3]) if guards else 'all'}"
        case {"edit": "SetPart", "part": part, "index": index, "values": dict(values)}:
            return f"{part} {index}: {', '.join(f'{key} = {value}' for key, value in values.items())}"
        case {"edit": "SetItem", "kind": kind, "key": key, "values": values}:
            if key is None or not isinstance(values, dict):
                return f"{kind} {'deleted' if values is None else 'added'}"
            return f"{key if isinstance(key, str) else kind} changed"
        case {"edit": "Batch", "edits": [first, *rest]}:
            return _edit_in_words(first) + f", and {len(rest)} more" * bool(rest)
        case {"edit": kind}:
            return f"{kind} {next((edit[key] for key in ('guard', 'name', 'index') if key in edit), '')}"
    return ""
