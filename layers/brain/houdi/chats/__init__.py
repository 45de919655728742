"""A chat's events, inbox, steps, timers, stored turns and outbox."""
