"""Recording a game to one file, reading it back, and simulating it again."""
