"""What can go wrong."""


class AguiError(Exception):
    """The base of this package's errors."""


class Unreachable(AguiError):
    """The gateway stayed down or busy for longer than the client's patience."""


class Refused(AguiError):
    """The gateway refused a request, and stored none of it. The message names the fix."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(message)
        self.code = code
        """Such as `invalid`, `forbidden` or `too-large`."""


class Stopped(Refused):
    """The run has ended, because the user pressed Stop or asked something else."""

    def __init__(self, message: str = "the run has ended; stop working on it") -> None:
        super().__init__("run-ended", message)
