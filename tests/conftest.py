from hypothesis import HealthCheck, settings

# Seeded, and no deadline: the first example of a run may compile a kernel.
settings.register_profile(
    "guard3d",
    derandomize=True,
    deadline=None,
    database=None,
    max_examples=50,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("guard3d")
