"""The daily briefing, which each feature writes a part of, with no model."""
