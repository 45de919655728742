"""Watches: a read-only check, a typed condition and an interval. They run with no model."""
