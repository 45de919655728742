"""Watches, incidents, remedies and other monitors' alerts."""

WATCHES_PER_ADMIN = 1_000
"""Watches of one administrator."""
OUTSIDE_WATCHES = 100
"""Public addresses that the brain checks, among everyone's watches."""
SUGGESTED_WATCHES = 20
"""Watches that are proposed at once."""
RETRY_SECONDS = 5
"""How soon a check is repeated while a failure, or a recovery, is being confirmed."""
CLOSE_WATCH_SECONDS = 180
"""How long a watch that has just failed is checked at that pace, so that its recovery is seen at once."""
FAILURES_TO_ALERT = 3
"""Failed checks in a row that raise an alert."""
SUCCESSES_TO_RECOVER = 2
"""Good checks in a row that end it."""
HYSTERESIS_PERCENT = 5
"""How far a value must come back, as a share of its threshold, for its alert to end at once."""
BORDERLINE_SECONDS = 900
"""How long a value that came back less than that must stay on the good side."""
RELAPSE_SECONDS = 600
"""A value that crosses its threshold again this soon after its alert ended is wavering."""
WAVERING_FAILURES = 8
"""Failed checks in a row that raise an alert for a value that is wavering."""
NETWORK_SECONDS = 10
"""The wait for a site, a port or a certificate."""
SLOWEST_SECONDS = 30
"""The most that «tarda más de» can be."""
PAGE_BYTES = 1_000_000
"""The part of a page in which a text is sought."""
CERTIFICATE_DAYS = 14
"""A certificate alerts with less than this left, if that is also less than a quarter of its life."""
CHECK_SECONDS = 30
"""The wait for a watch's command."""
CHECKS_AT_ONCE = 16
"""Checks that run side by side."""
LOG_BYTES = 32_000_000
"""What one check reads of a log; the next one reads on."""
EVIDENCE_SECONDS = 40
"""The wait for the look that gathers an alert's evidence."""
EVIDENCE_CHARS = 1_500
"""The evidence that one alert carries."""
HEARTBEAT_GRACE_SECONDS = 3_600
"""The most that a heartbeat may be late; it is half its interval if that is less."""

REMEDY_ATTEMPTS = 3
"""Times that one remedy runs in an hour."""
REMEDY_PROOF_SECONDS = 30
"""How long a watch has to recover after its remedy ran."""
RESTART_MUTE_SECONDS = 600
"""The longest that an approved plan or change mutes what it restarts."""
RESTART_GRACE_SECONDS = 30
"""How long that stays muted after the request ends."""

JOIN_SECONDS = 900
"""Age up to which an incident takes in other failures with the same cause."""
INCIDENT_MEMBERS = 100
"""Failures in one incident; more start another."""
OPEN_ALERTS = 300
"""Open incidents of one person, beyond which other monitors' new alerts are only counted."""
SELF_CLOSING_SECONDS = 900
"""Quiet after which an alert that has no recovery closes."""
UNHEARD_DAYS = 7
"""Silence after which another monitor's alert closes, in case its recovery was lost."""
INCIDENT_DAYS = 90
"""How long closed incidents are kept."""
UPTIME_DAYS = 30
"""The period that uptime is given for."""
SILENCES = 50
"""Silences and maintenance windows of one person."""
SILENCE_DAYS = 30
"""The longest silence or maintenance window."""
WATCH_MESSAGES = 12
"""Messages that one watch causes in ten minutes; the rest are counted in one."""

ALERT_SOURCES = 20
"""Addresses for other monitors, of one person."""
ALERT_BYTES = 1_000_000
"""The body that another monitor posts; a larger one gets a 413."""
ALERTS_PER_POST = 100
"""Alerts that are read from one post; the rest are counted."""
ALERT_CHARS = 600
"""What is kept of an alert's text."""
TOKEN_MESSAGES = 20
"""Messages that one token causes in a minute; the rest are counted in one."""
TOKEN_CALLS = 600
"""Calls to one token in a minute; more get a 429."""
