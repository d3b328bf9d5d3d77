"""Drawing with Panda3D alone, so that the demo and a user's own game can share it."""
