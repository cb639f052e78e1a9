"""The package's own exceptions."""


class SetupError(RuntimeError):
    """The plug-in cannot run on this installation. The message says what to do about it."""
