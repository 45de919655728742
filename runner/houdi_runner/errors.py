"""How a job ends other than done. The text, in plain Spanish, is for the person or the model."""


class Failed(Exception):
    """It was tried, and could not be done."""

    def __init__(self, reason: str, *, output: str = "") -> None:
        super().__init__(reason)
        self.output = output


class Refused(Failed):
    """The host does not allow it, whatever the brain thinks."""


class Unknown(Failed):
    """It may have been done, and nobody saw how it ended. It must not be repeated."""
