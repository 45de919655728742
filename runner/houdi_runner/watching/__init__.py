"""Keeping watches on this host: their schedule, each kind of check, and the evidence of a failure."""
