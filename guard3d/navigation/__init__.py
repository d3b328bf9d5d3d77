"""Where a guard can stand, and how to get from one such place to another."""
