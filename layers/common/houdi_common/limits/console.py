"""The console."""

LINK_SECONDS = 600
"""Life of a sign-in link, which also works only once."""
SESSIONS_PER_PERSON = 10
"""Open sessions; signing in again closes the oldest."""
FORM_BYTES = 700_000
"""One form as the browser encodes it; a larger one is refused."""
TRANSFER_BYTES = 4_000_000
"""One request or answer, to fit Lambda's 6 MB in base64. Files go up in parts, and larger ones come down from S3."""
ANSWER_SECONDS = 8
"""How long a form waits for its action. After that the page says that it is running, and follows it."""
IDLE_SECONDS = 600
"""A tab that nobody has touched for this long stops refreshing."""
PAGE_ROWS = 40
"""Reminders, notes, watches or audit entries on one page."""
CHAT_CHARS = 60_000
"""Text on one page of the chat; earlier messages are a link away."""
DIFF_BYTES = 60_000
"""A diff that an approval shows whole; a longer one is downloaded."""
AUDIT_STEPS_SEARCHED = 1_200
"""Steps of the audit trail that one request searches. The page then goes on with the next ones."""
EXPORT_SECONDS = 20
"""Searching for one CSV export. One that runs out of time or of room says so in its last row."""
