"""Commands, approvals and the workspace."""

PLAN_COMMANDS = 20
"""Command lines in one plan."""
COMMAND_CHARS = 8_000
"""One command line."""
PLAN_CHARS = 16_000
"""All the lines of one plan."""
COMMAND_PROGRAMS = 32
"""Programs joined in one command line."""
GLOB_MATCHES = 5_000
"""Names that one pattern expands to."""
RUNNING_JOBS = 16
"""Jobs that a runner runs at once; the rest wait their turn."""
OUTPUT_BYTES = 5_000_000
"""Output of one plan, after which it is stopped."""
INLINE_OUTPUT_CHARS = 6_000
"""Output of one command that travels whole; of more, the head and tail do, and the rest is a file."""
INLINE_PLAN_CHARS = 30_000
"""The same for a whole plan, shared between its lines and its hosts."""
HOSTS_PER_PLAN = 20
"""Hosts that one plan runs on."""
CONFINED_PROCESSES = 64
"""Processes of one confined plan, after which it is stopped."""
CONFINED_MEMORY_BYTES = 1_073_741_824
"""Memory of each confined process, and of all of a plan's together."""
CONFINED_FILE_BYTES = 1_073_741_824
"""A file that a confined command writes."""
SCRATCH_BYTES = 268_435_456
"""What a look may keep in its scratch folder, after which it is stopped."""
PROBE_SECONDS = 45
"""One run of a probe's program."""
FOLLOW_SECONDS = 10
"""The same for one that follows a log, and would never end."""
MASK = "⟦secreto⟧"
"""What stands for a secret in a host's output. Text that holds it is never written or run."""
GIVEN_ADDRESSES = 30
"""Names and URLs that a chat remembers having been given, for its looks."""
LIVE_SECONDS = 2
"""The least time between two reports of a running plan's output, which grows with the plan's age."""
LIVE_CHARS = 1_500
"""The end of that output, which is what each report carries."""
JOURNAL_DAYS = 15
"""How long a runner remembers a job, which is longer than any queue keeps its message."""
STANDING_APPROVALS = 50
"""Always-allowed plans of one person."""
AUDIT_DAYS = 365
"""How long audit entries are kept."""

WRITE_CHARS = 100_000
"""Text written or replaced by one workspace action."""
EDIT_BYTES = 5_000_000
"""A file read or edited as text."""
LISTING_ENTRIES = 200
"""Entries in one listing; it says how many more there are."""
LISTING_SECONDS = 7_200
"""How long "el 2" refers to the last numbered list."""
UNDO_BYTES = 200_000_000
"""What is copied so that a change can be undone; the preview says when there is more."""
UNDO_FILES = 10_000
"""The same, in files."""
UNDO_CHANGES = 20
"""Changes that can be undone one after another, as long as their copies fit in that size together."""
UNDO_HOURS = 24
"""Age after which a change in the workspace can no longer be undone."""

CHANGE_FILES = 20
"""Files in one change outside the workspace."""
CHANGE_FILE_BYTES = 1_000_000
"""Each of them."""
CHANGE_CHARS = 40_000
"""All the text of one change: its edits, commands, check and rollback."""
KEPT_CHANGES = 100
"""Such changes whose copies a host keeps, so that they can be undone."""
CHANGE_DAYS = 30
"""For how long it keeps them."""
CHECK_HOLD_SECONDS = 1.5
"""How long after passing a check must pass again."""
PREVIEWED_DIFF_CHARS = 1_800
"""The part of a diff that an approval shows; a longer one also comes as a file."""
DIFF_CHARS = 10_000
"""The part of a diff that the history keeps."""

WATCHES_PER_PERSON = 30
"""Watches of one person."""
WATCH_SECONDS = 5
"""The shortest interval of a watch."""
ROUTINES_PER_PERSON = 50
"""Routines of one person."""
QUIET_HOST_SECONDS = 1_800
"""The least time between two alerts that the same host is offline."""
VITALS_DAYS = 30
"""How long CPU, memory and disk readings are kept."""
