"""A router that improves with use: what really happened after each decision, and the versions fitted to that."""
