"""A runner's text that was too long for its result, and travelled as a blob."""

from houdi.actions.context import Context
from houdi_common.jobs import is_file_of
from houdi_common.limits.host import OUTPUT_BYTES


def whole_output(ctx: Context, host: str, blob: str | None, inline: str) -> str:
    """`inline` where there is no such blob. A runner knows none of the brain's secrets, so they are masked here."""
    stored = ctx.services.blobs.get(blob, limit=4 * OUTPUT_BYTES) if blob and is_file_of(host, blob) else None
    return ctx.settings.mask(stored.decode(errors="replace") if stored else inline)
