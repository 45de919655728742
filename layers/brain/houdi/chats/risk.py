"""How much an action can do."""

from enum import IntEnum


class Risk(IntEnum):
    """What the gate makes of an action. The numbers are stored."""

    CONTROL = 0
    """Only steers or restrains Houdi. Nothing blocks it."""
    READ = 10
    SETTING = 20
    """Changes how Houdi behaves. Panic blocks this and everything above."""
    INSPECT = 30
    """Runs programs that cannot write. In safe mode, this and everything above needs approval."""
    CHANGE = 40
    DANGER = 50
    """Always needs approval."""
