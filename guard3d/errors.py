"""The one error that guard3d raises on purpose."""


class Guard3DError(ValueError):
    """Bad input. The message is one line that names the cause, and nothing was changed."""
