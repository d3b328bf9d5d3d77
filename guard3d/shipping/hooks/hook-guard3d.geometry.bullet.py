"""Panda3D's Bullet casts the rays only where there is no Embree."""

from importlib.util import find_spec

excludedimports = ["panda3d"] if find_spec("embreex") else []
