"""Users' code: the hooks of states, and listeners to events.

All of it runs once the tick is over, so it may add and remove whatever it likes, and an exception in it
cannot leave a tick half done.
"""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

from guard3d.checks import as_choice, as_instance
from guard3d.errors import Guard3DError
from guard3d.world.events import KINDS, Event
from guard3d.world.guard import Guard
from guard3d.world.roster import Roster

Listener = Callable[[Event], object]


class Hooks:
    def __init__(self, own_kinds: Iterable[str] = ()) -> None:
        self.running = self.has_listeners = False
        self.wrap: Callable[[Guard], Any] = lambda guard: guard
        self._listeners: dict[str, tuple[Listener, ...]] = dict.fromkeys((*KINDS, *own_kinds), ())

    def declare(self, kind: str) -> None:
        self._listeners.setdefault(as_instance(kind, "kind", str), ())

    @property
    def own_kinds(self) -> list[str]:
        return list(self._listeners)[len(KINDS) :]

    def is_wanted(self, kind: str) -> bool:
        return bool(self._listeners[kind])

    def add(self, kind: str, listener: Listener) -> None:
        if not callable(listener):
            raise Guard3DError("the callback must be a function that takes the event")
        self._listeners[as_choice(kind, "event kind", self._listeners)] += (listener,)
        self.has_listeners = True

    def remove(self, kind: str, listener: Listener) -> None:
        kept = (
            other
            for other in self._listeners[as_choice(kind, "event kind", self._listeners)]
            if other != listener
        )
        self._listeners[kind] = tuple(kept)

    def run(self, events: list[Event], roster: Roster, guards: list[Guard]) -> None:
        """Call everything that is due. If any of it raises, the rest still runs and then the first error."""
        errors = []
        self.running = True
        try:
            for call, argument in self._due(events, roster, guards):
                try:
                    call(argument)
                except Exception as error:
                    errors.append(error)
        finally:
            self.running = False
        if errors:
            raise errors[0]

    def _due(self, events: list[Event], roster: Roster, guards: list[Guard]) -> Iterator[tuple[Any, Any]]:
        """Lazily, so that nothing is called for a guard or target that an earlier call removed."""
        tables = roster.tables
        for event in events:
            guard = event.guard
            if event.rule and tables.has_hooks and isinstance(guard, Guard) and not guard.removed:
                states = {state.name: state for state in (tables.down, *guard.brain.states)}
                for hook in (states[str(event.from_state)].on_exit, states[event.rule.to].on_enter):
                    if hook and not guard.removed:
                        yield hook, self.wrap(guard)
            for listener in self._listeners.get(event.kind, ()):
                is_target_gone = event.kind != "lost" and event.target and event.target.removed
                if not (is_target_gone or (guard and guard.removed)):
                    yield listener, event
        if tables.has_hooks:
            tables, states = (
                roster.tables,
                roster.minds.rows["state"],
            )  # an earlier call may have changed them
            due = tables.states["has_on_update"][states].nonzero()[0]
            for guard, state in [(guards[index], tables.state_of_row[states[index]]) for index in due]:
                if not guard.removed:
                    yield state.on_update, self.wrap(guard)

    def __reduce__(self) -> tuple[Any, ...]:
        return Hooks, (self.own_kinds,)  # listeners belong to the running program, not to the world
