"""A call to a heartbeat's address. The webhook imports this, and nothing else of the feature."""

from houdi.chats.events import Event


class Pinged(Event):
    KIND = "watch.pinged"

    person: str
    watch: str
    failed: bool
    said: str = ""
    """The end of what the job posted."""
