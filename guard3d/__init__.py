"""Guard AI for 3D stealth games: guards that sense, decide and act."""
