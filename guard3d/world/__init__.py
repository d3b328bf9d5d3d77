"""The world: guards and targets in a level, stepped one tick at a time."""
