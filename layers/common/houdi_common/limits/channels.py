"""Chat channels, and the people who use them."""

WEBHOOK_BODY_BYTES = 1_000_000
"""A request from Telegram or Slack; more is a 413."""
SLACK_SKEW_SECONDS = 300
"""Age of a Slack signature."""
LONG_REPLY_CHARS = 16_000
"""A reply in Telegram or WhatsApp; a longer one is sent as a file."""
QUOTED_CHARS = 8_000
"""What the model reads of a quoted or forwarded message."""
LATE_MESSAGE_HOURS = 24
"""Up to this delay in its delivery, a message's "en media hora" counts from when it was written."""
ATTACHMENTS = 10
"""Files taken from one message or album."""
ALBUM_SECONDS = 2
"""Silence after which an album counts as complete."""
PIECE_CHARS = 2_000
"""A message this long may be a piece of a longer one that its channel split, so the next is waited for."""
GATHERED_PARTS = 25
"""Pieces or forwards that are read as one message."""
ATTACHMENT_DAYS = 6
"""How long a received file waits for a runner that is off."""
BUTTON_DAYS = 30
"""How long a button with a long command works, and a tap is remembered."""
LINGER_SECONDS = 15
"""How long WhatsApp keeps a progress message, in case the answer can go in the same one."""
HELD_DAYS = 30
"""How long a WhatsApp message waits for its recipient to write."""
CODE_SECONDS = 600
"""Life of a `/pair` or `/link` code."""
CODES_PER_HOUR = 10
"""Codes that one person can make."""
CODE_TRIES_PER_HOUR = 5
"""Codes that one account can try."""
ALL_CODE_TRIES_PER_HOUR = 200
"""Codes that all strangers together can try."""
REFUSAL_DAYS = 7
"""How long a refused sender's id is kept for `/doctor`."""
