"""Memory and skills."""

NOTE_CHARS = 2_000
"""One note."""
FILE_CHARS = 20_000
"""One memory file as it is stored. The model is sent `HOUDI_CONTEXT_FILE_MAX_CHARS` of it."""
ARCHIVED_CHARS = 20_000
"""What the archive keeps of one message or reply: its head and tail."""
IMPORT_BYTES = 200_000_000
"""A file for `houdi memory import`."""
IMPORTED_CHARS = 100_000
"""The text of one imported line."""
QUERY_WORDS = 24
"""Words of a question that are looked up; of a longer one, the first and the last."""
SEARCH_RESULTS = 100
"""Results of one `houdi memory search`."""
VIEW_LINES = 200
"""Lines of one `/memory view`."""
TAIL_ROWS = 32
"""Turns or notes that wait unindexed before they are written to a segment."""
SEGMENT_ENTRIES = 32_768
"""Entries in one index segment."""
SUMMARY_CHARS = 2_000
"""A chat's summary."""
FORGET_WITHOUT_APPROVAL = 25
"""Entries that `/forget` deletes without asking first."""
FORGET_AUDIT_ENTRIES = 500
"""Latest audit entries in which `/forget` looks for its words, to say that they stay there."""
RULES = 100
"""Rules of one person or group; adding another is refused."""
RULE_CHARS = 1_000
"""One rule, or one draft."""
SKILLS = 50
"""Installed `SKILL.md` folders; adding another is refused."""
SKILL_DESCRIPTION_CHARS = 1_024
"""A skill's description."""
SKILL_BYTES = 300_000
"""The text files of one skill together."""
FORGET_MENTIONS = 15
"""Tasks, watches and routines that one approval of `/forget` deletes."""
