"""Act: turn what a guard has decided into walking, turning and striking."""
