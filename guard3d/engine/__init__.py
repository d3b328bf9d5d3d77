"""Guards in someone's own game: all that `guard3d.ursina` and `guard3d.panda3d` share."""
