"""Decide: a table of states and rules, and the loop that runs it."""
