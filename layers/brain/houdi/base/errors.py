"""Failures that are part of the conversation. Any other exception is a fault of ours."""


class Refusal(Exception):
    """It was not done. The text, in Spanish Markdown, says why, and goes to whoever asked: person or model."""


class Halt(Refusal):
    """The person is told, whoever asked, and the turn ends there so that the model does not try again."""


class OutcomeUnknown(Halt):
    """It may or may not have happened."""
