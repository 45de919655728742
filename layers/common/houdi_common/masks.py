"""What stands for a hidden secret. Text that holds one is never written or run, since it is not the real value."""

from houdi_common.limits.host import MASK

SETTING_MASK = "[secreto]"
"""For one of Houdi's own settings. `MASK` is for what a host printed."""


def mask_in(*texts: str) -> str | None:
    return next((mask for mask in (MASK, SETTING_MASK) if any(mask in text for text in texts)), None)
