"""The read-only frame that a live world or a recording gives to drawing, the inspector and the recorder."""
