"""Add a Stunned state to STEALTH: the guard stands for three seconds, then searches."""

from guard3d import STEALTH, Box, Level, Rule, State, World

brain = STEALTH.extend(
    facts=["struck"],
    states=[State("stunned", on_enter=lambda guard: guard.set_fact("struck", False))],
    rules=[Rule("*", "struck", "stunned"), Rule("stunned", "always", "search", after=3)],
)

world = World(Level.from_boxes([Box((-20, -1, -20), (20, 0, 20))]))
guard = world.add_guard(route=[(0, 0, 0), (10, 0, 0)], brain=brain)
world.make_noise((-1, 0, 0))  # the blow, from behind
guard.set_fact("struck", True)

for event in world.run(seconds=5):
    if event.kind == "transition":
        print(event.to_state)
