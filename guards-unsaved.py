# guard3d: the guards as they were tuned in the inspector
# Keyword arguments for each guard: guards.add(model, **tuned[name])
tuned = {
    'north': dict(
        route=[(-4, 0, 0), (-1.02, 4.01, 0)],
        sight_range=7,
    ),
    'south': dict(
        route=[(8.02, -2.02, 0)],
    ),
    'new guard 1': dict(
        route=[(-0.01, 6.99, 0)],
    ),
}
