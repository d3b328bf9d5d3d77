"""The demo's game: a player, a scripted route and the rules of a heist. It needs no engine."""
