"""Scene files, and the game that they describe."""
