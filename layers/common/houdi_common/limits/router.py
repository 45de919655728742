"""Limits of the intent router."""

HEARD_CHARS = 2_000
"""A longer message is never run without the model. Only its start is read, to choose the model's tools."""
SCORED_WORDS = 40
"""Words of a message that count towards its domain."""
CHAIN_REQUESTS = 4
"""Requests in one message that run without the model."""
OFFERED_DOMAINS = 3
"""Domains whose tools the model gets before it asks for more."""
RECORD_DAYS = 30
"""How long the router's decisions are kept, with their outcomes."""
RECORDED_CHARS = 500
"""A longer message is recorded without its text, so it is counted and never learned from."""
RECORDS_READ = 5_000
"""The most records that one command or background job reads: the newest."""
REACTION_SECONDS = 600
"""A later undo or correction is no longer held against the router's last decision."""
LABELS_TO_FIT = 50
"""Different labelled requests that fitting or calibrating needs. With fewer, the command says how many are missing."""
JUDGING_REQUESTS = 200
"""About as many of the newest labelled requests, and a fifth at most, judge a new version instead of teaching it."""
FITTED_CHARS = 200_000
"""Text that one fit learns from: the newest. It bounds the fit's time and memory."""
LEARNED_BYTES = 250_000
"""Of a version's fitted corrections, as stored. The weakest are dropped until they fit."""
LEARNED_NEGATIVES = 100
"""Hard negatives that a version holds. Once it is full, no more are mined."""
CURATED_PHRASES = 30
"""Phrases that a chat keeps of its own. The oldest are dropped."""
VERSIONS = 30
"""Versions of the router that are kept. The oldest that serves nobody is deleted."""
