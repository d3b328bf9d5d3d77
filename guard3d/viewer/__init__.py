"""The demo: a scene in an Ursina window."""
