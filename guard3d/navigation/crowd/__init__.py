"""Agents that walk the navmesh together. `step.py` lists the phases of a tick; each has its own file."""
