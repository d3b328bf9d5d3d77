"""Everything that can be tuned about a guard."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from guard3d.arrays import Record
from guard3d.geometry.angles import cos_sin
from guard3d.settings import Settings, choice, number


@dataclass(frozen=True, kw_only=True)
class GuardConfig(Settings):
    """A guard's senses, timers and speeds. Each field is also a live attribute of the guard."""

    sight_range: float = number(12, "m", 0, 1000, "How far the guard sees, feet to feet.", 40)
    field_of_view: float = number(90, "degrees", 0, 360, "The width of the whole cone.")
    vertical_field_of_view: float = number(
        130, "degrees", 0, 360, "The height of the whole cone, unless `field_of_view` is 360.", 180
    )
    head_turn: float = number(0, "degrees", 0, 180, "How far the head may turn from the body.", 90)
    night_vision: float = number(
        0.25, "", 0, 1, "What utter darkness multiplies awareness by. At 0 it hides a target altogether."
    )
    touch_range: float = number(0.65, "m", 0, 5, "How near a target is felt, in any direction.", 2)
    eye_height: float = number(1.6, "m", 0.01, 100, "Where sight rays start. Lower in a short guard.", 3)
    hearing_range: float = number(6, "m", 0, 1000, "How far a noise of loudness 1 (a sprint) is heard.", 30)
    hearing: str = choice(
        "auto",
        ("auto", "radius", "path"),
        "How sound travels: through walls (radius), round them (path), or as the brain prefers (auto).",
    )
    noise_patience: float = number(3, "noises", 1, 1000, "How many that come to nothing it will follow.", 10)
    leash_range: float = number(20, "m", 0, 10000, "How far from its route noises can lead it.", 60)
    give_up_time: float = number(3, "s", 0, 3600, "How long a chase lasts with nothing sensed.", 20)
    attack_range: float = number(1.5, "m", 0, 1000, "How near the target must be for an attack.", 10)
    attack_windup: float = number(0.3, "s", 0, 60, "The time from starting a blow to landing it.", 2)
    attack_cooldown: float = number(1, "s", 0, 3600, "The shortest time from one blow to the next.", 5)
    keep_distance: float = number(
        0, "m", 0, 1000, "How far from the target it stays to attack, with a long `attack_range`.", 20
    )
    walk_speed: float = number(2, "m/s", 0, 100, "Speed on patrol.", 6)
    run_speed: float = number(4, "m/s", 0, 100, "Speed in a chase.", 10)
    acceleration: float = number(10, "m/s²", 0.1, 10000, "How fast the guard speeds up and slows down.", 40)
    turn_speed: float = number(360, "degrees/s", 0, 36000, "How fast the guard turns.", 1080)
    waypoint_wait: float = number(1, "s", 0, 3600, "The pause at a waypoint that names none of its own.", 10)
    head_sweep: float = number(
        60, "degrees", 0, 180, "How far to each side the guard looks round, in states that sweep (STEALTH)."
    )
    notice_time: float = number(
        1.5, "s", 0, 60, "Time to full awareness of a lit, standing target at half range (STEALTH).", 5
    )
    wary_time: float = number(20, "s", 0, 3600, "How long an alarm leaves the guard warier (STEALTH).", 60)
    search_time: float = number(
        30, "s", 0, 3600, "How long a search lasts with nothing sensed (STEALTH).", 90
    )
    shout_range: float = number(15, "m", 0, 1000, "How far a call for help carries (STEALTH).", 40)


_NUMBERS = [setting.name for setting in GuardConfig.settings() if not setting.choices]


class Config(Record, **dict.fromkeys(_NUMBERS, float)):
    """A `GuardConfig` as kernels read it: what follows from its fields, then all of its numbers."""

    cone_cosine: float
    vertical_cosine: float
    head_turn_cosine: float
    head_turn_sine: float
    hears_by_path: bool

    if TYPE_CHECKING:

        def __getattr__(self, number: str) -> float: ...


def config_row(config: GuardConfig, usual_hearing: str = "radius", **numbers: float) -> tuple[float, ...]:
    """The fields of a `Config` record. `usual_hearing` is what "auto" stands for; `numbers` overrule."""
    hearing = usual_hearing if config.hearing == "auto" else config.hearing
    height = 180 if config.field_of_view == 360 else min(config.vertical_field_of_view, 180)
    cosines = cos_sin(config.field_of_view / 2)[0], cos_sin(height / 2)[0], *cos_sin(config.head_turn)
    values = vars(config) | numbers
    return *cosines, hearing == "path", *(values[name] for name in _NUMBERS)
