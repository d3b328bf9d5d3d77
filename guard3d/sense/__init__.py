"""Sense: what each guard sees and hears, and what it remembers of that."""
