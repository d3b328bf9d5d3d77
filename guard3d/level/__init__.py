"""The level: what blocks sight, what can be walked on, and what changes while the game runs."""
