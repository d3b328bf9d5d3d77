"""Search by belief: where a lost target could be by now, and who goes to look where."""
