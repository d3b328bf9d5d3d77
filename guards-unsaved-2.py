# guard3d: the guards as they were tuned in the inspector
# Keyword arguments for each guard: guards.add(model, **tuned[name])
tuned = {
    'north': dict(
        route=[(-4, 0, 0), (-4, -6, 0)],
        sight_range=7,
    ),
}
